/* Writing a task with its waits and calls, for good or for a tail. */
#include "model/task.h"

struct task_writer {
	struct model *model;
	struct task *task;
	uint64_t variant_id;
};

void record_call(struct model *model, struct task *task, const struct journal_entry *call)
{
	uint64_t proc_id = row_id(model, task->row);

	MODEL_PUT(model, LOG_APPLICATION_CALL, application_call, call->name, call->start_ns,
		  call->stop_ns, proc_id, task->node->log_id);
}

static void write_entry(void *context, const struct journal_entry *entry)
{
	const struct task_writer *writer = context;
	struct task *task = writer->task;
	uint64_t fevent = task->node->log_id;

	if (!entry->event) {
		record_call(writer->model, task, entry);
		return;
	}
	MODEL_PUT(writer->model, LOG_TASK_WAIT, task_wait, fevent, task->kind->task_id,
		  writer->variant_id, entry->start_ns, entry->ready_ns, entry->stop_ns,
		  entry->event);
	if (entry->name)
		MODEL_PUT(writer->model, LOG_EVENT_WAIT, event_wait, task->row->log_id, fevent,
			  entry->event, 0, entry->name);
}

static struct task_writer write_task(struct model *model, struct task *task, uint64_t stop_ns,
				     unsigned int marks)
{
	const struct node *node = task->node;
	struct task_writer writer = { model, task, kind_variant(model, task->kind, marks) };
	uint64_t start_ns = task->start_ns, create_ns = start_ns, ready_ns = start_ns;
	uint64_t proc_id = row_id(model, task->row);
	uint64_t creator = 0;

	if (node->origin.actor && node->origin.time_ns <= start_ns) {
		creator = node->origin.actor;
		create_ns = node->origin.time_ns;
	}
	if (node->has_ready) {
		ready_ns = clamp_u64(node->ready_ns, creator ? create_ns : 0, start_ns);
		create_ns = min_u64(create_ns, ready_ns);
	} else if (creator && node->has_create) {
		ready_ns = link_ready_ns(&node->precondition, create_ns, start_ns);
	}
	MODEL_PUT(model, task->implicit ? LOG_IMPLICIT_TASK : LOG_TASK, task, node->log_id,
		  task->kind->task_id, writer.variant_id, proc_id, create_ns, ready_ns, start_ns,
		  stop_ns, creator, node->precondition.log_id, node->log_id);
	return writer;
}

void record_task(struct model *model, struct task *task)
{
	struct task_writer writer = write_task(model, task, task->stop_ns, task->marks);

	if (task->timeline)
		model_check_spool(model, journal_drain(&model->spool, &task->timeline->journal,
						       write_entry, &writer));
	task_free(model, task);
}

void record_implicit(struct model *model, struct task *task, uint64_t stop_ns)
{
	task->stop_ns = stop_ns;
	graph_enqueue(task->node, NULL);
	record_task(model, task);
}

static void write_summary_wait(struct task_writer *writer)
{
	const struct timeline *timeline = writer->task->timeline;
	struct journal_entry wait = { timeline->first_wait_ns, timeline->journal_end_ns,
				      model_new_event(writer->model),
				      .ready_ns = timeline->journal_end_ns };

	log_mark_stand_in(&writer->model->marker, wait.event, writer->model->anchor, wait.stop_ns,
			  "summary of many waits");
	write_entry(writer, &wait);
}

static void write_open_parts(struct task_writer *writer, uint64_t end_ns, bool summary)
{
	const struct timeline *timeline = writer->task->timeline;

	if (writer->task->state == TASK_BLOCKED || writer->task->state == TASK_SUSPENDED) {
		struct journal_entry wait = { timeline->wait_start_ns, end_ns,
					      wait_unfinished_event(writer->model, writer->task,
								    end_ns),
					      timeline->backtrace, end_ns };

		write_entry(writer, &wait);
	}
	for (size_t i = 0; i < timeline->ranges.count; i++) {
		const struct range *range = &timeline->ranges.items[i];
		struct journal_entry call;

		if (summary && range->start_ns > timeline->first_wait_ns &&
		    range->start_ns < timeline->journal_end_ns)
			continue;
		call = call_of_range(writer->model, timeline, range, end_ns, LOG_MARK_CUT_SHORT);
		write_entry(writer, &call);
	}
}

static bool has_ended_wait(const struct task *task)
{
	const struct timeline *timeline = task->timeline;

	return timeline->has_waited && timeline->journal_end_ns > timeline->first_wait_ns;
}

void record_provisional(struct model *model, struct task *task, uint64_t end_ns, uint64_t *budget)
{
	const struct timeline *timeline = task->timeline;
	bool ended = task->state == TASK_ENDED;
	bool whole = !timeline || model->sink->wants_detail ||
		     (!timeline->journal.first_page && timeline->journal.count <= *budget);
	bool summary = !whole && has_ended_wait(task);
	unsigned int marks = task->marks | (ended || task->implicit ? 0 : LOG_MARK_CUT_SHORT);
	struct task_writer writer;

	if (!whole)
		marks |= summary ? LOG_MARK_SUMMARY_WAIT : LOG_MARK_INCOMPLETE;
	writer = write_task(model, task, ended ? task->stop_ns : end_ns, marks);
	if (!timeline)
		return;
	if (whole) {
		*budget -= min_u64(*budget, timeline->journal.count);
		model_check_spool(model, journal_visit(&model->spool, &timeline->journal,
						       write_entry, &writer));
	}
	if (summary)
		write_summary_wait(&writer);
	write_open_parts(&writer, end_ns, summary);
}
