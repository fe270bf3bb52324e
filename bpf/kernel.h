/* The few kernel types that we read. libbpf finds each field in the running kernel's BTF. */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

typedef struct {
	int counter;
} atomic_t;

struct signal_struct {
	atomic_t live;
	int group_exit_code;
};

struct kernfs_node {
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup_subsys_state *parent;
	struct cgroup *cgroup;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct mm_struct;

struct thread_struct {
	unsigned long fsbase;
};

struct task_struct {
	struct thread_struct thread;
	int pid, tgid;
	int exit_code;
	struct mm_struct *mm;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct signal_struct *signal;
	struct css_set *cgroups;
	char comm[16];
};

#pragma clang attribute pop

/* The context of a uprobe. Only its leading words, the registers, are read. */
#ifdef __TARGET_ARCH_arm64
#define CONTEXT_WORDS 33
#else
#define CONTEXT_WORDS 20
#endif

struct pt_regs {
	__u64 words[CONTEXT_WORDS];
};

#define MAX_NAMESPACE_DEPTH 32

static __always_inline struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

static __always_inline struct upid *pid_at_level(struct pid *pid, __u64 level)
{
	return (struct upid *)((char *)pid + bpf_core_field_offset(struct pid, numbers) +
			       level * bpf_core_type_size(struct upid));
}

/* The id that the thread knows itself by. */
static __always_inline __u32 own_tid(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	struct upid *number = pid_at_level(pid, BPF_CORE_READ(pid, level));

	return BPF_CORE_READ(number, nr);
}

/* The task's PID in a namespace, or 0 if it has none there. */
static __always_inline __u32 pid_in_namespace(struct task_struct *task, __u64 namespace)
{
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	__u32 levels = BPF_CORE_READ(pid, level);

	for (__u32 level = 0; level <= levels && level < MAX_NAMESPACE_DEPTH; level++) {
		struct upid *number = pid_at_level(pid, level);

		if (BPF_CORE_READ(number, ns, ns.inum) == namespace)
			return BPF_CORE_READ(number, nr);
	}
	return 0;
}

static __always_inline bool task_in_cgroup(struct task_struct *task, __u64 id)
{
	struct cgroup *group = BPF_CORE_READ(task, cgroups, dfl_cgrp);

	for (int depth = 0; group && depth < 32; depth++) {
		if (BPF_CORE_READ(group, kn, id) == id)
			return true;
		group = BPF_CORE_READ(group, self.parent, cgroup);
	}
	return false;
}

#endif
