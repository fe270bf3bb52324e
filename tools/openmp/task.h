/* What is kept for each OpenMP task, and the probes that its changes of state fire. */
#ifndef OPENMP_TASK_H
#define OPENMP_TASK_H

#include <omp-tools.h>
#include <stdbool.h>

#include "base/idmap.h"
#include "events.h"
#include "sites.h"

struct taskgroup {
	struct taskgroup *outer;
	uint64_t outer_event;
	uint64_t earlier_children; /* those that its end does not wait for */
};

/* What only a parent needs. Most tasks have none, so that they stay cheap to allocate. */
struct family {
	event_set children; /* since the last wait for them */
	struct idmap variables;
	struct taskgroup *taskgroup;
	uint32_t unrecorded_taskgroups; /* for lack of memory */
	const struct site *taskloop;	/* while it makes the tasks of one */
	struct task *outer_waiter;	/* among those in `taskwait depend` on this thread */
};

/* Only the thread that runs a task touches it, once its creation is over. */
struct task {
	uint64_t id;
	uint64_t outer_id; /* of the task that its thread left for it */
	uint64_t awaited;  /* while it waits */
	/* Who waits for its descendants: a taskgroup, or else the region's next barrier. */
	uint64_t taskgroup_event, region, barriers_passed;
	const struct site *site;
	const void *region_address; /* of a member, as the runtime reported it */
	struct family *family;
	bool begun, running, untied, has_children, in_range;
};

/* Each thread is a processor between these two. */
void thread_begin(void);
void thread_end(void);

/* NULL where the runtime gives no task, or memory ran out. */
static inline struct task *task_of(const ompt_data_t *data)
{
	return data ? data->ptr : NULL;
}

struct task *task_new(ompt_data_t *data, uint64_t id, const struct site *site);
struct family *task_family(struct task *task);

/* The site of a construct that `task`, which may be NULL, has come to. */
const struct site *task_site(const struct task *task, enum construct construct,
			     const void *return_address);

/* Begins it on this thread, or resumes it. */
void task_run(struct task *task);
void task_wait(struct task *task, uint64_t event);
/* Ends it, or cancels it if it never began, and frees it. */
void task_finish(ompt_data_t *data);

/* A task is in at most one range: a loop ends where a wait or the next loop begins. */
void task_open_range(struct task *task, enum construct construct, const void *return_address);
void task_close_range(struct task *task);

/* The event after the children that have not been waited for, in any taskgroup; or 0. */
uint64_t task_take_children(struct task *task);
/* The events of a region: its members' ends, its barriers, and its own end. */
uint64_t region_member(uint64_t region, unsigned int index);
uint64_t region_barrier(uint64_t region, uint64_t barriers_passed);
uint64_t region_end(uint64_t region);
/* `event` fires after this moment of the running task, and after `precondition`. */
void arrive_at(uint64_t event, uint64_t precondition);

#endif
