#include "model/held.h"

#include "model/thread.h"

#define TAG_HELD 0x80000000U

struct task *held_at(const struct model *model, uint32_t position)
{
	return model->held[position & (model->held_capacity - 1)];
}

static bool grow(struct model *model)
{
	uint32_t capacity = max_u64(8, 2 * (uint64_t)model->held_capacity);
	struct task **held = calloc(capacity, sizeof(struct task *));

	if (!held)
		return model_out_of_memory(model);
	for (uint32_t i = model->held_first; i != model->held_next; i++)
		held[i & (capacity - 1)] = held_at(model, i);
	free(model->held);
	model->held = held;
	model->held_capacity = capacity;
	return true;
}

uint32_t held_add(struct model *model, struct task *task)
{
	if (held_count(model) == model->held_capacity && !grow(model)) {
		task_drop_timeline(model, task);
		return 0;
	}
	model->held[model->held_next & (model->held_capacity - 1)] = task;
	model->held_without_create += !task->node->has_create;
	return TAG_HELD | model->held_next++;
}

struct task *held_find(struct model *model, uint64_t id)
{
	const struct history_entry *entry =
		model->held_without_create ? history_find(&model->fired, id) : NULL;
	struct task *task;

	if (!entry || !entry->tag ||
	    ((entry->tag - model->held_first) & ~TAG_HELD) >= held_count(model))
		return NULL;
	task = held_at(model, entry->tag);
	return task->node->has_create || task->late_create ? NULL : task;
}

void held_pair(struct model *model, struct task *task, struct node *create)
{
	struct node *node = task->node;

	node->has_create = true;
	node->origin = create->origin;
	thread_backdate(model, create->tid, &node->origin, task->start_ns);
	if (create != node)
		link_move(&node->precondition, &create->precondition);
}

void held_accept_create(struct model *model, struct node *create)
{
	struct task *task = create->task;
	struct link *precondition = &task->node->precondition;

	held_reject_create(create);
	held_pair(model, task, create);
	model->held_without_create--;
	if (precondition->target)
		precondition->log_id = graph_owe(model, precondition->target);
	/* A completion queue may have named it already, as a task that had not run. */
	if (create->log_id)
		log_mark_stand_in(&model->marker, create->log_id, model->anchor, task->stop_ns,
				  task->kind->name);
	create->log_id = task->node->log_id;
	graph_fire(model, create, task->stop_ns, 0);
	graph_free(model, create);
}

void held_reject_create(struct node *create)
{
	create->task->late_create = NULL;
	create->task = NULL;
}

/* Out of line, since most tasks leave with nothing more to learn. */
static void settle(struct model *model, struct task *task)
{
	struct link *precondition = &task->node->precondition;
	struct node *create = task->late_create;

	if (create && (create->surely_late || !model->seen_reuse))
		held_accept_create(model, create);
	else if (create)
		held_reject_create(create);
	graph_propagate(model);
	link_need(model, precondition, task->start_ns);
	if (precondition->target && precondition->target->state <= NODE_GATE)
		graph_abandon(model, precondition->target);
}

void held_release_oldest(struct model *model)
{
	struct task *task = held_at(model, model->held_first);

	if (task->late_create || task->node->precondition.target)
		settle(model, task);
	model->held_first++;
	model->held_without_create -= !task->node->has_create;
	record_task(model, task);
}

void held_release_before(struct model *model, uint64_t time_ns)
{
	while (held_count(model) && held_at(model, model->held_first)->stop_ns < time_ns &&
	       !model->sink->error)
		held_release_oldest(model);
}
