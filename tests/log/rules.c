/*
 * Writes valid.gz, which has a record of every type, and logs that each break one rule. For each it
 * prints the file, the rule, and whether Legion Prof fails on it or merely draws it wrongly.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "log/ids.h"
#include "log/writer.h"

#define EVENT(serial) (UINT64_C(1) << 63 | (serial))
#define FAR(serial) (EVENT(serial) | UINT64_C(1) << 47)
#define BARRIER(generation) (UINT64_C(2) << 60 | 1 << 20 | (generation))
#define CPU (UINT64_C(0x1d) << 56)
#define GPU (CPU + 1)
#define UTILITY (CPU + 2)
#define MEMORY (UINT64_C(0x1e) << 56)
#define EMPTY_MEMORY (MEMORY + 1)
#define MAIN EVENT(1)
#define SOURCE EVENT(10)
#define TARGET EVENT(11)
#define GONE EVENT(99)
#define OMITTED LOG_TYPE_COUNT

static const int64_t coordinates[] = { -1, 5 };

/* clang-format off */
static const struct log_record valid[] = {
	{ LOG_MACHINE, .machine = { 0, 1, 0, "host", 7, 42 } },
	{ LOG_ZERO_TIME, .zero_time = { -5 } },
	{ LOG_CALIBRATION, .calibration = { -6 } },
	{ LOG_MAX_DIM, .max_dim = { 1 } },
	{ LOG_RUNTIME_CONFIG, .runtime_config = { .inorder = 1 } },
	{ LOG_PROC, .proc = { CPU, .kind = LOG_PROC_CPU } },
	{ LOG_PROC, .proc = { GPU, LOG_PROC_GPU, { (const uint8_t *)"uuid", 4 } } },
	{ LOG_PROC, .proc = { UTILITY, .kind = LOG_PROC_UTILITY } },
	{ LOG_MEM, .mem = { MEMORY, LOG_MEM_SYSTEM, 4096 } },
	{ LOG_MEM, .mem = { EMPTY_MEMORY, LOG_MEM_SYSTEM, 4096 } },
	{ LOG_AFFINITY, .affinity = { CPU, MEMORY, 100, 5 } },
	{ LOG_TASK_KIND, .task_kind = { 1, "say \"h\xc3\xa9\"\n</script>", 1 } },
	{ LOG_TASK_VARIANT, .task_variant = { 1, 2, "plain" } },
	{ LOG_PROVENANCE, .provenance = { 3, "range" } },
	{ LOG_PROVENANCE, .provenance = { 4, "read a file" } },
	{ LOG_BACKTRACE, .backtrace = { 5, "main" } },
	{ LOG_META_KIND, .meta_kind = { 6, 0, 1, "meta" } },
	{ LOG_META_KIND, .meta_kind = { 7, 1, 0, "message" } },
	{ LOG_OP_KIND, .kind_name = { 8, "operation" } },
	{ LOG_RUNTIME_CALL_KIND, .kind_name = { 9, "runtime call" } },
	{ LOG_MAPPER_CALL_KIND, .kind_name = { 10, "mapper call" } },
	{ LOG_MAPPER, .mapper = { 11, CPU, "mapper" } },
	{ LOG_SPACE_NAME, .space_name = { 12, "space" } },
	{ LOG_SPACE_RECT, .space_rect = { 12, 1, { (const uint8_t *)coordinates, 16 } } },
	{ LOG_SPACE_SIZE, .space_size = { 12, 7, 7, 0 } },
	{ LOG_SPACE_EMPTY, .space_empty = { 13 } },
	{ LOG_SPACE_POINT, .space_point = { 14, 1, { (const uint8_t *)coordinates, 8 } } },
	{ LOG_SPACE_PARTITION, .space_partition = { 12, 15, 1, 3 } },
	{ LOG_SUBSPACE, .subspace = { 15, 14 } },
	{ LOG_PARTITION_NAME, .partition_name = { 15, "tiles" } },
	{ LOG_FIELD_SPACE, .field_space = { 16, "fields" } },
	{ LOG_FIELD, .field = { 16, 17, 8, "x" } },
	{ LOG_REGION, .region = { 12, 16, 18, "region" } },
	{ LOG_OPERATION, .operation = { 1, LOG_NONE, 8, 3 } },
	{ LOG_MULTI_TASK, .multi_task = { 9, 1 } },
	{ LOG_SLICE_OWNER, .slice_owner = { 9, 2 } },
	{ LOG_TASK, .task = { 1, 1, 2, CPU, 10, 20, 100, 1000, 0, 0, MAIN } },
	{ LOG_TASK_WAIT, .task_wait = { 1, 1, 2, 300, 490, 500, EVENT(2) } },
	{ LOG_TASK_WAIT, .task_wait = { 1, 1, 2, 600, 690, 700, EVENT(27) } },
	{ LOG_EVENT_WAIT, .event_wait = { CPU, MAIN, EVENT(2), 3, 5 } },
	{ LOG_TASK, .task = { 2, 1, 2, CPU, 150, 290, 310, 480, MAIN, EVENT(20), EVENT(2) } },
	{ LOG_SPAWN, .spawn = { EVENT(2), 140 } },
	{ LOG_IMPLICIT_TASK, .task = { 3, 1, 2, UTILITY, 0, 0, 0, 50, 0, 0, EVENT(3) } },
	{ LOG_GPU_TASK, .gpu_task = { 4, 1, 2, GPU, 151, 200, 210, 220, 215, 260, MAIN, EVENT(29), EVENT(4) } },
	{ LOG_META, .meta = { 1, 6, UTILITY, 152, 200, 210, 260, MAIN, EVENT(28), EVENT(5) } },
	{ LOG_META_WAIT, .meta_wait = { 1, 6, 220, 230, 240, EVENT(4) } },
	{ LOG_MESSAGE, .message = { 1, 7, UTILITY, 153, 160, 260, 270, 280, MAIN, BARRIER(2), EVENT(6) } },
	{ LOG_PROF_TASK, .prof_task = { UTILITY, 2, 510, 520, EVENT(2), EVENT(7), 1 } },
	{ LOG_APPLICATION_CALL, .application_call = { 3, 110, 550, CPU, MAIN } },
	{ LOG_RUNTIME_CALL, .runtime_call = { 9, 120, 130, CPU, MAIN } },
	{ LOG_MAPPER_CALL, .mapper_call = { 11, CPU, 10, 1, 212, 214, UTILITY, EVENT(5) } },
	{ LOG_ASYNC_EFFECT, .async_effect = { 4, 265, 290, GPU, EVENT(4), EVENT(8) } },
	{ LOG_INSTANCE, .instance = { SOURCE, 1, MEMORY, 56, 1, 101, 102, 900, MAIN } },
	{ LOG_INSTANCE, .instance = { TARGET, 2, MEMORY, 56, 1, 103, 104, 950, MAIN } },
	{ LOG_INST_REGION, .inst_region = { SOURCE, 12, 16, 18 } },
	{ LOG_INST_LAYOUT, .inst_layout = { SOURCE, 17, 16, 1, 2, 16 } },
	{ LOG_INST_DIM_ORDER, .inst_dim_order = { SOURCE, 0, 9 } },
	{ LOG_INST_DIM_ORDER, .inst_dim_order = { TARGET, 0, 9 } },
	{ LOG_INST_SPACES, .inst_spaces = { SOURCE, 12, 0 } },
	{ LOG_INST_USAGE, .inst_usage = { SOURCE, MAIN, 1, 105, LOG_NONE, 0, 17, -1, 4, 77 } },
	{ LOG_INST_USAGE, .inst_usage = { SOURCE, MAIN, 1, 105, 106, 12, 17, 0, 7, 0 } },
	{ LOG_COPY, .copy = { 1, 56, 160, 170, 180, 190, MAIN, EVENT(26), EVENT(12), 0, 0, 12 } },
	{ LOG_COPY_INST, .copy_inst = { MEMORY, MEMORY, 17, 17, SOURCE, TARGET, 0, 0, EVENT(12), 1, 0 } },
	{ LOG_FILL, .fill = { 1, 56, 161, 171, 181, 191, MAIN, EVENT(22), EVENT(13), 0, 0 } },
	{ LOG_FILL_INST, .fill_inst = { MEMORY, 17, SOURCE, EVENT(13) } },
	{ LOG_PARTITION, .partition = { 1, 9, 162, 172, 182, 192, MAIN, EVENT(24), EVENT(14) } },
	{ LOG_PARTITION_INST, .partition_inst = { MEMORY, 17, SOURCE, 0, EVENT(14) } },
	{ LOG_MERGER, .merger = { EVENT(20), MAIN, 200, EVENT(12), EVENT(13), EVENT(14), 0 } },
	{ LOG_COMPLETION_QUEUE, .merger = { EVENT(21), MAIN, 165, .pre0 = EVENT(12) } },
	{ LOG_TRIGGER, .trigger = { EVENT(22), MAIN, 0, 166 } },
	{ LOG_BARRIER_ARRIVAL, .trigger = { BARRIER(1), MAIN, 0, 167 } },
	{ LOG_BARRIER_ARRIVAL, .trigger = { BARRIER(2), MAIN, EVENT(22), 168 } },
	{ LOG_POISON, .poison = { EVENT(23), MAIN, 169 } },
	{ LOG_RESERVATION, .reservation = { EVENT(24), MAIN, 0, 170, 19 } },
	{ LOG_INST_READY, .inst_ready = { EVENT(26), 0, SOURCE, 102 } },
	{ LOG_INST_REDISTRICT, .inst_redistrict = { EVENT(25), 0, SOURCE, TARGET, 104 } },
	{ LOG_EXTERNAL_EVENT, .external = { EVENT(27), MAIN, 590, 690, 4 } },
	{ LOG_MAKE_VALID, .make_valid = { EVENT(28), MAIN, 12, 145, 200 } },
	{ LOG_FETCH_METADATA, .fetch_metadata = { EVENT(29), MAIN, SOURCE, 146, 199 } },
};
/* clang-format on */

