/* Threads: their stacks of tasks, their rows and their implicit tasks. */
#ifndef MODEL_THREAD_H
#define MODEL_THREAD_H

#include "model/task.h"

struct thread {
	struct queue_link order;
	uint32_t tid, depth;
	struct task *top, *bottom;
	struct task *implicit;
	struct row *row;
	struct row *last_row; /* of its latest task */
	uint64_t last_probe_ns;
	uint64_t last_waiter; /* the task of its latest wait_begin */
	/* It has run tasks since its implicit task last acted, of which `last_ended` ended last. */
	bool was_busy;
	uint64_t busy_from_ns, busy_until_ns, last_ended;
	bool cutting;
};

event_handler thread_exit;

struct thread *thread_look_up(struct model *model, uint32_t tid);

static inline struct thread *thread_of(struct model *model, const struct event *event)
{
	struct thread *thread = model->recent_threads[event->tid % RECENT];

	return thread && thread->tid == event->tid ? thread : thread_look_up(model, event->tid);
}

struct row *thread_row(struct model *model, struct thread *thread);
struct task *thread_implicit(struct model *model, struct thread *thread);
/* The top of its stack, or else its implicit task. */
struct task *thread_actor(struct model *model, struct thread *thread);
/* Records that the event's actor made a call now, and returns that task. */
struct task *thread_act(struct model *model, const struct event *event, struct origin *origin);
/* Moves a call back to `time_ns`, as far as its actor allows. `tid` is the thread that made it. */
void thread_backdate(struct model *model, uint32_t tid, struct origin *origin, uint64_t time_ns);
/* Ends the tasks on its stack. */
void thread_cut_stack(struct model *model, struct thread *thread, unsigned int marks);
/* Closes an old thread, by preference one that is in no task. */
void thread_evict(struct model *model);
void thread_close(struct model *model, struct thread *thread);

#endif
