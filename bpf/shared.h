/* What the BPF programs and the tracer share. Both are built together, so this may change freely.
 */
#ifndef BPF_SHARED_H
#define BPF_SHARED_H

#include <stdint.h>

#include "proftrace/abi.h"

#define MAX_SITE_SPECS 8192
#define MAX_PROCESSES 32768
#define MAX_DIRECT_THREADS 16384
#define MAX_SITE_ARGUMENTS 6
/* A ring wakes the drain when it is this part full. */
#define RING_WAKE_FRACTION 4

/* A process's key is its PID with a time above it, so that a reused PID is another process. */
#define KEY_PID_BITS 22
#define KEY_MAKE(pid, time_ns) ((uint64_t)(time_ns) << KEY_PID_BITS | (pid))
#define KEY_PID(key) ((uint32_t)(key) & ((1U << KEY_PID_BITS) - 1))

enum follow_mode {
	FOLLOW_NOTHING,
	FOLLOW_CHILDREN,
	FOLLOW_MATCHES, /* every process that passes the filters */
};

#define ANY_USER UINT32_MAX

/* Measurements that are no class of probes. They share a mask with the classes. */
#define MEASURE_SCHED (1U << PROFTRACE_MAX_CLASSES)
#define MEASURE_STACKS (2U << PROFTRACE_MAX_CLASSES)

/* X(structure, member, whether every kernel has it) */
/* clang-format off */
#define KERNEL_FIELDS(X) \
	X(task_struct, pid, 1) \
	X(task_struct, tgid, 1) \
	X(task_struct, exit_code, 1) \
	X(task_struct, mm, 1) \
	X(task_struct, group_leader, 1) \
	X(task_struct, real_parent, 1) \
	X(task_struct, thread_pid, 1) \
	X(task_struct, signal, 1) \
	X(task_struct, comm, 1) \
	X(task_struct, thread, 1) \
	X(task_struct, cgroups, 0) \
	X(thread_struct, fsbase, 0) \
	X(linux_binprm, interp, 1) \
	X(linux_binprm, file, 1) \
	X(file, f_inode, 1) \
	X(inode, i_ino, 1) \
	X(signal_struct, live, 1) \
	X(signal_struct, group_exit_code, 1) \
	X(pid, level, 1) \
	X(pid, numbers, 1) \
	X(upid, nr, 1) \
	X(upid, ns, 1) \
	X(pid_namespace, ns, 1) \
	X(ns_common, inum, 1) \
	X(css_set, dfl_cgrp, 0) \
	X(cgroup, self, 0) \
	X(cgroup, kn, 0) \
	X(cgroup_subsys_state, parent, 0) \
	X(cgroup_subsys_state, cgroup, 0) \
	X(kernfs_node, id, 0)
/* clang-format on */

#define KERNEL_FIELD_OFFSET(structure, member, needed) uint32_t structure##_##member;
struct kernel_layout {
	KERNEL_FIELDS(KERNEL_FIELD_OFFSET)
	uint32_t upid_bytes;
};

/* Fixed before the programs load, so that the verifier drops what is not needed. */
struct bpf_settings {
	uint64_t pid_namespace;	 /* the tracer's; 0 for the initial one */
	uint64_t cgroup;	 /* or 0 */
	uint64_t wake_bytes;	 /* a ring this full wakes the drain */
	int64_t clock_offset_ns; /* of the tracer's time namespace */
	uint32_t follow;
	uint32_t classes; /* a bit for each that was asked for */
	uint32_t uid;
	uint32_t has_spans;
	char comm[16]; /* or empty */
	struct kernel_layout layout;
};

/* Counts of what did not fit. */
struct bpf_failures {
	uint64_t direct;   /* direct events; their threads' counters say whose */
	uint64_t segments; /* stages; the gaps in their numbers say how many events */
	uint64_t notices;
	uint64_t measurements; /* stacks, and times off the CPU */
	uint64_t unowned;      /* events of threads and processes past the limits above */
};

