/* What flows from the drain to the order stage: the rings' items, and these of our own. */
#ifndef CAPTURE_ITEMS_H
#define CAPTURE_ITEMS_H

#include <string.h>

#include "base/vec.h"
#include "bpf/shared.h"

enum own_item_kind {
	ITEM_BLOCK = ITEM_KERNEL_KINDS, /* payload: the id of a block that we have mapped */
	ITEM_BASELINE,	  /* payload: slot_counts; calls up to these came before the attach */
	ITEM_SLOT_COUNTS, /* payload: slot_counts; each call up to these has come, or never will */
	ITEM_FOUND,	  /* payload: a record of something that was found in a block */
	ITEM_FACTS,	  /* payload: target_facts */
	/* Payload: the cycle counter at `time_ns`. Every item with an earlier time has come. */
	ITEM_MARKER,
};

struct slot_counts {
	uint64_t block_id;
	uint64_t slot;
	uint64_t fired[PROFTRACE_SEGMENT_CLASSES];
};

_Static_assert(PROFTRACE_CLASS_COUNT <= PROFTRACE_SEGMENT_CLASSES, "grow the segment header");

/* Items one after another, as words so that each is aligned. */
typedef VEC(uint64_t) item_list;

static inline size_t item_bytes(const struct item *item)
{
	return sizeof(*item) + item->bytes;
}

/* Returns 0 or -ENOMEM. */
static inline int item_append(item_list *items, struct item item, const void *payload, size_t bytes)
{
	size_t words = (sizeof(item) + bytes) / 8;
	int err = VEC_RESERVE(items, items->count + words);

	if (err)
		return err;
	item.bytes = (uint16_t)bytes;
	memcpy(items->items + items->count, &item, sizeof(item));
	if (bytes)
		memcpy((char *)(items->items + items->count) + sizeof(item), payload, bytes);
	items->count += words;
	return 0;
}

#endif
