/*
 * proftrace probes: include this header, and build with `cc -Iinclude app.c -pthread`.
 * It works in C11 and C++11. -DPROFTRACE_DISABLE compiles every probe away, and so
 * does a target other than Linux on x86-64 or arm64.
 *
 * The runtime chooses ids. 0 means none, and pointers will do. The id of a task, copy, fill or
 * partition is also the event that fires when it ends, so all of them share one id space with
 * events; instances, processors, memories, barriers and reservations each have their own. An id may
 * be used again once its owner has ended.
 *
 * Fire a probe before the action that lets other threads see its result. Names are copied, and cut
 * at 255 bytes. Probes preserve errno.
 */
#ifndef PROFTRACE_H
#define PROFTRACE_H

#include <stdint.h>

#include "proftrace/inline.h"
#include "proftrace/probes.h"

#if !defined(PROFTRACE_DISABLE) &&                                        \
	!(defined(__linux__) && defined(__GNUC__) && defined(__LP64__) && \
	  (defined(__x86_64__) || defined(__aarch64__)))
#define PROFTRACE_DISABLE
#endif

enum proftrace_processor_kind {
	PROFTRACE_PROCESSOR_THREAD,
	PROFTRACE_PROCESSOR_GPU,
	PROFTRACE_PROCESSOR_CPU,
	PROFTRACE_PROCESSOR_UTILITY,
	PROFTRACE_PROCESSOR_IO,
	PROFTRACE_PROCESSOR_GROUP,
	PROFTRACE_PROCESSOR_SET,
	PROFTRACE_PROCESSOR_OPENMP,
	PROFTRACE_PROCESSOR_PYTHON
};

enum proftrace_memory_kind {
	PROFTRACE_MEMORY_GLOBAL = 1,
	PROFTRACE_MEMORY_SYSTEM,
	PROFTRACE_MEMORY_REGISTERED,
	PROFTRACE_MEMORY_SOCKET,
	PROFTRACE_MEMORY_ZERO_COPY,
	PROFTRACE_MEMORY_FRAMEBUFFER,
	PROFTRACE_MEMORY_DISK,
	PROFTRACE_MEMORY_HDF5,
	PROFTRACE_MEMORY_FILE,
	PROFTRACE_MEMORY_L3,
	PROFTRACE_MEMORY_L2,
	PROFTRACE_MEMORY_L1,
	PROFTRACE_MEMORY_GPU_MANAGED,
	PROFTRACE_MEMORY_GPU_DYNAMIC
};

enum proftrace_partition_kind {
	PROFTRACE_PARTITION_UNION,
	PROFTRACE_PARTITION_UNIONS,
	PROFTRACE_PARTITION_UNION_REDUCTION,
	PROFTRACE_PARTITION_INTERSECTION,
	PROFTRACE_PARTITION_INTERSECTIONS,
	PROFTRACE_PARTITION_INTERSECTION_REDUCTION,
	PROFTRACE_PARTITION_DIFFERENCE,
	PROFTRACE_PARTITION_DIFFERENCES,
	PROFTRACE_PARTITION_EQUAL,
	PROFTRACE_PARTITION_BY_FIELD,
	PROFTRACE_PARTITION_IMAGE,
	PROFTRACE_PARTITION_IMAGE_RANGE,
	PROFTRACE_PARTITION_PREIMAGE,
	PROFTRACE_PARTITION_PREIMAGE_RANGE,
	PROFTRACE_PARTITION_ASSOCIATION,
	PROFTRACE_PARTITION_WEIGHTS
};

/* Descriptions. They are kept for a tracer that attaches later, so call each once. */

/* This process is `node` of `node_count`. Flags: 0 or PROFTRACE_REALM_IDS. Call it first. */
PROFTRACE_API void proftrace_node(uint32_t node, uint32_t node_count, uint32_t flags);
PROFTRACE_API void proftrace_task_kind(uint32_t kind, const char *name);
PROFTRACE_API void proftrace_processor(uint64_t proc, uint32_t proc_kind);
PROFTRACE_API void proftrace_memory(uint64_t mem, uint32_t mem_kind, uint64_t capacity_bytes);
PROFTRACE_API void proftrace_affinity(uint64_t proc, uint64_t mem, uint32_t bandwidth,
				      uint32_t latency);

/* Class `tasks`. */

/* With proc 0, this thread is the processor. Beginning inside another task suspends that one. */
PROFTRACE_API void proftrace_task_begin(uint64_t task, uint32_t kind, uint64_t proc);
PROFTRACE_API void proftrace_task_end(uint64_t task);
/* The task blocks until `event`. It may resume on another thread. Task 0 is a thread outside any
 * task. */