static struct log_record records[ARRAY_SIZE(valid) + 4];
static size_t count;

static void reset(void)
{
	memcpy(records, valid, sizeof(valid));
	count = ARRAY_SIZE(valid);
}

static struct log_record *nth(enum log_type type, int skip)
{
	for (size_t i = 0; i < count; i++)
		if (records[i].type == type && !skip--)
			return &records[i];
	abort();
}

static struct log_record *first(enum log_type type)
{
	return nth(type, 0);
}

static struct log_record *again(const struct log_record *record)
{
	records[count] = *record;
	return &records[count++];
}

static void omit(struct log_record *record)
{
	record->type = OMITTED;
}

static void delay(struct log_record *record)
{
	again(record);
	omit(record);
}

static void keep_only(enum log_type last_description, enum log_type item)
{
	const struct log_record *kept = item == OMITTED ? NULL : first(item);

	for (size_t i = 0; i < count; i++)
		if (records[i].type > last_description && &records[i] != kept)
			omit(&records[i]);
}

static void save(const char *path)
{
	struct log_sink *sink;

	if (log_writer_open(&sink, path, true, &(struct log_writer_options){ .writer = "test" }))
		exit(1);
	for (size_t i = 0; i < count; i++)
		if (records[i].type != OMITTED)
			log_put(sink, &records[i]);
	if (log_close(sink))
		exit(1);
}

