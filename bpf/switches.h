/* --measure sched: the times that a traced thread was off its CPU. */
#ifndef BPF_SWITCHES_H
#define BPF_SWITCHES_H

#include "processes.h"

#define TASK_DEAD 0x80
/* The tracepoint's arguments are typed, so the verifier lets them be read without a call. */
#define TGID_OF(task) (*(const __u32 *)FIELD_AT(task, task_struct_tgid))
#define IS_USER(task) (*(const void *const *)FIELD_AT(task, task_struct_mm) != NULL)

struct absence {
	struct off_cpu off_cpu;
	__u64 process;
	__u32 tid;
	/* A running vote, by time, for the process that has had the CPU longest. */
	__u32 leading_tgid;
	__u64 lead_ns;
};

/* Traced threads that are off their CPU now, by task_struct. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DIRECT_THREADS);
	__type(key, __u64);
	__type(value, struct absence);
} absences SEC(".maps");

struct cpu_state {
	__u64 preempted; /* the traced thread that last lost this CPU against its will, or 0 */
	__u64 switched_ns;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu_state);
} cpu_states SEC(".maps");

/* Whoever takes the CPU first, such as a kernel thread or our own drain, may keep it only briefly.
 */
static __always_inline void credit_turn(struct cpu_state *cpu, const void *task)
{
	struct absence *absence = bpf_map_lookup_elem(&absences, &cpu->preempted);
	__u64 time_ns = now_ns();
	__u64 turn_ns = time_ns - cpu->switched_ns;

	cpu->switched_ns = time_ns;
	if (!absence || !absence->off_cpu.preempted) {
		cpu->preempted = 0;
	} else if (absence->leading_tgid == TGID_OF(task)) {
		absence->lead_ns += turn_ns;
	} else if (absence->lead_ns >= turn_ns) {
		absence->lead_ns -= turn_ns;
	} else {
		absence->leading_tgid = TGID_OF(task);
		absence->lead_ns = turn_ns - absence->lead_ns;
		read_process_name(absence->off_cpu.taker, task);
	}
}

static __always_inline void leave_cpu(struct cpu_state *cpu, const void *task, const void *taker,
				      bool preempted)
{
	__u32 pid = settings.pid_namespace ? pid_in_namespace((__u64)task) : TGID_OF(task);
	const __u64 *process = bpf_map_lookup_elem(&instrumented, &pid);
	struct absence absence;

	if (!process)
		return;
	absence = (struct absence){
		{ now_ns(), preempted, "" }, *process, own_tid(task), TGID_OF(taker), 0
	};
	if (preempted) {
		read_process_name(absence.off_cpu.taker, taker);
		*cpu = (struct cpu_state){ (__u64)task, absence.off_cpu.since_ns };
	}
	if (bpf_map_update_elem(&absences, &task, &absence, BPF_ANY))
		COUNT_FAILURE(measurements);
}

static __always_inline void return_to_cpu(const void *task)
{
	struct absence *absence = bpf_map_lookup_elem(&absences, &task);
	struct item *item = NULL;
	void *ring;

	if (!absence)
		return;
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
	const void *previous = (const void *)context[1];
	const void *next = (const void *)context[2];
	__u32 state = context[3];
	__u32 zero = 0;
	struct cpu_state *cpu = bpf_map_lookup_elem(&cpu_states, &zero);

	if (!cpu)
		return 0;
	if (cpu->preempted)
		credit_turn(cpu, previous);
	if (IS_USER(previous) && !(state & TASK_DEAD))
		leave_cpu(cpu, previous, next, (bool)context[0] || !state);
	if (IS_USER(next))
		return_to_cpu(next);

	return 0;
}

#endif
