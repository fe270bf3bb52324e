/* Packs intervals into lanes in which none overlap. All zero is empty. */
#ifndef EXPORT_LANES_H
#define EXPORT_LANES_H

#include <stdint.h>

#include "base/vec.h"

struct lanes_entry {
	uint64_t key;
	uint32_t lane;
};

typedef VEC(struct lanes_entry) lanes_heap;

struct lanes {
	lanes_heap busy; /* by the time at which they become idle */
	lanes_heap idle; /* by number */
	uint32_t count;
};

/* Takes the lowest lane that is idle at `start`, which must never fall. Returns 0 or -ENOMEM. */
int lanes_take(struct lanes *lanes, uint64_t start, uint64_t stop, uint32_t *lane);
void lanes_free(struct lanes *lanes);

#endif
