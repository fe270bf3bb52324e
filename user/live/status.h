/* Why a process is not moving: what its tasks are doing, and who waits for whom. */
#ifndef LIVE_STATUS_H
#define LIVE_STATUS_H

#include <stdio.h>

#include "live/snapshot.h"
#include "live/threads.h"

/* What is known of a task beyond the snapshot. */
struct live_finding {
	const struct live_task *task;
	bool unchanged; /* all through the watch */
	/* For a task on a thread: the time since it began or resumed, which no probe noted. */
	uint64_t at_least_ns, at_most_ns;
	struct live_thread thread; /* its state is NULL if unknown */
	/* For a waiter: at most one of these fires its event. */
	struct live_finding *producer;
	const struct live_effect *effect;
	size_t cycle;	 /* from 1; 0 if it is in none */
	size_t first_of; /* the cycle that is listed from here, or 0 */
	size_t walk;
};

struct live_status {
	const struct live_target *target;
	struct live_snapshot before, now;
	uint64_t watched_ns;
	VEC(struct live_finding) findings; /* by thread, innermost first; then the waiters */
	struct idmap by_id;		   /* the findings of tasks */
	size_t cycles;
};

/* Looks twice, `watch_ns` apart. Returns 0 or -ENOMEM. */
int live_status_take(struct live_status *status, struct live_target *target, uint64_t watch_ns);
/* Works out the findings from the two snapshots. Returns 0 or -ENOMEM. */
int live_status_explain(struct live_status *status);
void live_status_free(struct live_status *status);

/* How much a count has grown during the watch. */
uint64_t live_status_growth(const struct live_status *status, enum live_count count);
/* "running", "suspended", "blocked" or "waiting". */
const char *live_task_state(const struct live_task *task);

/* Each returns 0 or -ENOMEM. */
int live_status_print_text(const struct live_status *status, FILE *out);
int live_status_print_json(const struct live_status *status, FILE *out);

#endif
