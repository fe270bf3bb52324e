#include "live/meter.h"

#include <errno.h>
#include <string.h>

#include "base/common.h"

static void remember(struct live_history *history, double value)
{
	if (history->count == LIVE_HISTORY)
		memmove(history->values, history->values + 1, --history->count * sizeof(float));
	history->values[history->count++] = (float)value;
}

/* The new row's index plus 1, or 0 if there is no room. */
static uint32_t add_row(struct live_meter *meter, uint64_t proc)
{
	if (meter->rows.count == LIVE_MAX_ROWS ||
	    VEC_PUSH(&meter->rows, (struct live_row){ .proc = proc }))
		return 0;
	return (uint32_t)meter->rows.count;
}

static struct live_row *processor_row(struct live_meter *meter, uint64_t proc)
{
	struct idmap_entry *place = idmap_find(&meter->row_places, proc);

	if (!place && proc && add_row(meter, proc) &&
	    (place = idmap_insert(&meter->row_places, proc)))
		place->value = meter->rows.count;
	return place ? &meter->rows.items[place->value - 1] : NULL;
}

/* A slot's row passes to its next thread, so short-lived threads do not add rows. */
static struct live_row *thread_row(struct live_meter *meter, struct live_slot *seen, uint32_t tid)
{
	if (!seen->own_row && !(seen->own_row = add_row(meter, 0)))
		return NULL;
	if (tid)
		meter->rows.items[seen->own_row - 1].tid = tid;
	return &meter->rows.items[seen->own_row - 1];
}

static void sample_slot(struct live_meter *meter, const struct proftrace_slot *slot,
			struct live_slot *seen)
{
	uint64_t ended = BLOCK_LOAD(slot->counters.tasks_ended);
	uint64_t tasks = ended > seen->tasks_ended ? ended - seen->tasks_ended : 0;
	uint32_t tid = BLOCK_LOAD(slot->tid);
	uint32_t depth = tid && !meter->target.exited ? BLOCK_LOAD(slot->depth) : 0;
	/* An idle thread's first entry still holds the task that it ran last. */
	const struct proftrace_running *top =
		&slot->stack[min_u64(max_u64(depth, 1), PROFTRACE_STACK_DEPTH + 1)];
	uint64_t proc = BLOCK_LOAD(top->proc);
	uint64_t key = (uint64_t)(uint32_t)BLOCK_LOAD(top->kind) + 1;
	struct idmap_entry *kind;
	struct live_row *row;

	seen->tasks_ended = ended;
	if (!tasks && !depth)
		return;
	meter->tasks += tasks;
	row = proc ? processor_row(meter, proc) : thread_row(meter, seen, tid);
	if (row)
		row->tasks += tasks;
	if (!depth)
		return;
	if (row && row->last_busy_sample != meter->sample_number) {
		row->last_busy_sample = meter->sample_number;
		row->busy_samples++;
	}
	if (meter->kind_samples.count < LIVE_MAX_NAMES &&
	    (kind = idmap_insert(&meter->kind_samples, key)))
		kind->value++;
}

/* With `baseline`, what a slot has counted so far belongs to the time before we looked. */
static int follow_slots(struct live_meter *meter, size_t block_index, bool baseline)
{
	const struct block *block = &meter->target.blocks.items[block_index].block;
	uint32_t used = block_slots_used(block);

	for (uint32_t i = (uint32_t)meter->slots[block_index].count; i < used; i++) {
		struct live_slot seen = { 0 };

		if (baseline)
			seen.tasks_ended = BLOCK_LOAD(block_slot(block, i)->counters.tasks_ended);
		if (VEC_PUSH(&meter->slots[block_index], seen))
			return -ENOMEM;
	}
	return 0;
}

