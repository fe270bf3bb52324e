/* Tasks, from their creation to their record. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "model/graph.h"
#include "model/kind.h"
#include "model/machine.h"

enum task_state {
	TASK_RUNNING,
	TASK_SUSPENDED, /* under another on its thread's stack */
	TASK_BLOCKED,
	TASK_ENDED,
};

struct range {
	uint64_t start_ns;
	size_t name_at;
	unsigned int marks;
};

/* What most tasks do without: waits and calls. */
struct timeline {
	struct journal journal;
	struct link wait;
	uint64_t wait_id, wait_start_ns, backtrace;
	uint64_t first_wait_ns; /* if `has_waited` */
	uint64_t journal_end_ns;
	uint64_t last_change_ns; /* a call that starts here or later nests */
	VEC(struct range) ranges;
	VEC(char) range_names;
	uint64_t ranges_dropped; /* open inside those above */
	bool has_waited;
};

struct task {
	struct node *node;
	struct kind *kind;
	struct row *row;
	struct thread *thread; /* whose stack it is on */
	struct task *below, *above;
	struct timeline *timeline;
	struct node *late_create;
	uint64_t start_ns, stop_ns;
	uint64_t acted_until_ns; /* 0 if the log names it as no actor */
	uint32_t began_on_tid;
	uint16_t marks;
	uint8_t state;
	bool implicit : 1, migrated : 1;
	bool reported : 1; /* as slow */
	bool stranded : 1; /* it resumed where it can neither run nor move */
	bool pinned : 1;   /* the log has calls of it, which fix its row */
};

event_handler task_create, task_ready, task_begin, task_end;

struct task *task_new_implicit(struct model *model, uint64_t kind, struct row *row,
			       uint64_t start_ns);
struct timeline *task_timeline(struct model *model, struct task *task);
/* The open task with this id, or NULL. */
struct task *task_find(const struct model *model, uint64_t id);
/* Ends it now, or where a loss may hide its end. `marks` say why, unless it really ended. */
void task_finish(struct model *model, struct task *task, unsigned int marks);
/* Before it stops running: the log wants its calls to lie before that, and ranges to have a length.
 */
void task_step_past(struct model *model, struct task *task);
/* For tasks that are about to be cut short together, so that they all stop at the same time. */
void task_prepare_cut(struct model *model, struct task *task);
void task_report_if_slow(struct model *model, struct task *task, uint64_t now_ns);
void task_drop_timeline(struct model *model, struct task *task);
void task_free(struct model *model, struct task *task);

/* wait.c */

event_handler wait_begin, wait_end, wait_stack;

/* Puts a task on top of a thread's stack and on its row. It may be cut short instead. */
void wait_run(struct model *model, struct task *task, struct thread *thread);
/* Starts a found task as not running: blocked, or suspended under those that really began. */
void wait_as_found(struct model *model, struct task *task, struct thread *thread);
/* Takes it off its stack and its row, and lets the task below go on. */
void wait_leave(struct model *model, struct task *task);
/* Ends its wait, if it is in one. `resumed` says that the event has fired. */
void wait_close(struct model *model, struct task *task, uint64_t time_ns, bool resumed);
/* Adds a wait that is already over to a running task, after all its other waits and calls. */
void wait_in_the_past(struct model *model, struct task *task, uint64_t start_ns, uint64_t stop_ns,
		      uint64_t event);
/* A probe does not fit the wait that it is blocked in. After a loss, that ends the task. */
bool wait_survives_mismatch(struct model *model, struct task *task);
/* The task ends without having resumed. Returns its stop. */
uint64_t wait_cut(struct model *model, struct task *task, unsigned int marks);
/* The id in the log for the event of a wait that ends at `time_ns` without having resumed. */
uint64_t wait_unfinished_event(struct model *model, const struct task *task, uint64_t time_ns);

/* call.c */

event_handler call_range_begin, call_range_end, call_frame, call_off_cpu;

/* Keeps a wait or a call until the task's record is written, unless it can go out now. */
void call_journal(struct model *model, struct task *task, const struct journal_entry *entry);
/* Closes its open ranges at `time_ns`, which is after their starts. */
void call_cut_ranges(struct model *model, struct task *task, uint64_t time_ns, unsigned int marks);
/* Whether a range would have no length if it ended now. */
bool call_began_now(const struct model *model, const struct task *task);
struct journal_entry call_of_range(struct model *model, const struct timeline *timeline,
				   const struct range *range, uint64_t stop_ns, unsigned int marks);

/* record.c */

/* Writes an ended task with its waits and calls, and frees it. */
void record_task(struct model *model, struct task *task);
/* The same for an implicit task that is not waiting and has no open range. */
void record_implicit(struct model *model, struct task *task, uint64_t stop_ns);
void record_call(struct model *model, struct task *task, const struct journal_entry *call);
/* For a tail: writes it as it is now. `budget` is how many optional records may still follow. */
void record_provisional(struct model *model, struct task *task, uint64_t end_ns, uint64_t *budget);

#endif
