/* Which processes and threads are traced, and following them through fork, exec and exit. */
#ifndef BPF_PROCESSES_H
#define BPF_PROCESSES_H

#include "rings.h"

/* From the PID, as the tracer sees it, to the process's key. Both sides add entries. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_PROCESSES);
	__type(key, __u32);
	__type(value, __u64);
} processes SEC(".maps");

/* Those of them in which the tracer has found probes, for --measure sched. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_PROCESSES);
	__type(key, __u32);
	__type(value, __u64);
} instrumented SEC(".maps");

/* By task_struct. Only a thread itself writes its entry, so the counts need no atomics. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DIRECT_THREADS);
	__type(key, __u64);
	__type(value, struct direct_thread);
} direct_threads SEC(".maps");

static __always_inline __u32 current_pid(void)
{
	if (settings.pid_namespace)
		return pid_in_namespace(bpf_get_current_task());
	return bpf_get_current_pid_tgid() >> 32;
}

static __always_inline bool current_matches(void)
{
	const void *task = current_task();
	__u64 comm[2] = { 0, 0 };

	if (settings.uid != ANY_USER && (__u32)bpf_get_current_uid_gid() != settings.uid)
		return false;
	if (settings.comm[0]) {
		const volatile __u64 *wanted = (const volatile __u64 *)settings.comm;

		read_process_name((char *)comm, task);
		if (comm[0] != wanted[0] || comm[1] != wanted[1])
			return false;
	}
	return !settings.cgroup || task_in_cgroup(task, settings.cgroup);
}

static __always_inline __u64 known_process(__u32 pid)
{
	const __u64 *key = bpf_map_lookup_elem(&processes, &pid);

	return key ? *key : 0;
}

static __always_inline __u64 add_process(__u32 pid)
{
	__u64 key = KEY_MAKE(pid, bpf_ktime_get_ns());

	/* Another thread, or the tracer, may be quicker. */
	if (!bpf_map_update_elem(&processes, &pid, &key, BPF_NOEXIST))
		notify(NOTICE_PROCESS, key, 0);
	key = known_process(pid);
	if (!key)
		COUNT_FAILURE(unowned);
	return key;
}

/* The key of the current process, or 0 if it is not traced. */
static __noinline __u64 current_process(void)
{
	__u32 pid = current_pid();
	__u64 key = known_process(pid);

	if (key || settings.follow != FOLLOW_MATCHES || !pid || !current_matches())
		return key;
	return add_process(pid);
}

static __noinline struct direct_thread *add_direct_thread(__u64 task)
{
	struct direct_thread fresh = { .process = current_process() };
	struct direct_thread *thread;

	if (!fresh.process)
		return NULL;
	fresh.tid = own_tid(current_task());
	bpf_map_update_elem(&direct_threads, &task, &fresh, BPF_ANY);
	thread = bpf_map_lookup_elem(&direct_threads, &task);
	if (!thread)
		COUNT_FAILURE(unowned);
	return thread;
}

/* NULL if the current process is not traced. */
static __always_inline struct direct_thread *current_direct_thread(void)
{
	__u64 task = bpf_get_current_task();
	struct direct_thread *thread = bpf_map_lookup_elem(&direct_threads, &task);

	return thread ? thread : add_direct_thread(task);
}

static __always_inline void end_direct_thread(void)
{
	__u64 task = bpf_get_current_task();
	const struct direct_thread *thread = bpf_map_lookup_elem(&direct_threads, &task);
	struct item *item;

	if (!thread)
		return;
	item = item_reserve(&lifetime_ring, ITEM_THREAD_EXIT, thread->process, thread->tid,
			    sizeof(thread->fired));
	if (item) {
		__builtin_memcpy(item + 1, thread->fired, sizeof(thread->fired));
		bpf_ringbuf_submit(item, BPF_RB_NO_WAKEUP);
	} else {
		COUNT_FAILURE(unowned);
	}
	bpf_map_delete_elem(&direct_threads, &task);
}

static __always_inline void end_process(__u32 pid, int status)
{
	__u64 key = known_process(pid);

	if (key && settings.classes & MEASURE_SCHED)
		bpf_map_delete_elem(&instrumented, &pid);
	/* Two threads may both find that they are the last. */
	if (key && !bpf_map_delete_elem(&processes, &pid))
		notify(NOTICE_EXIT, key, status);
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	const void *child = (const void *)context->args[1];
	__u32 pid = READ_INT(child, task_struct_tgid);

	if (settings.follow != FOLLOW_CHILDREN || pid != READ_INT(child, task_struct_pid) ||
	    !known_process(current_pid()))
		return 0;
	add_process(settings.pid_namespace ? pid_in_namespace(context->args[1]) : pid);
	return 0;
}

static __always_inline void notify_exec(__u32 kind, __u64 process, const void *binprm)
{
	const void *inode = READ_POINTER(READ_POINTER(binprm, linux_binprm_file), file_f_inode);
	const void *parent = READ_POINTER(current_task(), task_struct_real_parent);
	/* Checked at once, so that the two checks merge: Linux 6.1 sees a leak behind a second. */
	struct exec_notice *exec = notice_reserve(kind, process, 0, sizeof(*exec));

	if (!exec)
		return;
	exec->program.inode = READ_FIELD(__u64, inode, inode_i_ino);
	exec->program.parent = settings.pid_namespace ? pid_in_namespace((__u64)parent) :
							READ_INT(parent, task_struct_tgid);
	bpf_probe_read_kernel_str(exec->program.path, sizeof(exec->program.path),
				  READ_POINTER(binprm, linux_binprm_interp));
	bpf_ringbuf_submit(exec, 0);
}

SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context)
{
	bool by_leader = (__u32)context->args[1] == (__u32)bpf_get_current_pid_tgid();
	struct item *item;
	__u64 process;

	end_direct_thread();
	if (settings.follow == FOLLOW_MATCHES && !current_matches()) {
		end_process(current_pid(), -1);
		return 0;
	}
	process = current_process();
	if (!process)
		return 0;
	item = item_reserve(&lifetime_ring, ITEM_EXEC, process, 0, 0);
	if (item)
		bpf_ringbuf_submit(item, BPF_RB_NO_WAKEUP);
	notify_exec(by_leader ? NOTICE_EXEC : NOTICE_EXEC_BY_THREAD, process,
		    (const void *)context->args[2]);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int on_exit(struct bpf_raw_tracepoint_args *context __attribute__((unused)))
{
	const void *task = current_task();
	const void *signal = READ_POINTER(task, task_struct_signal);
	int status;

	end_direct_thread();
	if (READ_INT(signal, signal_struct_live))
		return 0;
	status = READ_INT(signal, signal_struct_group_exit_code);
	end_process(current_pid(), status ? status : (int)READ_INT(task, task_struct_exit_code));
	return 0;
}

#endif