enum item_kind {
	ITEM_SEGMENT,	  /* payload: a proftrace_segment and its records */
	ITEM_DIRECT,	  /* payload: one record */
	ITEM_COUNTS,	  /* payload: a direct thread's `fired` */
	ITEM_THREAD_EXIT, /* the same, for the last time */
	ITEM_EXEC,
	ITEM_OFF_CPU,	   /* payload: off_cpu; the item is timed at its end */
	ITEM_STACK,	   /* payload: the start of a stack_copy */
	ITEM_KERNEL_KINDS, /* the tracer's own kinds follow */
};

/* Starts everything in a ring. Its payload follows. */
struct item {
	uint16_t kind;
	uint16_t bytes; /* of the payload; a multiple of 8 */
	uint32_t tid;	/* in the thread's own PID namespace */
	uint64_t process;
	uint64_t time_ns; /* the tracer's CLOCK_MONOTONIC */
};

/* A thread numbers its direct descriptions and its direct events apart. */
#define DIRECT_LANES 2
#define DIRECT_LANE(cls) ((cls) != PROFTRACE_CLASS_ALWAYS)

struct direct_thread {
	uint64_t process;
	uint64_t fired[DIRECT_LANES];
	uint32_t tid;
	uint32_t unused;
};

/* Types of direct records that only the programs make. An end's one number is its span. */
#define RECORD_SPAN_BEGIN 251
#define RECORD_SPAN_END 252
#define SPAN_MAX_TEXTS 3

/* The texts follow, each with its NUL. */
struct span_record {
	uint64_t header, time;
	uint8_t span;
	uint8_t count;
	uint8_t is_signed, texts; /* a bit for each argument */
	uint8_t unused[4];
	uint64_t values[MAX_SITE_ARGUMENTS];
};

struct off_cpu {
	uint64_t since_ns;
	uint64_t preempted;
	char taker[16];
};

#define STACK_PAGE_BYTES 4096
#define STACK_PAGES 5

struct stack_copy {
	uint64_t registers[34]; /* as in pt_regs */
	uint64_t address;	/* of the page with the stack pointer */
	uint64_t readable;	/* a bit for each page */
	char pages[STACK_PAGES][STACK_PAGE_BYTES];
};

enum notice_kind {
	NOTICE_PROCESS, /* it is now traced, or has made a block */
	NOTICE_EXEC,
	NOTICE_EXEC_BY_THREAD,
	NOTICE_EXIT,
};

/* Tells the tracer to look at a process. */
struct notice {
	uint64_t process;
	uint64_t time_ns;
	uint32_t kind;
	int32_t status; /* of an exit, as from wait(); -1 if it merely stopped matching */
	char comm[16];
};

/* Enough to find a program's file once its process has gone. */
struct program_name {
	uint64_t inode;
	uint32_t parent;
	char path[228]; /* as given to exec */
};

struct exec_notice {
	struct notice notice;
	struct program_name program;
};

enum site_role {
	SITE_IDLE, /* attached only for its semaphore or its breakpoint */
	SITE_HAND_OVER,
	SITE_HAND_OVER_ONE,
	SITE_DIRECT,
	SITE_SPAN,
	SITE_STACK,
};

/* A site's cookie is its role, with the index of its spec above it. */
#define COOKIE_MAKE(role, spec) ((uint64_t)(spec) << 8 | (role))
#define COOKIE_ROLE(cookie) ((uint8_t)(cookie))
#define COOKIE_SPEC(cookie) ((uint32_t)((cookie) >> 8))

/* Registers are numbered by their place in pt_regs. This one is always zero. */
#define REGISTER_NONE 33
#define REGISTER_SLOTS 34

/* base + (index << scale) + offset is the value, or with `in_memory` its address. */
struct site_argument {
	int64_t offset;
	uint8_t base, index, scale;
	uint8_t in_memory;
	uint8_t per_thread; /* the thread pointer is added too */
	uint8_t unused[7];
	uint8_t bytes;
	uint8_t is_signed;
	uint8_t shift;	/* 8 for a register such as %ah */
	uint8_t narrow; /* the probe takes it as a uint32_t */
};

struct site_spec {
	uint8_t type, cls;
	uint8_t count; /* of arguments */
	uint8_t numbers, tail;
	uint8_t span;
	uint8_t texts; /* of a span: a bit for each argument to read as text */
	uint8_t unused;
	struct site_argument arguments[MAX_SITE_ARGUMENTS];
};

#endif
