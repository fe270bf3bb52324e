/*
 * A hash map from non-zero 64-bit ids to 64-bit values or pointers. All zero is empty.
 *
 * It is flat, because every event costs a few look-ups and chained tables allocate per entry. The
 * hash has a random seed, so that crafted ids cannot make it slow; visiting order varies by run.
 */
#ifndef BASE_IDMAP_H
#define BASE_IDMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct idmap_entry {
	uint64_t key; /* 0 in a free entry */
	union {
		uint64_t value;
		void *pointer;
	};
};

struct idmap {
	struct idmap_entry *entries;
	size_t count, capacity;
	uint64_t seed;
};

static inline size_t idmap_home(const struct idmap *map, uint64_t key)
{
	__uint128_t product = (__uint128_t)(key ^ map->seed) * UINT64_C(0x9e3779b97f4a7c15);
	uint64_t folded = (uint64_t)product ^ (uint64_t)(product >> 64);

	return (folded * UINT64_C(0xd6e8feb86659fd93) >> 24) & (map->capacity - 1);
}

/* An entry stays where it is until the next insertion or removal. */
static inline struct idmap_entry *idmap_find(const struct idmap *map, uint64_t key)
{
	if (!map->count)
		return NULL;
	for (size_t i = idmap_home(map, key); map->entries[i].key;
	     i = (i + 1) & (map->capacity - 1))
		if (map->entries[i].key == key)
			return &map->entries[i];
	return NULL;
}

static inline void *idmap_pointer(const struct idmap *map, uint64_t key)
{
	const struct idmap_entry *entry = idmap_find(map, key);

	return entry ? entry->pointer : NULL;
}

/* Finds the entry, or adds one with the value 0. NULL if memory ran out or the key is 0. */
struct idmap_entry *idmap_insert(struct idmap *map, uint64_t key);
bool idmap_remove(struct idmap *map, uint64_t key);
/* The entry after `previous`, or the first after NULL; NULL at the end. */
struct idmap_entry *idmap_next(const struct idmap *map, const struct idmap_entry *previous);
void idmap_free(struct idmap *map);

#endif
