/*
 * A program on the small runtime: `pipeline [STEPS [WIDTH [TASK_MICROSECONDS]]]`. In each step,
 * WIDTH tasks wait for a make_valid, and one more for them and for a fetch_metadata.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "minirt.h"

#ifdef PLAIN_SDT
#include "plain_sdt.h"
#else
#include "proftrace.h"
#endif

#define MAX_WIDTH 1000
#define SYSTEM_MEMORY 2
#define MEMORY_ID 1
#define GRID_ID 1

static struct {
	uint32_t step, compute, reduce;
} kinds;
static long width = 4;
static long task_us = 200;

static void pass_time(void *unused)
{
	struct timespec time = { task_us / 1000000, task_us % 1000000 * 1000 };

	(void)unused;
	nanosleep(&time, NULL);
}

static void run_step(void *unused)
{
	struct event *inputs[MAX_WIDTH + 1];
	struct event *valid = minirt_make_valid(1);
	struct event *metadata = minirt_fetch_metadata(GRID_ID);
	struct event *reduced;

	(void)unused;
	proftrace_range_begin("issue");
	for (long i = 0; i < width; i++)
		inputs[i] = minirt_spawn(kinds.compute, pass_time, NULL, valid);
	inputs[width] = metadata;
	reduced = minirt_spawn(kinds.reduce, pass_time, NULL,
			       minirt_merge(inputs, (uint32_t)width + 1));
	proftrace_range_end();
	pass_time(NULL);
	minirt_finish(valid);
	minirt_wait(inputs[width - 1]);
	pass_time(NULL);
	minirt_finish(metadata);
	minirt_wait(reduced);
}

int main(int argc, char **argv)
{
	long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 50;

	width = argc > 2 ? strtol(argv[2], NULL, 10) : width;
	task_us = argc > 3 ? strtol(argv[3], NULL, 10) : task_us;
	if (steps < 0 || width < 1 || width > MAX_WIDTH || task_us < 0) {
		fprintf(stderr, "usage: pipeline [STEPS [WIDTH up to %d [TASK_MICROSECONDS]]]\n",
			MAX_WIDTH);
		return 2;
	}
	kinds.step = minirt_kind("step");
	kinds.compute = minirt_kind("compute");
	kinds.reduce = minirt_kind("reduce");
	proftrace_memory(MEMORY_ID, SYSTEM_MEMORY, 1 << 30);
	proftrace_instance_create(GRID_ID, MEMORY_ID, 1 << 20);
	minirt_start(2);
	for (long step = 0; step < steps; step++)
		minirt_wait(minirt_spawn(kinds.step, run_step, NULL, NULL));
	minirt_stop();
	proftrace_instance_destroy(GRID_ID);
	printf("step %ld\ncompute %ld\nreduce %ld\n", steps, steps * width, steps);
	return 0;
}
