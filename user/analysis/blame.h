/* The critical path, summed up: every moment of the run goes to exactly one cause. */
#ifndef ANALYSIS_BLAME_H
#define ANALYSIS_BLAME_H

#include "analysis/path.h"
#include "analysis/schedule.h"

/* X(constant, key). The last two overlap the others, so only findings have them. */
#define CAUSES(X)                           \
	X(SERIAL_CHAIN, "serial_chain")     \
	X(OUTSIDE_TASKS, "outside_tasks")   \
	X(RUNTIME, "runtime_tasks")         \
	X(COPY, "copy")                     \
	X(FILL, "fill")                     \
	X(PARTITION, "partition")           \
	X(MAKE_VALID, "make_valid")         \
	X(FETCH_METADATA, "fetch_metadata") \
	X(ASYNC, "async")                   \
	X(PREEMPTED, "preempted")           \
	X(BLOCKED, "blocked")               \
	X(BUSY_PROCESSOR, "busy_processor") \
	X(START_LATENCY, "start_latency")   \
	X(UNKNOWN, "unknown")               \
	X(IMBALANCE, "imbalance")           \
	X(SMALL_TASKS, "small_tasks")

#define CAUSE_CONSTANT(constant, key) CAUSE_##constant,
enum cause {
	CAUSES(CAUSE_CONSTANT) CAUSE_COUNT
};

const char *cause_name(enum cause cause);
/* The cause that takes the running time of this type; CAUSE_COUNT for calls. */
enum cause cause_of_type(enum profile_type type);

struct kind_blame {
	uint64_t items;	     /* on the path */
	uint64_t running_ns; /* there, without time off the CPU */
	uint64_t ahead_ns;   /* that the path was queued behind this kind */
};

#define BLAME_MAX_BREAKS 5

struct blame {
	uint64_t cause_ns[CAUSE_COUNT];
	uint64_t steps;
	uint64_t clipped_ns; /* in items that were not measured whole */
	struct kind_blame *kinds;
	uint64_t *queued_on_ns; /* for each row, while it was busy */
	uint64_t break_count;
	struct path_step breaks[BLAME_MAX_BREAKS]; /* the longest, in that order */
};

/* Returns 0 or -ENOMEM. Call blame_free either way. */
int blame_compute(struct blame *blame, const struct profile *profile,
		  const struct schedule *schedule);
void blame_free(struct blame *blame);

#endif
