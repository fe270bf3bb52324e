#include "live/snapshot.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

#define COUNT_ENTRY(constant, name, grows, meaning) { #name, meaning, grows },
const struct live_measure live_counts[LIVE_COUNT_KINDS] = { LIVE_COUNTS(COUNT_ENTRY) };

const struct live_measure live_gaps[LIVE_GAP_KINDS] = {
	[LIVE_GAP_THREADS] = { .name = "threads",
			       .meaning = "threads found no slot, so their tasks are not counted" },
	[LIVE_GAP_BLOCKED] = { .name = "blocked",
			       .meaning = "waits found the table full, so blocked tasks may be "
					  "missing and resumed ones unnamed" },
	[LIVE_GAP_PENDING] = { .name = "effects",
			       .meaning = "effects found the table full, so some may be missing" },
	[LIVE_GAP_INSTANCES] = { .name = "instances",
				 .meaning = "instances found the table full, so bytes may be too "
					    "low" },
	[LIVE_GAP_NAMES] = { .name = "names",
			     .meaning =
				     "descriptions found the catalog full, so names are missing" },
	[LIVE_GAP_TASKS] = { .name = "tasks",
			     .meaning =
				     "tasks are nested too deeply, or are too many, to be listed" },
	[LIVE_GAP_BLOCKS] = { .name = "blocks",
			      .meaning = "of its modules' counters cannot be read" },
};

static int add_task(struct live_snapshot *snapshot, struct live_task task)
{
	snapshot->counts[task.state]++;
	if (snapshot->tasks.count < LIVE_MAX_TASKS)
		return VEC_PUSH(&snapshot->tasks, task);
	snapshot->gaps[LIVE_GAP_TASKS]++;
	return 0;
}

static int read_slot(struct live_snapshot *snapshot, const struct proftrace_slot *slot)
{
	struct proftrace_running running[PROFTRACE_STACK_DEPTH];
	uint64_t tasks = BLOCK_LOAD(slot->counters.tasks_ended);
	uint64_t waits = BLOCK_LOAD(slot->counters.waits_begun);
	uint32_t tid = BLOCK_LOAD(slot->tid);
	uint32_t listed = tid ? block_running(slot, running) : 0;
	uint32_t deeper = listed == PROFTRACE_STACK_DEPTH ?
				  (uint32_t)max_u64(BLOCK_LOAD(slot->depth), listed) - listed :
				  0;
	uint64_t awaited = tid ? BLOCK_LOAD(slot->waits_for) : 0;
	int err = 0;

	if (awaited)
		err = add_task(snapshot, (struct live_task){
						 .state = LIVE_WAITING,
						 .tid = tid,
						 .event = awaited,
						 .since_ns = BLOCK_LOAD(slot->waits_since_ns),
					 });
	snapshot->counts[LIVE_TASKS] += tasks;
	snapshot->counts[LIVE_WAITS] += waits;
	snapshot->counts[LIVE_EFFECTS] += BLOCK_LOAD(slot->counters.effects_begun);
	snapshot->counts[LIVE_RANGES] += BLOCK_LOAD(slot->counters.ranges_begun);
	if (deeper) {
		snapshot->gaps[LIVE_GAP_TASKS] += deeper;
		snapshot->counts[LIVE_SUSPENDED] += deeper - 1;
		snapshot->counts[LIVE_RUNNING]++;
	}
	for (uint32_t i = 0; !err && i < listed; i++) {
		bool innermost = i + 1 == listed && !deeper;

		err = add_task(snapshot, (struct live_task){
						 .id = running[i].task,
						 .kind = (uint32_t)running[i].kind,
						 .proc = running[i].proc,
						 .state = innermost ? LIVE_RUNNING : LIVE_SUSPENDED,
						 .tid = tid,
						 .turns = tasks + waits,
					 });
	}
	return err;
}

