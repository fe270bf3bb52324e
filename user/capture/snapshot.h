/* Reading the stages that no USDT hit has handed over yet: those of idle, stopped or dead threads.
 */
#ifndef CAPTURE_SNAPSHOT_H
#define CAPTURE_SNAPSHOT_H

#include "capture/backlog.h"
#include "capture/block.h"
#include "capture/items.h"

struct slot_seen {
	uint64_t head;
	uint64_t fired; /* the sum that was last passed on */
};

struct watched_block {
	struct block block;
	uint64_t process;
	uint32_t catalog_at;
	VEC(struct slot_seen) slots;
};

/* Passes on what has changed. `last`: nobody will look again. */
void snapshot_take(struct watched_block *watched, bool last, struct backlog *backlog);
/* Unmaps and frees it. */
void snapshot_forget(struct watched_block *watched);

/* Passes on a list, and frees it. */
void snapshot_put_items(item_list *items, struct backlog *backlog);

#endif
