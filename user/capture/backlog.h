/*
 * Carries items from the drain thread to the order thread, in order and without a lock. The drain
 * fills a buffer and swaps it for an empty one. Past the footprint a third thread moves full
 * buffers to a scratch file, so that a burst costs disk rather than events.
 */
#ifndef CAPTURE_BACKLOG_H
#define CAPTURE_BACKLOG_H

#include <stddef.h>
#include <stdint.h>

#include "bpf/shared.h"

#define BACKLOG_BUFFER_BYTES (128U << 10)
#define BACKLOG_MIN_FOOTPRINT (UINT64_C(4) * BACKLOG_BUFFER_BYTES)

/* For the threads that empty the rings: they run briefly, but a ring overflows while they wait. */
void backlog_hurry_this_thread(void);

struct backlog;

struct backlog_settings {
	uint64_t footprint_bytes;
	uint64_t spill_bytes;	/* at most this much waits on disk */
	const char *spill_path; /* the scratch file goes in this file's folder */
};

/* Returns 0 or a negative errno. */
int backlog_open(struct backlog **backlog, const struct backlog_settings *settings);
/* After the writer has ended, and the reader has seen the end. Accepts NULL. */
void backlog_close(struct backlog *backlog);

/* The writer's side. Only with memory and disk both full does a put wait for the reader. */
void backlog_put(struct backlog *backlog, const struct item *item, const void *payload);
void backlog_flush(struct backlog *backlog);
void backlog_end(struct backlog *backlog);

/*
 * The reader's side. Waits for the next run of whole items, which is valid until the next call.
 * Returns its length, 0 at the end, or a negative errno if the scratch file failed.
 */
long backlog_take(struct backlog *backlog, const void **items);

/* How much waits on disk. Any thread may ask. */
uint64_t backlog_spilled_bytes(const struct backlog *backlog);

#endif
