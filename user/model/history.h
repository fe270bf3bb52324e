/*
 * The latest ids that have ended, up to a fixed number. Entries go into a ring, and each points at
 * the previous one with its hash. So adding never waits for a cache miss, and nothing is removed.
 */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

struct history_entry {
	uint64_t id, log_id, value;
	uint32_t tag;
	uint32_t older; /* the position of the previous entry in its chain, plus one */
};

/* Set `limit` to a power of two, and zero the rest. */
struct history {
	struct history_entry *entries;
	uint32_t *newest;
	uint64_t multiplier;
	uint32_t limit, capacity, next;
};

/* The caller fills in `log_id`, `value` and `tag`. NULL if memory ran out. */
struct history_entry *history_add(struct history *history, uint64_t id);
/* The latest entry for `id`, valid until the next is added, or NULL. */
const struct history_entry *history_find(struct history *history, uint64_t id);
/* Forgets everything. It can be used again. */
void history_clear(struct history *history);

#endif
