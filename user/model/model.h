/*
 * The model pairs the events of one process into tasks, waits and effects, and writes them as log
 * records. Its output is a valid log whatever the events were. docs/model.md gives the rules.
 *
 * A model belongs to one thread at a time. Times count from the trace's origin.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/event.h"

struct log_sink;
struct model;

/* A task that has lasted, waits included, longer than `slow_task_ns`. */
struct model_slow_task {
	const char *name; /* borrowed for the call */
	uint64_t elapsed_ns;
	bool still_open;
};

/* Strings are copied, may be NULL and may be any bytes. */
struct model_settings {
	uint32_t node, node_count;
	const char *host, *command;
	const char *measured; /* as --measure takes it */
	uint32_t pid;
	uint64_t origin_monotonic_ns;
	uint64_t origin_wall_ns; /* CLOCK_REALTIME at the trace's origin */
	uint64_t start_ns;	 /* when the trace of this process starts */
	const char *spool_path;	 /* scratch files go in this file's folder */

	/* Called once per slow task: at its end, or from the first flush that finds it open. */
	uint64_t slow_task_ns; /* 0 for never */
	void (*slow_task)(void *context, const struct model_slow_task *task);
	void *context;

	/* 0, or a smaller value for every limit in docs/model.md, so that tests can reach them. */
	uint32_t limit;
};

/* What only capture knows about the trace so far. */
struct model_totals {
	uint64_t fired, written, lost;
	uint64_t unknown_records, descriptions_lost;
	uint64_t missed_start_ns; /* how long the process had run unseen, if it should have been
				     seen */
	bool end_unknown;	  /* the process died before its last events could be read */
	bool exited;		  /* the process ended during the trace */
	bool has_status;	  /* and `wait_status`, from waitpid(), says how */
	int wait_status;
	const char *missing; /* why the trace ended early, or NULL */
};

/* What the model had to make up for. All zero after a complete trace of a correct program. */
struct model_repairs {
	uint64_t cut_short; /* items whose end was lost, or that were open at the end or an exec */
	uint64_t evicted;   /* items closed or dropped because too many were open */
	uint64_t ignored;   /* events that made no sense, such as the end of an unknown task */
};

/*
 * These return 0 or a negative errno, already reported. A failure of the sink or of an allocation
 * is kept: every later call returns it and writes nothing, so the log stays as last flushed.
 */

/* The sink is borrowed until model_close() or model_discard(), which do not close it. */
int model_open(struct model **model, struct log_sink *sink, const struct model_settings *settings);
int model_event(struct model *model, const struct event *event);
/* Ends the log with a provisional tail. Every event before `now_ns` must have been handed in. */
int model_flush(struct model *model, uint64_t now_ns, const struct model_totals *totals);
/* Closes what is open and frees the model, also on failure. `repairs` may be NULL. */
int model_close(struct model *model, uint64_t end_ns, const struct model_totals *totals,
		struct model_repairs *repairs);
/* Frees the model, or nothing for NULL, without writing. */
void model_discard(struct model *model);

#endif
