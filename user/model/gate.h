/* Events that follow from others: merges, triggers, barriers and the like. */
#ifndef MODEL_GATE_H
#define MODEL_GATE_H

#include "model/graph.h"

struct input {
	struct link link;
	struct input *next;
	/* Of a barrier's arrival. With no actor, the input is the generation before. */
	uint64_t actor, performed_ns;
};

struct gate {
	enum log_type type;
	unsigned int marks;
	uint64_t unfired; /* inputs, and one more until it is sealed */
	bool sealed;
	struct input *first, *last, *cursor;
	uint64_t detail; /* a reservation, or a barrier's generation */
	struct instance *instance;
	struct barrier *barrier;
	struct node *node;
	struct queue_link order; /* among the barrier's generations */
};

event_handler gate_merge, gate_completion_queue, gate_trigger, gate_poison, gate_reserve;

/* Defines `id`, which may be 0. NULL also if the id is taken, and the event was ignored. */
struct gate *gate_open(struct model *model, const struct event *event, uint64_t id,
		       enum log_type type);
struct input *gate_add_input(struct model *model, struct gate *gate, uint64_t id);
/* It has all its inputs, and may fire at the next graph_propagate. */
void gate_seal(struct model *model, struct node *node);
void gate_input_fired(struct model *model, struct node *node);
struct link *gate_next_pending(struct gate *gate);
/* Writes it, fires it and frees it. */
void gate_complete(struct model *model, struct node *node);

/* barrier.c */

event_handler barrier_arrive;

/* Makes the gate wait for the generation before it. */
void barrier_order(struct model *model, struct gate *gate);
/* Returns when it fired, given that its own arrivals were complete at `fired_ns`. */
uint64_t barrier_write(struct model *model, struct gate *gate, uint64_t fired_ns);
/* Names and defines an undefined node if it is a barrier at which only other nodes arrive. */
bool barrier_stand_in(struct model *model, struct node *node);

#endif
