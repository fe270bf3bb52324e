#include "model/thread.h"

#define MAX_SPARED 256
/* Shorter work is not worth a wait record: it would halve the rate for empty tasks. */
#define MIN_BUSY_NS 1000

static struct thread *find(const struct model *model, uint32_t tid)
{
	return idmap_pointer(&model->threads_by_tid, (uint64_t)tid + 1);
}

struct thread *thread_look_up(struct model *model, uint32_t tid)
{
	struct thread *thread = find(model, tid);

	if (!thread) {
		thread = MODEL_TAKE(model, thread_pool, struct thread);
		if (!thread || !model_map(model, &model->threads_by_tid, (uint64_t)tid + 1, thread))
			return NULL;
		*thread = (struct thread){ .tid = tid };
		queue_append(&model->threads, &thread->order);
	}
	model->recent_threads[tid % RECENT] = thread;
	return thread;
}

struct row *thread_row(struct model *model, struct thread *thread)
{
	if (!thread->row)
		thread->row = machine_take_thread_row(model);
	return thread->row;
}

/* A long series of waits would have to be spooled, so a new implicit task takes over instead. */
static void renew_implicit(struct model *model, struct thread *thread, uint64_t time_ns)
{
	struct task *task = thread->implicit;
	const struct timeline *timeline = task ? task->timeline : NULL;

	if (!timeline || timeline->ranges.count || timeline->ranges_dropped ||
	    !journal_is_full(&model->spool, &timeline->journal))
		return;
	thread->implicit = NULL;
	record_implicit(model, task, max_u64(time_ns, task->acted_until_ns));
}

/* What a thread does after a task follows from that task, and critical paths must lead there. */
static void account_for_tasks(struct model *model, struct thread *thread)
{
	const struct task *task = thread->implicit;
	uint64_t from_ns = thread->busy_from_ns;

	thread->was_busy = false;
	if (task && task->timeline)
		from_ns = max_u64(from_ns, task->timeline->last_change_ns);
	if (task && (task->state != TASK_RUNNING || from_ns < task->start_ns))
		return;
	if (thread->busy_until_ns < from_ns + MIN_BUSY_NS)
		return;
	renew_implicit(model, thread, from_ns);
	if (!thread->implicit)
		thread->implicit =
			task_new_implicit(model, KIND_THREAD, thread_row(model, thread), from_ns);
	if (thread->implicit)
		wait_in_the_past(model, thread->implicit, from_ns, thread->busy_until_ns,
				 thread->last_ended);
}

struct task *thread_implicit(struct model *model, struct thread *thread)
{
	if (thread->was_busy)
		account_for_tasks(model, thread);
	if (!thread->implicit)
		thread->implicit = task_new_implicit(model, KIND_THREAD, thread_row(model, thread),
						     model->now_ns);
	return thread->implicit;
}

struct task *thread_actor(struct model *model, struct thread *thread)
{
	return thread->top ? thread->top : thread_implicit(model, thread);
}

static void act_as(const struct model *model, struct task *actor, struct origin *origin)
{
	actor->acted_until_ns = model->now_ns + 1;
	*origin = (struct origin){ actor->node->log_id, actor->start_ns, model->now_ns };
}

struct task *thread_act(struct model *model, const struct event *event, struct origin *origin)
{
	struct thread *thread = thread_of(model, event);
	struct task *actor = thread ? thread_actor(model, thread) : NULL;

	if (actor) {
		act_as(model, actor, origin);
		thread->last_probe_ns = model->now_ns;
	}
	return actor;
}

void thread_backdate(struct model *model, uint32_t tid, struct origin *origin, uint64_t time_ns)
{
	const struct thread *thread = time_ns < origin->actor_start_ns ? find(model, tid) : NULL;

	/* An implicit task starts at its first call, and that is now known to be earlier. */
	if (thread && thread->implicit && thread->implicit->node->log_id == origin->actor) {
		thread->implicit->start_ns = min_u64(thread->implicit->start_ns, time_ns);
		origin->actor_start_ns = time_ns;
	}
	origin->time_ns = clamp_u64(time_ns, origin->actor_start_ns, origin->time_ns);
}

void thread_cut_stack(struct model *model, struct thread *thread, unsigned int marks)
{
	for (struct task *task = thread->top; task; task = task->below)
		task_prepare_cut(model, task);
	/* From the bottom, so that no suspended task resumes on the way. */
	while (thread->bottom)
		task_finish(model, thread->bottom, marks);
}

void thread_close(struct model *model, struct thread *thread)
{
	thread_cut_stack(model, thread, LOG_MARK_CUT_SHORT);
	if (thread->implicit)
		task_finish(model, thread->implicit, 0);
	if (thread->row)
		machine_give_thread_row(model, thread->row);
	idmap_remove(&model->threads_by_tid, (uint64_t)thread->tid + 1);
	queue_remove(&model->threads, &thread->order);
	model->recent_threads[thread->tid % RECENT] = NULL;
	MODEL_GIVE(model, thread_pool, thread);
}

void thread_evict(struct model *model)
{
	struct thread *thread = QUEUE_FIRST(&model->threads, struct thread);

	for (int spared = 0; thread->top && spared < MAX_SPARED; spared++) {
		queue_remove(&model->threads, &thread->order);
		queue_append(&model->threads, &thread->order);
		thread = QUEUE_FIRST(&model->threads, struct thread);
	}
	thread_close(model, thread);
}

void thread_exit(struct model *model, const struct event *event)
{
	struct thread *thread = find(model, event->tid);

	if (thread)
		thread_close(model, thread);
}
