#include "model/operation.h"

#include "model/gate.h"
#include "model/instance.h"
#include "model/loss.h"
#include "model/thread.h"

/* One row of an operation in the log. */
struct use {
	struct use *next;
	struct instance_name source, destination;
};

struct operation {
	uint16_t probe, marks;
	uint32_t partition_kind;
	uint64_t size_bytes, start_ns;
	struct use *first, *last;
};

static struct node *find(const struct model *model, uint64_t id)
{
	struct node *node = graph_find(model, id);

	return node && node->state == NODE_OPERATION ? node : NULL;
}

static bool has_begun(const struct model *model, const struct node *node)
{
	return node->queue == &model->operations;
}

static void add_use(struct model *model, struct operation *operation, struct instance_name source,
		    struct instance_name destination)
{
	struct use *use;

	/* Each operation can have its first row, since the log does not draw one without. */
	if (operation->first && model->use_pool.taken >= model->limits.pending) {
		operation->marks |= LOG_MARK_INCOMPLETE;
		return;
	}
	use = MODEL_TAKE(model, use_pool, struct use);
	if (!use)
		return;
	*use = (struct use){ NULL, source, destination };
	*(operation->last ? &operation->last->next : &operation->first) = use;
	operation->last = use;
}

static void add_instances(struct model *model, struct operation *operation, uint64_t source_id,
			  uint64_t destination_id)
{
	struct instance_name source = { 0 }, destination = { 0 };
	const struct use *first = operation->first;

	if (source_id && operation->probe != PROFTRACE_PROBE_FILL_CREATE)
		source = instance_use(model, source_id);
	if (destination_id)
		destination = instance_use(model, destination_id);
	if (operation->probe == PROFTRACE_PROBE_PARTITION_CREATE) {
		if (source.log_id)
			add_use(model, operation, source, source);
		if (destination.log_id)
			add_use(model, operation, destination, destination);
	} else if (operation->probe == PROFTRACE_PROBE_FILL_CREATE && first && destination.log_id &&
		   destination.mem_id != first->destination.mem_id) {
		/* The log has one memory for a fill. */
		operation->marks |= LOG_MARK_INCOMPLETE;
	} else if (source.log_id || destination.log_id) {
		add_use(model, operation, source, destination);
	}
}

/* Every row needs its instances. One that lacks a side takes another row's, or a placeholder. */
static void complete_uses(struct model *model, struct operation *operation)
{
	struct use whole = { 0 };

	if (operation->probe == PROFTRACE_PROBE_PARTITION_CREATE)
		return;
	if (!operation->first)
		add_use(model, operation, whole.source, whole.destination);
	for (const struct use *use = operation->first; use; use = use->next) {
		whole.source = whole.source.log_id ? whole.source : use->source;
		whole.destination = whole.destination.log_id ? whole.destination : use->destination;
	}
	if (!whole.source.log_id && operation->probe == PROFTRACE_PROBE_COPY_CREATE)
		whole.source = instance_use(model, 0);
	if (!whole.destination.log_id)
		whole.destination = instance_use(model, 0);
	for (struct use *use = operation->first; use; use = use->next) {
		use->source = use->source.log_id ? use->source : whole.source;
		use->destination = use->destination.log_id ? use->destination : whole.destination;
	}
}

static void write_use(struct model *model, const struct node *node, const struct use *use)
{
	struct instance_name source = use->source, destination = use->destination;

	if (node->operation->probe == PROFTRACE_PROBE_COPY_CREATE)
		LOG_PUT(model->sink, LOG_COPY_INST,
			.copy_inst = { source.mem_id, destination.mem_id, .src_inst = source.log_id,
				       .dst_inst = destination.log_id, .fevent = node->log_id,
				       .num_hops = 1 });
	else if (node->operation->probe == PROFTRACE_PROBE_FILL_CREATE)
		LOG_PUT(model->sink, LOG_FILL_INST,
			.fill_inst = { destination.mem_id, 0, destination.log_id, node->log_id });
	else
		LOG_PUT(model->sink, LOG_PARTITION_INST,
			.partition_inst = { source.mem_id, 0, source.log_id, 0, node->log_id });
}

