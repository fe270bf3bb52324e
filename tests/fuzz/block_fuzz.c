/*
 * Whatever is written over a shared block, before it is mapped or after, reading it is safe and
 * the counts add up. The input is a list of writes to a small valid block, with snapshots between.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/common.h"
#include "capture/found.h"
#include "capture/snapshot.h"
#include "support/merge_trial.h"

#define SLOTS 2
#define CALLS 20
#define MAX_SNAPSHOTS 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct layout {
	struct proftrace_block block;
	struct proftrace_slot slots[SLOTS];
};

/* Where a write may start. Past the last, it stands for a snapshot. */
static const size_t regions[] = {
	offsetof(struct layout, block.header),
	offsetof(struct layout, block.catalog),
	offsetof(struct layout, block.catalog[PROFTRACE_CATALOG_WORDS - 128]),
	offsetof(struct layout, block.blocked.keys),
	offsetof(struct layout, block.blocked.values),
	offsetof(struct layout, block.pending.keys),
	offsetof(struct layout, block.pending.values),
	offsetof(struct layout, block.instances.keys),
	offsetof(struct layout, slots[0]),
	offsetof(struct layout, slots[0].stage),
	offsetof(struct layout, slots[1]),
	offsetof(struct layout, slots[1].stage),
};

struct __attribute__((packed)) change {
	uint8_t region, word;
	uint64_t flipped_bits;
};

static void fill_slot(struct proftrace_slot *slot, uint16_t index)
{
	struct proftrace_segment segment = { .block_id = 4,
					     .tid = 100 + index,
					     .slot = index,
					     .clock = (uint8_t)index,
					     .header_words = sizeof(segment) / 8 };
	uint64_t *record = slot->stage + segment.header_words;

	memcpy(slot->stage, &segment, sizeof(segment));
	for (uint64_t call = 1; call <= CALLS; call++, record += 5)
		record[0] = PROFTRACE_RECORD_HEADER(PROFTRACE_PROBE_EVENT_MERGE, 5,
						    PROFTRACE_CLASS_DEPS, 0, call);
	slot->head = 8 * (uint64_t)(record - slot->stage);
	slot->tid = segment.tid;
	slot->depth = 1;
	slot->fired[PROFTRACE_CLASS_DEPS] = CALLS;
}

/* Kept from one input to the next, since fresh pages would cost more than all the rest. */
static struct layout *reset_block(int *fd)
{
	static struct layout *layout;
	static int kept;

	if (!layout) {
		kept = memfd_create("block", MFD_ALLOW_SEALING);
		if (ftruncate(kept, sizeof(*layout)) || fcntl(kept, F_ADD_SEALS, F_SEAL_SHRINK))
			abort();
		layout = mmap(NULL, sizeof(*layout), PROT_READ | PROT_WRITE, MAP_SHARED, kept, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
		memset((char *)layout + regions[i], 0, sizeof(uint64_t[UINT8_MAX + 1]));
	layout->block.header =
		(struct proftrace_block_header){ .magic = PROFTRACE_BLOCK_MAGIC,
						 .id = 4,
						 .version = PROFTRACE_BLOCK_VERSION,
						 .slots_offset = offsetof(struct layout, slots),
						 .slot_bytes = sizeof(struct proftrace_slot),
						 .slot_count = SLOTS,
						 .slots_used = SLOTS };
	layout->block.catalog[0] = PROFTRACE_RECORD_HEADER(PROFTRACE_PROBE_TASK_KIND, 4, 0, 0, 0);
	for (uint16_t i = 0; i < SLOTS; i++)
		fill_slot(&layout->slots[i], i);
	*fd = kept;
	return layout;
}

/* Makes the writes up to the next snapshot, and returns what is left. */
static const uint8_t *scribble(struct layout *layout, const uint8_t *at, const uint8_t *end)
{
	for (struct change change; (size_t)(end - at) >= sizeof(change);) {
		memcpy(&change, at, sizeof(change));
		at += sizeof(change);
		if (change.region % (ARRAY_SIZE(regions) + 1) == ARRAY_SIZE(regions))
			break;
		((uint64_t *)layout)[regions[change.region % (ARRAY_SIZE(regions) + 1)] / 8 +
				     change.word] ^= change.flipped_bits;
	}
	return at;
}

static void merge_all(struct backlog *backlog)
{
	struct merge_trial trial;
	const void *items;

	merge_trial_open(&trial);
	for (long bytes; (bytes = backlog_take(backlog, &items)) > 0;)
		for (const char *at = items; at < (const char *)items + bytes;
		     at += item_bytes((const struct item *)at))
			merge_trial_add(&trial, (const struct item *)at);
	merge_trial_close(&trial);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct backlog_settings settings = { .footprint_bytes = 64 << 20 };
	const struct found_request request = { .classes = ~0U, .baseline = size % 2 };
	struct watched_block *watched = calloc(1, sizeof(*watched));
	item_list found = { 0 };
	struct backlog *backlog;
	int fd;
	struct layout *layout = reset_block(&fd);
	const uint8_t *rest = scribble(layout, data, data + size);

	if (watched && !block_map(&watched->block, fd, 0)) {
		if (backlog_open(&backlog, &settings) ||
		    found_state(&found, &watched->block, &request, &watched->catalog_at))
			abort();
		snapshot_put_items(&found, backlog);
		for (int i = 1; i <= MAX_SNAPSHOTS; i++) {
			snapshot_take(watched, i == MAX_SNAPSHOTS, backlog);
			rest = scribble(layout, rest, data + size);
		}
		backlog_end(backlog);
		merge_all(backlog);
		backlog_close(backlog);
	}
	if (watched)
		snapshot_forget(watched);
	return 0;
}
