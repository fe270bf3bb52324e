/* What a process's blocks say now. They change while being read, so a busy one's is not atomic. */
#ifndef LIVE_SNAPSHOT_H
#define LIVE_SNAPSHOT_H

#include "live/target.h"

/* The tasks that a snapshot lists. Further ones are only counted. */
#define LIVE_MAX_TASKS 262144U
#define LIVE_UNKNOWN UINT64_MAX

/* X(constant, name, whether it only grows, meaning). The names are released keys. */
#define LIVE_COUNTS(X)                                                            \
	X(TASKS, tasks_ended, true, "Tasks that have ended.")                     \
	X(WAITS, waits_begun, true, "Times that a task has blocked.")             \
	X(EFFECTS, effects_begun, true, "Effects that have started.")             \
	X(RANGES, ranges_begun, true, "Application ranges that have begun.")      \
	X(FRAMES, frames_ended, true, "Steps or frames that have ended.")         \
	X(RUNNING, running_tasks, false, "Tasks that are running now.")           \
	X(SUSPENDED, suspended_tasks, false, "Tasks that run another inside.")    \
	X(BLOCKED, blocked_tasks, false, "Tasks that wait for an event now.")     \
	X(WAITING, waiting_threads, false, "Threads that wait outside any task.") \
	X(PENDING, pending_effects, false, "Effects that are not done yet.")      \
	X(INSTANCES, live_instances, false, "Instances that exist now.")

#define LIVE_COUNT_CONSTANT(constant, name, grows, meaning) LIVE_##constant,
enum live_count {
	LIVE_COUNTS(LIVE_COUNT_CONSTANT) LIVE_COUNT_KINDS
};

/* What a block had no room for, or we could not read. */
enum live_gap {
	LIVE_GAP_THREADS,
	LIVE_GAP_BLOCKED,
	LIVE_GAP_PENDING,
	LIVE_GAP_INSTANCES,
	LIVE_GAP_NAMES,
	LIVE_GAP_TASKS,
	LIVE_GAP_BLOCKS,
	LIVE_GAP_KINDS
};

struct live_measure {
	const char *name, *meaning;
	bool grows;
};

extern const struct live_measure live_counts[LIVE_COUNT_KINDS];
extern const struct live_measure live_gaps[LIVE_GAP_KINDS];

struct live_task {
	uint64_t id, kind, proc;
	enum live_count
		state;	   /* RUNNING, SUSPENDED, BLOCKED, or WAITING for a thread with no task */
	uint32_t tid;	   /* as its process knows it; 0 for a blocked task */
	uint64_t turns;	   /* times that a task has left its thread */
	uint64_t event;	   /* that a blocked task waits for */
	uint64_t since_ns; /* when it blocked, on the wall clock */
};

struct live_effect {
	uint64_t event;
	struct proftrace_pending pending; /* its name ends in NUL */
};

struct live_memory {
	uint64_t id, capacity_bytes, live_bytes, instances;
};

struct live_frame {
	uint64_t number, end_ns, length_ns;
	struct proftrace_counters counters; /* within the frame */
};

struct live_snapshot {
	uint64_t wall_ns;
	uint64_t counts[LIVE_COUNT_KINDS];
	uint64_t gaps[LIVE_GAP_KINDS];
	uint64_t live_bytes;
	VEC(struct live_task) tasks;	  /* a thread's are together, outermost first */
	VEC(struct live_effect) effects;  /* oldest first */
	VEC(struct live_memory) memories; /* by id */
	VEC(struct live_frame) frames;	  /* oldest first */
};

/* `snapshot` is all zero or an earlier one. Returns 0 or -ENOMEM. */
int live_snapshot_take(struct live_snapshot *snapshot, const struct live_target *target);
void live_snapshot_free(struct live_snapshot *snapshot);

/* How long before the snapshot a wall-clock time was; unknown if that clock has been set back. */
uint64_t live_age_ns(const struct live_snapshot *snapshot, uint64_t since_ns);
/* "make_valid", "fetch_metadata" or "async". */
const char *live_effect_type(const struct live_effect *effect);
/* The type with its subject or name. */
struct live_name live_effect_name(const struct live_effect *effect);

#endif
