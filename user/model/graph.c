#include "model/graph.h"

#include "model/effect.h"
#include "model/gate.h"
#include "model/held.h"
#include "model/operation.h"
#include "model/realm.h"

struct node *graph_new(struct model *model, uint64_t id, enum node_state state)
{
	static const struct node empty;
	struct node *node = MODEL_TAKE(model, node_pool, struct node);

	if (node) {
		*node = empty;
		node->key.id = id;
		node->state = state;
	}
	return node;
}

static struct node *add(struct model *model, uint64_t id, enum node_state state)
{
	struct node *node = graph_new(model, id, state);

	if (!node)
		return NULL;
	if (id && !index_add(&model->nodes, &node->key))
		return model_out_of_memory(model);
	graph_enqueue(node, state == NODE_TASK ? &model->tasks : &model->pending);
	return node;
}

/* From now on its id means something else. */
static void unmap(struct model *model, struct node *node)
{
	if (node->key.id && node->state == NODE_EFFECT)
		idmap_remove(&model->effects_by_id, node->key.id);
	else if (node->key.id)
		index_remove(&model->nodes, &node->key);
	node->key.id = 0;
}

static bool can_become(const struct model *model, const struct node *node, enum node_state state)
{
	if (node->state != NODE_UNDEFINED)
		return false;
	/* A task cannot start after its dependents did, so they meant an earlier owner of the id.
	 */
	if (state == NODE_CREATED || state == NODE_TASK)
		return !node->needed;
	return state == NODE_GATE || !node->log_id || log_event_node(node->log_id) == model->node;
}

struct node *graph_define(struct model *model, uint64_t id, struct node *present,
			  enum node_state state)
{
	if (model->effects.count && state != NODE_EFFECT && effect_yield_id(model, id))
		present = graph_find(model, id);
	if (present && can_become(model, present, state)) {
		present->state = state;
		present->needed = false; /* so that its inputs still get to hear of it */
		return present;
	}
	if (present && present->state == NODE_GATE) {
		unmap(model, present);
		gate_seal(model, present);
		graph_propagate(model);
	} else if (present) {
		graph_abandon(model, present);
	}
	return add(model, id, state);
}

uint64_t graph_name(struct model *model, struct node *node)
{
	if (!node->log_id)
		node->log_id = model->realm_ids && realm_claim(model, node) ?
				       node->key.id :
				       model_new_event(model);
	return node->log_id;
}

/* Whether its own record is in every tail. */
static bool is_running(const struct model *model, const struct node *node)
{
	return node->queue != &model->pending && node->queue != &model->owed;
}

uint64_t graph_owe(struct model *model, struct node *node)
{
	if (node->queue == &model->pending)
		graph_enqueue(node, &model->owed);
	if (!node->needed_ns && !is_running(model, node))
		node->needed_ns = model->now_ns;
	return graph_name(model, node);
}

void graph_queue_firing(struct model *model, struct node *node)
{
	if (!node->queued)
		node->queued = MODEL_PUSH(model, &model->firing, node);
}

void graph_fire(struct model *model, struct node *node, uint64_t time_ns, uint32_t tag)
{
	while (node->dependents) {
		struct link *link = node->dependents;
		struct node *gate = link->gate;

		link_detach(link, time_ns);
		link->log_id = node->log_id;
		if (gate)
			gate_input_fired(model, gate);
	}
	if (node->key.id && node->log_id) {
		struct history_entry *entry = history_add(&model->fired, node->key.id);

		if (entry) {
			entry->log_id = node->log_id;
			entry->value = time_ns;
			entry->tag = tag;
		} else {
			model_out_of_memory(model);
		}
	}
	unmap(model, node);
	graph_enqueue(node, NULL);
}

void graph_free(struct model *model, struct node *node)
{
	link_detach(&node->precondition, 0);
	MODEL_GIVE(model, node_pool, node);
}

void graph_propagate(struct model *model)
{
	while (model->firing.count) {
		struct node *node = model->firing.items[--model->firing.count];

		if (node->state == NODE_GATE)
			gate_complete(model, node);
		else
			held_accept_create(model, node);
	}
}

/* Returns when the event is taken to have fired. */
static uint64_t write_stand_in(struct model *model, const struct node *node)
{
	uint64_t time_ns = node->needed_ns ? node->needed_ns : model->now_ns;
	const char *why = "task or operation that was not seen to run";

	/* Another node's log may define it, and a second definition would break both. */
	if (model->many_nodes && !realm_is_invented(node->log_id))
		return time_ns;
	if (node->state == NODE_GATE) {
		why = "dependency that is not resolved yet";
	} else if (node->state == NODE_UNDEFINED && node->waited_for) {
		why = "source that was not traced";
	} else if (node->state == NODE_UNDEFINED) {
		why = "source before the trace, long ago or not traced";
		time_ns = model->start_ns;
	}
	log_mark_stand_in(&model->marker, node->log_id, model->anchor, time_ns, why);
	return time_ns;
}

static void stand_in(struct model *model, struct node *node)
{
	uint64_t time_ns = model->now_ns;

	if (node->log_id || node->dependents) {
		if (node->state != NODE_UNDEFINED || !barrier_stand_in(model, node)) {
			graph_name(model, node);
			time_ns = write_stand_in(model, node);
		}
	}
	graph_fire(model, node, time_ns, 0);
	graph_free(model, node);
}

static void push_abandoned(struct model *model, struct node *node)
{
	node->queued = true;
	if (MODEL_PUSH(model, &model->abandoning, node))
		gate_seal(model, node);
}

