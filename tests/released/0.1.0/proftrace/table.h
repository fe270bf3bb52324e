/* The block's tables of open things: fixed in size, lock-free, and O(1). */
#ifndef PROFTRACE_TABLE_H
#define PROFTRACE_TABLE_H

#include "abi.h"
#include "system.h"

/* An id lives in one bucket, which is searched whole, so a removal needs no tombstone. */
#define PROFTRACE_BUCKET_KEYS 16U
#define PROFTRACE_CAPACITY(table) (sizeof((table).keys) / sizeof((table).keys[0]))

PROFTRACE_API uint64_t proftrace_mix(uint64_t value)
{
	value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return value ^ value >> 29;
}

PROFTRACE_API size_t proftrace_bucket(size_t capacity, uint64_t id)
{
	return (proftrace_mix(id) >> 32) % (capacity / PROFTRACE_BUCKET_KEYS) *
	       PROFTRACE_BUCKET_KEYS;
}

/* Both lock an entry and return its index, or -1. A release store of the id, or of 0, unlocks it.
 */
PROFTRACE_API long proftrace_table_take(uint64_t *keys, size_t capacity, uint64_t id)
{
	size_t first = proftrace_bucket(capacity, id);

	if (!id || id == PROFTRACE_KEY_BUSY)
		return -1;
	for (size_t i = first; i < first + PROFTRACE_BUCKET_KEYS; i++)
		if (PROFTRACE_LOAD(keys[i]) == id &&
		    PROFTRACE_SWAP_IF(keys[i], id, PROFTRACE_KEY_BUSY))
			return (long)i;
	return -1;
}

PROFTRACE_API long proftrace_table_add(uint64_t *keys, size_t capacity, uint64_t *overflows,
				       uint64_t id)
{
	size_t first = proftrace_bucket(capacity, id);
	long known = proftrace_table_take(keys, capacity, id);

	if (known >= 0 || !id || id == PROFTRACE_KEY_BUSY)
		return known;
	for (size_t i = first; i < first + PROFTRACE_BUCKET_KEYS; i++)
		if (!PROFTRACE_LOAD(keys[i]) && PROFTRACE_SWAP_IF(keys[i], 0, PROFTRACE_KEY_BUSY))
			return (long)i;
	PROFTRACE_ADD(*overflows, 1);
	return -1;
}

#define PROFTRACE_TABLE_TAKE(table, id) \
	proftrace_table_take((table).keys, PROFTRACE_CAPACITY(table), id)
#define PROFTRACE_TABLE_ADD(table, id) \
	proftrace_table_add((table).keys, PROFTRACE_CAPACITY(table), &(table).overflows, id)

#define PROFTRACE_TABLE_PUT(table, id, value)                                 \
	do {                                                                  \
		long proftrace_index = PROFTRACE_TABLE_ADD(table, id);        \
		if (proftrace_index >= 0) {                                   \
			(table).values[proftrace_index] = (value);            \
			PROFTRACE_RELEASE((table).keys[proftrace_index], id); \
		}                                                             \
	} while (0)

#define PROFTRACE_TABLE_REMOVE(table, id)                                    \
	do {                                                                 \
		long proftrace_index = PROFTRACE_TABLE_TAKE(table, id);      \
		if (proftrace_index >= 0)                                    \
			PROFTRACE_RELEASE((table).keys[proftrace_index], 0); \
	} while (0)

#endif
