/* Decoding one probe record, from a stage, a ring or the catalog. */
#ifndef CAPTURE_RECORD_H
#define CAPTURE_RECORD_H

#include <stdbool.h>

#include "model/event.h"
#include "proftrace/abi.h"

/*
 * Sets all of `event` but its time and thread. The caller has checked that the record's words are
 * all there. Its name may be cut in place, and the event points into it. Returns false for a type
 * that this version does not know, or a record that does not fit its type.
 */
bool record_decode(uint64_t *record, struct event *event);

/* The length that a decoded list had when the probe was called. */
static inline uint64_t record_full_length(const struct event *event)
{
	return event->list[-1];
}

#endif
