/* Objects of one size, recycled at a few nanoseconds each and freed all at once. */
#ifndef MODEL_POOL_H
#define MODEL_POOL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif

struct pool_link {
	struct pool_link *next;
};

/* All zero is empty. */
struct pool {
	struct pool_link *unused, *chunks;
	size_t capacity, taken;
};

bool pool_grow(struct pool *pool, size_t bytes);
void pool_free(struct pool *pool);

/* The object is not cleared. NULL if memory ran out. */
static inline void *pool_take(struct pool *pool, size_t bytes)
{
	struct pool_link *object;

	if (!pool->unused && !pool_grow(pool, bytes))
		return NULL;
	object = pool->unused;
	ASAN_UNPOISON_MEMORY_REGION(object, bytes);
	pool->unused = object->next;
	pool->taken++;
	return object;
}

static inline void pool_give(struct pool *pool, void *object, size_t bytes)
{
	((struct pool_link *)object)->next = pool->unused;
	pool->unused = object;
	pool->taken--;
	ASAN_POISON_MEMORY_REGION(object, bytes);
}

#endif
