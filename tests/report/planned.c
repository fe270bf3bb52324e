/*
 * planned SOLVE_US: 40 rounds of two `load` tasks side by side and then one `solve`, on two
 * workers, so that the right report is known beforehand.
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proftrace.h"

#define MERGE_BASE 1000

enum kind {
	LOAD = 1,
	SOLVE
};
enum lane {
	FIRST_WORKER = 1,
	SECOND_WORKER
};

static struct operation {
	enum kind kind;
	enum lane lane;
	unsigned int us;
	uint64_t after[2];
	bool done;
} plan[128] = { { .done = true } };
static uint64_t last;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static uint64_t add(enum kind kind, enum lane lane, unsigned int us, uint64_t a, uint64_t b)
{
	plan[++last] = (struct operation){ kind, lane, us, { a, b }, false };
	if (b) {
		proftrace_event_merge(MERGE_BASE + last, plan[last].after, 2);
		a = MERGE_BASE + last;
	}
	proftrace_task_create(last, kind, a);
	return last;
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
		proftrace_task_begin(id, plan[id].kind, plan[id].lane);
		usleep(plan[id].us);
		proftrace_task_end(id);
		pthread_mutex_lock(&lock);
		plan[id].done = true;
		pthread_cond_broadcast(&changed);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t second;

	if (argc != 2) {
		fputs("usage: planned SOLVE_US\n", stderr);
		return 2;
	}
	/* Where it is allowed, this ends each sleep on time however busy the machine is. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	proftrace_task_kind(LOAD, "load");
	proftrace_task_kind(SOLVE, "solve");
	proftrace_processor(FIRST_WORKER, PROFTRACE_PROCESSOR_CPU);
	proftrace_processor(SECOND_WORKER, PROFTRACE_PROCESSOR_CPU);
	for (uint64_t round = 0, solve = 0; round < 40; round++) {
		uint64_t left = add(LOAD, FIRST_WORKER, 4000, solve, 0);
		uint64_t right = add(LOAD, SECOND_WORKER, 4000, solve, 0);

		solve = add(SOLVE, FIRST_WORKER, strtoul(argv[1], NULL, 10), left, right);
	}
	if (pthread_create(&second, NULL, run_lane, (void *)SECOND_WORKER))
		return 1;
	run_lane((void *)FIRST_WORKER);
	return pthread_join(second, NULL);
}
