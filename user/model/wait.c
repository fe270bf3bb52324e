/* When tasks run: their waits, their threads' stacks, and one task at a time on a processor. */
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"
#include "model/loss.h"
#include "model/thread.h"

#define MAX_STACK_BYTES 16384

static struct timeline *open_wait(struct model *model, struct task *task, enum task_state state,
				  uint64_t time_ns)
{
	struct timeline *timeline = task_timeline(model, task);

	if (!timeline)
		return NULL;
	if (task->row->running == task)
		task->row->running = NULL;
	task->state = state;
	if (!timeline->has_waited)
		timeline->first_wait_ns = time_ns;
	timeline->has_waited = true;
	timeline->wait_start_ns = time_ns;
	timeline->wait_id = timeline->backtrace = 0;
	timeline->wait = (struct link){ 0 };
	return timeline;
}

static void suspend(struct model *model, struct task *task, uint64_t time_ns)
{
	struct timeline *timeline = open_wait(model, task, TASK_SUSPENDED, time_ns);

	if (timeline) {
		timeline->wait.log_id = task->above->node->log_id;
		timeline->wait.fired_ns = UINT64_MAX;
	}
}

static uint64_t invent_event(struct model *model, uint64_t time_ns, const char *why)
{
	uint64_t event = model_new_event(model);

	log_mark_stand_in(&model->marker, event, model->anchor, time_ns, why);
	return event;
}

uint64_t wait_unfinished_event(struct model *model, const struct task *task, uint64_t time_ns)
{
	const struct link *wait = &task->timeline->wait;

	if (!wait->target && wait->log_id)
		return wait->log_id;
	if (wait->target && wait->target != task->node &&
	    (wait->target->state == NODE_TASK || wait->target->state == NODE_EFFECT))
		return wait->target->log_id;
	return invent_event(model, time_ns, "source that was not seen to fire");
}

void wait_close(struct model *model, struct task *task, uint64_t time_ns, bool resumed)
{
	struct timeline *timeline = task->timeline;
	struct journal_entry entry;

	if (task->state == TASK_RUNNING)
		return;
	entry = (struct journal_entry){ timeline->wait_start_ns, time_ns,
					.name = timeline->backtrace, .ready_ns = time_ns };
	if (!resumed) {
		entry.event = wait_unfinished_event(model, task, time_ns);
	} else {
		if (timeline->wait.target)
			timeline->wait.target->waited_for = true;
		link_need(model, &timeline->wait, time_ns);
		entry.event = timeline->wait.log_id;
		if (entry.event)
			entry.ready_ns = link_ready_ns(&timeline->wait, entry.start_ns, time_ns);
		else
			entry.event = invent_event(model, time_ns, "source that has no id");
	}
	link_detach(&timeline->wait, 0);
	task->state = TASK_RUNNING;
	call_journal(model, task, &entry);
}

void wait_in_the_past(struct model *model, struct task *task, uint64_t start_ns, uint64_t stop_ns,
		      uint64_t event)
{
	struct timeline *timeline = open_wait(model, task, TASK_SUSPENDED, start_ns);

	if (!timeline)
		return;
	timeline->wait.log_id = event;
	wait_close(model, task, stop_ns, false);
}

static bool may_have_lost_its_end(const struct model *model, const struct task *task)
{
	uint64_t since_ns = task->timeline->wait_start_ns;

	return !task->implicit && loss_since(model, PROFTRACE_CLASS_TASKS, &since_ns);
}

static void move_to_overflow(struct model *model, struct task *task)
{
	struct row *overflow = machine_overflow_row(model);

	if (overflow)
		task->row = overflow;
	task->marks |= LOG_MARK_MOVED;
}

/*
 * Legion Prof takes the end of every wait for a resume, and panics if the processor is busy then.
 * So the task may have to stop where it last ran. It does so too if a loss may hide its real end.
 */
