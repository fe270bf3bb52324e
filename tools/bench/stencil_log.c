/*
 * stencil_log TASKS FILE [SLOWDOWN_PERCENT]: writes the log of an imagined stencil on eight
 * processors, to measure and test the analyses on any size without tracing that long.
 *
 * Each task follows the last one on its processor. Every fourth step also waits for a neighbour,
 * through a merge, and in every sixteenth the tasks block once. The slowdown is for `smooth`.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/units.h"
#include "log/ids.h"
#include "log/writer.h"

#define PROCESSORS 8
#define MAIN_KIND 4

static const char *const kinds[] = { "exchange", "smooth", "restrict", "residual", "main" };

struct stencil {
	struct log_sink *log;
	uint64_t slowdown_percent, random, serial, main_event;
	struct {
		uint64_t event, stop;
	} previous[2][PROCESSORS];
	uint64_t end;
};

static uint64_t jitter(struct stencil *stencil, uint64_t most)
{
	stencil->random = stencil->random * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (stencil->random >> 33) % most;
}

static void describe(struct log_sink *log)
{
	LOG_PUT(log, LOG_MACHINE, .machine = { .num_nodes = 1, .hostname = "synthetic" });
	LOG_PUT(log, LOG_ZERO_TIME, .zero_time = { 0 });
	for (uint64_t i = 0; i <= PROCESSORS; i++)
		LOG_PUT(log, LOG_PROC,
			.proc = { .proc_id = log_proc_id(0, i),
				  .kind = i < PROCESSORS ? LOG_PROC_CPU : LOG_PROC_EXTERNAL });
	for (uint64_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		LOG_PUT(log, LOG_TASK_KIND, .task_kind = { i, kinds[i], true });
		LOG_PUT(log, LOG_TASK_VARIANT, .task_variant = { i, 0, kinds[i] });
	}
}

static void add_task(struct stencil *stencil, uint64_t step, uint64_t processor)
{
	const __typeof__(**stencil->previous) *before = stencil->previous[step % 2];
	uint64_t neighbour = (processor + 1) % PROCESSORS;
	uint64_t kind = step % 4;
	uint64_t running = 10000 * (kind + 1) + jitter(stencil, 2000);
	struct log_task task = { .task_id = kind,
				 .proc_id = log_proc_id(0, processor),
				 .create = 100 * (step * PROCESSORS + processor),
				 .ready = before[processor].stop,
				 .creator = stencil->main_event,
				 .critical = before[processor].event };

	if (step && !kind) {
		task.critical = log_event_id(0, ++stencil->serial);
		task.ready = max_u64(task.ready, before[neighbour].stop);
		LOG_PUT(stencil->log, LOG_MERGER,
			.merger = { task.critical, task.creator, task.create,
				    before[processor].event, before[neighbour].event, 0, 0 });
	}
	task.op_id = task.fevent = log_event_id(0, ++stencil->serial);
	task.ready = max_u64(task.ready, task.create);
	task.start = task.ready + 200 + jitter(stencil, 300);
	task.stop = task.start + running + (kind == 1) * running * stencil->slowdown_percent / 100;
	LOG_PUT(stencil->log, LOG_TASK, .task = task);
	if (step % 16 == 15)
		LOG_PUT(stencil->log, LOG_TASK_WAIT,
			.task_wait = { task.op_id, kind, 0, task.start + 1000, task.start + 1000,
				       task.start + 1500, task.critical });
	stencil->previous[!(step % 2)][processor].event = task.fevent;
	stencil->previous[!(step % 2)][processor].stop = task.stop;
	stencil->end = max_u64(stencil->end, task.stop);
}

int main(int argc, char **argv)
{
	struct stencil stencil = { .serial = 1, .main_event = log_event_id(0, 1) };
	uint64_t tasks;

	if (argc < 3 || units_parse_count(argv[1], &tasks) ||
	    (argc > 3 && units_parse_count(argv[3], &stencil.slowdown_percent))) {
		fputs("usage: stencil_log TASKS FILE [SLOWDOWN_PERCENT]\n", stderr);
		return 2;
	}
	if (log_writer_open(&stencil.log, argv[2], true,
			    &(struct log_writer_options){ .writer = "synthetic" }))
		return 1;
	describe(stencil.log);
	for (uint64_t i = 0; i < tasks; i++)
		add_task(&stencil, i / PROCESSORS, i % PROCESSORS);
	LOG_PUT(stencil.log, LOG_IMPLICIT_TASK,
		.task = { .op_id = stencil.main_event,
			  .task_id = MAIN_KIND,
			  .proc_id = log_proc_id(0, PROCESSORS),
			  .stop = stencil.end + 1,
			  .fevent = stencil.main_event });
	return log_close(stencil.log) ? 1 : 0;
}
