/* Another provider's probes, as the begins and ends of spans. */
#ifndef BPF_SPANS_H
#define BPF_SPANS_H

#include "direct.h"

#define SPAN_ROOM (sizeof(struct span_record) + SPAN_MAX_TEXTS * NAME_BYTES)

/* Appends the text at `address`, or an empty one, and returns the new length. */
static __always_inline __u64 append_text(struct span_record *record, __u64 at, __u64 address,
					 __u32 argument)
{
	long length;

	asm volatile("" : "+r"(at));
	if (at > (SPAN_MAX_TEXTS - 1) * NAME_BYTES)
		return at;
	length = bpf_probe_read_user_str((char *)(record + 1) + at, NAME_BYTES,
					 (const void *)address);
	if (length <= 0)
		return at;
	record->texts |= 1 << argument;
	return at + length;
}

/* Returns 1, 0 if the ring is full, or -1 if a text is not resident and this is no last try. */
static __noinline int try_span(void *ring, const struct site_spec *spec, struct direct_call *call,
			       bool last_try)
{
	struct item *item = item_reserve(ring, ITEM_DIRECT, call->process, call->tid, SPAN_ROOM);
	struct span_record *record;
	__u64 length = 0;

	if (!item)
		return 0;
	record = (struct span_record *)(item + 1);
	*record = (struct span_record){ .span = spec->span, .count = spec->count };
#pragma unroll
	for (int i = 0; i < MAX_SITE_ARGUMENTS; i++) {
		record->values[i] = call->site.values[i];
		record->is_signed |= (spec->arguments[i].is_signed & 1) << i;
		if (spec->texts >> i & 1)
			length = append_text(record, length, call->site.values[i], i);
	}
	if (record->texts != spec->texts && !last_try) {
		bpf_ringbuf_discard(item, BPF_RB_NO_WAKEUP);
		return -1;
	}
	finish_record(ring, item, call, (sizeof(*record) + length + 7) / 8, SPAN_ROOM);
	return 1;
}

static __always_inline bool send_span_begin(void *ring, const struct site_spec *spec,
					    struct direct_call *call)
{
	int sent = try_span(ring, spec, call, false);

	if (sent >= 0)
		return sent;
#pragma unroll
	for (int i = 0; i < MAX_SITE_ARGUMENTS; i++)
		if (spec->texts >> i & 1)
			fault_in(call->site.values[i], NAME_BYTES);
	return try_span(ring, spec, call, true);
}

static __always_inline void send_span(const struct site_spec *spec, struct direct_call *call)
{
	struct direct_thread *thread = begin_call(spec, call);
	void *ring = this_cpu_ring();
	bool sent = false;

	if (!thread)
		return;
	if (ring && spec->type == RECORD_SPAN_BEGIN) {
		sent = send_span_begin(ring, spec, call);
	} else if (ring) {
		call->site.values[0] = spec->span;
		sent = send_numbers(ring, call);
	}
	count_call(thread, spec->cls, sent);
}

#endif
