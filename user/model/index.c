#include "model/index.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define FIRST_CAPACITY 64

uint64_t index_multiplier(void)
{
	uint64_t random;

	memcpy(&random, (const void *)getauxval(AT_RANDOM), sizeof(random));
	return random | 1;
}

bool index_grow(struct index *index)
{
	struct index grown = { .capacity = index->capacity ? 2 * index->capacity : FIRST_CAPACITY,
			       .multiplier = index_multiplier() };

	grown.buckets = calloc(grown.capacity, sizeof(struct index_link *));
	if (!grown.buckets)
		return false;
	for (size_t i = 0; i < index->capacity; i++)
		for (struct index_link *link = index->buckets[i], *next; link; link = next) {
			next = link->next;
			index_chain(&grown, link);
		}
	free(index->buckets);
	*index = grown;
	return true;
}
