/*
 * Writes the logs that the tests of `view` and `export` read.
 *
 *   sample_log FILE small NODE   a dozen tasks with one of everything; see write_small()
 *   sample_log FILE many COUNT   a stencil of COUNT tasks on 16 processors
 *   sample_log FILE tangle SEED  tasks, waits and ranges that overlap in every way
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "log/marks.h"
#include "log/writer.h"

#define ZERO_TIME_NS INT64_C(1700000000123456789)
#define US(microseconds) ((microseconds)*NS_PER_US)
#define WIDTH 16

struct sample {
	struct log_sink *sink;
	struct log_marker marker;
	uint64_t node;
};

struct task {
	uint64_t id, cpu, start, stop, creator, after;
	unsigned int marks;
};

static uint64_t event(const struct sample *sample, uint64_t id)
{
	return id ? log_event_id(sample->node, id) : 0;
}

static void put_machine(struct sample *sample, uint64_t cpus)
{
	LOG_PUT(sample->sink, LOG_MACHINE,
		.machine = { .node_id = sample->node, .num_nodes = 1, .hostname = "sample" });
	LOG_PUT(sample->sink, LOG_ZERO_TIME, .zero_time = { ZERO_TIME_NS });
	for (uint64_t i = 1; i <= cpus; i++)
		LOG_PUT(sample->sink, LOG_PROC,
			.proc = { .proc_id = log_proc_id(sample->node, i), .kind = LOG_PROC_CPU });
}

static void put_kind(struct sample *sample, uint64_t kind, const char *name)
{
	LOG_PUT(sample->sink, LOG_TASK_KIND, .task_kind = { kind, name, true });
	LOG_PUT(sample->sink, LOG_TASK_VARIANT, .task_variant = { kind, 0, name });
}

static void put_task(struct sample *sample, uint64_t kind, uint64_t variant, uint64_t create,
		     const struct task *task)
{
	LOG_PUT(sample->sink, LOG_TASK,
		.task = { .op_id = event(sample, task->id),
			  .task_id = kind,
			  .variant_id = variant,
			  .proc_id = log_proc_id(sample->node, task->cpu),
			  .create = create,
			  .ready = task->start,
			  .start = task->start,
			  .stop = task->stop,
			  .creator = event(sample, task->creator),
			  .critical = event(sample, task->after),
			  .fevent = event(sample, task->id) });
}

/* A task of a kind of its own. Those with a creator are made at 20 us. */
static void put_named(struct sample *sample, const char *name, struct task task)
{
	put_kind(sample, task.id, name);
	put_task(sample, task.id, log_mark_task(&sample->marker, task.id, name, task.marks),
		 task.creator ? US(20) : task.start, &task);
}

static void put_wait(struct sample *sample, uint64_t task, uint64_t kind, uint64_t start,
		     uint64_t stop, uint64_t awaited)
{
	LOG_PUT(sample->sink, LOG_TASK_WAIT,
		.task_wait = { event(sample, task), kind, 0, start, stop, stop,
			       event(sample, awaited) });
}

static void put_call(struct sample *sample, enum log_class class, const char *name,
		     struct task within)
{
	uint64_t provenance = log_mark_name(&sample->marker, class, name, 0);

	LOG_PUT(sample->sink, LOG_APPLICATION_CALL,
		.application_call = { provenance, within.start, within.stop,
				      log_proc_id(sample->node, within.cpu),
				      event(sample, within.id) });
}

static void put_merge(struct sample *sample, uint64_t result, uint64_t actor, uint64_t time,
		      uint64_t first, uint64_t second)
{
	LOG_PUT(sample->sink, LOG_MERGER,
		.merger = { .result = event(sample, result),
			    .fevent = event(sample, actor),
			    .performed = time,
			    .pre0 = event(sample, first),
			    .pre1 = event(sample, second) });
}

enum {
	MAIN = 1,
	LEFT,
	RIGHT,
	FIRST,
	SECOND,
	MARKUP,
	INSTANT,
	QUOTES,
	UNFINISHED,
	BOTH,
	COPY,
	EFFECT,
	SOURCE,
	TARGET
};

static void put_data(struct sample *sample)
{
	uint64_t memory = log_mem_id(sample->node, 0);
	uint64_t main_task = event(sample, MAIN);

	LOG_PUT(sample->sink, LOG_MEM, .mem = { memory, LOG_MEM_SYSTEM, 1 << 20 });
	LOG_PUT(sample->sink, LOG_INSTANCE,
		.instance = { event(sample, SOURCE), 0x40, memory, 4096, main_task, US(30), US(30),
			      US(800), main_task });
	LOG_PUT(sample->sink, LOG_INSTANCE,
		.instance = { event(sample, TARGET), 0x41, memory, 8192, main_task, US(30), US(500),
			      US(950), main_task });
	LOG_PUT(sample->sink, LOG_COPY,
		.copy = { .op_id = main_task,
			  .size = 4096,
			  .create = US(20),
			  .ready = US(600),
			  .start = US(610),
			  .stop = US(710),
			  .creator = main_task,
			  .critical = event(sample, FIRST),
			  .fevent = event(sample, COPY) });
	LOG_PUT(sample->sink, LOG_COPY_INST,
		.copy_inst = { .src_mem = memory,
			       .dst_mem = memory,
			       .src_inst = event(sample, SOURCE),
			       .dst_inst = event(sample, TARGET),
			       .fevent = event(sample, COPY),
			       .num_hops = 1 });
	LOG_PUT(sample->sink, LOG_MAKE_VALID,
		.make_valid = { event(sample, EFFECT), event(sample, FIRST), 0, US(440), US(545) });
}

