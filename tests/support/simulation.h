/* A seeded task runtime that only makes up events, and knows what a log of them must say. */
#ifndef SUPPORT_SIMULATION_H
#define SUPPORT_SIMULATION_H

#include <stdbool.h>

#include "base/vec.h"
#include "model/event.h"

#define SIMULATION_MAX_LIST 6

struct simulated_event {
	struct event event; /* with no `list`, since the array moves */
	uint64_t list[SIMULATION_MAX_LIST];
};

struct simulated_task {
	uint64_t create_ns, ready_ns, start_ns, stop_ns, waiting_ns;
};

struct simulation {
	uint64_t random;
	bool equal_times, realm_ids;
	VEC(struct simulated_event) events;
	VEC(struct simulated_task) tasks; /* by start */
};

/* Below `bound`, which is not 0. */
uint64_t simulation_random(uint64_t *state, uint64_t bound);
/* Set the first three members and zero the rest. Everything that it starts also ends. */
void simulation_run(struct simulation *simulation, size_t steps);
void simulation_free(struct simulation *simulation);

#endif
