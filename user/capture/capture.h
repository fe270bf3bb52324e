/* The threads between the rings and the logs, as the session's one control thread sees them. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include <pthread.h>

#include "capture/drain.h"
#include "capture/order.h"

struct capture {
	struct order order;
	struct backlog *backlog;
	struct drain *drain;
	pthread_t orderer;
	bool orderer_runs;
};

/* Reports a failure. `outputs` is lent to the order thread until capture_wait() returns. */
int capture_start(struct capture *capture, const struct programs *programs,
		  const struct backlog_settings *backlog, struct outputs *outputs,
		  uint32_t classes);
struct target_listener capture_listener(struct capture *capture);
/* Has the flight recorder save what has happened up to now. */
void capture_save(struct capture *capture);

/* Stops reading the rings. The logs are finished in the background. Accepts a zeroed capture. */
void capture_stop(struct capture *capture);
/* Waits for every buffer to reach its log. */
void capture_wait(struct capture *capture);

#endif
