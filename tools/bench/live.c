/*
 * live wait|effect|instance|request: prints the nanoseconds that one untraced probe takes, or that
 * a request and its response add to a task.
 * live work THREADS: prints "ready", and for each line of input the seconds that a batch takes.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "proftrace.h"

#define ROUNDS 2000
/* As many as are open at once; the peer's chains of tasks are as long. */
#define BATCH 1000
#define MAX_THREADS 256
#define WORK_TASKS 400000

static uint64_t responses;
static pthread_barrier_t batch_edge;

static void waits(uint64_t first)
{
	proftrace_task_begin(first, 1, 1);
	for (uint64_t id = first; id < first + BATCH; id++) {
		proftrace_wait_begin(first, id + 1);
		proftrace_wait_end(first, id + 1);
	}
	proftrace_task_end(first);
}

static void effects(uint64_t first)
{
	for (uint64_t id = first; id < first + BATCH; id++)
		proftrace_make_valid(id, 1);
	for (uint64_t id = first; id < first + BATCH; id++)
		proftrace_effect_done(id);
}

static void instances(uint64_t first)
{
	for (uint64_t id = first; id < first + BATCH; id++)
		proftrace_instance_create(id, 1, 4096);
	for (uint64_t id = first; id < first + BATCH; id++)
		proftrace_instance_destroy(id);
}

static void read_response(const struct proftrace_response *response)
{
	responses += response->timeline.end_ns >= response->timeline.start_ns &&
		     response->present == response->requested;
}

static void chain(uint64_t first, bool with_requests)
{
	for (uint64_t id = first; id < first + BATCH; id++) {
		if (with_requests)
			proftrace_request(PROFTRACE_TASK, id,
					  PROFTRACE_MEASURE_TIMELINE | PROFTRACE_MEASURE_PROCESSOR |
						  PROFTRACE_MEASURE_WAITS |
						  PROFTRACE_MEASURE_STATUS,
					  read_response, &id, sizeof(id));
		proftrace_task_create(id, 1, id > first ? id - 1 : 0);
	}
	for (uint64_t id = first; id < first + BATCH; id++) {
		proftrace_task_begin(id, 1, 1);
		proftrace_task_end(id);
		if (with_requests)
			proftrace_poll_responses();
	}
}

static void plain_tasks(uint64_t first)
{
	chain(first, false);
}

static void requested_tasks(uint64_t first)
{
	chain(first, true);
}

static double item_ns(void (*batch)(uint64_t first))
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	for (uint64_t round = 0; round < ROUNDS; round++)
		batch(1 + round * BATCH);
	return (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / (ROUNDS * BATCH);
}

/* Tasks of about a microsecond. With every core taken, a watcher's time is the program's loss. */
static void *work(void *proc)
{
	for (;;) {
		pthread_barrier_wait(&batch_edge);
		for (uint64_t task = 1; task <= WORK_TASKS; task++) {
			uint64_t value = task;

			proftrace_task_begin(task << 16 | (uintptr_t)proc, task % 4,
					     (uintptr_t)proc);
			for (int i = 0; i < 800; i++) {
				value = value * value + 1;
				__asm__ volatile("" : "+r"(value));
			}
			proftrace_task_end(task << 16 | (uintptr_t)proc);
		}
		pthread_barrier_wait(&batch_edge);
	}
	return NULL;
}

static int run_batches(unsigned long threads)
{
	char line[16];
	pthread_t thread;

	pthread_barrier_init(&batch_edge, NULL, threads + 1);
	for (uintptr_t proc = 1; proc <= threads; proc++) {
		proftrace_processor(proc, PROFTRACE_PROCESSOR_CPU);
		if (pthread_create(&thread, NULL, work, (void *)proc))
			return 1;
	}
	dprintf(STDOUT_FILENO, "ready\n");
	while (fgets(line, sizeof(line), stdin)) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

		pthread_barrier_wait(&batch_edge);
		pthread_barrier_wait(&batch_edge);
		proftrace_frame();
		dprintf(STDOUT_FILENO, "%.5f\n",
			(double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / 1e9);
	}
	return 0;
}

static void *do_nothing(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "work") && argc == 3)
		return run_batches(min_u64(strtoul(argv[2], NULL, 10), MAX_THREADS));
	/* The C library's locks are cheaper in a process with one thread, which no runtime is. */
	if (pthread_create(&thread, NULL, do_nothing, NULL))
		return 1;
	if (!strcmp(mode, "wait"))
		printf("%.1f\n", item_ns(waits) / 2);
	else if (!strcmp(mode, "effect"))
		printf("%.1f\n", item_ns(effects) / 2);
	else if (!strcmp(mode, "instance"))
		printf("%.1f\n", item_ns(instances) / 2);
	else if (!strcmp(mode, "request"))
		printf("%.1f\n", item_ns(requested_tasks) - item_ns(plain_tasks));
	else
		return 2;
	return !strcmp(mode, "request") && responses != (uint64_t)ROUNDS * BATCH;
}