PROFTRACE_API void proftrace_wait_begin(uint64_t task, uint64_t event);
/* With event 0, it has given up waiting, as after a time limit. */
PROFTRACE_API void proftrace_wait_end(uint64_t task, uint64_t event);

/* Class `deps`. */

/* Optional. It may come after the task's begin or end, where the id is only known afterwards. */
PROFTRACE_API void proftrace_task_create(uint64_t task, uint32_t kind, uint64_t precondition);
/* Optional: without it, a task is ready when its precondition has fired. */
PROFTRACE_API void proftrace_task_ready(uint64_t task);
/* `result` fires when all of `events` have. */
PROFTRACE_API void proftrace_event_merge(uint64_t result, const uint64_t *events, uint32_t count);
/* `event` fires now, or when `precondition` does. */
PROFTRACE_API void proftrace_event_trigger(uint64_t event, uint64_t precondition);
/* `event` fires now, as failed. */
PROFTRACE_API void proftrace_event_poison(uint64_t event);
/* One arrival, once `precondition` fires. `event` is the id that waiters use for this generation.
 */
PROFTRACE_API void proftrace_barrier_arrive(uint64_t event, uint64_t barrier, uint64_t generation,
					    uint64_t precondition);
/* `event` fires when the reservation is granted, no earlier than `precondition`. */
PROFTRACE_API void proftrace_reservation_acquire(uint64_t event, uint64_t reservation,
						 uint64_t precondition);
/* `result` fires when the first of `events` has. */
PROFTRACE_API void proftrace_completion_queue(uint64_t result, const uint64_t *events,
					      uint32_t count);
/* A task, copy, fill or partition that was created will never run. Its event fires as failed. */
PROFTRACE_API void proftrace_operation_cancel(uint64_t operation);

/* Class `effects`: work outside any processor, from its start until effect_done on any thread. */

PROFTRACE_API void proftrace_make_valid(uint64_t event, uint64_t index_space);
PROFTRACE_API void proftrace_fetch_metadata(uint64_t event, uint64_t instance);
PROFTRACE_API void proftrace_async_effect(uint64_t event, const char *name);
PROFTRACE_API void proftrace_effect_done(uint64_t event);

/* Class `data`. An operation is a copy, a fill or a partition. */

PROFTRACE_API void proftrace_instance_create(uint64_t instance, uint64_t mem, uint64_t size_bytes);
/* Optional, for a deferred instance: it is usable at `event`, which follows `precondition`. */
PROFTRACE_API void proftrace_instance_ready(uint64_t instance, uint64_t event,
					    uint64_t precondition);
PROFTRACE_API void proftrace_instance_destroy(uint64_t instance);
PROFTRACE_API void proftrace_copy_create(uint64_t copy, uint64_t src_instance,
					 uint64_t dst_instance, uint64_t size_bytes,
					 uint64_t precondition);
PROFTRACE_API void proftrace_fill_create(uint64_t fill, uint64_t dst_instance, uint64_t size_bytes,
					 uint64_t precondition);
PROFTRACE_API void proftrace_partition_create(uint64_t partition, uint32_t partition_kind,
					      uint64_t precondition);
/* Further instances that an operation reads and writes; either may be 0. */
PROFTRACE_API void proftrace_operation_instances(uint64_t operation, uint64_t src_instance,
						 uint64_t dst_instance);
/* Replaces the size, for a runtime that learns it later. Call it before the operation ends. */
PROFTRACE_API void proftrace_operation_size(uint64_t operation, uint64_t size_bytes);
PROFTRACE_API void proftrace_operation_begin(uint64_t operation);
PROFTRACE_API void proftrace_operation_end(uint64_t operation);
/* Instead of begin and end, for a runtime that learns the times afterwards. */
PROFTRACE_API void proftrace_operation_timeline(uint64_t operation, uint64_t ready_ns_ago,
						uint64_t start_ns_ago, uint64_t stop_ns_ago);

/* Class `ranges`. */

PROFTRACE_API void proftrace_range_begin(const char *name);
PROFTRACE_API void proftrace_range_end(void);
/* Ends a step or frame. */
PROFTRACE_API void proftrace_frame(void);

/* Whether a tracer wants this class now, so that costly arguments can be skipped when none does. */
PROFTRACE_API int proftrace_enabled(enum proftrace_class measurement);

#ifdef PROFTRACE_DISABLE
#include "proftrace/disabled.h"
#else
#include "proftrace/fire.h"
#endif

/* Profiling requests: proftrace_request() and the calls that collect its responses. */
#include "proftrace/request.h"

#endif
