/*
 * Makes new logs from the logs of one run: in another format, cut to a window, or repaired. Pieces
 * of one node are taken one by one, and those outside a window are passed over.
 */
#ifndef LOG_REWRITE_H
#define LOG_REWRITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct log_rewrite {
	const char *const *inputs, *const *outputs; /* one output for each input */
	size_t count;
	bool force;
	unsigned int version; /* 0 keeps each log's own, but for 1011, which no release opens */
	bool window;
	uint64_t from_ns, to_ns; /* from the earliest log's time 0; a `to_ns` of 0 is the end */
	bool repair;		 /* accept damage, and leave out records that break a rule */
};

/*
 * Says on stderr what it wrote, left out or made up. Returns 0 or a negative errno, reported; then
 * no half-written output is left.
 */
int log_rewrite(const struct log_rewrite *job);

#endif
