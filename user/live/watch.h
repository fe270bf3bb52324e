/* The processes that `top` watches, and when it samples and reads them. */
#ifndef LIVE_WATCH_H
#define LIVE_WATCH_H

#include "live/meter.h"

struct live_watch {
	VEC(struct live_meter *) meters; /* by PID */
	bool everything;     /* it looks for new processes, and drops those that have exited */
	bool refused;	     /* it had no right to look at some process */
	bool search_put_off; /* it was due as an interval ended */
	struct idmap ages;   /* of all processes, in searches */
	uint64_t interval_ns;
	uint64_t sample_due_ns, read_due_ns, search_due_ns;
	uint64_t dice;
};

/* With no `pids`, it watches every process that it may. These report their own errors. */
int live_watch_open(struct live_watch *watch, const uint64_t *pids, size_t count,
		    uint64_t interval_ns);
/* Does what is due. Returns 1 if an interval has ended, 0 if not, or a negative errno. */
int live_watch_step(struct live_watch *watch);
/* Ends the current interval within `ns`. */
void live_watch_hurry(struct live_watch *watch, uint64_t ns);
/* How long until there is something to do. */
struct timespec live_watch_pause(const struct live_watch *watch);
/* Whether all the named processes have exited. */
bool live_watch_is_over(const struct live_watch *watch);
void live_watch_close(struct live_watch *watch);

#endif
