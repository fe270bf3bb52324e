/* The staged transport: copying a handed-over segment into this CPU's ring. */
#ifndef BPF_STAGED_H
#define BPF_STAGED_H

#include "arguments.h"
#include "processes.h"

#define SHORT_SEGMENT_BYTES 1024

enum {
	SENT,
	RING_FULL,
	NOT_RESIDENT,
};

static __always_inline int copy_segment(void *ring, __u64 process, __u64 address, __u64 bytes,
					__u64 room)
{
	struct item *item = item_reserve(ring, ITEM_SEGMENT, process, 0, room);
	const struct proftrace_segment *segment;
	bool first;

	if (!item)
		return RING_FULL;
	asm volatile("" : "+r"(bytes));
	if (bytes > room || bpf_probe_read_user(item + 1, bytes, (const void *)address)) {
		bpf_ringbuf_discard(item, BPF_RB_NO_WAKEUP);
		return NOT_RESIDENT;
	}
	item->bytes = bytes & ~7ULL;
	segment = (const struct proftrace_segment *)(item + 1);
	first = !segment->position;
	item_submit(ring, item, room);
	if (first)
		notify(NOTICE_PROCESS, process, 0);
	return SENT;
}

static __noinline int send_segment(__u64 process, __u64 address, __u64 bytes)
{
	void *ring = this_cpu_ring();

	if (!ring)
		return RING_FULL;
	if (bytes <= SHORT_SEGMENT_BYTES)
		return copy_segment(ring, process, address, bytes, SHORT_SEGMENT_BYTES);
	return copy_segment(ring, process, address, bytes, PROFTRACE_SEGMENT_BYTES);
}

static __always_inline void hand_over(const struct site_values *site)
{
	__u64 process = current_process();
	int result;

	if (!process)
		return;
	result = send_segment(process, site->values[0], site->values[1]);
	/* Swap or NUMA balancing can take a page away at any time. */
	if (result == NOT_RESIDENT) {
		fault_in(site->values[0], site->values[1]);
		result = send_segment(process, site->values[0], site->values[1]);
	}
	if (result != SENT)
		COUNT_FAILURE(segments);
}

#endif
