#include "model/instance.h"

#include "model/gate.h"
#include "model/loss.h"
#include "model/thread.h"

struct instance {
	struct queue_link order;
	uint64_t id;
	struct instance_name name;
	uint64_t size_bytes, ready_ns;
	struct origin origin;
	struct node *gate; /* while it is deferred */
	unsigned int marks;
	bool deferred; /* the log takes one instance_ready */
	bool used;     /* other records name it, so every tail must have it */
};

/* Instance 0 is a placeholder like any other, under a key that the map takes. */
static uint64_t key_of(uint64_t id)
{
	return id ? id : UINT64_MAX;
}

static struct instance *find(const struct model *model, uint64_t id)
{
	return idmap_pointer(&model->instances_by_id, key_of(id));
}

static void write_instance(struct model *model, const struct instance *instance,
			   uint64_t destroy_ns, unsigned int marks)
{
	uint64_t op_id = instance->origin.actor;

	marks |= instance->marks;
	if (marks)
		op_id = log_mark_operation(&model->marker, marks);
	LOG_PUT(model->sink, LOG_INSTANCE,
		.instance = { instance->name.log_id, key_of(instance->id), instance->name.mem_id,
			      instance->size_bytes, op_id, instance->origin.time_ns,
			      min_u64(instance->ready_ns, destroy_ns), destroy_ns,
			      instance->origin.actor });
}

static void finish(struct model *model, struct instance *instance, unsigned int marks)
{
	struct history_entry *entry = history_add(&model->destroyed, instance->id);

	if (!entry) {
		model_out_of_memory(model);
		return;
	}
	entry->log_id = instance->name.log_id;
	entry->value = instance->name.mem_id;
	if (instance->gate)
		graph_abandon(model, instance->gate);
	write_instance(model, instance, model->now_ns, marks);
	idmap_remove(&model->instances_by_id, key_of(instance->id));
	queue_remove(&model->instances, &instance->order);
	MODEL_GIVE(model, instance_pool, instance);
}

/* It is as if it was made at the start of the trace, until the caller knows better. */
static struct instance *add(struct model *model, uint64_t id, uint64_t mem, unsigned int marks)
{
	struct instance *instance = MODEL_TAKE(model, instance_pool, struct instance);

	if (!instance || !model_map(model, &model->instances_by_id, key_of(id), instance))
		return NULL;
	*instance = (struct instance){
		.id = id,
		.name = { model_new_event(model), machine_memory_id(model, mem) },
		.ready_ns = model->start_ns,
		.origin = { model->anchor, model->start_ns, model->start_ns },
		.marks = marks,
	};
	queue_append(&model->instances, &instance->order);
	return instance;
}

void instance_create(struct model *model, const struct event *event)
{
	struct instance *instance = find(model, event->args[0]);
	bool found = event->flags & EVENT_FOUND;
	bool invented = instance && instance->marks & LOG_MARK_INVENTED;

	if (!event->args[0] ||
	    (found && !invented && (instance || history_find(&model->destroyed, event->args[0])))) {
		model_ignore(model, event);
		return;
	}
	if (instance && !(instance->marks & LOG_MARK_BEGAN_EARLIER && !instance->deferred &&
			  instance->name.mem_id == machine_memory_id(model, event->args[1]))) {
		model->repairs.cut_short += !invented;
		finish(model, instance, invented ? 0 : LOG_MARK_END_LOST);
		instance = NULL;
	}
	if (!instance)
		instance = add(model, event->args[0], event->args[1], 0);
	if (!instance)
		return;
	instance->marks = event_marks(event);
	instance->size_bytes = event->args[2];
	if (!found && thread_act(model, event, &instance->origin))
		instance->ready_ns = model->now_ns;
}

struct instance_name instance_use(struct model *model, uint64_t id)
{
	struct instance *instance = find(model, id);
	const struct history_entry *gone = instance ? NULL : history_find(&model->destroyed, id);

	if (gone)
		return (struct instance_name){ gone->log_id, gone->value };
	if (!instance)
		instance = add(model, id, 0, LOG_MARK_INVENTED);
	if (!instance)
		return (struct instance_name){ 0 };
	instance->used = true;
	return instance->name;
}

void instance_ready(struct model *model, const struct event *event)
{
	struct instance *instance = find(model, event->args[0]);
	struct gate *gate;

	if (!instance && event->args[0])
		instance = add(model, event->args[0], 0, LOG_MARK_INVENTED);
	if (!instance || instance->deferred) {
		model_ignore(model, event);
		return;
	}
	/* Realm may hand the precondition back as the instance's event. */
	gate = gate_open(model, event, event->args[1] == event->args[2] ? 0 : event->args[1],
			 LOG_INST_READY);
	if (!gate)
		return;
	instance->used = instance->deferred = true;
	instance->gate = gate->node;
	gate->instance = instance;
	gate_add_input(model, gate, event->args[2]);
	gate_seal(model, gate->node);
	graph_propagate(model);
}

uint64_t instance_is_ready(struct instance *instance, uint64_t time_ns)
{
	instance->gate = NULL;
	instance->ready_ns = max_u64(time_ns, instance->origin.time_ns);
	return instance->name.log_id;
}

void instance_destroy(struct model *model, const struct event *event)
{
	struct instance *instance = find(model, event->args[0]);

	if (instance)
		finish(model, instance, event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0);
	else
		model_ignore(model, event);
}

/* An instance that outlives the trace is nothing to repair, so it is marked but not counted. */
static unsigned int marks_while_live(const struct model *model, const struct instance *instance)
{
	uint64_t since_ns = instance->origin.time_ns;

	return LOG_MARK_CUT_SHORT |
	       (loss_since(model, PROFTRACE_CLASS_DATA, &since_ns) ? LOG_MARK_INCOMPLETE : 0);
}

void instance_cut_oldest(struct model *model)
{
	struct instance *instance = QUEUE_FIRST(&model->instances, struct instance);

	finish(model, instance, marks_while_live(model, instance));
}

void instance_write_tail(struct model *model, uint64_t end_ns)
{
	size_t count = 0;

	for (struct instance *instance = QUEUE_FIRST(&model->instances, struct instance); instance;
	     instance = QUEUE_NEXT(instance))
		if (count++ < model_tail_limit(model) || instance->used)
			write_instance(model, instance, end_ns, marks_while_live(model, instance));
}