static void write_operation(struct model *model, const struct node *node, uint64_t stop_ns,
			    unsigned int marks)
{
	const struct operation *operation = node->operation;
	uint64_t start_ns = operation->start_ns, critical = node->precondition.log_id;
	uint64_t create_ns = min_u64(node->origin.time_ns, start_ns);
	uint64_t creator = create_ns == node->origin.time_ns ? node->origin.actor : 0;
	uint64_t ready_ns = node->has_ready ?
				    clamp_u64(node->ready_ns, create_ns, start_ns) :
				    link_ready_ns(&node->precondition, create_ns, start_ns);
	uint64_t op_id = node->origin.actor;

	marks |= operation->marks;
	if (marks)
		op_id = log_mark_operation(&model->marker, marks);
	if (operation->probe == PROFTRACE_PROBE_COPY_CREATE)
		LOG_PUT(model->sink, LOG_COPY,
			.copy = { op_id, operation->size_bytes, create_ns, ready_ns, start_ns,
				  stop_ns, creator, critical, .fevent = node->log_id });
	else if (operation->probe == PROFTRACE_PROBE_FILL_CREATE)
		LOG_PUT(model->sink, LOG_FILL,
			.fill = { op_id, operation->size_bytes, create_ns, ready_ns, start_ns,
				  stop_ns, creator, critical, .fevent = node->log_id });
	else
		LOG_PUT(model->sink, LOG_PARTITION,
			.partition = { op_id, operation->partition_kind, create_ns, ready_ns,
				       start_ns, stop_ns, creator, critical,
				       .fevent = node->log_id });
	for (const struct use *use = operation->first; use; use = use->next)
		write_use(model, node, use);
}

static void free_operation(struct model *model, struct node *node)
{
	struct operation *operation = node->operation;

	while (operation->first) {
		struct use *use = operation->first;

		operation->first = use->next;
		MODEL_GIVE(model, use_pool, use);
	}
	MODEL_GIVE(model, operation_pool, operation);
	node->operation = NULL;
}

static void finish(struct model *model, struct node *node, uint64_t stop_ns, unsigned int marks)
{
	/* Legion Prof divides by the duration. */
	if (stop_ns <= node->operation->start_ns) {
		stop_ns = node->operation->start_ns + 1;
		marks |= LOG_MARK_CLAMPED;
	}
	complete_uses(model, node->operation);
	write_operation(model, node, stop_ns, marks);
	free_operation(model, node);
	graph_fire(model, node, stop_ns, 0);
	graph_free(model, node);
	graph_propagate(model);
}

static void begin(struct model *model, struct node *node, uint64_t start_ns)
{
	node->operation->start_ns = start_ns;
	graph_enqueue(node, &model->operations);
	graph_name(model, node);
	link_need(model, &node->precondition, start_ns);
}

bool operation_abandon(struct model *model, struct node *node)
{
	uint64_t loss_ns = node->operation->start_ns;

	if (!has_begun(model, node)) {
		free_operation(model, node);
		return false;
	}
	model->repairs.cut_short++;
	if (loss_since(model, PROFTRACE_CLASS_DATA, &loss_ns))
		finish(model, node, loss_ns, LOG_MARK_END_LOST);
	else
		finish(model, node, model->now_ns, LOG_MARK_CUT_SHORT);
	return true;
}

void operation_create(struct model *model, const struct event *event)
{
	const uint64_t *args = event->args;
	struct node *node = graph_find(model, args[0]);
	struct operation *operation;
	uint64_t precondition;

	if (!args[0] || (node && node->state == NODE_TASK)) {
		model_ignore(model, event);
		return;
	}
	node = graph_define(model, args[0], node, NODE_OPERATION);
	operation = node ? MODEL_TAKE(model, operation_pool, struct operation) : NULL;
	if (!operation || !thread_act(model, event, &node->origin))
		return;
	*operation = (struct operation){ .probe = event->type, .marks = event_marks(event) };
	node->operation = operation;
	node->tid = event->tid;
	if (event->type == PROFTRACE_PROBE_COPY_CREATE) {
		add_instances(model, operation, args[1], args[2]);
		operation->size_bytes = args[3];
		precondition = args[4];
	} else if (event->type == PROFTRACE_PROBE_FILL_CREATE) {
		add_instances(model, operation, 0, args[1]);
		operation->size_bytes = args[2];
		precondition = args[3];
	} else {
		if (args[1] < LOG_PART_OP_COUNT)
			operation->partition_kind = args[1];
		else
			operation->marks |= LOG_MARK_INCOMPLETE;
		precondition = args[2];
	}
	link_attach(model, &node->precondition, precondition == args[0] ? 0 : precondition, NULL);
}

