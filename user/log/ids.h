/* The shapes of ids in a log, which are Realm's, and the values of its enumerations. */
#ifndef LOG_IDS_H
#define LOG_IDS_H

#include <stdbool.h>
#include <stdint.h>

#define LOG_MAX_NODE 0xffffU
#define LOG_MAX_GENERATION 0xfffffU

enum log_proc_kind {
	LOG_PROC_EXTERNAL,
	LOG_PROC_GPU,
	LOG_PROC_CPU,
	LOG_PROC_UTILITY,
	LOG_PROC_IO,
	LOG_PROC_GROUP,
	LOG_PROC_SET,
	LOG_PROC_OPENMP,
	LOG_PROC_PYTHON,
	LOG_PROC_KIND_COUNT,
};

#define LOG_MEM_SYSTEM 2U
#define LOG_MEM_KIND_COUNT 15U /* kind 0 cannot hold an instance */
#define LOG_PART_OP_COUNT 16U
#define LOG_DIM_KIND_COUNT 28U
#define LOG_PRIVILEGE_REDUCE 4U

/* In our logs, the processor index of the first row that stands for a thread. */
#define LOG_FIRST_THREAD_INDEX 0x800U

/* Models number their events from 1 up; those from here on are left to the filters that mend. */
#define LOG_FIRST_MENDED_EVENT (UINT64_C(0x7f) << 40)

static inline uint64_t log_proc_id(uint64_t node, uint64_t index)
{
	return UINT64_C(0x1d) << 56 | node << 40 | index;
}

static inline uint64_t log_mem_id(uint64_t node, uint64_t index)
{
	return UINT64_C(0x1e) << 56 | node << 40 | index;
}

/* `serial` has 47 bits. */
static inline uint64_t log_event_id(uint64_t node, uint64_t serial)
{
	return UINT64_C(1) << 63 | node << 47 | serial;
}

/* `index` has 24 bits. Generations start at 1. */
static inline uint64_t log_barrier_id(uint64_t node, uint64_t index, uint64_t generation)
{
	return UINT64_C(2) << 60 | node << 44 | index << 20 | generation;
}

static inline bool log_is_barrier(uint64_t event)
{
	return event >> 60 == 2;
}

static inline uint64_t log_generation(uint64_t barrier)
{
	return barrier & LOG_MAX_GENERATION;
}

/* The node of a processor or a memory. */
static inline uint64_t log_owner_node(uint64_t id)
{
	return id >> 40 & LOG_MAX_NODE;
}

static inline uint64_t log_event_node(uint64_t event)
{
	return event >> (log_is_barrier(event) ? 44 : 47) & LOG_MAX_NODE;
}

#endif
