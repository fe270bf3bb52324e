/* A module's private state, and how a probe finds its thread's slot. */
#ifndef PROFTRACE_STATE_H
#define PROFTRACE_STATE_H

#include "abi.h"
#include "system.h"

struct proftrace_state {
	struct proftrace_block *block;
	const struct proftrace_block *parent_block; /* after a fork, until the catalog is copied */
	/* Called after each probe of a class whose `observed` word is set. */
	void (*observer)(uint32_t probe, const uint64_t *arguments);
	uint64_t block_id;
	uint32_t clock;
	uint32_t lock;
	uint32_t tried;	     /* this process has tried to make its block */
	uint32_t registered; /* the fork, thread and exit handlers are in place */
	uint32_t exiting;
	int fd;
	pthread_key_t key;
};

PROFTRACE_PER_MODULE struct proftrace_state proftrace_state_v1;
PROFTRACE_PER_MODULE __thread struct proftrace_slot *proftrace_slot_v1;
/* Set once the thread has asked for a slot, whether or not it got one. */
PROFTRACE_PER_MODULE __thread int proftrace_asked_v1;

/*
 * Compilers keep a thread-local address across a user-level context switch, so it is looked up
 * afresh where they cannot see. A shared library pays a call for that: the quick way would need
 * all its thread-local data to fit in the C library's small static reserve, or dlopen would fail.
 * Define PROFTRACE_STATIC_TLS for a library that is only ever linked or preloaded.
 */
#if defined(__PIC__) && !defined(__PIE__) && !defined(PROFTRACE_STATIC_TLS)
PROFTRACE_OUT_OF_LINE struct proftrace_slot *proftrace_current_slot(void)
{
	__asm__ __volatile__("" ::: "memory");
	return proftrace_slot_v1;
}
#else
PROFTRACE_API struct proftrace_slot *proftrace_current_slot(void)
{
	struct proftrace_slot *slot;

	PROFTRACE_LOAD_TLS("proftrace_slot_v1", slot);
	return slot;
}
#endif

#define PROFTRACE_SLOTS_OFFSET ((sizeof(struct proftrace_block) + 65535U) & ~(size_t)65535U)
#define PROFTRACE_BLOCK_BYTES \
	(PROFTRACE_SLOTS_OFFSET + PROFTRACE_SLOTS * sizeof(struct proftrace_slot))

PROFTRACE_API struct proftrace_slot *proftrace_slots(struct proftrace_block *block)
{
	return (struct proftrace_slot *)((uintptr_t)block + PROFTRACE_SLOTS_OFFSET);
}

/* Anything in the block may have been overwritten, so no index from it is used unbounded. */
PROFTRACE_API uint32_t proftrace_slots_used(struct proftrace_block *block)
{
	uint32_t used = PROFTRACE_LOAD(block->header.slots_used);

	return used < PROFTRACE_SLOTS ? used : PROFTRACE_SLOTS;
}

#endif
