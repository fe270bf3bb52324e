/* Named intervals inside tasks: ranges, frames, and time off the CPU. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "model/thread.h"

struct call_writer {
	struct model *model;
	struct task *task;
};

static void write_early(void *context, const struct journal_entry *call)
{
	const struct call_writer *writer = context;

	record_call(writer->model, writer->task, call);
}

/*
 * A call in the log fixes its task's row, and a tail's summary wait must not cover it on a row
 * where tasks may not overlap. So calls wait in the journal, unless neither can matter.
 */
void call_journal(struct model *model, struct task *task, const struct journal_entry *entry)
{
	struct timeline *timeline = task_timeline(model, task);
	struct call_writer writer = { model, task };
	bool holds_no_wait;

	if (!timeline)
		return;
	timeline->last_change_ns = entry->stop_ns;
	holds_no_wait = !timeline->has_waited || entry->start_ns > timeline->journal_end_ns;
	if (!entry->event && holds_no_wait && row_allows_overlap(task->row) &&
	    (task->implicit || task->pinned ||
	     journal_is_full(&model->spool, &timeline->journal))) {
		task->pinned = true;
		record_call(model, task, entry);
		return;
	}
	if (!timeline->has_waited && journal_is_full(&model->spool, &timeline->journal)) {
		task->pinned = true;
		model_check_spool(model, journal_drain(&model->spool, &timeline->journal,
						       write_early, &writer));
	}
	timeline->journal_end_ns = entry->stop_ns;
	model_check_spool(model, journal_add(&model->spool, &timeline->journal, entry));
}

struct journal_entry call_of_range(struct model *model, const struct timeline *timeline,
				   const struct range *range, uint64_t stop_ns, unsigned int marks)
{
	const char *name = &timeline->range_names.items[range->name_at];

	return (struct journal_entry){ range->start_ns, stop_ns,
				       .name = log_mark_name(&model->marker, LOG_CLASS_RANGE, name,
							     range->marks | marks) };
}

static void close_range(struct model *model, struct task *task, uint64_t time_ns,
			unsigned int marks)
{
	struct timeline *timeline = task->timeline;
	const struct range *range = &timeline->ranges.items[--timeline->ranges.count];
	struct journal_entry call = call_of_range(model, timeline, range, time_ns, marks);

	timeline->range_names.count = range->name_at;
	model->open_ranges--;
	call_journal(model, task, &call);
}

void call_cut_ranges(struct model *model, struct task *task, uint64_t time_ns, unsigned int marks)
{
	task->timeline->ranges_dropped = 0;
	model->repairs.cut_short += task->timeline->ranges.count;
	while (task->timeline->ranges.count)
		close_range(model, task, time_ns, marks);
}

/* Legion Prof misorders a call of no length and a wait that starts with it, and then panics. */
bool call_began_now(const struct model *model, const struct task *task)
{
	const struct timeline *timeline = task->timeline;

	return timeline->ranges.count &&
	       timeline->ranges.items[timeline->ranges.count - 1].start_ns == model->now_ns;
}

static struct task *running_actor(struct model *model, const struct event *event, bool may_invent)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = NULL;

	if (thread && (may_invent || thread->top || thread->implicit))
		task = thread_actor(model, thread);
	if (!task || !task_timeline(model, task))
		return NULL;
	/* Only an implicit task can be blocked here. */
	wait_close(model, task, model->now_ns, false);
	return task;
}

void call_range_begin(struct model *model, const struct event *event)
{
	struct task *task = running_actor(model, event, true);
	struct timeline *timeline = task ? task->timeline : NULL;
	const char *text = event->text ? event->text : "";
	size_t room = 4 * strnlen(text, PROFTRACE_MAX_NAME_BYTES) + 1;
	struct range range = { model->now_ns, .marks = event_marks(event) };
	char *name;

	if (!task)
		return;
	if (timeline->ranges_dropped || timeline->ranges.count >= model->limits.depth ||
	    model->open_ranges >= model->limits.open) {
		timeline->ranges_dropped++;
		model->repairs.evicted++;
		return;
	}
	range.name_at = timeline->range_names.count;
	if (VEC_RESERVE(&timeline->range_names, range.name_at + room)) {
		model_out_of_memory(model);
		return;
	}
	name = text_to_utf8(&timeline->range_names.items[range.name_at], room, text);
	timeline->range_names.count += strlen(name) + 1;
	timeline->last_change_ns = model->now_ns;
	model->open_ranges += MODEL_PUSH(model, &timeline->ranges, range);
}

void call_range_end(struct model *model, const struct event *event)
{
	struct task *task = running_actor(model, event, false);
	unsigned int marks = event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0;

	if (task && task->timeline->ranges_dropped) {
		task->timeline->ranges_dropped--;
		return;
	}
	if (!task || !task->timeline->ranges.count) {
		model_ignore(model, event);
		return;
	}
	if (call_began_now(model, task)) {
		model->now_ns++;
		marks = LOG_MARK_CLAMPED;
	}
	close_range(model, task, model->now_ns, marks);
}

/* Frames need not nest with any thread's ranges, so they have a task of their own. */
void call_frame(struct model *model, const struct event *event)
{
	unsigned int marks = event_marks(event) | (model->frames ? 0 : LOG_MARK_BEGAN_EARLIER);
	struct journal_entry call = { 0 };

	if (!model->frames)
		model->frames =
			task_new_implicit(model, KIND_FRAMES, model->anchor_row, model->exec_ns);
	if (!model->frames || !task_timeline(model, model->frames))
		return;
	call.start_ns = model->frames->timeline->last_change_ns;
	model->now_ns += call.start_ns == model->now_ns;
	call.stop_ns = model->now_ns;
	call.name = log_mark_name(&model->marker, LOG_CLASS_FRAME, LOG_FRAME_TEXT, marks);
	call_journal(model, model->frames, &call);
}

void call_off_cpu(struct model *model, const struct event *event)
{
	struct thread *thread = thread_of(model, event);
	struct task *task = thread ? thread->top : NULL;
	struct journal_entry call = { .stop_ns = model->now_ns };
	char text[sizeof(LOG_PREEMPTED_PREFIX) + NAME_BYTES] = LOG_PREEMPTED_PREFIX;
	unsigned int marks;

	/* Outside tasks and ranges, a thread that sleeps is only idle. */
	if (thread && !task && thread->implicit && thread->implicit->timeline &&
	    thread->implicit->timeline->ranges.count)
		task = thread->implicit;
	if (!task || task->state != TASK_RUNNING || !task_timeline(model, task))
		return;
	call.start_ns = max_u64(event->args[0], task->timeline->last_change_ns);
	if (call.start_ns >= call.stop_ns)
		return;
	marks = event_marks(event) | (call.start_ns > event->args[0] ? LOG_MARK_CLIPPED : 0);
	if (event->args[1] == EVENT_PREEMPTED) {
		text_to_utf8(text + strlen(text), NAME_BYTES, event->text ? event->text : "");
		call.name = log_mark_name(&model->marker, LOG_CLASS_PREEMPTED, text, marks);
	} else {
		call.name =
			log_mark_name(&model->marker, LOG_CLASS_BLOCKED, LOG_BLOCKED_TEXT, marks);
	}
	call_journal(model, task, &call);
}
