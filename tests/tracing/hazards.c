/* The test subject's commands that put the probes, or the tracer, in an awkward spot. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "subject.h"
#include "transport.h"

#define KEEPS_ERRNO(probe)                                        \
	do {                                                      \
		*(volatile int *)&errno = EDOM;                   \
		proftrace_##probe;                                \
		require(*(volatile int *)&errno == EDOM, #probe); \
	} while (0)

/* errno ROUNDS */
void check_errno(char **words)
{
	for (uint64_t id = 3 * number(words[0]); id; id -= 3, fired += 9) {
		KEEPS_ERRNO(task_kind(1, "careful"));
		KEEPS_ERRNO(task_begin(id, 1, 0));
		KEEPS_ERRNO(range_begin("range"));
		KEEPS_ERRNO(async_effect(id + 1, "effect"));
		KEEPS_ERRNO(wait_begin(id, id + 1));
		KEEPS_ERRNO(effect_done(id + 1));
		KEEPS_ERRNO(wait_end(id, id + 1));
		KEEPS_ERRNO(range_end());
		KEEPS_ERRNO(frame());
		KEEPS_ERRNO(task_end(id));
	}
}

static struct {
	ucontext_t fiber, hosts[2];
	sem_t turns[2];
	uint64_t hops;
	uint32_t fiber_kind, host_kind;
} relay;

/* One function, so that the compiler is tempted to look up its thread-local data only once. */
static void run_fiber(void)
{
	for (uint64_t hop = 0; hop < relay.hops; hop++) {
		proftrace_task_begin(hop + 1, relay.fiber_kind, 0);
		proftrace_task_end(hop + 1);
		swapcontext(&relay.fiber, &relay.hosts[hop % 2]);
	}
}

static void *host_fiber(void *turn)
{
	size_t side = (size_t)((sem_t *)turn - relay.turns);

	for (uint64_t hop = side; hop < relay.hops; hop += 2) {
		sem_wait(turn);
		/* The fiber's task suspends this one, but only if both are seen on one thread. */
		proftrace_task_begin(relay.hops + hop + 1, relay.host_kind, 0);
		swapcontext(&relay.hosts[side], &relay.fiber);
		proftrace_task_end(relay.hops + hop + 1);
		sem_post(&relay.turns[!side]);
	}
	return NULL;
}

/* contexts HOPS: a user-level thread runs a task on each of two threads in turn. */
void switch_contexts(char **words)
{
	static char stack[1 << 18];
	pthread_t other;

	relay.hops = number(words[0]);
	relay.fiber_kind = kind_named("fiber");
	relay.host_kind = kind_named("host");
	sem_init(&relay.turns[0], 0, 1);
	sem_init(&relay.turns[1], 0, 0);
	getcontext(&relay.fiber);
	relay.fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&relay.fiber, run_fiber, 0);
	require(!pthread_create(&other, NULL, host_fiber, &relay.turns[1]), "pthread_create");
	host_fiber(&relay.turns[0]);
	pthread_join(other, NULL);
	fired += 4 * relay.hops;
}

static _Atomic uint64_t interruptions, signals;

static void on_alarm(int unused)
{
	(void)unused;
#if !defined(PLAIN_SDT) && !defined(PROFTRACE_DISABLE)
	interruptions += proftrace_current_slot()->busy;
#endif
	proftrace_event_trigger(++signals, 0);
	fired++;
}

/* interrupt COUNT: fires from a signal handler until it has interrupted so many staged probes. */
void interrupt_probes(char **words)
{
	struct itimerval timer = { { 0, 200 }, { 0, 200 } };
	uint32_t kind = kind_named("interrupted");

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
	while (interruptions < number(words[0]))
		run_tasks(100, kind);
	signal(SIGALRM, SIG_IGN);
	printf("interrupted %llu\n", (unsigned long long)interruptions);
}

#if defined(PLAIN_SDT) || defined(PROFTRACE_DISABLE)
void scribble(char **words)
{
	require(false, words[-1]);
}
#else
static uint64_t next_random(uint64_t *state)
{
	return *state = proftrace_mix(*state + 1);
}

static void scribble_over(void *start, size_t bytes, uint64_t count, uint64_t *state)
{
	for (uint64_t *words = start; count; count--) {
		uint64_t *word = &words[next_random(state) % (bytes / 8)];
		uint64_t value = next_random(state);

		/* Small numbers and single bits get past more checks than noise does. */
		*word = value % 3 == 0 ? value :
			value % 3 == 1 ? value >> (value >> 58) :
					 *word ^ UINT64_C(1) << (value >> 58);
	}
}

/* scribble SEED WORDS: overwrites so many words in each part of the shared block. */
void scribble(char **words)
{
	struct proftrace_block *block = proftrace_state_v1.block;
	struct proftrace_slot *slot = proftrace_current_slot();
	uint64_t state = number(words[0]);
	uint64_t count = number(words[1]);

	require(block && slot, "a block");
	scribble_over(&block->header, sizeof(block->header), count, &state);
	scribble_over(block->catalog, 512, count, &state);
	scribble_over(block, sizeof(*block), 64 * count, &state);
	scribble_over(slot->stage, sizeof(slot->stage), count, &state);
	scribble_over(slot, offsetof(struct proftrace_slot, stack[4]), count, &state);
	scribble_over(slot + 1, 4 * sizeof(*slot), count, &state);
}
#endif

/* filter bpf|uprobe: from now on, bpf calls fail, or the kernel's calls for uprobes kill. */
void filter_system_call(char **words)
{
	const unsigned int uretprobe = 335;
	const unsigned int uprobe = 336;
	bool bpf = !strcmp(words[0], "bpf");
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, bpf ? SYS_bpf : uprobe, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, bpf ? SYS_bpf : uretprobe, 1, 0),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET, bpf ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
			!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program),
		"seccomp");
}

/* semaphores: prints their sum. */
void print_semaphores(char **words)
{
	unsigned int sum = 0;

	(void)words;
#if defined(_SDT_HAS_SEMAPHORES)
#define ADD_SEMAPHORE(constant, type, name, cls, shape) sum += PLAIN_IS_ON(name);
	PROFTRACE_PROBES(ADD_SEMAPHORE)
#elif !defined(PLAIN_SDT) && !defined(PROFTRACE_DISABLE)
	for (size_t i = 0; i < sizeof(proftrace_semaphores_v1) / 2; i++)
		sum += ((volatile uint16_t *)&proftrace_semaphores_v1)[i];
#endif
	printf("semaphores %u\n", sum);
}