int live_meter_sample(struct live_meter *meter)
{
	meter->sample_number++;
	for (size_t b = 0; b < meter->target.blocks.count; b++) {
		const struct block *block = &meter->target.blocks.items[b].block;

		if (follow_slots(meter, b, false))
			return -ENOMEM;
		for (uint32_t i = 0; i < meter->slots[b].count; i++)
			sample_slot(meter, block_slot(block, i), &meter->slots[b].items[i]);
	}
	return 0;
}

static void forget_program(struct live_meter *meter)
{
	for (size_t b = 0; b < LIVE_MAX_BLOCKS; b++)
		VEC_FREE(&meter->slots[b]);
	for (struct idmap_entry *entry = NULL;
	     (entry = idmap_next(&meter->memory_histories, entry));)
		free(entry->pointer);
	idmap_free(&meter->memory_histories);
	idmap_free(&meter->row_places);
	idmap_free(&meter->kind_samples);
	VEC_FREE(&meter->rows);
	meter->execs = meter->target.execs;
}

/* Takes in new blocks and processors, and what the blocks say now. */
static int look(struct live_meter *meter)
{
	const struct live_target *target = &meter->target;

	for (size_t b = 0; b < target->blocks.count; b++)
		if (!meter->slots[b].count && follow_slots(meter, b, true))
			return -ENOMEM;
	for (size_t i = 0; i < target->processors.list.count; i++)
		processor_row(meter, target->processors.list.items[i].id);
	return live_snapshot_take(&meter->snapshot, target);
}

static struct live_kind *kind_of(struct live_meter *meter, struct idmap *places, uint64_t kind)
{
	struct idmap_entry *place = idmap_insert(places, kind + 1);

	if (place && !place->value && !VEC_PUSH(&meter->kinds, (struct live_kind){ .kind = kind }))
		place->value = meter->kinds.count;
	return place && place->value ? &meter->kinds.items[place->value - 1] : NULL;
}

static int compare_kinds(const void *first, const void *second)
{
	const struct live_kind *a = first;
	const struct live_kind *b = second;

	return compare_u64(b->samples, a->samples)	   ?:
		       compare_u64(b->blocked, a->blocked) ?:
							     compare_u64(a->kind, b->kind);
}

static int rank_kinds(struct live_meter *meter)
{
	struct idmap places = { 0 };
	struct live_kind *kind;
	uint64_t all = 0;
	int err = 0;

	meter->kinds.count = 0;
	for (struct idmap_entry *at = NULL; !err && (at = idmap_next(&meter->kind_samples, at));) {
		if ((kind = kind_of(meter, &places, at->key - 1)))
			all += kind->samples = at->value;
		err = kind ? 0 : -ENOMEM;
	}
	for (size_t i = 0; !err && i < meter->snapshot.tasks.count; i++) {
		const struct live_task *task = &meter->snapshot.tasks.items[i];

		if (task->state != LIVE_RUNNING && task->state != LIVE_BLOCKED)
			continue;
		if ((kind = kind_of(meter, &places, task->kind))) {
			kind->running += task->state == LIVE_RUNNING;
			kind->blocked += task->state == LIVE_BLOCKED;
		}
		err = kind ? 0 : -ENOMEM;
	}
	for (size_t i = 0; all && i < meter->kinds.count; i++) {
		kind = &meter->kinds.items[i];
		kind->threads = (double)kind->samples / (double)meter->samples;
		kind->share = (double)kind->samples / (double)all;
	}
	VEC_SORT(&meter->kinds, compare_kinds);
	idmap_free(&places);
	idmap_free(&meter->kind_samples);
	return err;
}

