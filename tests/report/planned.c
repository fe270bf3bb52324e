/*
 * Runs a fixed plan of tasks on two workers, so that the right report is known beforehand.
 *
 *   planned rounds SOLVE_US   40 rounds of two `load` tasks side by side, then one `solve`
 *   planned copy              a chain of short tasks, stalled by slow copies
 *   planned worker            the same chain, stalled by another task on its worker
 *   planned neighbour         the same chain, computing on a core that other processes want
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/common.h"
#include "proftrace.h"

#define LINKS 8
#define RIVALS 4
#define MERGE_BASE 1000

enum kind {
	LOAD = 1,
	SOLVE,
	LINK,
	HOG,
	COPY
};
enum lane {
	FIRST_WORKER = 1,
	SECOND_WORKER,
	COPIER
};

static struct operation {
	enum kind kind;
	enum lane lane;
	unsigned int us;
	uint64_t after[2];
	bool done;
} plan[128] = { { .done = true } };
static uint64_t last;
static bool computes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static uint64_t add(enum kind kind, enum lane lane, unsigned int us, uint64_t a, uint64_t b)
{
	plan[++last] = (struct operation){ kind, lane, us, { a, b }, false };
	if (b) {
		proftrace_event_merge(MERGE_BASE + last, plan[last].after, 2);
		a = MERGE_BASE + last;
	}
	if (kind == COPY)
		proftrace_copy_create(last, 1, 2, 4096, a);
	else
		proftrace_task_create(last, kind, a);
	return last;
}

static void perform(uint64_t id, const struct operation *operation)
{
	uint64_t until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + operation->us * NS_PER_US;

	if (operation->kind == COPY)
		proftrace_operation_begin(id);
	else
		proftrace_task_begin(id, operation->kind, operation->lane);
	/* Sleeping takes the same time however busy the machine is. */
	if (!computes)
		usleep(operation->us);
	while (computes && clock_ns(CLOCK_THREAD_CPUTIME_ID) < until)
		;
	if (operation->kind == COPY)
		proftrace_operation_end(id);
	else
		proftrace_task_end(id);
}

static void *run_lane(void *lane)
{
	for (uint64_t id = 1; id <= last; id++) {
		if (plan[id].lane != (uintptr_t)lane)
			continue;
		pthread_mutex_lock(&lock);
		while (!plan[plan[id].after[0]].done || !plan[plan[id].after[1]].done)
			pthread_cond_wait(&changed, &lock);
		pthread_mutex_unlock(&lock);
		perform(id, &plan[id]);
		pthread_mutex_lock(&lock);
		plan[id].done = true;
		pthread_cond_broadcast(&changed);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

/* They end with this process. */
static void start_rivals(void)
{
	pid_t parent = getpid();
	cpu_set_t one_core;

	CPU_ZERO(&one_core);
	CPU_SET(sched_getcpu(), &one_core);
	sched_setaffinity(0, sizeof(one_core), &one_core);
	for (int i = 0; i < RIVALS; i++) {
		if (fork())
			continue;
		prctl(PR_SET_NAME, "rival");
		while (getppid() == parent)
			;
		_exit(0);
	}
	computes = true;
}

static void describe(void)
{
	static const char *const names[] = { "", "load", "solve", "link", "hog" };

	for (enum kind kind = LOAD; kind <= HOG; kind++)
		proftrace_task_kind(kind, names[kind]);
	proftrace_memory(1, PROFTRACE_MEMORY_SYSTEM, 1 << 20);
	for (uint64_t i = 1; i <= 2; i++) {
		proftrace_processor(i, PROFTRACE_PROCESSOR_CPU);
		proftrace_instance_create(i, 1, 4096);
	}
}

static void plan_chain(const char *stall)
{
	uint64_t previous = 0;

	for (int i = 0; i < LINKS; i++) {
		if (!strcmp(stall, "worker"))
			add(HOG, FIRST_WORKER, 60000, 0, 0);
		if (!strcmp(stall, "copy"))
			previous = add(COPY, COPIER, 60000, previous, 0);
		previous = add(LINK, FIRST_WORKER, computes ? 20000 : 2000, previous, 0);
	}
}

int main(int argc, char **argv)
{
	pthread_t threads[COPIER];

	if (argc < 2) {
		fputs("usage: planned rounds SOLVE_US | copy | worker | neighbour\n", stderr);
		return 2;
	}
	if (!strcmp(argv[1], "neighbour"))
		start_rivals();
	describe();
	for (uint64_t round = 0, solve = 0; argc > 2 && round < 40; round++) {
		uint64_t left = add(LOAD, FIRST_WORKER, 4000, solve, 0);
		uint64_t right = add(LOAD, SECOND_WORKER, 4000, solve, 0);

		solve = add(SOLVE, FIRST_WORKER, strtoul(argv[2], NULL, 10), left, right);
	}
	if (argc == 2)
		plan_chain(argv[1]);
	for (uintptr_t i = 0; i < COPIER; i++)
		if (pthread_create(&threads[i], NULL, run_lane, (void *)(i + 1)))
			return 1;
	for (size_t i = 0; i < COPIER; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
