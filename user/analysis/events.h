/* Finding out when each event fired, and because of what. */
#ifndef ANALYSIS_EVENTS_H
#define ANALYSIS_EVENTS_H

#include "analysis/profile.h"

/* Sets each event's `fired`, `cause` and `vague`, and counts cyclic edges. 0 or -ENOMEM. */
int events_resolve(struct profile *profile);

#endif