static int read_waits(struct live_snapshot *snapshot, const struct proftrace_block *shared)
{
	struct proftrace_blocked blocked;
	struct live_effect effect;
	size_t at = 0;
	uint64_t id;
	int err = 0;

	while (!err && (id = BLOCK_TABLE_NEXT(shared->blocked, &at, &blocked)))
		err = add_task(snapshot, (struct live_task){
						 .id = id,
						 .kind = (uint32_t)blocked.kind,
						 .proc = blocked.proc,
						 .state = LIVE_BLOCKED,
						 .event = blocked.event,
						 .since_ns = blocked.since_ns,
					 });
	at = 0;
	while (!err && (effect.event = BLOCK_TABLE_NEXT(shared->pending, &at, &effect.pending))) {
		effect.pending.name[sizeof(effect.pending.name) - 1] = '\0';
		snapshot->counts[LIVE_PENDING]++;
		err = VEC_PUSH(&snapshot->effects, effect);
	}
	return err;
}

/* `places` holds indexes plus 1. An instance in no memory, or in one too many, has no row. */
static int add_to_memory(struct live_snapshot *snapshot, struct idmap *places,
			 struct live_memory more)
{
	struct idmap_entry *place = idmap_find(places, more.id);

	if (place) {
		snapshot->memories.items[place->value - 1].live_bytes += more.live_bytes;
		snapshot->memories.items[place->value - 1].instances += more.instances;
	} else if (more.id && snapshot->memories.count < LIVE_MAX_NAMES) {
		if (VEC_PUSH(&snapshot->memories, more) || !(place = idmap_insert(places, more.id)))
			return -ENOMEM;
		place->value = snapshot->memories.count;
	}
	return 0;
}

static int compare_memories(const void *a, const void *b)
{
	return compare_u64(((const struct live_memory *)a)->id,
			   ((const struct live_memory *)b)->id);
}

static int read_memories(struct live_snapshot *snapshot, const struct live_target *target)
{
	struct idmap places = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < target->memories.list.count; i++) {
		const struct live_described *memory = &target->memories.list.items[i];

		err = add_to_memory(
			snapshot, &places,
			(struct live_memory){ memory->id, memory->capacity_bytes, 0, 0 });
	}
	for (size_t i = 0; i < target->blocks.count; i++) {
		const struct proftrace_block *shared = target->blocks.items[i].block.shared;
		struct proftrace_instance instance;
		size_t at = 0;

		while (!err && BLOCK_TABLE_NEXT(shared->instances, &at, &instance)) {
			snapshot->counts[LIVE_INSTANCES]++;
			snapshot->live_bytes += instance.size_bytes;
			err = add_to_memory(
				snapshot, &places,
				(struct live_memory){ instance.mem, 0, instance.size_bytes, 1 });
		}
	}
	idmap_free(&places);
	VEC_SORT(&snapshot->memories, compare_memories);
	return err;
}

static bool read_mark(const struct block *block, uint64_t number, struct proftrace_frame_mark *mark)
{
	const struct proftrace_frame_mark *shared =
		&block->shared->history[number % PROFTRACE_FRAME_HISTORY];

	/* The first frame runs from the module's first probe. */
	if (!number) {
		*mark = (struct proftrace_frame_mark){ .time_ns = block->header.created_ns };
		return true;
	}
	if (BLOCK_LOAD(shared->number) != number)
		return false;
	*mark = *shared;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return BLOCK_LOAD(shared->number) == number;
}

/* Two threads may mark frames at once, and the wall clock may be set back. */
static uint64_t growth(uint64_t from, uint64_t to)
{
	return to > from ? to - from : 0;
}

static int read_frames(struct live_snapshot *snapshot, const struct block *block)
{
	uint64_t last = BLOCK_LOAD(block->shared->header.frames);
	int err = 0;

	for (uint64_t back = min_u64(last, PROFTRACE_FRAME_HISTORY - 1); !err && back; back--) {
		struct proftrace_frame_mark from;
		struct proftrace_frame_mark to;
		struct live_frame frame = { .number = last - back + 1 };

		if (!read_mark(block, frame.number - 1, &from) ||
		    !read_mark(block, frame.number, &to))
			continue;
		frame.end_ns = to.time_ns;
		frame.length_ns = growth(from.time_ns, to.time_ns);
		frame.counters = (struct proftrace_counters){
			growth(from.counters.tasks_ended, to.counters.tasks_ended),
			growth(from.counters.ranges_begun, to.counters.ranges_begun),
			growth(from.counters.waits_begun, to.counters.waits_begun),
			growth(from.counters.effects_begun, to.counters.effects_begun),
		};
		err = VEC_PUSH(&snapshot->frames, frame);
	}
	return err;
}

