/* Runs the recorded graph again under other rules, to tell how long the run would have been. */
#ifndef ANALYSIS_REPLAY_H
#define ANALYSIS_REPLAY_H

#include "analysis/schedule.h"

enum replay_mode {
	REPLAY_UNLIMITED, /* everything starts the moment that it can: this gives the span */
	REPLAY_PINNED,	  /* each row keeps its items, their order and their delays in starting */
	REPLAY_POOLED,	  /* the same, but a task takes the first free processor of its pool */
};

/*
 * `factors` scales each kind's running time, and may be NULL. `schedule` is only read by
 * REPLAY_POOLED. Returns 0 or -ENOMEM.
 */
int replay_run(const struct profile *profile, const struct schedule *schedule,
	       enum replay_mode mode, const double *factors, uint64_t *length_ns);

#endif