uint64_t wait_cut(struct model *model, struct task *task, unsigned int marks)
{
	struct timeline *timeline = task->timeline;
	bool is_busy = task->row->running && !row_allows_overlap(task->row);

	if (marks && task->state == TASK_BLOCKED && may_have_lost_its_end(model, task)) {
		task->marks = (task->marks & ~LOG_MARK_CUT_SHORT) | LOG_MARK_END_LOST;
	} else if (is_busy && (marks || task->pinned)) {
		task->marks |= marks ? 0 : LOG_MARK_CUT_SHORT;
	} else {
		if (is_busy)
			move_to_overflow(model, task);
		wait_close(model, task, model->now_ns, false);
		return model->now_ns;
	}
	link_detach(&timeline->wait, 0);
	return timeline->wait_start_ns;
}

/* Returns false if the task has no row to run on. */
static bool occupy(struct model *model, struct task *task)
{
	struct row *row = task->row;
	struct task *other = row->running;

	if (row->shared)
		return true;
	if (!other) {
		row->running = task;
	} else if (!other->pinned && (task->pinned || (other->migrated && !task->migrated))) {
		move_to_overflow(model, other);
		row->running = task;
	} else if (!task->pinned) {
		move_to_overflow(model, task);
	} else {
		return row_allows_overlap(row);
	}
	return true;
}

static void unstack(struct task *task)
{
	struct thread *thread = task->thread;

	*(task->above ? &task->above->below : &thread->top) = task->below;
	*(task->below ? &task->below->above : &thread->bottom) = task->above;
	thread->depth--;
	task->thread = NULL;
	task->above = task->below = NULL;
}

static void stack_under(struct task *task, struct thread *thread, struct task *above)
{
	task->thread = thread;
	task->above = above;
	task->below = above ? above->below : thread->top;
	*(above ? &above->below : &thread->top) = task;
	*(task->below ? &task->below->above : &thread->bottom) = task;
	thread->depth++;
}

static void resume(struct model *model, struct task *task)
{
	if (!occupy(model, task))
		task->stranded = true;
	else if (task->state != TASK_RUNNING)
		wait_close(model, task, model->now_ns, true);
}

/* Ending one lets the next resume, so this is a loop here rather than a recursion. */
static void cut_stranded(struct model *model, struct thread *thread)
{
	if (thread->cutting)
		return;
	thread->cutting = true;
	while (thread->top && thread->top->stranded) {
		model->repairs.evicted++;
		task_finish(model, thread->top, LOG_MARK_CUT_SHORT);
	}
	thread->cutting = false;
}

void wait_run(struct model *model, struct task *task, struct thread *thread)
{
	struct task *outer = thread->top;

	if (!thread->was_busy) {
		thread->was_busy = true;
		thread->busy_from_ns = thread->busy_until_ns = model->now_ns;
	}
	stack_under(task, thread, NULL);
	if (outer)
		suspend(model, outer, model->now_ns);
	resume(model, task);
	if (task->stranded)
		cut_stranded(model, thread);
}

void wait_leave(struct model *model, struct task *task)
{
	struct thread *thread = task->thread;
	struct task *outer = task->above ? NULL : task->below;

	if (task->row->running == task)
		task->row->running = NULL;
	if (!thread)
		return;
	unstack(task);
	if (task->state == TASK_ENDED && !thread->top) {
		thread->busy_until_ns = task->stop_ns;
		thread->last_ended = task->node->log_id;
	}
	if (outer) {
		resume(model, outer);
		cut_stranded(model, thread);
	}
}

/* From the program's start, when nothing can have run before it on its processor. */
void wait_as_found(struct model *model, struct task *task, struct thread *thread)
{
	struct task *above = thread ? thread->bottom : NULL;

	task->start_ns = model->exec_ns;
	if (!above) {
		open_wait(model, task, TASK_BLOCKED, task->start_ns);
		return;
	}
	while (above->marks & LOG_MARK_BEGAN_EARLIER)
		above = above->above;
	stack_under(task, thread, above);
	suspend(model, task, task->start_ns);
}

/* Task 0 is the implicit task of a thread that is outside any other. */
static struct task *waiter(struct model *model, struct thread *thread, uint64_t id)
{
	if (id)
		return task_find(model, id);
	return thread->top ? NULL : thread_implicit(model, thread);
}

static void await(struct model *model, struct task *task, uint64_t id)
{
	struct timeline *timeline = task->timeline;

	link_detach(&timeline->wait, 0);
	timeline->wait_id = id;
	link_attach(model, &timeline->wait, id == task->node->key.id ? 0 : id, NULL);
}

