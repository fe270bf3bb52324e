/*
 * A program to be traced, which does what its arguments say and then prints "fired N". A command is
 * a probe's name with its arguments, or one of those in the table below. A list is "A,B,C" or
 * "FIRST..LAST". Names and lists that start with @ stand for awkward pointers.
 */
#include "subject.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "transport.h"

#define MAX_THREADS 64
#define MAX_LIST_LENGTH 100000
#define PAGE_BYTES 4096

_Atomic uint64_t fired;
static _Atomic uint64_t next_id = UINT64_C(1) << 32;
static pthread_t threads[MAX_THREADS];
static size_t thread_count;

static void *run_script(void *words);

uint64_t number(const char *word)
{
	char *end;
	uint64_t value = strtoull(word, &end, 0);

	require(end != word && !*end, word);
	return value;
}

uint32_t kind_named(const char *name)
{
	uint32_t kind = 1000;

	for (const char *at = name; *at; at++)
		kind = kind * 31 + (unsigned char)*at;
	proftrace_task_kind(kind, name);
	return kind;
}

void run_tasks(uint64_t count, uint32_t kind)
{
	uint64_t first = atomic_fetch_add(&next_id, count);

	for (uint64_t id = first; id < first + count; id++) {
		proftrace_task_begin(id, kind, 0);
		proftrace_task_end(id);
	}
	fired += 2 * count;
}

/* A copy, at the very end of a mapping whose pages this process has never touched. */
static const void *not_resident(const void *bytes, size_t size)
{
	size_t mapped = (size / PAGE_BYTES + 1) * PAGE_BYTES;
	int fd = memfd_create("cold", 0);
	char *start = mmap(NULL, mapped + PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);

	require(start != MAP_FAILED && pwrite(fd, bytes, size, (off_t)(mapped - size)) > 0,
		"@cold");
	close(fd);
	return start + mapped - size;
}

static const void *pointer(const char *word, const void *bytes, size_t size)
{
	if (!strcmp(word, "@null"))
		return NULL;
	if (!strcmp(word, "@unmapped"))
		return mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return strncmp(word, "@cold:", 6) ? bytes : not_resident(bytes, size);
}

static const char *content(const char *word)
{
	return strncmp(word, "@cold:", 6) ? word : word + 6;
}

static const char *name(const char *word)
{
	return pointer(word, content(word), strlen(content(word)) + 1);
}

static const uint64_t *list(const char *word)
{
	static uint64_t ids[MAX_LIST_LENGTH];
	char *at = (char *)content(word);
	size_t count = 0;

	for (; *at && *at != '@' && count < MAX_LIST_LENGTH; at += *at == ',') {
		uint64_t id = strtoull(at, &at, 0);
		uint64_t last = *at == '.' ? strtoull(at + 2, &at, 0) : id;

		while (id <= last && count < MAX_LIST_LENGTH)
			ids[count++] = id++;
	}
	return pointer(word, ids, count * sizeof(*ids));
}

#define Q(i) number(words[i])
#define U(i) (uint32_t) number(words[i])
#define ARGUMENTS_none ()
#define ARGUMENTS_q (Q(0))
#define ARGUMENTS_qq (Q(0), Q(1))
#define ARGUMENTS_qu (Q(0), U(1))
#define ARGUMENTS_qqq (Q(0), Q(1), Q(2))
#define ARGUMENTS_quq (Q(0), U(1), Q(2))
#define ARGUMENTS_uuu (U(0), U(1), U(2))
#define ARGUMENTS_qqqq (Q(0), Q(1), Q(2), Q(3))
#define ARGUMENTS_qquu (Q(0), Q(1), U(2), U(3))
#define ARGUMENTS_qqqqq (Q(0), Q(1), Q(2), Q(3), Q(4))
#define ARGUMENTS_s (name(words[0]))
#define ARGUMENTS_us (U(0), name(words[1]))
#define ARGUMENTS_qs (Q(0), name(words[1]))
#define ARGUMENTS_qlu (Q(0), list(words[1]), U(2))

#define DEFINE_COMMAND(constant, type, probe, cls, shape)                 \
	static void fire_##probe(char **words)                            \
	{                                                                 \
		(void)words;                                              \
		proftrace_##probe ARGUMENTS_##shape;                      \
		fired += PROFTRACE_CLASS_##cls != PROFTRACE_CLASS_ALWAYS; \
	}
PROFTRACE_PROBES(DEFINE_COMMAND)

static void tasks(char **words)
{
	run_tasks(Q(0), kind_named(words[1]));
}

static void triggers(char **words)
{
	for (uint64_t id = Q(0), last = Q(1); id <= last; id++, fired++)
		proftrace_event_trigger(id, 0);
}

static void paced(char **words)
{
	uint32_t kind = kind_named(words[2]);

	for (uint64_t round = Q(0); round; round--) {
		run_tasks(Q(1), kind);
		usleep(1000);
	}
}

static void *one_task(void *kind)
{
	run_tasks(1, *(uint32_t *)kind);
	return NULL;
}

static void brief_threads(char **words)
{
	uint32_t kind = kind_named(words[1]);

	for (uint64_t left = Q(0); left; left--) {
		pthread_t thread;

		require(!pthread_create(&thread, NULL, one_task, &kind), "pthread_create");
		pthread_join(thread, NULL);
	}
}

static pthread_barrier_t crowded;

static void *one_task_in_crowd(void *kind)
{
	one_task(kind);
	pthread_barrier_wait(&crowded);
	return NULL;
}

static void crowd(char **words)
{
	uint32_t kind = kind_named(words[1]);
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 18);
	pthread_barrier_init(&crowded, NULL, U(0) + 1);
	for (uint64_t left = Q(0); left; left--)
		require(!pthread_create(&thread, &small, one_task_in_crowd, &kind),
			"pthread_create");
	pthread_barrier_wait(&crowded);
}

