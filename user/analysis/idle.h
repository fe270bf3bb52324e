/* How busy each processor was, and a cause for every moment of the run in which it was not. */
#ifndef ANALYSIS_IDLE_H
#define ANALYSIS_IDLE_H

#include "analysis/schedule.h"

/* X(constant, JSON key, heading) */
#define IDLE_CAUSES(X)                                               \
	X(NOT_CREATED, "idle_not_created_ns", "not created")         \
	X(TASK, "idle_task_ns", "on a task")                         \
	X(COPY, "idle_copy_ns", "on a copy")                         \
	X(EFFECT, "idle_effect_ns", "on an effect")                  \
	X(ELSEWHERE, "idle_queued_elsewhere_ns", "queued elsewhere") \
	X(STARTING, "idle_starting_ns", "starting")                  \
	X(FINISHED, "idle_no_more_work_ns", "no more work")          \
	X(UNKNOWN, "idle_unknown_ns", "unknown")

#define IDLE_CONSTANT(constant, key, heading) IDLE_##constant,
enum idle_cause {
	IDLE_CAUSES(IDLE_CONSTANT) IDLE_CAUSE_COUNT
};

/* Busy and idle times add up to the run's length. */
struct worker_time {
	uint64_t tasks, busy_ns;
	uint64_t idle_ns[IDLE_CAUSE_COUNT];
	/* Gaps between tasks that are short enough to be the runtime's own work. */
	uint64_t short_gaps, short_gap_ns;
};

/* Fills one entry, zeroed by the caller, for each of the schedule's workers. 0 or -ENOMEM. */
int idle_compute(struct worker_time *times, const struct profile *profile,
		 const struct schedule *schedule);

#endif
