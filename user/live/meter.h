/*
 * Rates and shares of one process over an interval. Task probes read no clock, so time is
 * estimated from samples of what each thread is running.
 */
#ifndef LIVE_METER_H
#define LIVE_METER_H

#include "live/snapshot.h"

#define LIVE_HISTORY 64U
#define LIVE_MAX_ROWS 4096U

struct live_history {
	float values[LIVE_HISTORY]; /* oldest first */
	size_t count;
};

/* A processor, or a thread that runs tasks without one. */
struct live_row {
	uint64_t proc;
	uint32_t tid;
	uint64_t busy_samples, last_busy_sample, tasks; /* so far in this interval */
	/* Of the last interval: */
	bool shown;
	double tasks_per_second, utilisation;
	uint64_t running, blocked;
	uint64_t running_kind;
	struct live_history history; /* of its utilisation */
};

struct live_kind {
	uint64_t kind, samples, running, blocked;
	double threads; /* that ran it, on average */
	double share;	/* of all time in tasks */
};

struct live_slot {
	uint64_t tasks_ended;
	uint32_t own_row; /* an index plus 1, or 0 */
};

struct live_meter {
	struct live_target target;
	unsigned int execs;
	VEC(struct live_slot) slots[LIVE_MAX_BLOCKS];
	VEC(struct live_row) rows;
	struct idmap row_places;   /* by processor: an index plus 1 */
	struct idmap kind_samples; /* by kind + 1 */
	uint64_t start_ns, sample_number, first_sample, tasks;
	unsigned int intervals_since_exit;
	/* Of the last interval: */
	struct live_snapshot snapshot;
	uint64_t interval_ns, samples;
	double tasks_per_second, utilisation;
	VEC(struct live_kind) kinds; /* busiest first */
	struct live_history task_history, busy_history;
	struct idmap memory_histories; /* by memory */
};

/* Each returns 0 or -ENOMEM. The meter is all zero, but for its open target. */
int live_meter_start(struct live_meter *meter);
int live_meter_sample(struct live_meter *meter);
/* Ends an interval, sets its results, and begins the next. */
int live_meter_read(struct live_meter *meter);
/* Closes the target too. */
void live_meter_close(struct live_meter *meter);

#endif
