#include "base/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

#define FIRST_DELAY_NS (250 * NS_PER_MS)
#define PERIOD_NS (50 * NS_PER_MS)

void progress_start(struct progress *progress, bool wanted)
{
	const char *terminal = getenv("TERM");

	progress->enabled =
		wanted && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
	progress->next_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_DELAY_NS;
}

void progress_show(struct progress *progress, const char *label, double share)
{
	static const char full[] = "====================";
	const int width = sizeof(full) - 1;
	uint64_t now;

	if (!progress->enabled || (now = clock_ns(CLOCK_MONOTONIC)) < progress->next_ns)
		return;
	progress->next_ns = now + PERIOD_NS;
	share = share < 1 ? share : 1;
	/* The cursor goes back, so that any message overwrites the bar. */
	fprintf(stderr, "\033[K%-10s [%-*.*s] %3.0f%%\r", label, width, (int)(share * width), full,
		100 * share);
}

void progress_stop(struct progress *progress)
{
	if (progress->enabled)
		fputs("\033[K", stderr);
	progress->enabled = false;
}
