/* For how long a process could fire probes unseen, because a file was attached late. */
#ifndef ATTACH_MISSED_H
#define ATTACH_MISSED_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/*
 * A look at a process may fall anywhere in its fork, its exec or its loading, and even before the
 * notice of those. So a file's delay is kept apart, until it is known whether its code could run.
 */
struct missed_file {
	const void *file;
	uint64_t late_ns;
	bool excusable; /* it belongs to the program that is starting */
};

struct missed {
	VEC(struct missed_file) files;
	uint64_t certain_ns;
};

/* The present program maps this file, whose probes were attached so late; 0 adds no delay. */
void missed_file(struct missed *missed, const void *file, uint64_t late_ns);
/* Code has been running unseen for this long. */
void missed_for_certain(struct missed *missed, uint64_t late_ns);
/* Another program starts, after one that may have run. */
void missed_next_program(struct missed *missed);
/* The present program is held before its first instruction. */
void missed_excuse(struct missed *missed);
uint64_t missed_ns(const struct missed *missed);
void missed_free(struct missed *missed);

#endif
