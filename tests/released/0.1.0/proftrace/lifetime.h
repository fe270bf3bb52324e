/* A thread's first probe, and what must happen when a thread or the process ends or forks. */
#ifndef PROFTRACE_LIFETIME_H
#define PROFTRACE_LIFETIME_H

#include "block.h"
#include "catalog.h"
#include "stage.h"

/* atexit proper may be a static stub, and this form also runs when a library is unloaded. */
int proftrace_atexit(void (*function)(void *), void *argument,
		     void *module) __asm__("__cxa_atexit");

#if defined(__PIC__) && !defined(__PIE__)
struct proftrace_module_info {
	const char *path;
	void *unused[3];
};

/* Weak, so that static programs and those without libdl still link. */
int proftrace_dladdr(const void *address, struct proftrace_module_info *info) __asm__("dladdr")
	__attribute__((weak));
void *proftrace_dlopen(const char *path, int flags) __asm__("dlopen") __attribute__((weak));
char *proftrace_dlerror(void) __asm__("dlerror") __attribute__((weak));

/* The handlers below would outlive a library that was closed. */
PROFTRACE_RARE void proftrace_pin_module(void)
{
	const int lazy_noload_nodelete = 0x1005;
	struct proftrace_module_info info;

	if (proftrace_dladdr && proftrace_dlopen && proftrace_dlerror &&
	    proftrace_dladdr(&proftrace_state_v1, &info) &&
	    !proftrace_dlopen(info.path, lazy_noload_nodelete))
		proftrace_dlerror();
}
#else
PROFTRACE_API void proftrace_pin_module(void)
{
}
#endif

PROFTRACE_RARE void proftrace_on_thread_exit(void *unused)
{
	struct proftrace_slot *slot = proftrace_slot_v1;

	(void)unused;
	if (!slot)
		return;
	proftrace_stage_mark(slot, PROFTRACE_RECORD_THREAD_EXIT);
	proftrace_slot_v1 = NULL;
	/* A later destructor's probe takes a slot again, and sets the key again. */
	proftrace_asked_v1 = 0;
	PROFTRACE_BARRIER();
	proftrace_stage_leave(slot);
	PROFTRACE_STORE(slot->depth, 0);
	PROFTRACE_STORE(slot->waits_for, 0);
	PROFTRACE_STORE(slot->busy, 0);
	PROFTRACE_RELEASE(slot->tid, 0);
}

/* A tracer that has not mapped the block yet would miss every partial stage. */
PROFTRACE_RARE void proftrace_on_exit(void *unused)
{
	struct proftrace_block *block = PROFTRACE_ACQUIRE(proftrace_state_v1.block);
	struct proftrace_call mark = {
		PROFTRACE_RECORD_PROCESS_EXIT, PROFTRACE_CLASS_ALWAYS, 0, PROFTRACE_TAIL_NONE, { 0 }
	};

	(void)unused;
	if (!block || !PROFTRACE_SEMAPHORE(hand_over))
		return;
	PROFTRACE_STORE(proftrace_state_v1.exiting, 1);
	for (uint32_t i = 0; i < proftrace_slots_used(block); i++) {
		PROFTRACE_STORE(proftrace_slots(block)[i].eager, 1);
		proftrace_hand_over(&proftrace_slots(block)[i]);
	}
	proftrace_stage_call(NULL, &mark);
}

/* Does little, since most children only exec. */
PROFTRACE_RARE void proftrace_on_fork(void)
{
	struct proftrace_state *state = &proftrace_state_v1;
	int saved = errno;

	if (state->block) {
		proftrace_block_close();
		state->parent_block = state->block;
	}
	state->block = NULL;
	state->lock = state->tried = state->exiting = 0;
	proftrace_slot_v1 = NULL;
	proftrace_asked_v1 = 0;
	errno = saved;
}