/* Depth first, without recursion: a chain of gates may be as long as the limit. */
static void abandon_gate(struct model *model, struct node *root)
{
	push_abandoned(model, root);
	while (model->abandoning.count && !model->sink->error) {
		struct node *node = model->abandoning.items[model->abandoning.count - 1];
		struct link *link = gate_next_pending(node->gate);
		struct node *input = link ? link->target : NULL;

		if (!input) {
			model->abandoning.count--;
			gate_complete(model, node);
		} else if (input->state == NODE_UNDEFINED) {
			stand_in(model, input);
		} else if (input->state != NODE_GATE) {
			link->log_id = graph_owe(model, input);
			link_detach(link, model->now_ns);
		} else if (input->queued) {
			/* This edge would close a cycle. */
			link_detach(link, 0);
			link->log_id = 0;
			node->gate->marks |= LOG_MARK_INCOMPLETE;
		} else {
			push_abandoned(model, input);
		}
		graph_propagate(model);
	}
}

void graph_abandon(struct model *model, struct node *node)
{
	if (node->state == NODE_GATE) {
		abandon_gate(model, node);
		return;
	}
	if (node->state == NODE_CREATED && node->task)
		held_accept_create(model, node);
	else if (node->state != NODE_OPERATION || !operation_abandon(model, node))
		stand_in(model, node);
	graph_propagate(model);
}

void graph_fire_unseen(struct model *model, const struct event *event, uint64_t time_ns)
{
	struct node *node = graph_find(model, event->args[0]);

	if (!node && event->args[0] && history_find(&model->fired, event->args[0]))
		return;
	model_ignore(model, event);
	if (!node && event->args[0])
		node = add(model, event->args[0], NODE_UNDEFINED);
	if (!node || (node->state != NODE_UNDEFINED && node->state != NODE_CREATED))
		return;
	if (node->state == NODE_CREATED && node->task)
		held_reject_create(node);
	log_mark_stand_in(&model->marker, graph_name(model, node), model->anchor, time_ns,
			  "source whose start was not seen");
	graph_fire(model, node, time_ns, 0);
	graph_free(model, node);
	graph_propagate(model);
}

static struct node *oldest(const struct model *model)
{
	return QUEUE_FIRST(model->pending.count ? &model->pending : &model->owed, struct node);
}

/* Only a waiter completes a barrier's generation, so one that nobody waits for ends up here. */
static bool loses_by_eviction(const struct node *node)
{
	if (node->state == NODE_GATE && node->gate->barrier && !node->gate->sealed &&
	    node->gate->unfired == 1 && !node->dependents)
		return false;
	return node->state != NODE_UNDEFINED && !node->log_id;
}

void graph_evict(struct model *model)
{
	while (graph_is_over_limits(model) && !model->sink->error) {
		bool owes_too_many = model->owed.count > model->limits.owed;
		struct node *node =
			owes_too_many ? QUEUE_FIRST(&model->owed, struct node) : oldest(model);

		if (!node)
			return;
		/* Work that may still run only leaves the tails. */
		if (owes_too_many && node->state > NODE_GATE) {
			graph_enqueue(node, &model->pending);
			continue;
		}
		model->repairs.evicted += loses_by_eviction(node);
		graph_abandon(model, node);
	}
}

void graph_write_tail(struct model *model)
{
	for (struct node *node = QUEUE_FIRST(&model->owed, struct node); node;
	     node = QUEUE_NEXT(node))
		write_stand_in(model, node);
}

void graph_close(struct model *model)
{
	while ((model->pending.count || model->owed.count) && !model->sink->error)
		graph_abandon(model, oldest(model));
}

void link_join(struct link *link, struct node *target, struct node *gate)
{
	*link = (struct link){ target, target->dependents, &target->dependents, .gate = gate };
	if (link->next)
		link->next->previous = &link->next;
	target->dependents = link;
}

void link_attach(struct model *model, struct link *link, uint64_t id, struct node *gate)
{
	const struct history_entry *fired;
	struct node *target;

	*link = (struct link){ 0 };
	if (!id)
		return;
	target = idmap_pointer(&model->effects_by_id, id);
	if (!target)
		target = graph_find(model, id);
	fired = target ? NULL : history_find(&model->fired, id);
	if (fired) {
		link->log_id = fired->log_id;
		link->fired_ns = fired->value;
		return;
	}
	if (!target)
		target = add(model, id, NODE_UNDEFINED);
	if (target)
		link_join(link, target, gate);
}

void link_move(struct link *to, struct link *from)
{
	*to = *from;
	*from = (struct link){ 0 };
	if (!to->target)
		return;
	*to->previous = to;
	if (to->next)
		to->next->previous = &to->next;
}

static void mark_needed(struct model *model, struct node *node, uint64_t time_ns)
{
	if (!node || node->needed)
		return;
	node->needed = true;
	if (!node->needed_ns)
		node->needed_ns = time_ns;
	(void)MODEL_PUSH(model, &model->marking, node);
}

/* That something went ahead proves that barriers before it were complete, and creates were late. */
static void spread_need(struct model *model, struct node *root, uint64_t time_ns)
{
	mark_needed(model, root, time_ns);
	while (model->marking.count) {
		struct node *node = model->marking.items[--model->marking.count];

		if (node->state == NODE_CREATED && node->task) {
			mark_needed(model, node->precondition.target, time_ns);
			graph_queue_firing(model, node);
		}
		if (node->state != NODE_GATE || node->gate->type == LOG_COMPLETION_QUEUE)
			continue;
		gate_seal(model, node);
		for (struct input *input = node->gate->first; input; input = input->next)
			mark_needed(model, input->link.target, time_ns);
	}
	graph_propagate(model);
}

void link_need(struct model *model, struct link *link, uint64_t time_ns)
{
	if (link->target)
		spread_need(model, link->target, time_ns);
	if (link->target)
		link->log_id = graph_owe(model, link->target);
}