#define CASE(rule, name, effect, ...) \
	(reset(), __VA_ARGS__, save(name ".gz"), puts(name ".gz " rule " " effect))
#define FAILS(rule, name, ...) CASE(rule, name, "fails", __VA_ARGS__)
#define MISDRAWS(rule, name, ...) CASE(rule, name, "misdraws", __VA_ARGS__)

/* clang-format off */
static void break_descriptions(void)
{
	FAILS("format", "zero-id", first(LOG_POISON)->poison.result = 0);
	FAILS("format", "no-op", first(LOG_COPY)->copy.op_id = LOG_NONE);
	FAILS("format", "huge-time", first(LOG_INSTANCE)->instance.destroy = UINT64_C(1) << 63);
	FAILS("format", "not-utf8", first(LOG_TASK_KIND)->task_kind.name = "\xff");
	FAILS("format", "proc-kind", first(LOG_PROC)->proc.kind = 9);
	FAILS("format", "dimension", first(LOG_SPACE_POINT)->space_point.dim = 2);
	FAILS("format", "privilege", nth(LOG_INST_USAGE, 1)->inst_usage.privilege = 3);
	FAILS("1", "no-proc", omit(nth(LOG_PROC, 2)));
	FAILS("1", "two-kinds", again(first(LOG_PROC))->proc.kind = LOG_PROC_IO);
	FAILS("2", "no-memory", omit(first(LOG_MEM)));
	FAILS("2", "memory-of-no-kind", first(LOG_MEM)->mem.kind = 0);
	FAILS("3", "no-kind", omit(first(LOG_TASK_KIND)));
	FAILS("3", "no-variant", omit(first(LOG_TASK_VARIANT)));
	FAILS("4", "one-colour", keep_only(LOG_TASK_VARIANT, LOG_TASK),
	      again(&(struct log_record){ LOG_TRIGGER, .trigger = { EVENT(2), MAIN, GONE, 100 } }));
	FAILS("5", "no-meta-kind", omit(first(LOG_META_KIND)));
	FAILS("5", "message-as-meta", first(LOG_META_KIND)->meta_kind.message = 1);
	FAILS("6", "late-provenance", delay(first(LOG_PROVENANCE)));
	FAILS("6", "late-call-kind", delay(first(LOG_RUNTIME_CALL_KIND)));
	FAILS("7", "no-provenance", first(LOG_EXTERNAL_EVENT)->external.provenance = 99);
	FAILS("7", "no-backtrace", omit(first(LOG_BACKTRACE)));
	FAILS("7", "no-op-kind", omit(first(LOG_OP_KIND)), first(LOG_OPERATION)->operation.op_id = 99,
	      first(LOG_COPY)->copy.op_id = 99);
	FAILS("8", "wait-before-task", delay(first(LOG_META)));
	FAILS("8", "row-before-copy", delay(first(LOG_COPY)));
	FAILS("9", "no-machine", first(LOG_MACHINE)->machine.node_id = 1);
	FAILS("29", "no-item", keep_only(LOG_REGION, LOG_MERGER));
}