static struct node *find_or_ignore(struct model *model, const struct event *event)
{
	struct node *node = find(model, event->args[0]);

	if (!node)
		model_ignore(model, event);
	else if (event->flags & EVENT_LATE)
		node->operation->marks |= LOG_MARK_CLAMPED;
	return node;
}

void operation_instances(struct model *model, const struct event *event)
{
	struct node *node = find_or_ignore(model, event);

	if (node)
		add_instances(model, node->operation, event->args[1], event->args[2]);
}

void operation_size(struct model *model, const struct event *event)
{
	struct node *node = find_or_ignore(model, event);

	if (node)
		node->operation->size_bytes = event->args[1];
}

void operation_begin(struct model *model, const struct event *event)
{
	struct node *node = find_or_ignore(model, event);

	if (node && !has_begun(model, node))
		begin(model, node, model->now_ns);
}

void operation_end(struct model *model, const struct event *event)
{
	struct node *node = find(model, event->args[0]);
	unsigned int marks = event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;

	if (!node) {
		graph_fire_unseen(model, event, model->now_ns);
		return;
	}
	if (!has_begun(model, node)) {
		marks |= LOG_MARK_BEGIN_LOST;
		begin(model, node, model->now_ns);
	}
	finish(model, node, model->now_ns, marks);
}

static uint64_t time_ago(const struct model *model, uint64_t ago_ns)
{
	return model->now_ns - min_u64(ago_ns, model->now_ns - model->start_ns);
}

void operation_timeline(struct model *model, const struct event *event)
{
	struct node *node = find(model, event->args[0]);
	uint64_t start_ns = time_ago(model, event->args[2]);
	uint64_t stop_ns = time_ago(model, event->args[3]);
	unsigned int marks = event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;

	if (!node) {
		graph_fire_unseen(model, event, stop_ns);
		return;
	}
	if (model->now_ns - start_ns != event->args[2])
		marks |= LOG_MARK_BEGAN_EARLIER;
	node->has_ready = true;
	node->ready_ns = min_u64(time_ago(model, event->args[1]), start_ns);
	/* A runtime that learns the id from its own call fires the create late. */
	thread_backdate(model, node->tid, &node->origin, node->ready_ns);
	begin(model, node, start_ns);
	finish(model, node, stop_ns, marks);
}

void operation_cancel(struct model *model, const struct event *event)
{
	struct node *node = graph_find(model, event->args[0]);

	if (node && node->state == NODE_OPERATION) {
		if (operation_abandon(model, node))
			return;
		node->state = NODE_CREATED;
	}
	if (node && node->state == NODE_CREATED)
		gate_poison(model, event);
}

void operation_write_tail(struct model *model, uint64_t end_ns)
{
	size_t count = 0;

	for (struct node *node = QUEUE_FIRST(&model->operations, struct node); node;
	     node = QUEUE_NEXT(node)) {
		const struct use *use = node->operation->first;
		bool is_copy = node->operation->probe == PROFTRACE_PROBE_COPY_CREATE;
		bool whole = use || node->operation->probe == PROFTRACE_PROBE_PARTITION_CREATE;

		if (count++ == model_tail_limit(model))
			break;
		/* Its instances may still come, so a tail must not settle on placeholders. */
		for (; use; use = use->next)
			whole &= use->destination.log_id && (use->source.log_id || !is_copy);
		if (whole)
			write_operation(model, node, end_ns, LOG_MARK_CUT_SHORT);
		else if (node->needed)
			log_mark_stand_in(&model->marker, node->log_id, model->anchor, end_ns,
					  "operation that is still running");
	}
}
