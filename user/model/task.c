#include "model/task.h"

#include "model/held.h"
#include "model/thread.h"

static struct task *new_task(struct model *model, struct node *node, uint64_t kind, struct row *row)
{
	static const struct task empty;
	struct task *task = node && row ? MODEL_TAKE(model, task_pool, struct task) : NULL;

	if (!task) {
		if (node)
			graph_enqueue(node, NULL);
		return NULL;
	}
	*task = empty;
	task->node = node;
	task->kind = kind_find(model, kind);
	task->row = row;
	task->start_ns = model->now_ns;
	node->task = task;
	node->state = NODE_TASK;
	graph_name(model, node);
	return task->kind ? task : NULL;
}

struct task *task_new_implicit(struct model *model, uint64_t kind, struct row *row,
			       uint64_t start_ns)
{
	struct task *task = new_task(model, graph_new(model, 0, NODE_TASK), kind, row);

	if (task) {
		task->implicit = true;
		task->start_ns = start_ns;
		graph_enqueue(task->node, &model->implicit_tasks);
	}
	return task;
}

struct timeline *task_timeline(struct model *model, struct task *task)
{
	if (!task->timeline) {
		task->timeline = MODEL_TAKE(model, timeline_pool, struct timeline);
		if (task->timeline)
			*task->timeline = (struct timeline){ .last_change_ns = task->start_ns };
	}
	return task->timeline;
}

void task_drop_timeline(struct model *model, struct task *task)
{
	struct timeline *timeline = task->timeline;

	if (!timeline)
		return;
	free(timeline->journal.entries);
	free(timeline->ranges.items);
	free(timeline->range_names.items);
	MODEL_GIVE(model, timeline_pool, timeline);
	task->timeline = NULL;
}

void task_free(struct model *model, struct task *task)
{
	task_drop_timeline(model, task);
	graph_free(model, task->node);
	MODEL_GIVE(model, task_pool, task);
}

struct task *task_find(const struct model *model, uint64_t id)
{
	const struct node *node = graph_find(model, id);

	return node && node->state == NODE_TASK ? node->task : NULL;
}

void task_report_if_slow(struct model *model, struct task *task, uint64_t now_ns)
{
	const struct model_settings *settings = &model->settings;
	struct model_slow_task slow = { task->kind->name, now_ns - task->start_ns,
					task->state != TASK_ENDED };

	if (task->reported || now_ns < task->start_ns || slow.elapsed_ns <= settings->slow_task_ns)
		return;
	task->reported = true;
	settings->slow_task(settings->context, &slow);
}

void task_step_past(struct model *model, struct task *task)
{
	if (task->acted_until_ns > model->now_ns ||
	    (task->timeline && call_began_now(model, task))) {
		model->now_ns++;
		task->marks |= task->implicit ? 0 : LOG_MARK_CLAMPED;
	}
}

void task_prepare_cut(struct model *model, struct task *task)
{
	unsigned int marks = task->marks;

	task_step_past(model, task);
	task->marks = marks;
	if (task->row->running == task)
		task->row->running = NULL;
}

void task_finish(struct model *model, struct task *task, unsigned int marks)
{
	struct node *node = task->node;
	uint32_t tag = 0;
	bool hold;

	task->marks |= marks;
	task_step_past(model, task);
	task->stop_ns = task->state == TASK_RUNNING ? model->now_ns : wait_cut(model, task, marks);
	model->repairs.cut_short += marks != 0;
	if (task->timeline)
		call_cut_ranges(model, task, task->stop_ns, marks ? marks : LOG_MARK_CUT_SHORT);
	task->state = TASK_ENDED;
	hold = !task->implicit && (!node->has_create || node->precondition.target);
	if (hold)
		tag = held_add(model, task);
	graph_fire(model, node, task->stop_ns, tag);
	if (model->firing.count)
		graph_propagate(model);
	wait_leave(model, task);
	if (model->settings.slow_task_ns && !marks && !task->implicit)
		task_report_if_slow(model, task, task->stop_ns);
	if (!hold)
		record_task(model, task);
}

static bool note_create(struct model *model, const struct event *event, struct node *node)
{
	uint64_t precondition = event->args[2] == event->args[0] ? 0 : event->args[2];

	if (!thread_act(model, event, &node->origin))
		return false;
	node->has_create = true;
	node->tid = event->tid;
	link_attach(model, &node->precondition, precondition, NULL);
	return true;
}

static void create_running(struct model *model, const struct event *event, struct task *task)
{
	struct node *node = task->node;

	if (!note_create(model, event, node))
		return;
	if (node->origin.actor == node->log_id)
		node->origin.actor = 0;
	held_pair(model, task, node);
	link_need(model, &node->precondition, task->start_ns);
}

void task_create(struct model *model, const struct event *event)
{
	uint64_t id = event->args[0];
	struct node *node = graph_find(model, id);
	struct thread *thread = thread_of(model, event);
	struct task *ended = NULL;

	if (!id || !thread) {
		model_ignore(model, event);
		return;
	}
	model->seen_create = true;
	if (node && node->state == NODE_TASK) {
		if (!node->has_create) {
			create_running(model, event, node->task);
			return;
		}
		task_finish(model, node->task, LOG_MARK_END_LOST);
		node = NULL;
	} else if (!node) {
		ended = held_find(model, id);
	}
	if (!node || node->state != NODE_CREATED || node->has_create)
		node = graph_define(model, id, node, NODE_CREATED);
	if (!node)
		return;
	/* A late create comes from a thread that was inside its spawn when the task began. */
	node->surely_late = ended && thread->last_probe_ns <= ended->start_ns;
	if (!note_create(model, event, node) || !ended)
		return;
	node->task = ended;
	ended->late_create = node;
	if (model->realm_ids) {
		held_accept_create(model, node);
		link_need(model, &ended->node->precondition, ended->start_ns);
	}
}

