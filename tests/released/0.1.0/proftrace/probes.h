/* The table of probes, shared by the probe header, the BPF programs and the tracer. */
#ifndef PROFTRACE_PROBES_H
#define PROFTRACE_PROBES_H

/* X(constant, name): the measurement classes that a tracer can switch on. Only append. */
#define PROFTRACE_CLASSES(X) \
	X(ALWAYS, always)    \
	X(TASKS, tasks)      \
	X(DEPS, deps)        \
	X(EFFECTS, effects)  \
	X(DATA, data)        \
	X(RANGES, ranges)

/*
 * X(constant, record type, name, class, arguments). Record types never change; only append.
 *
 * One letter per argument: q is a uint64_t, u a uint32_t, s a name, and l a list of uint64_t whose
 * length is the next argument. A probe has at most one name or list, and it comes last.
 * shapes.h spells each such shape in C, and proftrace.h says what
 * each argument means.
 */
#define PROFTRACE_PROBES(X)                                        \
	X(NODE, 1, node, ALWAYS, uuu)                              \
	X(TASK_KIND, 2, task_kind, ALWAYS, us)                     \
	X(PROCESSOR, 3, processor, ALWAYS, qu)                     \
	X(MEMORY, 4, memory, ALWAYS, quq)                          \
	X(AFFINITY, 5, affinity, ALWAYS, qquu)                     \
	X(TASK_BEGIN, 6, task_begin, TASKS, quq)                   \
	X(TASK_END, 7, task_end, TASKS, q)                         \
	X(WAIT_BEGIN, 8, wait_begin, TASKS, qq)                    \
	X(WAIT_END, 9, wait_end, TASKS, qq)                        \
	X(TASK_CREATE, 10, task_create, DEPS, quq)                 \
	X(TASK_READY, 11, task_ready, DEPS, q)                     \
	X(EVENT_MERGE, 12, event_merge, DEPS, qlu)                 \
	X(EVENT_TRIGGER, 13, event_trigger, DEPS, qq)              \
	X(EVENT_POISON, 14, event_poison, DEPS, q)                 \
	X(BARRIER_ARRIVE, 15, barrier_arrive, DEPS, qqqq)          \
	X(RESERVATION_ACQUIRE, 16, reservation_acquire, DEPS, qqq) \
	X(COMPLETION_QUEUE, 17, completion_queue, DEPS, qlu)       \
	X(OPERATION_CANCEL, 18, operation_cancel, DEPS, q)         \
	X(MAKE_VALID, 19, make_valid, EFFECTS, qq)                 \
	X(FETCH_METADATA, 20, fetch_metadata, EFFECTS, qq)         \
	X(ASYNC_EFFECT, 21, async_effect, EFFECTS, qs)             \
	X(EFFECT_DONE, 22, effect_done, EFFECTS, q)                \
	X(INSTANCE_CREATE, 23, instance_create, DATA, qqq)         \
	X(INSTANCE_READY, 24, instance_ready, DATA, qqq)           \
	X(INSTANCE_DESTROY, 25, instance_destroy, DATA, q)         \
	X(COPY_CREATE, 26, copy_create, DATA, qqqqq)               \
	X(FILL_CREATE, 27, fill_create, DATA, qqqq)                \
	X(PARTITION_CREATE, 28, partition_create, DATA, quq)       \
	X(OPERATION_INSTANCES, 29, operation_instances, DATA, qqq) \
	X(OPERATION_BEGIN, 30, operation_begin, DATA, q)           \
	X(OPERATION_END, 31, operation_end, DATA, q)               \
	X(OPERATION_TIMELINE, 32, operation_timeline, DATA, qqqq)  \
	X(RANGE_BEGIN, 33, range_begin, RANGES, s)                 \
	X(RANGE_END, 34, range_end, RANGES, none)                  \
	X(FRAME, 35, frame, RANGES, none)                          \
	X(OPERATION_SIZE, 36, operation_size, DATA, qq)

#define PROFTRACE_CLASS_CONSTANT(constant, name) PROFTRACE_CLASS_##constant,
enum proftrace_class {
	PROFTRACE_CLASSES(PROFTRACE_CLASS_CONSTANT) PROFTRACE_CLASS_COUNT
};

#define PROFTRACE_PROBE_CONSTANT(constant, type, name, cls, arguments) \
	PROFTRACE_PROBE_##constant = (type),
enum proftrace_probe {
	PROFTRACE_PROBES(PROFTRACE_PROBE_CONSTANT) PROFTRACE_PROBE_LIMIT
};

#define PROFTRACE_MAX_ARGUMENTS 5
#define PROFTRACE_MAX_NAME_BYTES 255
/* A longer list is cut, and its event is marked as incomplete. */
#define PROFTRACE_MAX_LIST_LENGTH 65536

/* A flag of the node probe: ids are Realm's own, and mean the same on every node. */
#define PROFTRACE_REALM_IDS 1U

#endif
