/* The rings through which everything leaves the kernel. */
#ifndef BPF_RINGS_H
#define BPF_RINGS_H

#include "kernel.h"
#include "shared.h"

struct bpf_failures failures SEC(".data.failures") = { 0 };

/* Atomic: these are shared, and even on one CPU another traced thread can preempt us. */
#define COUNT_FAILURE(field) __sync_fetch_and_add(&failures.field, 1)

struct cpu_ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 65536);
};

/* The tracer sizes this, and fills it with one ring per CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, struct cpu_ring);
} cpu_rings SEC(".maps");

/* Items on exits and execs, apart so that a flood of events cannot crowd them out. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 19);
} lifetime_ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} notice_ring SEC(".maps");

static __always_inline __u64 now_ns(void)
{
	return bpf_ktime_get_ns() + settings.clock_offset_ns;
}

static __always_inline void *this_cpu_ring(void)
{
	__u32 cpu = bpf_get_smp_processor_id();

	return bpf_map_lookup_elem(&cpu_rings, &cpu);
}

/*
 * A reservation blocks its ring until it is submitted, so nothing between the two may sleep. Its
 * size must be a constant, and its bytes are not cleared.
 */
static __always_inline struct item *item_reserve(void *ring, __u32 kind, __u64 process, __u32 tid,
						 __u64 payload_bytes)
{
	struct item *item = bpf_ringbuf_reserve(ring, sizeof(*item) + payload_bytes, 0);

	if (item)
		*item = (struct item){ kind, payload_bytes, tid, process, now_ns() };
	return item;
}

/* The drain runs on a timer. Waking it costs the traced thread, so only a filling ring does. */
static __always_inline void item_submit(void *ring, struct item *item, __u64 reserved_bytes)
{
	__u64 past_mark = bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) - settings.wake_bytes;

	bpf_ringbuf_submit(item, past_mark < 2 * (sizeof(*item) + reserved_bytes) ?
					 BPF_RB_FORCE_WAKEUP :
					 BPF_RB_NO_WAKEUP);
}

static __always_inline void *notice_reserve(__u32 kind, __u64 process, int status, __u64 bytes)
{
	struct notice *notice = bpf_ringbuf_reserve(&notice_ring, bytes, 0);

	if (!notice) {
		COUNT_FAILURE(notices);
		return NULL;
	}
	*notice = (struct notice){ process, now_ns(), kind, status, "" };
	read_process_name(notice->comm, current_task());
	return notice;
}

static __always_inline void notify(__u32 kind, __u64 process, int status)
{
	struct notice *notice = notice_reserve(kind, process, status, sizeof(*notice));

	if (notice)
		bpf_ringbuf_submit(notice, 0);
}

#endif
