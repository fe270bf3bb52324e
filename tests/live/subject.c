/* subject SCENE: sets a scene for `top` and `status`, prints "ready", and stays until killed. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proftrace.h"

enum {
	SOLVE = 1,
	EXCHANGE,
	SPIN,
	ODD
};

/* In a library, which has a block of its own. */
void library_run_tasks(int count);

static pthread_barrier_t in_place;
static char *program;

static void spawn(void *(*body)(void *), uintptr_t argument, bool join)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, (void *)argument))
		abort();
	if (join)
		pthread_join(thread, NULL);
}

static void ready(void)
{
	puts("ready");
	fflush(stdout);
}

static void await_signal(void)
{
	sigset_t set;
	int number;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	ready();
	sigwait(&set, &number);
}

static void block(uint64_t task, uint32_t kind, uint64_t event)
{
	proftrace_task_begin(task, kind, 1);
	proftrace_wait_begin(task, event);
}

static void *run_batch(void *proc)
{
	uint64_t task = 1000 + (uintptr_t)proc;

	for (int i = 0; i < 250; i++) {
		proftrace_task_begin(task, SOLVE, (uintptr_t)proc);
		proftrace_range_begin("inner");
		proftrace_range_end();
		if (i % 10 == 0) {
			proftrace_make_valid(task + 100, 1);
			proftrace_wait_begin(task, task + 100);
			proftrace_effect_done(task + 100);
			proftrace_wait_end(task, task + 100);
		}
		proftrace_task_end(task);
	}
	return NULL;
}

/* 200 frames of 500 tasks on threads that have exited, and 7 tasks in the library. */
static void quiet(void)
{
	for (uint64_t instance = 1; instance <= 5; instance++)
		proftrace_instance_create(instance, 1 + instance % 2, instance << 20);
	proftrace_instance_destroy(5);
	for (int frame = 0; frame < 200; frame++) {
		spawn(run_batch, 1, true);
		spawn(run_batch, 2, true);
		proftrace_frame();
	}
	library_run_tasks(7);
	block(0x10, ODD, 0x20);
	proftrace_async_effect(0x20, "read \"x\"\n");
}

static void *sleep_in_task(void *unused)
{
	proftrace_task_begin(0x31, SOLVE, 2);
	proftrace_task_begin(0x32, EXCHANGE, 2);
	pthread_barrier_wait(&in_place);
	pause();
	return unused;
}

static void *wait_outside(void *unused)
{
	proftrace_wait_begin(0, 0x32);
	pthread_barrier_wait(&in_place);
	pause();
	return unused;
}

static void hang(void)
{
	pthread_barrier_init(&in_place, NULL, 3);
	spawn(sleep_in_task, 0, false);
	spawn(wait_outside, 0, false);
	pthread_barrier_wait(&in_place);
	block(0x11, SOLVE, 0x12);
	block(0x12, EXCHANGE, 0x13);
	block(0x13, SOLVE, 0x11);
	block(0x14, ODD, 0x12);
	block(0x15, SOLVE, 0x31);
	block(0x16, SOLVE, 0x99);
	proftrace_task_begin(0x17, EXCHANGE, 1);
	proftrace_fetch_metadata(0x40, 0x7);
	proftrace_wait_begin(0x17, 0x40);
}

/* Processor 1 runs `solve` three times as long as `exchange`, and rests as long as both. */
static void *step_for_ever(void *unused)
{
	for (unsigned int step = 0;; step++) {
		unsigned int unit_us = 1000 + step * 37 % 1000;

		proftrace_task_begin(1, SOLVE, 1);
		proftrace_instance_create(1, 1, (uint64_t)unit_us << 12);
		usleep(3 * unit_us);
		proftrace_task_end(1);
		proftrace_task_begin(2, EXCHANGE, 1);
		usleep(unit_us);
		proftrace_task_end(2);
		usleep(4 * unit_us);
		proftrace_frame();
		for (int cls = 0; cls < PROFTRACE_CLASS_COUNT; cls++)
			if (proftrace_enabled((enum proftrace_class)cls))
				dprintf(STDOUT_FILENO, "traced\n");
	}
	return unused;
}

/* The main thread is a processor too, and always in a task. */
static void busy(void)
{
	spawn(step_for_ever, 0, false);
	proftrace_task_begin(3, SPIN, 0);
}

static void overflow(void)
{
	for (uint64_t id = 1; id <= 40000; id++) {
		block(id, SOLVE, id + 1);
		proftrace_instance_create(id, 1, 1);
		proftrace_make_valid(id + 100000, id);
	}
	for (uint64_t id = 1; id <= 200; id++)
		proftrace_task_begin(id + 200000, SPIN, 2);
}

static void replace(void)
{
	proftrace_task_kind(SOLVE, "old name");
	run_batch((void *)9);
	await_signal();
	execl(program, program, "hang", (char *)NULL);
}

static void leaderless(void)
{
	hang();
	ready();
	pthread_exit(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*set)(void);
	} scenes[] = {
		{ "quiet", quiet },	  { "hang", hang },	  { "busy", busy },
		{ "overflow", overflow }, { "replace", replace }, { "leaderless", leaderless },
	};

	program = argv[0];
	proftrace_task_kind(SOLVE, "solve");
	proftrace_task_kind(EXCHANGE, "exchange");
	proftrace_task_kind(SPIN, "spin");
	proftrace_task_kind(ODD, "a\"b\\c\n\033[2J\t\xff 漢字");
	proftrace_processor(1, PROFTRACE_PROCESSOR_CPU);
	proftrace_processor(2, PROFTRACE_PROCESSOR_GPU);
	proftrace_memory(1, PROFTRACE_MEMORY_SYSTEM, 1 << 30);
	for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].set();
			ready();
			for (;;)
				pause();
		}
	}
	return 2;
}
