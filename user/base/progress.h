/* A progress bar on stderr. It appears only on a terminal, and only once the work has been long. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool enabled;
	uint64_t next_ns;
};

void progress_start(struct progress *progress, bool wanted);
/* `share` runs from 0 to 1. It reads the clock, so call it every few thousand steps. */
void progress_show(struct progress *progress, const char *label, double share);
/* Wipes the bar. */
void progress_stop(struct progress *progress);

#endif
