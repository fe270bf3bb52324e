#include "model/gate.h"

#include "model/held.h"
#include "model/instance.h"
#include "model/thread.h"

#define INPUTS_PER_RECORD 4

static bool is_work(const struct node *node)
{
	return node && (node->state == NODE_TASK || node->state == NODE_OPERATION);
}

static struct gate *attach(struct model *model, const struct event *event, struct node *node,
			   enum log_type type)
{
	struct gate *gate = node ? MODEL_TAKE(model, gate_pool, struct gate) : NULL;

	if (!gate)
		return NULL;
	*gate = (struct gate){
		.type = type, .marks = event_marks(event), .unfired = 1, .node = node
	};
	node->gate = gate;
	return thread_act(model, event, &node->origin) ? gate : NULL;
}

struct gate *gate_open(struct model *model, const struct event *event, uint64_t id,
		       enum log_type type)
{
	struct node *present = graph_find(model, id);

	if (is_work(present)) {
		model_ignore(model, event);
		return NULL;
	}
	return attach(model, event, graph_define(model, id, present, NODE_GATE), type);
}

struct input *gate_add_input(struct model *model, struct gate *gate, uint64_t id)
{
	struct input *input = MODEL_TAKE(model, input_pool, struct input);

	if (!input)
		return NULL;
	*input = (struct input){ 0 };
	link_attach(model, &input->link, id == gate->node->key.id ? 0 : id, gate->node);
	gate->unfired += input->link.target != NULL;
	*(gate->last ? &gate->last->next : &gate->first) = input;
	gate->last = input;
	return input;
}

void gate_seal(struct model *model, struct node *node)
{
	struct gate *gate = node->gate;

	if (gate->sealed)
		return;
	gate->sealed = true;
	if (gate->barrier)
		barrier_order(model, gate);
	if (!--gate->unfired)
		graph_queue_firing(model, node);
}

void gate_input_fired(struct model *model, struct node *node)
{
	if (!--node->gate->unfired || node->gate->type == LOG_COMPLETION_QUEUE)
		graph_queue_firing(model, node);
}

struct link *gate_next_pending(struct gate *gate)
{
	if (!gate->cursor)
		gate->cursor = gate->first;
	for (; gate->cursor; gate->cursor = gate->cursor->next)
		if (gate->cursor->link.target)
			return &gate->cursor->link;
	return NULL;
}

/* A completion queue fires before its other inputs. It may name those that cannot lead back to it.
 */
static uint64_t first_input_ns(struct model *model, struct gate *gate)
{
	uint64_t first_ns = UINT64_MAX;

	for (struct input *input = gate->first; input; input = input->next) {
		struct link *link = &input->link;

		if (!link->target && link->log_id)
			first_ns = min_u64(first_ns, link->fired_ns);
		if (link->target && link->target->state > NODE_GATE)
			link->log_id = graph_owe(model, link->target);
		link_detach(link, 0);
	}
	return first_ns == UINT64_MAX ? 0 : first_ns;
}

/* What fired only after a dependent had gone ahead is not why the queue fired. */
static uint64_t settle_queue(struct model *model, struct gate *gate)
{
	uint64_t first_ns = first_input_ns(model, gate);

	if (!gate->node->needed_ns || first_ns <= gate->node->needed_ns)
		return first_ns;
	for (struct input *input = gate->first; input; input = input->next)
		input->link.log_id = 0;
	gate->marks |= LOG_MARK_INCOMPLETE;
	return 0;
}

static uint64_t last_input_ns(const struct gate *gate)
{
	uint64_t last_ns = 0;

	for (const struct input *input = gate->first; input; input = input->next)
		last_ns = max_u64(last_ns, max_u64(input->link.fired_ns, input->performed_ns));
	return last_ns;
}

static void write_list(struct model *model, const struct node *node)
{
	const struct input *input = node->gate->first;
	bool first = true;

	do {
		uint64_t ids[INPUTS_PER_RECORD] = { 0 };
		size_t count = 0;

		for (; input && count < INPUTS_PER_RECORD; input = input->next)
			if (input->link.log_id)
				ids[count++] = input->link.log_id;
		if (count || first)
			MODEL_PUT(model, node->gate->type, merger, node->log_id, node->origin.actor,
				  node->origin.time_ns, ids[0], ids[1], ids[2], ids[3]);
		first = false;
	} while (input);
}

static void write_gate(struct model *model, struct node *node, uint64_t fired_ns)
{
	const struct gate *gate = node->gate;
	uint64_t input = gate->first ? gate->first->link.log_id : 0;
	uint64_t result = graph_name(model, node);
	uint64_t actor = node->origin.actor, performed_ns = node->origin.time_ns;

	log_mark_event(&model->marker, result, gate->marks);
	switch (gate->type) {
	case LOG_TRIGGER:
		MODEL_PUT(model, LOG_TRIGGER, trigger, result, actor, input, performed_ns);
		break;
	case LOG_POISON:
		MODEL_PUT(model, LOG_POISON, poison, result, actor, performed_ns);
		break;
	case LOG_RESERVATION:
		MODEL_PUT(model, LOG_RESERVATION, reservation, result, actor, input, performed_ns,
			  gate->detail);
		break;
	case LOG_INST_READY:
		MODEL_PUT(model, LOG_INST_READY, inst_ready, result, input,
			  instance_is_ready(gate->instance, fired_ns), performed_ns);
		break;
	default:
		write_list(model, node);
	}
}

