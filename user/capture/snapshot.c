#include "capture/snapshot.h"

#include "base/common.h"
#include "capture/found.h"

#define MAX_TRIES 4

static void put(const struct watched_block *watched, struct backlog *backlog, uint16_t kind,
		const void *payload, uint16_t bytes)
{
	/* Timed after it was read, so that it sorts after each hand-over of an earlier segment. */
	struct item item = { .kind = kind,
			     .bytes = bytes,
			     .process = watched->process,
			     .time_ns = clock_ns(CLOCK_MONOTONIC) };

	backlog_put(backlog, &item, payload);
}

/* Returns false if the writer came round while we copied, in which case it has handed it over. */
static bool copy_segment(const struct watched_block *watched, uint32_t index, uint64_t head,
			 struct backlog *backlog)
{
	const struct proftrace_slot *slot = block_slot(&watched->block, index);
	uint64_t start = head - head % PROFTRACE_SEGMENT_BYTES;
	uint16_t bytes = (uint16_t)((head - start) & ~UINT64_C(7));
	union {
		struct proftrace_segment segment;
		char bytes[PROFTRACE_SEGMENT_BYTES];
	} copy;

	if (bytes < sizeof(copy.segment))
		return true;
	memcpy(&copy, (const char *)slot->stage + start % PROFTRACE_STAGE_BYTES, bytes);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (BLOCK_LOAD(slot->head) - start >= PROFTRACE_STAGE_BYTES)
		return false;
	put(watched, backlog, ITEM_SEGMENT, &copy, bytes);
	return true;
}

static void take_slot(struct watched_block *watched, uint32_t index, bool last,
		      struct backlog *backlog)
{
	const struct proftrace_slot *slot = block_slot(&watched->block, index);
	struct slot_seen *seen = &watched->slots.items[index];
	struct slot_counts counts = { .block_id = watched->block.header.id, .slot = index };
	uint64_t fired = 0;
	bool busy;

	/* First: a call is counted after its record is in place, so the head covers these. */
	for (int cls = 0; cls < PROFTRACE_SEGMENT_CLASSES; cls++) {
		counts.fired[cls] = BLOCK_LOAD(slot->fired[cls]);
		fired += counts.fired[cls];
	}
	/* Except for a probe in a signal handler, which counts ahead of the one that it interrupts.
	 */
	busy = BLOCK_LOAD(slot->busy);
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		uint64_t head = BLOCK_LOAD(slot->head);

		if (head == seen->head || copy_segment(watched, index, head, backlog)) {
			seen->head = head;
			break;
		}
	}
	if (fired != seen->fired && (!busy || last)) {
		put(watched, backlog, ITEM_SLOT_COUNTS, &counts, sizeof(counts));
		seen->fired = fired;
	}
}

void snapshot_put_items(item_list *items, struct backlog *backlog)
{
	for (size_t at = 0; at < items->count;) {
		const struct item *item = (const struct item *)(items->items + at);

		backlog_put(backlog, item, item + 1);
		at += item_bytes(item) / 8;
	}
	VEC_FREE(items);
}

void snapshot_take(struct watched_block *watched, bool last, struct backlog *backlog)
{
	uint32_t used = block_slots_used(&watched->block);
	item_list descriptions = { 0 };

	/* They are staged too, but this way none is lost with a full ring. */
	found_descriptions(&descriptions, &watched->block, watched->process,
			   clock_ns(CLOCK_MONOTONIC), &watched->catalog_at);
	snapshot_put_items(&descriptions, backlog);
	while (watched->slots.count < used && !VEC_PUSH(&watched->slots, (struct slot_seen){ 0 }))
		;
	for (uint32_t i = 0; i < watched->slots.count; i++)
		take_slot(watched, i, last, backlog);
}

void snapshot_forget(struct watched_block *watched)
{
	block_unmap(&watched->block);
	VEC_FREE(&watched->slots);
	free(watched);
}
