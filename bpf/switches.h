/* --measure sched: the times that a traced thread was off its CPU. */
#ifndef BPF_SWITCHES_H
#define BPF_SWITCHES_H

#include "processes.h"

#define TASK_DEAD 0x80

struct absence {
	struct off_cpu off_cpu;
	__u64 process;
	__u32 tid;
	__u32 taker_is_kernel;
};

/* Traced threads that are off their CPU now, by task_struct. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DIRECT_THREADS);
	__type(key, __u64);
	__type(value, struct absence);
} absences SEC(".maps");

static __always_inline void leave_cpu(struct task_struct *task, struct task_struct *taker,
				      bool preempted)
{
	__u32 pid = settings.pid_namespace ? pid_in_namespace(task, settings.pid_namespace) :
					     (__u32)task->tgid;
	const __u64 *process = bpf_map_lookup_elem(&instrumented, &pid);
	struct absence absence;

	if (!process)
		return;
	absence = (struct absence){
		{ now_ns(), preempted, "" }, *process, own_tid(task), !taker->mm
	};
	if (preempted)
		BPF_CORE_READ_STR_INTO(&absence.off_cpu.taker, taker, group_leader, comm);
	if (bpf_map_update_elem(&absences, &task, &absence, BPF_ANY))
		COUNT_FAILURE(measurements);
}

static __always_inline void return_to_cpu(struct task_struct *task, struct task_struct *giver)
{
	struct absence *absence = bpf_map_lookup_elem(&absences, &task);
	struct item *item = NULL;
	void *ring;

	if (!absence)
		return;
	/* A kernel thread takes the CPU only briefly, so the one that gives it back had it longer.
	 */
	if (absence->off_cpu.preempted && absence->taker_is_kernel && giver->mm)
		BPF_CORE_READ_STR_INTO(&absence->off_cpu.taker, giver, group_leader, comm);
	ring = this_cpu_ring();
	if (ring)
		item = item_reserve(ring, ITEM_OFF_CPU, absence->process, absence->tid,
				    sizeof(absence->off_cpu));
	if (item) {
		*(struct off_cpu *)(item + 1) = absence->off_cpu;
		item_submit(ring, item, sizeof(absence->off_cpu));
	} else {
		COUNT_FAILURE(measurements);
	}
	bpf_map_delete_elem(&absences, &task);
}

/* It runs at every switch on the machine. With BTF, an untraced one costs two failed look-ups. */
SEC("tp_btf/sched_switch")
int on_switch(__u64 *context)
{
	struct task_struct *previous = (struct task_struct *)context[1];
	struct task_struct *next = (struct task_struct *)context[2];
	__u32 state = context[3];

	if (previous->mm && !(state & TASK_DEAD))
		leave_cpu(previous, next, (bool)context[0] || !state);
	if (next->mm)
		return_to_cpu(next, previous);

	return 0;
}

#endif