void gate_complete(struct model *model, struct node *node)
{
	struct gate *gate = node->gate;
	uint64_t fired_ns = gate->type == LOG_COMPLETION_QUEUE ? settle_queue(model, gate) :
								 last_input_ns(gate);

	fired_ns = max_u64(fired_ns, node->origin.time_ns);
	if (gate->barrier)
		fired_ns = barrier_write(model, gate, fired_ns);
	else
		write_gate(model, node, fired_ns);
	while (gate->first) {
		struct input *input = gate->first;

		gate->first = input->next;
		MODEL_GIVE(model, input_pool, input);
	}
	graph_fire(model, node, fired_ns, 0);
	MODEL_GIVE(model, gate_pool, gate);
	graph_free(model, node);
}

static size_t list_length(const struct event *event)
{
	return event->list ? min_u64(event->list_length, PROFTRACE_MAX_LIST_LENGTH) : 0;
}

/* Realm's merge may return one of its inputs, which then keeps its meaning. */
static bool returns_an_input(const struct model *model, const struct event *event)
{
	const struct node *present = graph_find(model, event->args[0]);
	bool named = false, others = false;

	for (size_t i = 0; i < list_length(event); i++) {
		named |= event->list[i] == event->args[0];
		others |= event->list[i] && event->list[i] != event->args[0];
	}
	return named && (model->realm_ids || !others || present);
}

/* Returns whether any of them has fired. With `unknown_has_fired`, one never heard of has too. */
static bool add_list(struct model *model, struct gate *gate, const struct event *event,
		     bool unknown_has_fired)
{
	size_t length = list_length(event);
	bool any_fired = false;

	model->unchecked += length;
	if (length < event->list_length)
		gate->marks |= LOG_MARK_INCOMPLETE;
	for (size_t i = 0; i < length; i++) {
		const struct input *input = NULL;

		if (event->list[i] && event->list[i] != event->args[0])
			input = gate_add_input(model, gate, event->list[i]);
		if (input)
			any_fired |=
				!input->link.target ||
				(unknown_has_fired && input->link.target->state == NODE_UNDEFINED);
	}
	return any_fired;
}

static void define_list(struct model *model, const struct event *event, enum log_type type)
{
	struct gate *gate;

	if (!event->args[0] || returns_an_input(model, event))
		return;
	gate = gate_open(model, event, event->args[0], type);
	if (!gate)
		return;
	if (add_list(model, gate, event, false) && type == LOG_COMPLETION_QUEUE)
		graph_queue_firing(model, gate->node);
	/* A queue with no members yet waits for some. */
	if (gate->first || type != LOG_COMPLETION_QUEUE)
		gate_seal(model, gate->node);
	graph_propagate(model);
}

void gate_merge(struct model *model, const struct event *event)
{
	define_list(model, event, LOG_MERGER);
}

/* A runtime may add members after it has handed out the event, by repeating the probe. */
void gate_completion_queue(struct model *model, const struct event *event)
{
	struct node *node = graph_find(model, event->args[0]);

	if (!node || node->state != NODE_GATE || node->gate->type != LOG_COMPLETION_QUEUE) {
		if (node || !model->realm_ids || !history_find(&model->fired, event->args[0]))
			define_list(model, event, LOG_COMPLETION_QUEUE);
		return;
	}
	if (node->needed || !add_list(model, node->gate, event, true) ||
	    !thread_act(model, event, &node->origin))
		return;
	graph_queue_firing(model, node);
	graph_propagate(model);
}

static void define_single(struct model *model, const struct event *event, enum log_type type,
			  uint64_t precondition)
{
	struct gate *gate = event->args[0] ? gate_open(model, event, event->args[0], type) : NULL;

	if (!gate)
		return;
	gate->detail = event->args[1];
	if (precondition)
		gate_add_input(model, gate, precondition);
	gate_seal(model, gate->node);
	graph_propagate(model);
}

void gate_trigger(struct model *model, const struct event *event)
{
	define_single(model, event, LOG_TRIGGER, event->args[1]);
}

void gate_reserve(struct model *model, const struct event *event)
{
	define_single(model, event, LOG_RESERVATION, event->args[2]);
}

void gate_poison(struct model *model, const struct event *event)
{
	struct node *node = graph_find(model, event->args[0]);

	if (!node || node->state != NODE_CREATED) {
		define_single(model, event, LOG_POISON, 0);
		return;
	}
	/* The log may already name it as an input. That is safe, since poison has no inputs. */
	if (node->task)
		held_reject_create(node);
	node->state = NODE_GATE;
	if (attach(model, event, node, LOG_POISON))
		gate_seal(model, node);
	graph_propagate(model);
}
