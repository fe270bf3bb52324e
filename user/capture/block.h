/* A read-only view of a traced process's shared block. All of it may change, and be nonsense. */
#ifndef CAPTURE_BLOCK_H
#define CAPTURE_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "proftrace/abi.h"

#define BLOCK_LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define BLOCK_MAX_SLOTS 65536U
#define BLOCK_MAX_BYTES (UINT64_C(4) << 30)

struct block {
	const struct proftrace_block *shared;
	size_t bytes;
	struct proftrace_block_header header; /* a copy, which was checked */
};

/*
 * Maps the block behind `fd`, which may be closed afterwards. -EAGAIN: it is still being made.
 * -ECHILD: it is not the block of `own_pid`, but its parent's. -EBADMSG: it is damaged.
 */
int block_map(struct block *block, int fd, pid_t own_pid);
void block_unmap(struct block *block);

uint32_t block_slots_used(const struct block *block);
/* `index` is below block_slots_used(). */
const struct proftrace_slot *block_slot(const struct block *block, uint32_t index);

/* Copies a slot's running tasks, outermost first, and returns their number. */
uint32_t block_running(const struct proftrace_slot *slot,
		       struct proftrace_running running[PROFTRACE_STACK_DEPTH]);

/*
 * Copies the description at word `*at` of the catalog and moves past it. Returns its length in
 * words, or 0 at the end. record_decode() reads it.
 */
uint32_t block_next_description(const struct block *block, uint32_t *at,
				uint64_t record[PROFTRACE_MAX_RECORD_WORDS]);

uint64_t block_table_next(const uint64_t *keys, const void *values, size_t capacity, size_t *at,
			  void *value, size_t value_bytes);
/* Copies the table's next entry from index `*at` on, and yields its key, or 0 at the end. */
#define BLOCK_TABLE_NEXT(table, at, value)                                                      \
	block_table_next((table).keys, (table).values, sizeof((table).keys) / sizeof(uint64_t), \
			 at, value, sizeof((table).values[0]))

#endif
