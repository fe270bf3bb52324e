/*
 * Fires task probes for the benchmarks. It is built three times: with our header, with plain
 * sys/sdt.h, and with LTTng-UST. See `modes` for what it can do.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

#if defined(WITH_LTTNG)
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"
#elif defined(PLAIN_SDT)
#include "plain_sdt.h"
#else
#define WITH_HEADER
#include "proftrace.h"
#endif

#define MAX_THREADS 64
#define PACE_TASKS 256
#define PACE_SLEEP_NS (500 * NS_PER_US)
#define SLOWDOWN_ROUND_NS (10 * NS_PER_MS)
#define SLOWDOWN_ROUNDS 15

static inline __attribute__((always_inline)) void
run_tasks(uint64_t first, uint64_t count, uint64_t proc, uint64_t work, bool probes)
{
	for (uint64_t task = first; task < first + count; task++) {
		uint64_t value = task;

		if (probes)
			proftrace_task_begin(task, 1, proc);
		for (uint64_t i = 0; i < work; i++) {
			value *= value | 1;
			__asm__ __volatile__("" : "+r"(value));
		}
		__asm__ __volatile__("" : : "r"(value) : "memory");
		if (probes)
			proftrace_task_end(task);
	}
}

/* The time of the loop, on `clock`. */
static uint64_t time_tasks(clockid_t clock, uint64_t count, uint64_t proc, uint64_t work,
			   bool probes)
{
	static _Thread_local uint64_t used;
	uint64_t first = (proc << 48) + used + 1;
	uint64_t start_ns = clock_ns(clock);

	used += count;
	if (probes)
		run_tasks(first, count, proc, work, true);
	else
		run_tasks(first, count, proc, work, false);
	return clock_ns(clock) - start_ns;
}

struct worker {
	pthread_t thread;
	uint64_t proc, tasks;
	double event_ns;
};

static void *measure_cost(void *argument)
{
	struct worker *worker = argument;
	uint64_t bare_ns;
	uint64_t probed_ns;

	/* The first hits map pages and optimise sites. */
	time_tasks(CLOCK_THREAD_CPUTIME_ID, 1000, worker->proc, 0, true);
	bare_ns = time_tasks(CLOCK_THREAD_CPUTIME_ID, worker->tasks, worker->proc, 0, false);
	probed_ns = time_tasks(CLOCK_THREAD_CPUTIME_ID, worker->tasks, worker->proc, 0, true);
	worker->event_ns = ((double)probed_ns - (double)bare_ns) / 2 / (double)worker->tasks;
	return NULL;
}

