/*
 * The events of one slot, or the direct events of one thread. A stream takes pieces in any order
 * and with repeats, and gives each event once. It finds losses from the producer's own numbers.
 */
#ifndef CAPTURE_STREAM_H
#define CAPTURE_STREAM_H

#include <stdbool.h>

#include "capture/clock.h"
#include "capture/items.h"
#include "model/event.h"

/* A copy of an item, with its payload. */
struct piece {
	struct piece *next_spent;
	uint64_t arrival;
	struct item item;
	uint64_t payload[];
};

struct stream_counts {
	uint64_t fired, lost;
	uint64_t descriptions_lost;
	uint64_t unknown; /* records of a later version; they are among the lost */
	uint64_t damaged; /* pieces and records that make no sense */
};

/* What the streams of one process share. */
struct stream_context {
	const clock_line *clock;
	uint64_t origin_ns;	 /* the log's time 0, on CLOCK_MONOTONIC */
	uint64_t started_ns;	 /* of the session */
	int64_t clock_offset_ns; /* of the process's CLOCK_MONOTONIC */
	uint32_t classes;
	struct stream_counts counts;
	bool saw_exit;
	struct piece *spent; /* events may still point into these */
};

enum stream_kind {
	STREAM_STAGED,
	STREAM_DIRECT,
	STREAM_TRACER, /* what the tracer itself saw; not numbered */
};

struct stream {
	/* The next event. It stays valid until the spent pieces are freed. */
	struct event next;
	bool has_next;

	bool is_active;	   /* for the merge: it is in the list of streams with work */
	bool has_baseline; /* otherwise its first segment sets one */
	bool has_started;
	bool is_old;	 /* its block was there before the session, so there was time to map it */
	bool has_counts; /* its slot's counters have been read from the block */
	bool is_unsorted;
	bool has_held;
	uint8_t kind;
	uint8_t clock;
	uint32_t lanes_begun; /* a bit each: one of its records has been past the baseline */
	uint32_t tid;
	uint64_t *at, *end; /* in the current piece */
	struct piece *current;
	uint64_t position; /* the stage has been read up to here */
	uint64_t last_ns;
	uint64_t sequence[PROFTRACE_SEGMENT_CLASSES];
	struct clock_piece clock_piece;

	VEC(struct piece *) pieces;
	size_t first, accepted; /* pieces between these two are in order, with none to come */

	uint64_t loss_count, loss_classes; /* not yet announced */
	struct event held;		   /* follows the announcement */
	VEC(uint64_t) list;		   /* leading parts of a list */
	struct piece *joined;		   /* the next event's list, if it came in parts */
	uint64_t key;
	uint64_t block_id;
};

/* Takes the piece. Returns 0 or -ENOMEM. */
int stream_add(struct stream *stream, struct piece *piece);
/* Calls up to these came before the attach. Ignored once the stream has started. */
void stream_set_baseline(struct stream *stream, const uint64_t fired[PROFTRACE_SEGMENT_CLASSES]);
/* Every piece older than `time_ns` has been added. */
void stream_accept(struct stream *stream, uint64_t time_ns);
/* Moves to the next event of the accepted pieces, and returns `has_next`. */
bool stream_advance(struct stream *stream, struct stream_context *context);
/* How many of the fired events have been decoded but not yet taken. */
uint64_t stream_undelivered(const struct stream *stream);
bool stream_is_empty(const struct stream *stream);
/* Its pieces become spent. */
void stream_free(struct stream *stream, struct stream_context *context);

/*
 * Whether it stands for a probe call. Two sorts of event are not ready for the model: a span's,
 * whose `list` is its record and args[0] its span, and EVENT_STACK, whose `list` is a stack_copy.
 */
static inline bool event_is_call(const struct event *event)
{
	return event->type < EVENT_THREAD_EXIT || event->type >= RECORD_SPAN_BEGIN;
}

/* Whether it is one of the probe calls that are counted. */
static inline bool event_is_counted(const struct event *event)
{
	return event_is_call(event) && event->type > PROFTRACE_PROBE_AFFINITY &&
	       !(event->flags & EVENT_FOUND);
}

#endif
