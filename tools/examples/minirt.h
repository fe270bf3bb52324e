/* A small task runtime, to show where a runtime fires each probe. */
#ifndef MINIRT_H
#define MINIRT_H

#include <stddef.h>
#include <stdint.h>

/* An event fires once. A task is the event that fires when it ends. Events live until the stop. */
struct event;

void minirt_start(unsigned int workers);
/* Waits for every task. */
void minirt_stop(void);

uint32_t minirt_kind(const char *name);
/* `precondition` may be NULL. */
struct event *minirt_spawn(uint32_t kind, void (*body)(void *), void *argument,
			   struct event *precondition);
struct event *minirt_merge(struct event *const *events, uint32_t count);
/* Blocks the calling task or thread. A worker runs other tasks meanwhile. */
void minirt_wait(struct event *event);

/* Stand-ins for work outside the workers: each event fires when minirt_finish() is called on it. */
struct event *minirt_make_valid(uint64_t index_space);
struct event *minirt_fetch_metadata(uint64_t instance);
void minirt_finish(struct event *effect);

#endif
