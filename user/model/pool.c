#include "model/pool.h"

#include <stdlib.h>

#include "base/common.h"

#define MIN_CHUNK_OBJECTS 8
#define MAX_CHUNK_OBJECTS 512

bool pool_grow(struct pool *pool, size_t bytes)
{
	size_t count = min_u64(max_u64(pool->capacity, MIN_CHUNK_OBJECTS), MAX_CHUNK_OBJECTS);
	struct pool_link *chunk = malloc(sizeof(*chunk) + count * bytes);

	if (!chunk)
		return false;
	chunk->next = pool->chunks;
	pool->chunks = chunk;
	pool->capacity += count;
	pool->taken += count;
	while (count--)
		pool_give(pool, (char *)(chunk + 1) + count * bytes, bytes);
	return true;
}

void pool_free(struct pool *pool)
{
	while (pool->chunks) {
		struct pool_link *chunk = pool->chunks;

		pool->chunks = chunk->next;
		free(chunk);
	}
	*pool = (struct pool){ 0 };
}
