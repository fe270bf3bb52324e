/* The critical path: from a moment back through whatever held it up, to the start of the run. */
#ifndef ANALYSIS_PATH_H
#define ANALYSIS_PATH_H

#include "analysis/profile.h"

enum path_state {
	PATH_RUNNING,
	PATH_QUEUED,  /* the item could have run */
	PATH_UNKNOWN, /* the item was held up by something that the logs do not show */
};

/* Why a step is unknown. */
enum path_break {
	PATH_NO_BREAK,
	PATH_NO_CREATOR,
	PATH_NO_PRECONDITION,
	PATH_NO_PRODUCER,
	PATH_PARTLY_KNOWN,
	PATH_LATE_CAUSE,
	PATH_CYCLE,
	PATH_BREAK_COUNT
};

struct path_step {
	uint64_t start, stop; /* start < stop */
	uint32_t item;
	uint8_t state;	/* enum path_state */
	uint8_t reason; /* enum path_break */
};

/* Steps come latest first, and each ends where the one before began. Non-zero stops the walk. */
typedef int path_visitor(void *context, const struct path_step *step);

/*
 * Walks from `time` in `item` back to `floor`, over at most `max_edges` dependencies. Returns 0, or
 * what the visitor returned.
 */
int path_walk(const struct profile *profile, uint32_t item, uint64_t time, uint64_t floor,
	      uint64_t max_edges, path_visitor *visit, void *context);
/* The same over the whole run. */
int path_walk_run(const struct profile *profile, path_visitor *visit, void *context);

typedef VEC(struct path_step) path_steps;

/* The run's steps in time order; they cover profile->begin to end. Free them with VEC_FREE. */
int path_collect(const struct profile *profile, path_steps *steps);

/* "task", "copy", "fill", "partition", an effect's type, "queued" or "unknown". */
const char *path_step_type(const struct profile *profile, const struct path_step *step);
/* Whether it is the running time of an item that was not measured whole. */
bool path_step_is_clipped(const struct profile *profile, const struct path_step *step);
/* A key such as "no_creator", and words to follow an item's name. */
const char *path_break_name(enum path_break reason);
const char *path_break_text(enum path_break reason);

#endif
