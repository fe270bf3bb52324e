#include "capture/found.h"

#include <sched.h>

#include "base/common.h"
#include "base/probe.h"

/* For all of a block's threads together. One that is stopped inside a probe stays busy. */
#define PATIENCE_NS (50 * NS_PER_MS)

struct finder {
	item_list *items;
	const struct block *block;
	const struct found_request *request;
	uint64_t time_ns;
	int err;
};

static void put(struct finder *finder, uint32_t kind, uint32_t tid, const void *payload,
		size_t bytes)
{
	struct item item = { .kind = (uint16_t)kind,
			     .tid = tid,
			     .process = finder->request->process,
			     .time_ns = finder->time_ns };

	if (!finder->err)
		finder->err = item_append(finder->items, item, payload, bytes);
}

/* `arguments` has PROFTRACE_MAX_ARGUMENTS words, of which a name takes those after the numbers. */
static void put_call(struct finder *finder, uint32_t tid, uint32_t type, const uint64_t *arguments)
{
	uint64_t record[2 + PROFTRACE_MAX_ARGUMENTS] = { PROFTRACE_RECORD_HEADER(
		type, ARRAY_SIZE(record), probe_table[type].cls, 0, 0) };

	memcpy(record + 2, arguments, PROFTRACE_MAX_ARGUMENTS * sizeof(*arguments));
	if (finder->request->classes >> probe_table[type].cls & 1)
		put(finder, ITEM_FOUND, tid, record, sizeof(record));
}

#define PUT_CALL(finder, tid, probe, ...)              \
	put_call(finder, tid, PROFTRACE_PROBE_##probe, \
		 (const uint64_t[PROFTRACE_MAX_ARGUMENTS]){ __VA_ARGS__ })

/* The tasks must be those that ran at the baseline, or one could end unseen and never be closed. */
static void find_in_slot(struct finder *finder, uint32_t index)
{
	const struct proftrace_slot *slot = block_slot(finder->block, index);
	struct slot_counts counts = { .block_id = finder->block->header.id, .slot = index };
	struct proftrace_running running[PROFTRACE_STACK_DEPTH];
	uint32_t depth;
	uint32_t tid;

	for (unsigned int tries = 1;; tries++) {
		memcpy(counts.fired, slot->fired, sizeof(counts.fired));
		tid = BLOCK_LOAD(slot->tid);
		depth = block_running(slot, running);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if ((!BLOCK_LOAD(slot->busy) &&
		     !memcmp(counts.fired, slot->fired, sizeof(counts.fired))) ||
		    clock_ns(CLOCK_MONOTONIC) > finder->time_ns + PATIENCE_NS)
			break;
		if (tries % 256 == 0)
			sched_yield();
	}
	if (finder->request->baseline)
		put(finder, ITEM_BASELINE, tid, &counts, sizeof(counts));
	for (uint32_t i = 0; tid && i < depth; i++)
		PUT_CALL(finder, tid, TASK_BEGIN, running[i].task, (uint32_t)running[i].kind,
			 running[i].proc);
}

static void find_in_tables(struct finder *finder)
{
	const struct proftrace_block *shared = finder->block->shared;
	struct proftrace_instance instance;
	struct proftrace_blocked blocked;
	struct proftrace_pending pending;
	uint64_t id;

	for (size_t at = 0; (id = BLOCK_TABLE_NEXT(shared->instances, &at, &instance));)
		PUT_CALL(finder, 0, INSTANCE_CREATE, id, instance.mem, instance.size_bytes);
	if (finder->request->seen_whole)
		return;
	/* Timed anew, so that the model already knows what has begun since the baseline. */
	finder->time_ns = clock_ns(CLOCK_MONOTONIC);
	for (size_t at = 0; (id = BLOCK_TABLE_NEXT(shared->blocked, &at, &blocked));) {
		PUT_CALL(finder, 0, TASK_BEGIN, id, (uint32_t)blocked.kind, blocked.proc);
		PUT_CALL(finder, 0, WAIT_BEGIN, id, blocked.event);
	}
	for (size_t at = 0; (id = BLOCK_TABLE_NEXT(shared->pending, &at, &pending));) {
		uint64_t arguments[PROFTRACE_MAX_ARGUMENTS] = { id, pending.subject };

		if (pending.probe == PROFTRACE_PROBE_ASYNC_EFFECT)
			memcpy(arguments + 1, pending.name, sizeof(pending.name));
		if (pending.probe >= PROFTRACE_PROBE_MAKE_VALID &&
		    pending.probe <= PROFTRACE_PROBE_ASYNC_EFFECT)
			put_call(finder, 0, (uint32_t)pending.probe, arguments);
	}
}

int found_descriptions(item_list *items, const struct block *block, uint64_t process,
		       uint64_t time_ns, uint32_t *catalog_at)
{
	struct item item = { .kind = ITEM_FOUND, .process = process, .time_ns = time_ns };
	uint64_t record[PROFTRACE_MAX_RECORD_WORDS];
	size_t words;
	int err = 0;

	while (!err && (words = block_next_description(block, catalog_at, record)))
		err = item_append(items, item, record, 8 * words);
	return err;
}

int found_state(item_list *items, const struct block *block, const struct found_request *request,
		uint32_t *catalog_at)
{
	struct finder finder = { items, block, request, clock_ns(CLOCK_MONOTONIC), 0 };

	finder.err = found_descriptions(items, block, request->process, finder.time_ns, catalog_at);
	put(&finder, ITEM_BLOCK, 0, &block->header.id, sizeof(block->header.id));
	for (uint32_t i = 0; !request->seen_whole && i < block_slots_used(block); i++)
		find_in_slot(&finder, i);
	find_in_tables(&finder);
	return finder.err;
}