/*
 * On CPU 1, main waits for left and right, and later for the task with markup in its name. On CPU
 * 2, first and second take turns, so that each is partly inside the other.
 */
static void write_small(struct sample *sample)
{
	put_machine(sample, 3);
	put_named(sample, "main", (struct task){ MAIN, 1, 0, US(1000), 0, 0, 0 });
	put_wait(sample, MAIN, MAIN, US(100), US(400), BOTH);
	put_wait(sample, MAIN, MAIN, US(600), US(900), MARKUP);
	put_call(sample, LOG_CLASS_RANGE, "phase",
		 (struct task){ MAIN, 1, US(50), US(450), 0, 0, 0 });
	put_named(sample, "left", (struct task){ LEFT, 1, US(110) + 1, US(300) + 7, MAIN, 0, 0 });
	put_named(sample, "right", (struct task){ RIGHT, 2, US(120), US(390), MAIN, 0, 0 });
	put_merge(sample, BOTH, MAIN, US(30), LEFT, RIGHT);
	put_named(sample, "first", (struct task){ FIRST, 2, US(400), US(600), MAIN, BOTH, 0 });
	put_wait(sample, FIRST, FIRST, US(450), US(550), EFFECT);
	put_named(sample, "second", (struct task){ SECOND, 2, US(460), US(700), MAIN, LEFT, 0 });
	put_wait(sample, SECOND, SECOND, US(540), US(610), FIRST);
	put_data(sample);
	put_named(sample, "</script><img src=x onerror=\"document.title='run'\">",
		  (struct task){ MARKUP, 2, US(720), US(890), MAIN, COPY, 0 });
	put_named(sample, "instant", (struct task){ INSTANT, 3, US(50), US(50), MAIN, 0, 0 });
	put_named(sample, "say \"größe\",\n#$x\\",
		  (struct task){ QUOTES, 3, US(200), US(300), MAIN, 0, 0 });
	put_named(sample, "unfinished",
		  (struct task){ UNFINISHED, 3, US(800), US(990), MAIN, 0, LOG_MARK_CUT_SHORT });
	put_call(sample, LOG_CLASS_LOSS, LOG_LOSS_TEXT,
		 (struct task){ MAIN, 1, US(930), US(960), 0, 0, 0 });
	log_put_facts(sample->sink, &(struct log_facts){ .node = sample->node,
							 .has_events = true,
							 .fired = 100,
							 .written = 93,
							 .lost = 7 });
}

static uint64_t below(uint64_t limit)
{
	return (uint64_t)lrand48() % limit;
}

/* Each task follows the one before it on its processor, and that one's neighbour. */
static void write_many(struct sample *sample, uint64_t count)
{
	static const char *const names[] = { "pack", "solve", "smooth", "needle" };
	uint64_t stops[2][WIDTH] = { 0 };

	put_machine(sample, WIDTH);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		put_kind(sample, i, names[i]);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t step = i / WIDTH;
		uint64_t cpu = i % WIDTH;
		uint64_t next = (cpu + 1) % WIDTH;
		uint64_t kind = i == count / 2 ? 3 : step * 3 * WIDTH * 4 / count % 3;
		struct task task = { .id = i + 1, .cpu = cpu + 1 };

		task.start = max_u64(stops[step & 1][cpu], stops[step & 1][next]) + 100;
		task.stop = task.start + 1000 + below(kind == 1 ? 9000 : 500);
		stops[~step & 1][cpu] = task.stop;
		if (step) {
			task.after = count + i + 1;
			put_merge(sample, task.after, task.id - WIDTH, stops[step & 1][cpu] - 1,
				  task.id - WIDTH, (step - 1) * WIDTH + next + 1);
		}
		put_task(sample, kind, 0, 0, &task);
	}
}

/* Times are few, so that many are equal. No tracer would write this, but it can be read. */
static void write_tangle(struct sample *sample, uint64_t seed)
{
	char name[32];

	srand48((long)seed);
	put_machine(sample, 2);
	for (uint64_t id = 1; id <= 300; id++) {
		struct task task = { .id = id, .cpu = 1 + below(2), .start = below(100) };
		uint64_t time = task.start;

		task.stop = task.start + below(60);
		task.after = below(id);
		snprintf(name, sizeof(name), "task %u", (unsigned int)id);
		put_named(sample, name, task);
		for (uint64_t stop; (time += below(20), stop = time + below(10)) <= task.stop;
		     time = stop)
			put_wait(sample, id, id, time, stop, 1 + below(300));
		for (int i = 0; i < 2; i++) {
			struct task range = task;

			range.start += below(task.stop - task.start + 1);
			range.stop = range.start + below(task.stop - range.start + 1);
			put_call(sample, LOG_CLASS_RANGE, "range", range);
		}
	}
}

int main(int argc, char **argv)
{
	struct sample sample = { 0 };
	uint64_t number = argc == 4 ? strtoull(argv[3], NULL, 10) : 0;

	if (argc != 4 || log_writer_open(&sample.sink, argv[1], true, NULL))
		return 2;
	sample.node = strcmp(argv[2], "small") ? 0 : number;
	sample.marker = (struct log_marker){ .sink = sample.sink, .node = sample.node };
	if (!strcmp(argv[2], "small"))
		write_small(&sample);
	else if (!strcmp(argv[2], "many"))
		write_many(&sample, number);
	else
		write_tangle(&sample, number);
	log_marker_free(&sample.marker);
	return log_close(sample.sink) != 0;
}
