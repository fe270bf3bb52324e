#include "base/idmap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static struct idmap_entry *probe(const struct idmap *map, uint64_t key)
{
	size_t i = idmap_home(map, key);

	while (map->entries[i].key && map->entries[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->entries[i];
}

static bool grow(struct idmap *map)
{
	struct idmap grown = { .count = map->count,
			       .capacity = map->capacity ? 2 * map->capacity : 16 };

	grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
	if (!grown.entries)
		return false;
	/* Seeds differ between maps, or copying one into another in order would cluster. */
	memcpy(&grown.seed, (const void *)getauxval(AT_RANDOM), sizeof(grown.seed));
	grown.seed = (grown.seed ^ (uintptr_t)grown.entries) * UINT64_C(0xd6e8feb86659fd93);
	for (size_t i = 0; i < map->capacity; i++)
		if (map->entries[i].key)
			*probe(&grown, map->entries[i].key) = map->entries[i];
	free(map->entries);
	*map = grown;
	return true;
}

struct idmap_entry *idmap_insert(struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry;

	if (!key || (3 * map->count >= 2 * map->capacity && !grow(map)))
		return NULL;
	entry = probe(map, key);
	if (!entry->key) {
		*entry = (struct idmap_entry){ .key = key };
		map->count++;
	}
	return entry;
}

bool idmap_remove(struct idmap *map, uint64_t key)
{
	const struct idmap_entry *entry = idmap_find(map, key);
	size_t mask = map->capacity - 1;
	size_t hole;

	if (!entry)
		return false;
	/* Shift the rest of the run back, so that no tombstones build up. */
	hole = (size_t)(entry - map->entries);
	for (size_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
		if (((i - idmap_home(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].key = 0;
	map->count--;
	return true;
}

struct idmap_entry *idmap_next(const struct idmap *map, const struct idmap_entry *previous)
{
	for (size_t i = previous ? (size_t)(previous - map->entries) + 1 : 0; i < map->capacity;
	     i++)
		if (map->entries[i].key)
			return &map->entries[i];
	return NULL;
}

void idmap_free(struct idmap *map)
{
	free(map->entries);
	*map = (struct idmap){ 0 };
}
