/*
 * flood TASKS PATH [ROTATE_BYTES]: writes a chain of tasks through the scribe as fast as it can.
 * Prints the CPU seconds of this process and of the scribe, and the peak KiB of both together.
 */
#include <stdio.h>
#include <sys/resource.h>

#include "base/common.h"
#include "log/marks.h"
#include "log/output.h"
#include "support/simulation.h"

#define PROCESSORS 4
#define TASKS_PER_FLUSH 2000000

static double cpu_seconds(const struct rusage *usage)
{
	return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
	       (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static void write_tasks(struct log_sink *sink, uint64_t tasks)
{
	uint64_t now = 1, random = 1;

	for (uint64_t proc = 0; proc < PROCESSORS; proc++)
		LOG_PUT(sink, LOG_PROC, .proc = { log_proc_id(0, proc), .kind = LOG_PROC_CPU });
	LOG_PUT(sink, LOG_TASK_KIND, .task_kind = { 1, .name = "step" });
	LOG_PUT(sink, LOG_TASK_VARIANT, .task_variant = { 1, 0, "step" });
	log_put_facts(sink, &(struct log_facts){ .command = "flood" });
	for (uint64_t i = 1; i <= tasks && !sink->error; i++) {
		const uint64_t id = log_event_id(0, i), ready = now;
		const uint64_t start = ready + 40 + simulation_random(&random, 64);

		now = start + 300 + simulation_random(&random, 256);
		LOG_PUT(sink, LOG_TASK,
			.task = { id, 1, 0, log_proc_id(0, i % PROCESSORS), ready, ready, start,
				  now, 0, i > 1 ? id - 1 : 0, id });
		if (sink->wants_tail || i % TASKS_PER_FLUSH == 0) {
			log_begin_tail(sink);
			log_end_tail(sink, now);
		}
	}
	LOG_PUT(sink, LOG_MERGER,
		.merger = { log_event_id(0, tasks + 1), log_event_id(0, tasks), now - 1,
			    .pre0 = log_event_id(0, tasks) });
}

int main(int argc, char **argv)
{
	struct log_output_settings settings = { .force = true };
	struct log_output *output;
	struct rusage own, scribe;
	int err;

	if (argc < 3 || log_scribe_start(&settings.scribe))
		return 2;
	settings.rotate_bytes = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
	if (log_output_open(&output, argv[2], &settings))
		return 1;
	write_tasks(log_output_sink(output), strtoull(argv[1], NULL, 10));
	err = log_output_close(output);
	log_output_free(output);
	log_scribe_stop(settings.scribe);
	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &scribe);
	printf("%.3f %.3f %ld\n", cpu_seconds(&own), cpu_seconds(&scribe),
	       own.ru_maxrss + scribe.ru_maxrss);
	return err != 0;
}