bool wait_survives_mismatch(struct model *model, struct task *task)
{
	if (!may_have_lost_its_end(model, task)) {
		task->marks |= task->marks & LOG_MARK_BEGAN_EARLIER ? 0 : LOG_MARK_INCOMPLETE;
		return true;
	}
	task_finish(model, task, LOG_MARK_END_LOST);
	return false;
}

static bool is_as_found(const struct task *task)
{
	return task->marks & LOG_MARK_BEGAN_EARLIER &&
	       (!task->timeline || !task->timeline->journal.count);
}

void wait_begin(struct model *model, const struct event *event)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = thread ? waiter(model, thread, event->args[0]) : NULL;

	if (!task || (event->flags & EVENT_FOUND && !is_as_found(task))) {
		model_ignore(model, event);
		return;
	}
	thread->last_waiter = event->args[0];
	if (task->state == TASK_BLOCKED && is_as_found(task)) {
		await(model, task, event->args[1]);
		return;
	}
	if (task->state == TASK_BLOCKED && !wait_survives_mismatch(model, task))
		return;
	task->marks |= event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;
	if (task->state == TASK_RUNNING) {
		task_step_past(model, task);
		if (!open_wait(model, task, TASK_BLOCKED, model->now_ns))
			return;
	} else {
		/* It ran in between, unseen. The wait that it is in goes on. */
		task->marks |= LOG_MARK_INCOMPLETE;
		task->state = TASK_BLOCKED;
	}
	await(model, task, event->args[1]);
	wait_leave(model, task);
}

/* The id may have got its next meaning during the wait, and then that is what ended it. */
static void refresh(struct model *model, struct timeline *timeline)
{
	const struct history_entry *latest;

	if (timeline->wait.target || !timeline->wait.log_id ||
	    timeline->wait.fired_ns > timeline->wait_start_ns)
		return;
	latest = history_find(&model->fired, timeline->wait_id);
	if (latest) {
		timeline->wait.log_id = latest->log_id;
		timeline->wait.fired_ns = latest->value;
	}
}

void wait_end(struct model *model, const struct event *event)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = NULL;

	if (thread)
		task = event->args[0] ? task_find(model, event->args[0]) : thread->implicit;
	if (!task || task->state != TASK_BLOCKED) {
		model_ignore(model, event);
		if (task)
			task->marks |= LOG_MARK_INCOMPLETE;
		return;
	}
	/* It gave up, so this is no proof that the event has fired. */
	if (!event->args[1] && !may_have_lost_its_end(model, task))
		await(model, task, 0);
	if (task->timeline->wait_id != event->args[1] && !wait_survives_mismatch(model, task))
		return;
	if (!task->timeline->wait_id)
		await(model, task, event->args[1]);
	refresh(model, task->timeline);
	task->marks |= event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;
	if (task->implicit) {
		wait_close(model, task, model->now_ns, true);
		return;
	}
	/* Which thread a found task belongs to only shows when it resumes. */
	if (!task->began_on_tid && !task->row->proc && !task->row->shared && !task->pinned &&
	    thread_row(model, thread)) {
		task->row = thread->row;
		task->began_on_tid = thread->tid;
	}
	task->migrated = task->began_on_tid != thread->tid;
	if (thread->top)
		task_step_past(model, thread->top);
	wait_run(model, task, thread);
}

void wait_stack(struct model *model, const struct event *event)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = NULL;
	char text[MAX_STACK_BYTES];
	uint64_t id;

	if (thread)
		task = thread->last_waiter ? task_find(model, thread->last_waiter) :
					     thread->implicit;
	if (!task || task->state != TASK_BLOCKED || !event->text)
		return;
	/* The logs of a job share these ids, so they come from the content. */
	id = XXH3_64bits(event->text, strlen(event->text)) | 1;
	task->timeline->backtrace = id;
	if (idmap_find(&model->backtraces, id))
		return;
	if (model->backtraces.count >= model->limits.open)
		idmap_free(&model->backtraces);
	model_insert(model, &model->backtraces, id);
	LOG_PUT(model->sink, LOG_BACKTRACE,
		.backtrace = { id, text_to_utf8(text, sizeof(text), event->text) });
}
