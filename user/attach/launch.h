/* Starting a command as the caller, but only once the tracer is ready for it. */
#ifndef ATTACH_LAUNCH_H
#define ATTACH_LAUNCH_H

#include <stdbool.h>
#include <sys/types.h>

#include "attach/command.h"

/* As env(1) has them. */
enum launch_status {
	LAUNCH_TRACER_FAILED = 125,
	LAUNCH_CANNOT_RUN = 126,
	LAUNCH_NOT_FOUND = 127,
};

struct launch_settings {
	char **argv;
	const char *const *variables; /* NAME=VALUE */
	size_t variable_count;
	const char *const *binaries; /* that the command may run or load later */
	size_t binary_count;
	unsigned int adapters;
	bool hold; /* every program waits for the tracer as it starts, not only at our header's
		      probes */
};

struct launch {
	pid_t pid;    /* 0 once it has been waited for */
	int status;   /* then its exit status, or 128 plus its signal */
	int channel;  /* to the child, until it is released */
	int listener; /* where new blocks announce themselves */
};

/* Forks, so call it before any thread starts or any signal is blocked. Reports a failure. */
int launch_prepare(struct launch *launch, const struct launch_settings *settings);
/* The files that the command starts with. Fails if it cannot be run, which has been reported. */
int launch_read_files(struct launch *launch, path_list *files);
void launch_release(struct launch *launch);

/* The next process that waits for us, or -1. It goes on when the connection is closed. */
int launch_accept(const struct launch *launch, pid_t *pid);
/* Lets new blocks go on at once, and dismisses a child that was never released. */
void launch_hang_up(struct launch *launch);
/* Whether the command has ended. It does not block. */
bool launch_has_ended(struct launch *launch);

#endif