static void break_times(void)
{
	FAILS("10", "ready-before-create", first(LOG_TASK)->task.ready = 5);
	FAILS("10", "wait-ends-early", first(LOG_TASK_WAIT)->task_wait.wait_ready = 501);
	FAILS("10", "destroyed-early", first(LOG_INSTANCE)->instance.ready = 901);
	FAILS("11", "instant-copy", first(LOG_COPY)->copy.stop = 180);
	FAILS("14", "created-before-creator", first(LOG_COPY)->copy.create = 99);
	FAILS("14", "merged-at-stop", first(LOG_MERGER)->merger.performed = 1000);
	FAILS("15", "overlap", omit(first(LOG_TASK_WAIT)), omit(first(LOG_TASK_WAIT)));
	FAILS("15", "resumes-to-wait", first(LOG_TASK_WAIT)->task_wait.wait_ready = 390,
	      first(LOG_TASK_WAIT)->task_wait.wait_end = nth(LOG_TASK_WAIT, 1)->task_wait.wait_start = 400,
	      omit(first(LOG_APPLICATION_CALL)));
	MISDRAWS("16", "waits-out-of-order", first(LOG_TASK_WAIT)->task_wait.wait_end = 510,
		 again(first(LOG_TASK_WAIT)));
	FAILS("17", "call-elsewhere", first(LOG_RUNTIME_CALL)->runtime_call.proc_id = UTILITY);
	FAILS("17", "calls-cross", first(LOG_RUNTIME_CALL)->runtime_call.start = 105);
	FAILS("18", "effect-without-creator", first(LOG_ASYNC_EFFECT)->async_effect.creator = GONE);
	FAILS("24", "two-spawns", again(first(LOG_SPAWN)));
	FAILS("24", "two-operations", again(first(LOG_OPERATION)));
	FAILS("24", "spawned-late", first(LOG_SPAWN)->spawn.spawn = 155);
	FAILS("28", "profiles-nothing", first(LOG_PROF_TASK)->prof_task.creator = GONE);
}