static int read_block(struct live_snapshot *snapshot, const struct block *block)
{
	const struct proftrace_block *shared = block->shared;
	uint32_t slots = block_slots_used(block);
	int err = 0;

	snapshot->gaps[LIVE_GAP_THREADS] += BLOCK_LOAD(shared->header.threads_without_slot);
	snapshot->gaps[LIVE_GAP_NAMES] += BLOCK_LOAD(shared->header.catalog_overflows);
	snapshot->gaps[LIVE_GAP_BLOCKED] += BLOCK_LOAD(shared->blocked.overflows);
	snapshot->gaps[LIVE_GAP_PENDING] += BLOCK_LOAD(shared->pending.overflows);
	snapshot->gaps[LIVE_GAP_INSTANCES] += BLOCK_LOAD(shared->instances.overflows);
	for (uint32_t i = 0; !err && i < slots; i++)
		err = read_slot(snapshot, block_slot(block, i));
	return err ? err : read_waits(snapshot, shared);
}

static int compare_effects(const void *first, const void *second)
{
	const struct live_effect *a = first;
	const struct live_effect *b = second;

	return compare_u64(a->pending.since_ns, b->pending.since_ns) ?:
		       compare_u64(a->event, b->event);
}

int live_snapshot_take(struct live_snapshot *snapshot, const struct live_target *target)
{
	const struct block *framed = NULL;
	uint64_t most_frames = 0;
	int err = 0;

	live_snapshot_free(snapshot);
	snapshot->gaps[LIVE_GAP_BLOCKS] = target->unread;
	for (size_t i = 0; !err && i < target->blocks.count; i++) {
		const struct block *block = &target->blocks.items[i].block;
		uint64_t frames = BLOCK_LOAD(block->shared->header.frames);

		snapshot->counts[LIVE_FRAMES] += frames;
		if (frames > most_frames) {
			most_frames = frames;
			framed = block;
		}
		err = read_block(snapshot, block);
	}
	if (!err)
		err = read_memories(snapshot, target);
	if (!err && framed)
		err = read_frames(snapshot, framed);
	VEC_SORT(&snapshot->effects, compare_effects);
	snapshot->wall_ns = clock_ns(CLOCK_REALTIME);
	return err;
}

void live_snapshot_free(struct live_snapshot *snapshot)
{
	free(snapshot->tasks.items);
	free(snapshot->effects.items);
	free(snapshot->memories.items);
	free(snapshot->frames.items);
	memset(snapshot, 0, sizeof(*snapshot));
}

uint64_t live_age_ns(const struct live_snapshot *snapshot, uint64_t since_ns)
{
	return since_ns && since_ns <= snapshot->wall_ns ? snapshot->wall_ns - since_ns :
							   LIVE_UNKNOWN;
}

const char *live_effect_type(const struct live_effect *effect)
{
	if (effect->pending.probe == PROFTRACE_PROBE_MAKE_VALID)
		return "make_valid";
	return effect->pending.probe == PROFTRACE_PROBE_FETCH_METADATA ? "fetch_metadata" : "async";
}

struct live_name live_effect_name(const struct live_effect *effect)
{
	struct live_name name;

	if (effect->pending.probe == PROFTRACE_PROBE_ASYNC_EFFECT)
		snprintf(name.text, sizeof(name.text), "async %s", effect->pending.name);
	else
		snprintf(name.text, sizeof(name.text), "%s of 0x%" PRIx64, live_effect_type(effect),
			 effect->pending.subject);
	return name;
}
