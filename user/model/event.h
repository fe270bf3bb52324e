/* What capture hands to the model: the events of one process, in time order. */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include <stdint.h>

#include "proftrace/probes.h"

/* Event types below 128 are the probes of proftrace/probes.h. These come from the tracer. */
enum event_type {
	/* The thread is gone. Its tid may be used again. */
	EVENT_THREAD_EXIT = 128,
	/* The process runs a new program: all that was open is cut short, and ids start afresh. */
	EVENT_EXEC,
	/*
	 * The thread lost events from `time_ns`, the time of its last event that arrived (or the
	 * earliest time that keeps the order), until args[0]. args[1] is their number, and args[2]
	 * has bit N set if class N may be among them.
	 */
	EVENT_LOSS,
	/* The thread was off its CPU from args[0] until `time_ns`. args[1] is an event_off_cpu. */
	EVENT_OFF_CPU,
	/* `text` is the call stack of the thread's latest wait_begin. */
	EVENT_STACK,
};

enum event_off_cpu {
	EVENT_PREEMPTED, /* `text` names the process that took the CPU */
	EVENT_BLOCKED,
};

enum event_flag {
	/*
	 * Not a probe call, but state found in the shared block: a description, a live instance, a
	 * running task (task_begin, outermost first), a blocked task (task_begin and wait_begin,
	 * with tid 0) or a pending effect. It began at an unknown earlier time. The same thing may
	 * also arrive as a real event, before or after, and then the real one counts.
	 */
	EVENT_FOUND = 1,
	/* It arrived after its time had been passed, and `time_ns` was moved forward. */
	EVENT_LATE = 2,
	/* Its list is cut or could not be read. */
	EVENT_INCOMPLETE = 4,
};

struct event {
	uint64_t time_ns; /* since the trace's origin; never less than the previous event's */
	uint32_t tid;
	uint16_t type;
	uint16_t flags;
	/* The probe's numbers in order, leaving out a name, a list and its length. Untrusted. */
	uint64_t args[PROFTRACE_MAX_ARGUMENTS];
	/* Borrowed for the call. Never NULL where the probe has a name, but may be any bytes. */
	const char *text;
	const uint64_t *list;
	uint32_t list_length;
};

#endif