static void move_instances_to_node_1(void)
{
	const uint64_t memory = log_mem_id(1, 0);

	first(LOG_MEM)->mem.mem_id = first(LOG_AFFINITY)->affinity.mem_id = memory;
	first(LOG_INSTANCE)->instance.mem_id = nth(LOG_INSTANCE, 1)->instance.mem_id = memory;
	first(LOG_COPY_INST)->copy_inst.src_mem = first(LOG_COPY_INST)->copy_inst.dst_mem = memory;
	first(LOG_FILL_INST)->fill_inst.dst_mem = memory;
	first(LOG_PARTITION_INST)->partition_inst.src_mem = memory;
}

static void break_instances(void)
{
	FAILS("19", "detail-without-instance", again(first(LOG_INST_SPACES))->inst_spaces.inst = GONE);
	FAILS("19", "layout-before-region", delay(first(LOG_INST_REGION)));
	FAILS("19", "two-field-spaces", again(first(LOG_INST_REGION))->inst_region.fspace_id = 99);
	FAILS("19", "two-preconditions", first(LOG_INST_READY)->inst_ready.precondition = GONE,
	      again(first(LOG_INST_READY))->inst_ready.result = 0);
	FAILS("20", "fill-without-instance", first(LOG_FILL_INST)->fill_inst.dst_inst = GONE);
	FAILS("21", "copy-without-memory", first(LOG_COPY_INST)->copy_inst.src_mem = 0,
	      first(LOG_COPY_INST)->copy_inst.dst_mem = 0);
	FAILS("21", "copy-from-empty-memory", first(LOG_COPY_INST)->copy_inst.src_mem = EMPTY_MEMORY);
	FAILS("21", "fill-of-two-memories", again(first(LOG_FILL_INST))->fill_inst.dst_mem = EMPTY_MEMORY);
	FAILS("22", "other-dimensions", omit(nth(LOG_INST_DIM_ORDER, 1)));
	FAILS("22", "no-space", first(LOG_COPY)->copy.copy_expr = 99);
	FAILS("23", "idle-node", move_instances_to_node_1());
}

static void break_events(void)
{
	FAILS("12", "defined-twice", first(LOG_POISON)->poison.result = EVENT(22));
	FAILS("12", "ready-is-name", first(LOG_INST_READY)->inst_ready.result = SOURCE);
	FAILS("13", "two-mergers", again(first(LOG_MERGER))->merger.fevent = GONE);
	FAILS("13", "two-triggers", again(first(LOG_TRIGGER)));
	FAILS("25", "not-a-barrier", again(first(LOG_BARRIER_ARRIVAL))->trigger.result = GONE);
	FAILS("26", "barrier-gap", nth(LOG_BARRIER_ARRIVAL, 1)->trigger.result = BARRIER(3));
	FAILS("26", "barrier-leap", again(first(LOG_BARRIER_ARRIVAL))->trigger.result = BARRIER(1000000));
	FAILS("27", "far-actor", first(LOG_MERGER)->merger.fevent = FAR(1));
	FAILS("no-edge", "no-edge", keep_only(LOG_REGION, LOG_TASK));
	FAILS("cycle", "self-edge", first(LOG_MERGER)->merger.pre3 = EVENT(20));
	FAILS("cycle", "cycle-through-barrier", first(LOG_BARRIER_ARRIVAL)->trigger.precondition = BARRIER(2));
}
/* clang-format on */

int main(void)
{
	reset();
	save("valid.gz");
	break_descriptions();
	break_times();
	break_instances();
	break_events();
	return 0;
}
