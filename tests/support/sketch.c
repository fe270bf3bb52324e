#include "support/sketch.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "log/writer.h"

#define REQUIRE(condition)       \
	((condition) ? (void)0 : \
		       (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

static uint64_t node_of(const struct sketch *sketch)
{
	return sketch->node_count - 1;
}

static void end_log(struct sketch *sketch)
{
	REQUIRE(!log_close(sketch->log));
	log_marker_free(&sketch->marker);
	sketch->log = NULL;
}

static void begin_log(struct sketch *sketch)
{
	size_t node = sketch->node_count++;

	end_log(sketch);
	sketch->fds[node] = memfd_create("sketch", 0);
	snprintf(sketch->paths[node], sizeof(*sketch->paths), "/proc/self/fd/%d",
		 sketch->fds[node]);
	REQUIRE(!log_writer_open_fd(&sketch->log, dup(sketch->fds[node]), "sketch", NULL));
	sketch->marker = (struct log_marker){ .sink = sketch->log, .node = node };
	LOG_PUT(sketch->log, LOG_MACHINE, .machine = { .node_id = node, .hostname = "sketch" });
}

void sketch_node(struct sketch *sketch, int64_t zero_time_ns, int64_t skew_ns)
{
	uint64_t node = sketch->node_count;

	begin_log(sketch);
	sketch->skew_ns = skew_ns;
	LOG_PUT(sketch->log, LOG_ZERO_TIME, .zero_time = { zero_time_ns });
	LOG_PUT(sketch->log, LOG_MEM, .mem = { log_mem_id(node, 0), LOG_MEM_SYSTEM, 0 });
	LOG_PUT(sketch->log, LOG_TASK_KIND, .task_kind = { 0, "main", true });
	LOG_PUT(sketch->log, LOG_IMPLICIT_TASK,
		.task = { .op_id = MAIN(node),
			  .proc_id = log_proc_id(node, 99),
			  .stop = 1000 * NS_PER_S,
			  .fevent = MAIN(node) });
}

#define TIMELINE(sketch, item)                                                                \
	.create = (item)->create + (sketch)->skew_ns,                                         \
	.ready = max_u64((item)->ready, (item)->create) + (sketch)->skew_ns,                  \
	.start = (item)->start + (sketch)->skew_ns, .stop = (item)->stop + (sketch)->skew_ns, \
	.creator = (item)->orphan  ? 0 :                                                      \
		   (item)->creator ?:                                                         \
				     MAIN(node_of(sketch)),                                    \
	.critical = (item)->after, .fevent = (item)->id

void sketch_task(struct sketch *sketch, const struct sketch_item *task)
{
	uint64_t proc = log_proc_id(node_of(sketch), task->cpu);
	uint32_t kind = 1;
	uint64_t variant;

	for (const char *letter = task->name; *letter; letter++)
		kind = 31 * kind + *letter;
	LOG_PUT(sketch->log, LOG_PROC, .proc = { .proc_id = proc, .kind = LOG_PROC_CPU });
	LOG_PUT(sketch->log, LOG_TASK_KIND, .task_kind = { kind, task->name, true });
	variant = log_mark_task(&sketch->marker, kind, task->name, task->marks);
	LOG_PUT(sketch->log, LOG_TASK,
		.task = { task->id, kind, variant, proc, TIMELINE(sketch, task) });
}

void sketch_copy(struct sketch *sketch, uint64_t bytes, const struct sketch_item *copy)
{
	uint64_t memory = log_mem_id(node_of(sketch), 0);

	LOG_PUT(sketch->log, LOG_COPY, .copy = { .size = bytes, TIMELINE(sketch, copy) });
	LOG_PUT(sketch->log, LOG_COPY_INST,
		.copy_inst = { .src_mem = memory, .dst_mem = memory, .fevent = copy->id });
}

void sketch_wait(struct sketch *sketch, uint64_t task, uint64_t start, uint64_t ready,
		 uint64_t stop, uint64_t event)
{
	LOG_PUT(sketch->log, LOG_TASK_WAIT,
		.task_wait = { task, 0, 0, start + sketch->skew_ns, ready + sketch->skew_ns,
			       stop + sketch->skew_ns, event });
}

void sketch_call(struct sketch *sketch, uint64_t task, enum log_class class, const char *text,
		 uint64_t start, uint64_t stop)
{
	uint64_t name = log_mark_name(&sketch->marker, class, text, 0);

	LOG_PUT(sketch->log, LOG_APPLICATION_CALL,
		.application_call = { name, start, stop, log_proc_id(node_of(sketch), 99), task });
}

static uint64_t scrambled_number(enum log_wire wire, uint8_t byte)
{
	static const uint64_t odd[] = {
		UINT64_MAX,
		INT64_MAX,
		UINT64_C(1) << 56,
		LOG_MARKED_VARIANT_TAG << 24 | LOG_MARK_CUT_SHORT,
		LOG_NAME_TAG << 62 | (uint64_t)LOG_CLASS_PREEMPTED << 58,
		LOG_NAME_TAG << 62 | (uint64_t)LOG_CLASS_LOSS << 58,
		UINT64_C(2) << 60 | 1,
		UINT64_C(2) << 60 | 2,
	};

	if (byte >= 240)
		return odd[byte % ARRAY_SIZE(odd)];
	return wire == LOG_WIRE_TIME ? 50 * NS_PER_US * (byte % 32) : byte % 12;
}

void sketch_scramble(struct sketch *sketch, const uint8_t *bytes, size_t size)
{
	static const char *const texts[] = { "", "a", "b\n\"=,", "\xff\033[1m", "preempted by x" };
	const uint8_t *end = bytes + size;

	begin_log(sketch);
	while (bytes < end) {
		struct log_record record = { .type = *bytes++ % (LOG_TYPE_COUNT + 8) };

		if (record.type >= LOG_TYPE_COUNT)
			record.type = record.type % 2 ? LOG_TASK : LOG_TASK_WAIT;
		if (record.type == LOG_MACHINE && sketch->node_count == 1)
			begin_log(sketch);
		if (!LOG_IN(log_layouts[record.type].versions, LOG_NEWEST_VERSION) ||
		    (record.type >= LOG_MAPPER && record.type < LOG_TASK) ||
		    record.type == LOG_MAX_DIM)
			continue;
		LOG_EACH_FIELD (field, member, &record) {
			enum log_wire wire = field->wire;
			uint8_t byte = bytes < end ? *bytes++ : 0;
			uint64_t number = scrambled_number(wire, byte);

			if (wire == LOG_WIRE_STRING)
				memcpy(member, &texts[byte % ARRAY_SIZE(texts)], sizeof(*texts));
			else if (wire != LOG_WIRE_UUID)
				memcpy(member, &number, sizeof(number));
		}
		log_put(sketch->log, &record);
	}
}

static void require_promises(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->items.count; i++) {
		const struct profile_item *item = &profile->items.items[i];
		uint64_t time = item->start;
		uint32_t dependencies[4];
		size_t count;
		const struct profile_wait *waits = profile_waits(profile, i, &count);

		REQUIRE(item->create <= item->ready && item->ready <= item->start);
		REQUIRE(item->row < profile->rows.count && item->kind < profile->kinds.count);
		for (size_t k = 0; k < count; time = waits[k++].stop)
			REQUIRE(waits[k].item == i && time <= waits[k].start &&
				waits[k].start <= waits[k].ready &&
				waits[k].ready <= waits[k].stop);
		REQUIRE(time <= item->stop && item->stop < PROFILE_TIME_LIMIT);
		count = profile_dependencies(profile, item->precondition, dependencies, 4);
		while (count--)
			REQUIRE(dependencies[count] < profile->items.count);
	}
}

static void require_sums(const struct report *report)
{
	uint64_t time = report->profile->begin;
	uint64_t blamed = 0;
	path_steps steps;

	REQUIRE(!path_collect(report->profile, &steps));
	for (size_t i = 0; i < steps.count; time = steps.items[i++].stop)
		REQUIRE(steps.items[i].start == time && steps.items[i].stop > time);
	REQUIRE(time == report->profile->end);
	VEC_FREE(&steps);
	for (size_t i = 0; i < CAUSE_COUNT; i++) {
		REQUIRE(report->blame.cause_ns[i] <= report->length_ns);
		blamed += report->blame.cause_ns[i];
	}
	REQUIRE(blamed == report->length_ns);
	REQUIRE(report->span_ns <= report->length_ns);
	for (size_t i = 0; i < report->schedule.workers.count; i++) {
		time = report->workers[i].busy_ns;
		for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
			time += report->workers[i].idle_ns[cause];
		REQUIRE(time == report->length_ns);
	}
}

void sketch_analyse(struct sketch *sketch)
{
	const char *paths[SKETCH_NODES];

	end_log(sketch);
	for (size_t i = 0; i < sketch->node_count; i++)
		paths[i] = sketch->paths[i];
	REQUIRE(!profile_load(&sketch->profile, paths, sketch->node_count,
			      &(struct profile_options){ .keep_ids = true }));
	REQUIRE(!report_build(&sketch->report, &sketch->profile, false));
	require_promises(&sketch->profile);
	require_sums(&sketch->report);
}

void sketch_free(struct sketch *sketch)
{
	report_free(&sketch->report);
	profile_free(&sketch->profile);
	while (sketch->node_count)
		close(sketch->fds[--sketch->node_count]);
}