/* Holds the lock. Returns whether it took over a parent's catalog. */
PROFTRACE_RARE int proftrace_start_process(struct proftrace_state *state)
{
	const struct proftrace_block *parent = state->parent_block;
	struct proftrace_block *block;

	if (!state->registered)
		state->registered = !pthread_key_create(&state->key, proftrace_on_thread_exit) &&
				    !pthread_atfork(NULL, NULL, proftrace_on_fork) &&
				    !proftrace_atexit(proftrace_on_exit, NULL, NULL);
	block = state->registered ? proftrace_block_create() : NULL;
	if (parent) {
		if (block)
			proftrace_catalog_inherit(block, parent);
		proftrace_syscall(SYS_munmap, parent, PROFTRACE_BLOCK_BYTES);
		state->parent_block = NULL;
	}
	PROFTRACE_RELEASE(state->block, block);
	proftrace_block_announce();
	PROFTRACE_RELEASE(state->tried, 1);
	return parent != NULL;
}

PROFTRACE_RARE struct proftrace_slot *proftrace_claim_slot(struct proftrace_block *block)
{
	uint32_t tid = (uint32_t)proftrace_syscall(SYS_gettid);

	for (uint32_t i = 0; i < PROFTRACE_SLOTS; i++) {
		struct proftrace_slot *slot = &proftrace_slots(block)[i];
		uint32_t used;

		if (PROFTRACE_LOAD(slot->tid) || !PROFTRACE_SWAP_IF(slot->tid, 0, tid))
			continue;
		do
			used = PROFTRACE_LOAD(block->header.slots_used);
		while (used <= i && !PROFTRACE_SWAP_IF(block->header.slots_used, used, i + 1));
		/* A slot's first record tells a tracer that there is a block to map. */
		PROFTRACE_STORE(slot->eager,
				!slot->head || PROFTRACE_LOAD(proftrace_state_v1.exiting));
		pthread_setspecific(proftrace_state_v1.key, slot);
		return slot;
	}
	PROFTRACE_ADD(block->header.threads_without_slot, 1);
	return NULL;
}

/* A child may be gone before the tracer can read its catalog, so it stages what it inherited. */
PROFTRACE_RARE void proftrace_stage_catalog(struct proftrace_slot *slot,
					    const struct proftrace_block *block)
{
	const uint64_t *record;
	uint32_t at = 0;

	if (!PROFTRACE_SEMAPHORE(classes[PROFTRACE_CLASS_ALWAYS].by.staged))
		return;
	while ((record = proftrace_catalog_next(block, &at))) {
		struct proftrace_call call = { PROFTRACE_RECORD_TYPE(record[0]),
					       PROFTRACE_CLASS_ALWAYS,
					       0,
					       PROFTRACE_TAIL_NONE,
					       { 0 } };
		struct proftrace_payload payload = { record + 2,
						     8 * (PROFTRACE_RECORD_WORDS(record[0]) - 2),
						     PROFTRACE_RECORD_FLAGS(record[0]) };

		if (payload.length > 8 * (PROFTRACE_MAX_RECORD_WORDS - 2))
			return;
		proftrace_stage_append(slot, &call, &payload);
		PROFTRACE_INCREMENT(slot->fired[PROFTRACE_CLASS_ALWAYS]);
	}
}

/* Returns NULL if the thread can have no slot, or if this has interrupted its first probe. */
PROFTRACE_RARE struct proftrace_slot *proftrace_start_thread(void)
{
	struct proftrace_state *state = &proftrace_state_v1;
	struct proftrace_slot *slot = NULL;
	int saved = errno;
	int inherited = 0;

	if (proftrace_asked_v1)
		return NULL;
	proftrace_asked_v1 = 1;
	PROFTRACE_BARRIER();
	if (!PROFTRACE_ACQUIRE(state->tried)) {
		/* Outside our lock, which a constructor may ask for while it holds the loader's. */
		if (!state->parent_block)
			proftrace_pin_module();
		while (!PROFTRACE_SWAP_IF(state->lock, 0, 1))
			proftrace_nap();
		inherited = !state->tried && proftrace_start_process(state);
		PROFTRACE_RELEASE(state->lock, 0);
	}
	if (state->block)
		slot = proftrace_claim_slot(state->block);
	if (slot && inherited)
		proftrace_stage_catalog(slot, state->block);
	PROFTRACE_BARRIER();
	proftrace_slot_v1 = slot;
	errno = saved;
	return slot;
}

#endif
