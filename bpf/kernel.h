/* The settings, and reading the kernel's own structures at the offsets that they give. */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "shared.h"

const volatile struct bpf_settings settings SEC(".rodata.settings") = { 0 };

/* The context of a uprobe. Only its leading words, the registers, are read. */
#ifdef __TARGET_ARCH_arm64
#define CONTEXT_WORDS 33
#else
#define CONTEXT_WORDS 20
#endif

struct pt_regs {
	__u64 words[CONTEXT_WORDS];
};

#define MAX_NESTING 32

/* `field` is a member of kernel_layout, such as task_struct_tgid. */
#define FIELD_AT(object, field) ((const char *)(object) + settings.layout.field)
#define READ_FIELD(type, object, field)                                                            \
	({                                                                                         \
		type field_value = 0;                                                              \
		bpf_probe_read_kernel(&field_value, sizeof(field_value), FIELD_AT(object, field)); \
		field_value;                                                                       \
	})
#define READ_INT(object, field) READ_FIELD(__u32, object, field)
#define READ_POINTER(object, field) READ_FIELD(const void *, object, field)

static __always_inline const void *current_task(void)
{
	return (const void *)bpf_get_current_task();
}

static __always_inline void read_process_name(char name[16], const void *task)
{
	bpf_probe_read_kernel_str(
		name, 16, FIELD_AT(READ_POINTER(task, task_struct_group_leader), task_struct_comm));
}

static __always_inline const void *pid_at_level(const void *pid, __u64 level)
{
	return FIELD_AT(pid, pid_numbers) + level * settings.layout.upid_bytes;
}

/* The id that the thread knows itself by. */
static __always_inline __u32 own_tid(const void *task)
{
	const void *pid = READ_POINTER(task, task_struct_thread_pid);

	return READ_INT(pid_at_level(pid, READ_INT(pid, pid_level)), upid_nr);
}

/* The task's PID in the tracer's namespace, which is not the initial one; 0 if it has none. */
static __noinline __u32 pid_in_namespace(__u64 task)
{
	const void *leader = READ_POINTER(task, task_struct_group_leader);
	const void *pid = READ_POINTER(leader, task_struct_thread_pid);
	__u32 levels = READ_INT(pid, pid_level);

	for (__u32 level = 0; level <= levels && level < MAX_NESTING; level++) {
		const void *number = pid_at_level(pid, level);
		const void *namespace = READ_POINTER(number, upid_ns);

		if (READ_INT(FIELD_AT(namespace, pid_namespace_ns), ns_common_inum) ==
		    settings.pid_namespace)
			return READ_INT(number, upid_nr);
	}
	return 0;
}

static __always_inline bool task_in_cgroup(const void *task, __u64 id)
{
	const void *set = READ_POINTER(task, task_struct_cgroups);
	const void *group = READ_POINTER(set, css_set_dfl_cgrp);

	for (int depth = 0; group && depth < MAX_NESTING; depth++) {
		const void *node = READ_POINTER(group, cgroup_kn);
		const void *parent;

		if (READ_FIELD(__u64, node, kernfs_node_id) == id)
			return true;
		parent = READ_POINTER(FIELD_AT(group, cgroup_self), cgroup_subsys_state_parent);
		group = READ_POINTER(parent, cgroup_subsys_state_cgroup);
	}
	return false;
}

#endif
