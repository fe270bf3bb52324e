/* A full trace started from the screen: this same program, run with -p. */
#ifndef LIVE_TRACING_H
#define LIVE_TRACING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum live_tracing_state {
	LIVE_TRACING_NONE,
	LIVE_TRACING_STARTING,
	LIVE_TRACING_ON,
	LIVE_TRACING_STOPPING,
	LIVE_TRACING_DONE,
	LIVE_TRACING_FAILED,
};

/* All zero is no trace. */
struct live_tracing {
	enum live_tracing_state state;
	pid_t target;
	pid_t tracer; /* 0 unless it runs */
	int said_fd;
	uint64_t since_ns;
	char path[64];
	char said[4096]; /* the start of the tracer's messages, or why it could not be run */
};

void live_tracing_start(struct live_tracing *tracing, pid_t target);
void live_tracing_stop(struct live_tracing *tracing);
/* Returns whether the state has changed. */
bool live_tracing_poll(struct live_tracing *tracing);
/* Stops the trace, and waits until its log is complete. */
void live_tracing_finish(struct live_tracing *tracing);

#endif
