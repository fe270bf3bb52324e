/* Sorts items by process, and at each marker releases the events that are old enough. */
#ifndef CAPTURE_ORDER_H
#define CAPTURE_ORDER_H

#include "capture/output.h"

struct order {
	struct outputs *outputs;
	uint32_t classes;
	uint64_t started_ns, started_wall_ns;
	_Atomic uint64_t save_ns; /* when a save of the flight recorder was last asked for */

	struct idmap processes; /* by key */
	clock_line clock;
	uint64_t previous_marker_ns, next_flush_ns, saved_ns;
};

/* Takes a run of whole items. A failure is reported, and left in the outputs. */
void order_take(struct order *order, const void *items, size_t bytes);
/* Closes the logs that are still open, and frees all. */
void order_finish(struct order *order);

#endif