static void place_tasks(struct live_meter *meter)
{
	struct idmap by_tid = { 0 };

	for (size_t i = 0; i < meter->rows.count; i++) {
		struct live_row *row = &meter->rows.items[i];
		struct idmap_entry *place = idmap_insert(&by_tid, row->tid);

		row->running = row->blocked = 0;
		if (place)
			place->value = i;
	}
	for (size_t i = 0; i < meter->snapshot.tasks.count; i++) {
		const struct live_task *task = &meter->snapshot.tasks.items[i];
		const struct idmap_entry *place = idmap_find(&by_tid, task->tid);
		struct live_row *row = place && !task->proc ? &meter->rows.items[place->value] :
							      processor_row(meter, task->proc);

		if (row && task->state == LIVE_RUNNING) {
			row->running++;
			row->running_kind = task->kind;
		} else if (row && task->state == LIVE_BLOCKED) {
			row->blocked++;
		}
	}
	idmap_free(&by_tid);
}

static void show_live_threads(struct live_meter *meter)
{
	for (size_t b = 0; b < meter->target.blocks.count; b++) {
		const struct block *block = &meter->target.blocks.items[b].block;

		for (uint32_t i = 0; i < meter->slots[b].count; i++) {
			uint32_t own_row = meter->slots[b].items[i].own_row;
			struct live_row *row = own_row ? &meter->rows.items[own_row - 1] : NULL;

			if (row && row->tid && row->tid == BLOCK_LOAD(block_slot(block, i)->tid))
				row->shown = true;
		}
	}
}

static void rate_rows(struct live_meter *meter, double seconds)
{
	double busy = 0;
	size_t shown = 0;

	for (size_t i = 0; i < meter->rows.count; i++) {
		struct live_row *row = &meter->rows.items[i];

		row->shown = row->proc || row->tasks || row->busy_samples;
		row->tasks_per_second = (double)row->tasks / seconds;
		row->utilisation = (double)row->busy_samples / (double)meter->samples;
		row->tasks = row->busy_samples = 0;
		remember(&row->history, row->utilisation);
		busy += row->utilisation;
	}
	show_live_threads(meter);
	for (size_t i = 0; i < meter->rows.count; i++)
		shown += meter->rows.items[i].shown;
	meter->utilisation = shown ? busy / (double)shown : 0;
}

static int remember_memories(struct live_meter *meter)
{
	for (size_t i = 0; i < meter->snapshot.memories.count; i++) {
		const struct live_memory *memory = &meter->snapshot.memories.items[i];
		struct idmap_entry *entry =
			meter->memory_histories.count < LIVE_MAX_ROWS ?
				idmap_insert(&meter->memory_histories, memory->id) :
				idmap_find(&meter->memory_histories, memory->id);

		if (!entry)
			continue;
		if (!entry->pointer && !(entry->pointer = calloc(1, sizeof(struct live_history))))
			return -ENOMEM;
		remember(entry->pointer, (double)memory->live_bytes);
	}
	return 0;
}

int live_meter_start(struct live_meter *meter)
{
	int err = look(meter);

	meter->start_ns = clock_ns(CLOCK_MONOTONIC);
	return err;
}

int live_meter_read(struct live_meter *meter)
{
	int err = live_meter_sample(meter);
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	double seconds;

	meter->interval_ns = max_u64(now_ns - meter->start_ns, 1);
	meter->samples = meter->sample_number - meter->first_sample;
	meter->start_ns = now_ns;
	meter->first_sample = meter->sample_number;
	seconds = (double)meter->interval_ns / (double)NS_PER_S;
	meter->tasks_per_second = (double)meter->tasks / seconds;
	meter->tasks = 0;

	err = err ?: live_target_refresh(&meter->target);
	if (meter->execs != meter->target.execs)
		forget_program(meter);
	meter->intervals_since_exit += meter->target.exited;
	err = err ?: look(meter);
	place_tasks(meter);
	rate_rows(meter, seconds);
	remember(&meter->task_history, meter->tasks_per_second);
	remember(&meter->busy_history, meter->utilisation);
	err = err ?: rank_kinds(meter);
	return err ?: remember_memories(meter);
}

void live_meter_close(struct live_meter *meter)
{
	forget_program(meter);
	VEC_FREE(&meter->kinds);
	live_snapshot_free(&meter->snapshot);
	live_target_close(&meter->target);
}
