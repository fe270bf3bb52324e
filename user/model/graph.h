/*
 * The events that have not fired yet, and who depends on them.
 *
 * Only gates (merges, triggers and the like) have edges in the log. A gate is written when it
 * fires, and names only inputs that have fired or that can never be gates. So there is no cycle.
 */
#ifndef MODEL_GRAPH_H
#define MODEL_GRAPH_H

#include "model/state.h"

enum node_state {
	NODE_UNDEFINED, /* it was referred to: it is old, or its probe is still to come */
	NODE_GATE,
	NODE_CREATED, /* a task that has not begun */
	NODE_TASK,
	NODE_OPERATION,
	NODE_EFFECT,
};

/* A dependency on an event. All zero is none. */
struct link {
	struct node *target; /* NULL once it has fired */
	struct link *next, **previous;
	uint64_t log_id;
	union {
		uint64_t fired_ns;
		struct node *gate; /* until then: the gate whose input this is, if any */
	};
};

struct node {
	struct queue_link order;
	struct queue *queue;
	struct index_link key; /* the runtime's id; 0 once that means something else */
	uint64_t log_id;       /* 0 until the log needs it */
	struct link *dependents;
	union {
		struct gate *gate;
		struct task *task; /* NODE_CREATED: an ended one, whose late create this may be */
		struct operation *operation;
		struct effect *effect;
	};
	uint64_t needed_ns; /* it had fired by then, since something went ahead */
	struct link precondition;
	struct origin origin;
	uint64_t ready_ns;
	uint32_t tid; /* of the thread that created it */
	uint8_t state;
	bool needed : 1, waited_for : 1, queued : 1, has_create : 1, has_ready : 1;
	bool surely_late : 1;
};

static inline struct node *graph_find(const struct model *model, uint64_t id)
{
	struct index_link *link = index_find(&model->nodes, id);

	return link ? CONTAINER_OF(link, struct node, key) : NULL;
}

/* Moves the node to the end of `queue`, or out of any for NULL. */
static inline void graph_enqueue(struct node *node, struct queue *queue)
{
	if (node->queue)
		queue_remove(node->queue, &node->order);
	node->queue = queue;
	if (queue)
		queue_append(queue, &node->order);
}

static inline bool graph_is_over_limits(const struct model *model)
{
	return model->owed.count > model->limits.owed ||
	       model->pending.count > model->limits.pending ||
	       model->input_pool.taken > 2 * (size_t)model->limits.pending;
}

/* A node that is in no table or queue. */
struct node *graph_new(struct model *model, uint64_t id, enum node_state state);
/* Makes a node the meaning of `id`. `present` is graph_find's answer, and no running task. */
struct node *graph_define(struct model *model, uint64_t id, struct node *present,
			  enum node_state state);
/* Fixes the node's id in the log. */
uint64_t graph_name(struct model *model, struct node *node);
/* The same for a node that has not fired, so that tails must stand in for it. */
uint64_t graph_owe(struct model *model, struct node *node);
/* Tells the dependents of a named node, and remembers it with `tag`. Then call graph_propagate. */
void graph_fire(struct model *model, struct node *node, uint64_t time_ns, uint32_t tag);
void graph_free(struct model *model, struct node *node);
/* Writes the gates whose inputs have fired, and those that follow from them. */
void graph_propagate(struct model *model);
void graph_queue_firing(struct model *model, struct node *node);
/* Stops waiting for a pending node: it is written as far as it is known, fired and freed. */
void graph_abandon(struct model *model, struct node *node);
/* `id` fired at `time_ns`, but the probe that defined it was not seen. */
void graph_fire_unseen(struct model *model, const struct event *event, uint64_t time_ns);
void graph_evict(struct model *model);
void graph_write_tail(struct model *model);
void graph_close(struct model *model);

/* `link` must hold no target. It is resolved at once if `id` is known to have fired. */
void link_attach(struct model *model, struct link *link, uint64_t id, struct node *gate);
void link_join(struct link *link, struct node *target, struct node *gate);
void link_move(struct link *to, struct link *from);
/* Its owner went ahead at `time_ns`. Sets `log_id`, whether or not the target has fired. */
void link_need(struct model *model, struct link *link, uint64_t time_ns);

static inline void link_detach(struct link *link, uint64_t fired_ns)
{
	if (!link->target)
		return;
	*link->previous = link->next;
	if (link->next)
		link->next->previous = link->previous;
	link->target = NULL;
	link->fired_ns = fired_ns;
}

/* When the link let its owner go ahead, as far as is known. */
static inline uint64_t link_ready_ns(const struct link *link, uint64_t earliest_ns,
				     uint64_t latest_ns)
{
	return link->target ? latest_ns : clamp_u64(link->fired_ns, earliest_ns, latest_ns);
}

#endif
