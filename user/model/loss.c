#include "model/loss.h"

#include "model/thread.h"

/* Intervals are kept apart and in order. Joining neighbours errs towards an earlier loss. */
static void remember(struct model *model, enum proftrace_class measurement, struct loss loss)
{
	__typeof__(model->losses[0]) *losses = &model->losses[measurement];
	struct loss *items = losses->items;
	size_t count = losses->count;

	if (count && items[count - 1].stop_ns >= loss.start_ns) {
		items[count - 1].stop_ns = max_u64(items[count - 1].stop_ns, loss.stop_ns);
		return;
	}
	if (count == 2 * (size_t)model->limits.losses) {
		for (size_t i = 0; i < count; i += 2)
			items[i / 2] = (struct loss){ items[i].start_ns, items[i + 1].stop_ns };
		losses->count /= 2;
	}
	(void)MODEL_PUSH(model, losses, loss);
}

bool loss_since(const struct model *model, enum proftrace_class measurement, uint64_t *time_ns)
{
	const struct loss *losses = model->losses[measurement].items;
	size_t count = model->losses[measurement].count;
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (losses[middle].stop_ns < *time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count)
		*time_ns = max_u64(*time_ns, losses[low].start_ns);
	return low < count;
}

/* In a task of its own on the thread's row, because it need not nest with anything there. */
static void show(struct model *model, struct thread *thread, struct loss loss)
{
	struct task *task =
		task_new_implicit(model, KIND_LOSS, thread_row(model, thread), loss.start_ns);
	struct journal_entry call = { .start_ns = loss.start_ns,
				      .stop_ns = max_u64(loss.stop_ns, loss.start_ns + 1) };

	if (!task)
		return;
	call.name = log_mark_name(&model->marker, LOG_CLASS_LOSS, LOG_LOSS_TEXT, 0);
	call_journal(model, task, &call);
	record_implicit(model, task, call.stop_ns);
}

static void cut_ranges(struct model *model, struct task *task)
{
	if (!task->timeline)
		return;
	model->now_ns += call_began_now(model, task);
	/* A range holds the whole of a wait or none of it. */
	call_cut_ranges(model, task,
			task->state == TASK_RUNNING ? model->now_ns : task->timeline->wait_start_ns,
			LOG_MARK_END_LOST);
}

void loss_record(struct model *model, const struct event *event)
{
	struct loss loss = { model->now_ns,
			     max_u64(model->now_ns, min_u64(event->args[0], MAX_TIME_NS)) };
	struct thread *thread = thread_of(model, event);
	uint64_t classes = event->args[2];

	if (!thread)
		return;
	show(model, thread, loss);
	for (int measurement = 0; measurement < PROFTRACE_CLASS_COUNT; measurement++)
		if (classes >> measurement & 1)
			remember(model, measurement, loss);
	if (classes >> PROFTRACE_CLASS_TASKS & 1)
		thread_cut_stack(model, thread, LOG_MARK_END_LOST);
	if (classes >> PROFTRACE_CLASS_RANGES & 1) {
		for (struct task *task = thread->top; task; task = task->below)
			cut_ranges(model, task);
		if (thread->implicit)
			cut_ranges(model, thread->implicit);
	}
	if (thread->implicit && thread->implicit->state == TASK_BLOCKED &&
	    classes >> PROFTRACE_CLASS_TASKS & 1)
		wait_close(model, thread->implicit, model->now_ns, false);
}
