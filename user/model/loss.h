/* Lost events: showing them, and ending what they may have ended. */
#ifndef MODEL_LOSS_H
#define MODEL_LOSS_H

#include "model/state.h"

event_handler loss_record;

/* Whether events of the class were lost since `*time_ns`. If so, moves it to the first chance. */
bool loss_since(const struct model *model, enum proftrace_class measurement, uint64_t *time_ns);

#endif
