/*
 * A hash table of the open nodes, with its chains inside them. Every task passes through it, and
 * unlike an idmap it removes without a search, and keeps ids that are close in one cache line.
 */
#ifndef MODEL_INDEX_H
#define MODEL_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INDEX_NEAR_BITS 6

struct index_link {
	uint64_t id;
	struct index_link *next, **previous;
};

/* All zero is empty. */
struct index {
	struct index_link **buckets;
	size_t count, capacity;
	uint64_t multiplier;
};

/* A secret odd number, so that crafted ids cannot make long chains. */
uint64_t index_multiplier(void);

/* Ids that are close get hashes that are close, since many runtimes just count. */
static inline uint64_t index_hash(uint64_t id, uint64_t multiplier)
{
	uint64_t far = (id >> INDEX_NEAR_BITS) * multiplier;

	return ((far ^ far >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32) + id;
}

static inline struct index_link **index_bucket(const struct index *index, uint64_t id)
{
	return &index->buckets[index_hash(id, index->multiplier) & (index->capacity - 1)];
}

static inline struct index_link *index_find(const struct index *index, uint64_t id)
{
	struct index_link *link = index->count ? *index_bucket(index, id) : NULL;

	while (link && link->id != id)
		link = link->next;
	return link;
}

static inline void index_chain(struct index *index, struct index_link *link)
{
	link->previous = index_bucket(index, link->id);
	link->next = *link->previous;
	*link->previous = link;
	if (link->next)
		link->next->previous = &link->next;
	index->count++;
}

bool index_grow(struct index *index);

/* `link->id` must not be in it. Returns false if memory ran out. */
static inline bool index_add(struct index *index, struct index_link *link)
{
	/* Sparse while that is cheap, since each collision is a mispredicted branch. */
	size_t wanted = index->capacity < 16384 ? 8 * index->count : index->count;

	if (wanted >= index->capacity && !index_grow(index))
		return false;
	index_chain(index, link);
	return true;
}

static inline void index_remove(struct index *index, struct index_link *link)
{
	*link->previous = link->next;
	if (link->next)
		link->next->previous = link->previous;
	index->count--;
}

#endif
