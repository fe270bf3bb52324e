/*
 * Load balancing from profiling responses. 50 tasks sleep `index % 4` ms on 6 workers. They are
 * placed round-robin first, and then by the times that the responses gave.
 *
 *   balance                    both placements, and their ratio
 *   balance round-robin FILE   only the first; saves the measured times
 *   balance measured FILE      only the second, from saved times
 */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "proftrace.h"

#define TASKS 50
#define WORKERS 6
#define LENGTHS 4
#define STEPS 10
#define NS_PER_MS 1000000

static int worker_of[TASKS];
static uint64_t measured_ns[TASKS]; /* the least over the steps, which leaves out late wake-ups */
static uint64_t first_id = 1;	    /* of this step's tasks */
static uint64_t step_start_ns, step_end_ns;
static pthread_barrier_t step_edge;

static void fail(const char *what, int code)
{
	fprintf(stderr, "balance: %s: %s\n", what, strerror(code));
	exit(1);
}

static void *work(void *number)
{
	int worker = (int)(intptr_t)number;

	for (;;) {
		pthread_barrier_wait(&step_edge);
		for (int i = 0; i < TASKS; i++) {
			struct timespec length = { 0, (long)(i % LENGTHS) * NS_PER_MS };

			if (worker_of[i] != worker)
				continue;
			proftrace_task_begin(first_id + i, 1 + i % LENGTHS, 1 + worker);
			if (length.tv_nsec)
				nanosleep(&length, NULL);
			proftrace_task_end(first_id + i);
		}
		pthread_barrier_wait(&step_edge);
	}
	return NULL;
}

static void on_response(const struct proftrace_response *response)
{
	int index = *(const int *)response->user_data;
	uint64_t length_ns = response->timeline.end_ns - response->timeline.start_ns;

	if (!(response->present & PROFTRACE_MEASURE_TIMELINE))
		return;
	if (!measured_ns[index] || length_ns < measured_ns[index])
		measured_ns[index] = length_ns;
	if (response->timeline.start_ns < step_start_ns)
		step_start_ns = response->timeline.start_ns;
	if (response->timeline.end_ns > step_end_ns)
		step_end_ns = response->timeline.end_ns;
}

static uint64_t run_step(void)
{
	uint64_t all_done = first_id + TASKS;
	uint64_t tasks[TASKS];

	step_start_ns = UINT64_MAX;
	step_end_ns = 0;
	for (int i = 0; i < TASKS; i++) {
		int err = proftrace_request(PROFTRACE_TASK, first_id + i,
					    PROFTRACE_MEASURE_TIMELINE, on_response, &i, sizeof(i));

		if (err)
			fail("a request was refused", -err);
		tasks[i] = first_id + i;
		proftrace_task_create(tasks[i], 1 + i % LENGTHS, 0);
	}
	proftrace_event_merge(all_done, tasks, TASKS);
	proftrace_wait_begin(0, all_done);
	pthread_barrier_wait(&step_edge);
	while (proftrace_wait_responses(PROFTRACE_FOREVER))
		;
	pthread_barrier_wait(&step_edge);
	proftrace_wait_end(0, all_done);
	proftrace_frame();
	first_id = all_done + 1;
	return step_end_ns - step_start_ns;
}

/* What the busiest worker sleeps in a step. */
static int most_sleep_ms(void)
{
	int sleep_ms[WORKERS] = { 0 };
	int most = 0;

	for (int i = 0; i < TASKS; i++)
		if ((sleep_ms[worker_of[i]] += i % LENGTHS) > most)
			most = sleep_ms[worker_of[i]];
	return most;
}

/* Returns the length of the quickest step. */
static double run(const char *placement)
{
	uint64_t least_ns = UINT64_MAX;

	for (int step = 0; step < STEPS; step++) {
		uint64_t length_ns = run_step();

		least_ns = length_ns < least_ns ? length_ns : least_ns;
	}
	printf("%-12s %5.1f ms a step; the busiest worker sleeps %d ms\n", placement,
	       (double)least_ns / NS_PER_MS, most_sleep_ms());
	return (double)least_ns;
}

static void place_round_robin(void)
{
	for (int i = 0; i < TASKS; i++)
		worker_of[i] = i % WORKERS;
}

/* The longest task that is left goes to the worker with the least to do. */
static void place_by_time(void)
{
	uint64_t load_ns[WORKERS] = { 0 };

	memset(worker_of, -1, sizeof(worker_of));
	for (int placed = 0; placed < TASKS; placed++) {
		int longest = -1;
		int idlest = 0;

		for (int i = 0; i < TASKS; i++)
			if (worker_of[i] < 0 &&
			    (longest < 0 || measured_ns[i] > measured_ns[longest]))
				longest = i;
		for (int worker = 0; worker < WORKERS; worker++)
			if (load_ns[worker] < load_ns[idlest])
				idlest = worker;
		worker_of[longest] = idlest;
		load_ns[idlest] += measured_ns[longest];
	}
}

static void compare(void)
{
	int total_ms = 0;
	int before_ms;
	int even_ms;
	double ratio;

	for (int i = 0; i < TASKS; i++)
		total_ms += i % LENGTHS;
	even_ms = (total_ms + WORKERS - 1) / WORKERS;
	place_round_robin();
	before_ms = most_sleep_ms();
	ratio = run("round-robin");
	place_by_time();
	ratio /= run("measured");
	printf("%.2f times as fast; the sleeps allow %.2f\n", ratio, (double)before_ms / even_ms);
}

static void run_one(const char *placement, const char *path)
{
	int measuring = !strcmp(placement, "round-robin");
	FILE *file = fopen(path, measuring ? "w" : "r");

	if (!file)
		fail(path, errno);
	for (int i = 0; !measuring && i < TASKS; i++)
		if (fscanf(file, "%" SCNu64, &measured_ns[i]) != 1)
			fail(path, ENODATA);
	if (measuring)
		place_round_robin();
	else
		place_by_time();
	run(placement);
	for (int i = 0; measuring && i < TASKS; i++)
		fprintf(file, "%" PRIu64 "\n", measured_ns[i]);
	if (fclose(file))
		fail(path, errno);
}

int main(int argc, char **argv)
{
	static const char *const kinds[LENGTHS] = { "sleep 0 ms", "sleep 1 ms", "sleep 2 ms",
						    "sleep 3 ms" };

	if (argc != 1 &&
	    (argc != 3 || (strcmp(argv[1], "round-robin") && strcmp(argv[1], "measured")))) {
		fputs("usage: balance [round-robin FILE | measured FILE]\n", stderr);
		return 2;
	}
	for (uint32_t i = 0; i < LENGTHS; i++)
		proftrace_task_kind(1 + i, kinds[i]);
	pthread_barrier_init(&step_edge, NULL, WORKERS + 1);
	for (intptr_t worker = 0; worker < WORKERS; worker++) {
		pthread_t thread;
		int err;

		proftrace_processor(1 + worker, PROFTRACE_PROCESSOR_CPU);
		err = pthread_create(&thread, NULL, work, (void *)worker);
		if (err)
			fail("cannot start a worker", err);
		pthread_detach(thread);
	}
	if (argc == 1)
		compare();
	else
		run_one(argv[1], argv[2]);
	return 0;
}