/* Prints the CPU time that an event adds to its thread, and the process's whole CPU time. */
static void cost(uint64_t tasks, uint64_t threads)
{
	struct worker workers[MAX_THREADS];
	double sum_ns = 0;

	threads = min_u64(max_u64(threads, 1), MAX_THREADS);
	for (uint64_t i = 0; i < threads; i++) {
		workers[i] = (struct worker){ .proc = i + 1, .tasks = tasks };
		if (pthread_create(&workers[i].thread, NULL, measure_cost, &workers[i]))
			abort();
	}
	for (uint64_t i = 0; i < threads; i++) {
		pthread_join(workers[i].thread, NULL);
		sum_ns += workers[i].event_ns;
	}
	printf("%.2f %.6f\n", sum_ns / (double)threads,
	       (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
}

/* Prints the tasks a second that it reached. It sleeps while ahead, and makes up at most 1 ms. */
static void paced(uint64_t tasks, uint64_t per_second)
{
	uint64_t step_ns = per_second ? PACE_TASKS * NS_PER_S / per_second : 0;
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t due_ns = start_ns;

	for (uint64_t done = 0; done < tasks; done += PACE_TASKS) {
		uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

		if (now_ns + PACE_SLEEP_NS < due_ns)
			nanosleep(&(struct timespec){ .tv_nsec = (long)(due_ns - now_ns) }, NULL);
		run_tasks(done + 1, PACE_TASKS, 1, 0, true);
		due_ns += step_ns;
		due_ns = max_u64(due_ns, now_ns - NS_PER_MS);
	}
	printf("%.0f\n", (double)tasks * 1e9 / (double)(clock_ns(CLOCK_MONOTONIC) - start_ns));
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Prints task lengths in nanoseconds, each with its slowdown in per cent, from paired rounds. */
static void slowdown(uint64_t shortest_ns, uint64_t longest_ns)
{
	const uint64_t trial_work = 10000000;
	double work_per_ns = (double)trial_work /
			     (double)time_tasks(CLOCK_THREAD_CPUTIME_ID, 1, 1, trial_work, false);

	for (double task_ns = (double)shortest_ns; task_ns < 1.01 * (double)longest_ns;
	     task_ns *= 3.16228) {
		uint64_t work = (uint64_t)(task_ns * work_per_ns);
		uint64_t count = (uint64_t)(SLOWDOWN_ROUND_NS / (task_ns + 500));
		double ratios[SLOWDOWN_ROUNDS];

		for (int round = 0; round < SLOWDOWN_ROUNDS; round++) {
			uint64_t bare_ns = time_tasks(CLOCK_MONOTONIC, count, 1, work, false);

			ratios[round] = (double)time_tasks(CLOCK_MONOTONIC, count, 1, work, true) /
					(double)bare_ns;
		}
		qsort(ratios, SLOWDOWN_ROUNDS, sizeof(*ratios), compare_doubles);
		printf("%.0f %.4f\n", task_ns, 100 * (ratios[SLOWDOWN_ROUNDS / 2] - 1));
	}
}

#ifdef WITH_HEADER

/* Prints the cost of a range probe. */
static void ranges(uint64_t count, uint64_t unused)
{
	uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	(void)unused;
	for (uint64_t i = 0; i < count; i++) {
		proftrace_range_begin("range");
		proftrace_range_end();
	}
	printf("%.2f\n",
	       (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / 2 / (double)count);
}

/* Prints the cost of the clock readings that a task's two events cannot do without. */
static void floor_of_staging(uint64_t count, uint64_t unused)
{
	uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	(void)unused;
	for (uint64_t i = 0; i < count; i++) {
		proftrace_cycles(1);
		proftrace_cycles(0);
	}
	printf("%.2f\n",
	       (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / 2 / (double)count);
}

/* Says "ready", and then the wall-clock time of its first traced event. Runs until it is killed. */
static void watch(uint64_t pause_us, uint64_t unused)
{
	bool traced = false;

	(void)unused;
	for (uint64_t task = 1;; task++) {
		bool was_traced = traced;

		traced |= proftrace_enabled(PROFTRACE_CLASS_TASKS) ||
			  PROFTRACE_SEMAPHORE(direct[PROFTRACE_PROBE_TASK_END]);
		run_tasks(task, 1, 1, 0, true);
		if (task == 1)
			puts("ready");
		if (traced && !was_traced)
			printf("traced %.6f\n", (double)clock_ns(CLOCK_REALTIME) / 1e9);
		fflush(stdout);
		nanosleep(&(struct timespec){ .tv_nsec = (long)(pause_us * NS_PER_US) }, NULL);
	}
}

#endif

static const struct {
	const char *name, *arguments;
	void (*run)(uint64_t first, uint64_t second);
} modes[] = {
	{ "cost", "TASKS THREADS", cost },
	{ "paced", "TASKS TASKS_A_SECOND (or 0)", paced },
	{ "slowdown", "SHORTEST_NS LONGEST_NS", slowdown },
#ifdef WITH_HEADER
	{ "ranges", "COUNT", ranges },
	{ "floor", "COUNT", floor_of_staging },
	{ "watch", "PAUSE_US", watch },
#endif
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			modes[i].run(strtoull(argv[2], NULL, 10),
				     argc > 3 ? strtoull(argv[3], NULL, 10) : 0);
			return 0;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		fprintf(stderr, "usage: %s %s %s\n", argv[0], modes[i].name, modes[i].arguments);
	return 2;
}