static void kinds(char **words)
{
	for (uint32_t kind = U(0); kind; kind--)
		proftrace_task_kind(kind, words[1]);
}

static void wait_at(const char *point, uint64_t tasks_per_ms, uint32_t kind)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s.reached", point);
	file = fopen(path, "we");
	require(file, path);
	fprintf(file, "%d\n", getpid());
	fclose(file);
	snprintf(path, sizeof(path), "%s.go", point);
	do {
		run_tasks(tasks_per_ms, kind);
		usleep(1000);
	} while (access(path, F_OK));
}

static void pause_at(char **words)
{
	wait_at(words[0], 0, 0);
}

static void work_at(char **words)
{
	wait_at(words[0], Q(1), kind_named(words[2]));
}

static void sleep_ms(char **words)
{
	usleep(U(0) * 1000);
}

static void load(char **words)
{
	void *library = dlopen(words[0], RTLD_NOW | (Q(1) ? RTLD_GLOBAL : RTLD_LOCAL));

	require(library, dlerror());
}

static void call(char **words)
{
	void *library = dlopen(words[0], RTLD_NOW | RTLD_NOLOAD);
	void (*run)(uint64_t) = library ? dlsym(library, "library_run") : NULL;

	require(run, dlerror());
	run(Q(1));
	dlclose(library);
	fired += 2 * Q(1);
}

static void unload(char **words)
{
	void *library = dlopen(words[0], RTLD_NOW | RTLD_NOLOAD);

	require(library && !dlclose(library) && !dlclose(library), "dlclose");
}

static void wait_for_all(char **words)
{
	int status;

	(void)words;
	while (thread_count)
		pthread_join(threads[--thread_count], NULL);
	while (wait(&status) > 0)
		require(!status, "a child's status");
}

static void finish(int status)
{
	printf("fired %" PRIu64 "\n", fired);
	exit(status);
}

static void *run_to_the_end(void *words)
{
	run_script(words);
	wait_for_all(NULL);
	finish(0);
	return NULL;
}

static void start_thread(char **words)
{
	require(thread_count < MAX_THREADS &&
			!pthread_create(&threads[thread_count++], NULL, run_script, words),
		"pthread_create");
}

static void start_child(char **words)
{
	pid_t child = fork();

	require(child >= 0, "fork");
	if (child)
		return;
	fired = thread_count = 0;
	run_to_the_end(words);
}

static void leave_main(char **words)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, run_to_the_end, words), "pthread_create");
	pthread_exit(NULL);
}

static void execute(char **words)
{
	execvp(words[0], words);
	require(false, words[0]);
}

static void close_all(char **words)
{
	(void)words;
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
}

static void exit_with(char **words)
{
	finish((int)Q(0));
}

static void raise_signal(char **words)
{
	raise((int)Q(0));
}

#define UNTIL_END (-1)
#define PROBE_COMMAND(constant, type, probe, cls, shape) \
	{ #probe, __builtin_strcmp(#shape, "none") ? (int)sizeof(#shape) - 1 : 0, fire_##probe },

static const struct command {
	const char *name;
	int word_count;
	void (*run)(char **words);
} commands[] = {
	{ "tasks", 2, tasks },		       /* COUNT KIND */
	{ "paced", 3, paced },		       /* MILLISECONDS TASKS_IN_EACH KIND */
	{ "triggers", 2, triggers },	       /* FIRST LAST */
	{ "brief_threads", 2, brief_threads }, /* COUNT KIND: one task in each */
	{ "crowd", 2, crowd },		       /* COUNT KIND: the same, but all at once */
	{ "kinds", 2, kinds },		       /* COUNT NAME */
	{ "pause", 1, pause_at },	       /* POINT: makes POINT.reached, waits for POINT.go */
	{ "work", 3, work_at },		       /* POINT TASKS_PER_MS KIND: a busy pause */
	{ "sleep", 1, sleep_ms },	       /* MILLISECONDS */
	{ "load", 2, load },		       /* LIBRARY IS_GLOBAL */
	{ "call", 2, call },		       /* LIBRARY TASKS */
	{ "unload", 1, unload },	       /* LIBRARY */
	{ "thread", UNTIL_END, start_thread }, /* COMMAND... end */
	{ "fork", UNTIL_END, start_child },    /* COMMAND... end */
	{ "wait", 0, wait_for_all },
	{ "leave_main", 0, leave_main }, /* another thread does the rest */
	{ "exec", 1, execute },		 /* PROGRAM ARGUMENT... */
	{ "exit", 1, exit_with },	 /* STATUS */
	{ "raise", 1, raise_signal },	 /* NUMBER */
	{ "close_all", 0, close_all },
	{ "errno", 1, check_errno },
	{ "contexts", 1, switch_contexts },
	{ "interrupt", 1, interrupt_probes },
	{ "scribble", 2, scribble },
	{ "filter", 1, filter_system_call },
	{ "semaphores", 0, print_semaphores },
	PROFTRACE_PROBES(PROBE_COMMAND){ 0 },
};

static void *run_script(void *script)
{
	for (char **words = script; *words;) {
		const struct command *command = commands;
		char **arguments = words + 1;

		while (command->name && strcmp(command->name, *words) != 0)
			command++;
		require(command->name, *words++);
		for (int i = 0; i < command->word_count; i++)
			require(*words++, command->name);
		if (command->word_count == UNTIL_END) {
			while (*words && strcmp(*words, "end") != 0)
				words++;
			require(*words, "end");
			*words++ = NULL;
		}
		command->run(arguments);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	(void)argc;
	setvbuf(stdout, NULL, _IOLBF, 0);
	run_to_the_end(argv + 1);
}
