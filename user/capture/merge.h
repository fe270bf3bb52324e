/* Putting the streams of one process into time order. */
#ifndef CAPTURE_MERGE_H
#define CAPTURE_MERGE_H

#include "base/idmap.h"
#include "capture/stream.h"

#define MERGE_MAX_STREAMS 131072

struct merge_sink {
	/* The events are borrowed for the call. */
	void (*on_events)(void *context, const struct event *events, size_t count);
	void *context;
};

/* All zero but for `context` is an empty merge. */
struct merge {
	struct stream_context context;
	uint64_t started_wall_ns; /* of the session: a newer block has fired nothing before it */
	struct idmap streams;
	struct idmap mapped_blocks;
	VEC(struct stream *) active, heap;
	uint64_t arrivals;
	uint64_t held_bytes;
	uint64_t floor_ns; /* no event that is released will be earlier */
	uint64_t written, late;
};

/* Copies an item of this process. Returns 0 or -ENOMEM. */
int merge_add(struct merge *merge, const struct item *item);
/* Every item older than `complete_ns` has been added. Hands on the events before `horizon_ns`. */
void merge_release(struct merge *merge, uint64_t complete_ns, uint64_t horizon_ns,
		   const struct merge_sink *sink);
/* The counts up to what has been released. */
struct stream_counts merge_counts(const struct merge *merge);
/* Whether a stage may have held events that we could not read. */
bool merge_end_is_unknown(const struct merge *merge);
void merge_free(struct merge *merge);

#endif
