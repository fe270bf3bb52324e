/* Ids, and sets of events that are awaited together. */
#ifndef OPENMP_EVENTS_H
#define OPENMP_EVENTS_H

#include <stdint.h>

#include "base/vec.h"

/* Never used before in this process. Threads share nothing, but for one step in 65,536. */
uint64_t event_new(void);
/* An id that every thread of a team can work out alone: that of a member, or of a barrier. */
uint64_t event_derive(uint64_t region, uint64_t number);

/* All zero is empty. A large set is merged as it grows, so its memory is bounded. */
typedef VEC(uint64_t) event_set;

/* Ignores 0. */
void event_set_add(event_set *set, uint64_t event);
/* Empties the set, and returns an event that follows all that it held, or 0 for none. */
uint64_t event_set_take(event_set *set);

#endif