void task_ready(struct model *model, const struct event *event)
{
	struct node *node = graph_find(model, event->args[0]);

	if (!event->args[0] || (node && node->state == NODE_TASK))
		return;
	if (!node || node->state != NODE_CREATED)
		node = graph_define(model, event->args[0], node, NODE_CREATED);
	if (!node)
		return;
	node->has_ready = true;
	node->ready_ns = model->now_ns;
}

/* The real begin of a task that was also found. Returns false if the log has built on the other. */
static bool begin_again(struct model *model, struct task *task, struct thread *thread)
{
	const struct timeline *timeline = task->timeline;

	if (!(task->marks & LOG_MARK_BEGAN_EARLIER) || task->acted_until_ns || task->pinned ||
	    task->node->has_create ||
	    (timeline && (timeline->journal.first_page || timeline->ranges.count)))
		return false;
	if (timeline) {
		link_detach(&task->timeline->wait, 0);
		model->spool.entries_in_memory -= timeline->journal.capacity;
	}
	task_drop_timeline(model, task);
	task->state = TASK_RUNNING;
	wait_leave(model, task);
	if (thread->top)
		task_step_past(model, thread->top);
	task->marks &= ~LOG_MARK_BEGAN_EARLIER;
	task->start_ns = model->now_ns;
	task->began_on_tid = thread->tid;
	wait_run(model, task, thread);
	return true;
}

static struct node *node_to_begin(struct model *model, uint64_t id, struct node *node)
{
	if (!node || node->state != NODE_CREATED)
		node = graph_define(model, id, node, NODE_TASK);
	else if (node->task) {
		held_reject_create(node);
		model->seen_reuse = true;
	}
	if (node && node->queue != &model->tasks)
		graph_enqueue(node, &model->tasks);
	return node;
}

/* A task that begins inside another was made by it, in the last instant at which that one ran. */
static void adopt(const struct model *model, struct task *outer, struct node *node)
{
	if (outer->start_ns == model->now_ns)
		return;
	outer->acted_until_ns = model->now_ns;
	node->origin = (struct origin){ outer->node->log_id, outer->start_ns, model->now_ns - 1 };
}

static struct row *choose_row(struct model *model, struct thread *thread, uint64_t proc)
{
	if (!proc)
		return thread_row(model, thread);
	if (!thread->last_row || thread->last_row->proc != proc)
		thread->last_row = machine_row(model, proc);
	return thread->last_row;
}

static void start(struct model *model, const struct event *event, struct node *node,
		  struct thread *thread)
{
	struct row *row = choose_row(model, thread, event->args[2]);
	bool found = event->flags & EVENT_FOUND;
	struct task *task = new_task(model, node, (uint32_t)event->args[1],
				     row ? row : machine_overflow_row(model));

	if (!task)
		return;
	task->marks = event_marks(event) | (row ? 0 : LOG_MARK_MOVED);
	task->began_on_tid = thread->tid;
	if (node->precondition.target)
		link_need(model, &node->precondition, model->now_ns);
	if (found &&
	    (!event->tid || (thread->top && !(thread->top->marks & LOG_MARK_BEGAN_EARLIER)))) {
		wait_as_found(model, task, event->tid ? thread : NULL);
		return;
	}
	if (thread->top && !node->has_create && !found)
		adopt(model, thread->top, node);
	wait_run(model, task, thread);
}

void task_begin(struct model *model, const struct event *event)
{
	uint64_t id = event->args[0];
	struct thread *thread = thread_of(model, event);
	struct node *node = graph_find(model, id);
	bool running = node && node->state == NODE_TASK;

	if (!id || !thread ||
	    (event->flags & EVENT_FOUND &&
	     (running || (!node && history_find(&model->fired, id))))) {
		model_ignore(model, event);
		return;
	}
	thread->last_probe_ns = model->now_ns;
	if (running) {
		if (begin_again(model, node->task, thread))
			return;
		task_finish(model, node->task, LOG_MARK_END_LOST);
		node = NULL;
	}
	if (thread->depth >= model->limits.depth) {
		model->repairs.evicted++;
		task_finish(model, thread->bottom, LOG_MARK_CUT_SHORT);
		node = graph_find(model, id);
	}
	if (thread->top)
		task_step_past(model, thread->top);
	start(model, event, node_to_begin(model, id, node), thread);
}

void task_end(struct model *model, const struct event *event)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = thread ? thread->top : NULL;

	if (!task || task->node->key.id != event->args[0])
		task = task_find(model, event->args[0]);
	if (!task) {
		graph_fire_unseen(model, event, model->now_ns);
		return;
	}
	task->marks |= event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;
	if (task->state != TASK_BLOCKED || wait_survives_mismatch(model, task))
		task_finish(model, task, 0);
}
