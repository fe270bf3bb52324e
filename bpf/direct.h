/* The direct transport: one record per hit, in the same layout as a staged one. */
#ifndef BPF_DIRECT_H
#define BPF_DIRECT_H

#include "arguments.h"
#include "processes.h"
#include "proftrace/shapes.h"

#define NUMBERS_BYTES (8ULL * (2 + PROFTRACE_MAX_ARGUMENTS))
#define RECORD_BYTES (8ULL * PROFTRACE_MAX_RECORD_WORDS)
#define NAME_BYTES (8ULL * PROFTRACE_NAME_WORDS)
#define PART_BYTES (8ULL * PROFTRACE_LIST_PART_WORDS)

struct direct_call {
	struct site_values site;
	__u64 process;
	__u64 sequence;
	__u64 tail; /* the address of the name, or of what is left of the list */
	__u64 list_length;
	__u32 tid;
	__u8 type, cls, numbers;
};

static __always_inline void finish_record(void *ring, struct item *item,
					  const struct direct_call *call, __u64 words, __u64 room)
{
	__u64 *record = (__u64 *)(item + 1);

	record[0] = PROFTRACE_RECORD_HEADER(call->type, words, call->cls, call->site.flags,
					    call->sequence);
	record[1] = 0;
	item->bytes = 8 * words;
	item_submit(ring, item, room);
}

static __always_inline bool send_numbers(void *ring, const struct direct_call *call)
{
	struct item *item =
		item_reserve(ring, ITEM_DIRECT, call->process, call->tid, NUMBERS_BYTES);

	if (!item)
		return false;
	__builtin_memcpy((__u64 *)(item + 1) + 2, call->site.values,
			 8ULL * PROFTRACE_MAX_ARGUMENTS);
	finish_record(ring, item, call, 2 + call->numbers, NUMBERS_BYTES);
	return true;
}

/* Returns 1, 0 if the ring is full, or -1 if the name is not resident and this is no last try. */
static __noinline int try_name(void *ring, struct direct_call *call, bool last_try)
{
	struct item *item = item_reserve(ring, ITEM_DIRECT, call->process, call->tid, RECORD_BYTES);
	__u64 numbers = call->numbers & 1;
	__u64 *record;
	long length;

	if (!item)
		return 0;
	record = (__u64 *)(item + 1);
	record[2] = call->site.values[0];
	length =
		bpf_probe_read_user_str(record + 2 + numbers, NAME_BYTES, (const void *)call->tail);
	if (length <= 0 && !last_try) {
		bpf_ringbuf_discard(item, BPF_RB_NO_WAKEUP);
		return -1;
	}
	if (length <= 0) {
		call->site.flags |=
			call->tail ? PROFTRACE_RECORD_UNREADABLE : PROFTRACE_RECORD_NULL;
		length = 1;
	}
	finish_record(ring, item, call, 2 + numbers + (__u64)(length + 7) / 8, RECORD_BYTES);
	return 1;
}

static __always_inline bool send_name(void *ring, struct direct_call *call)
{
	int sent = try_name(ring, call, !call->tail);

	if (sent >= 0)
		return sent;
	fault_in(call->tail, NAME_BYTES);
	return try_name(ring, call, true);
}

/* A part that is lost or unreadable leaves the list short, which the tracer sees and marks. */
static long send_list_part(__u32 index, struct direct_call *call)
{
	void *ring = this_cpu_ring();
	__u64 address = call->tail + index * PART_BYTES;
	struct item *item;
	__u64 *record;

	fault_in(address, PART_BYTES);
	item = ring ? item_reserve(ring, ITEM_DIRECT, call->process, call->tid, 16 + PART_BYTES) :
		      NULL;
	if (!item)
		return 1;
	record = (__u64 *)(item + 1);
	if (bpf_probe_read_user(record + 2, PART_BYTES, (const void *)address)) {
		bpf_ringbuf_discard(item, BPF_RB_NO_WAKEUP);
		return 1;
	}
	record[0] =
		PROFTRACE_RECORD_HEADER(PROFTRACE_RECORD_LIST_PART, 2 + PROFTRACE_LIST_PART_WORDS,
					call->cls, 0, call->sequence);
	record[1] = 0;
	item_submit(ring, item, 16 + PART_BYTES);
	return 0;
}

static __noinline bool send_list(void *ring, struct direct_call *call)
{
	__u64 length = call->list_length < PROFTRACE_MAX_LIST_LENGTH ? call->list_length :
								       PROFTRACE_MAX_LIST_LENGTH;
	__u64 parts = length ? (length - 1) / PROFTRACE_LIST_PART_WORDS : 0;
	__u64 last = call->tail + parts * PART_BYTES;
	__u64 bytes = 8 * (length - parts * PROFTRACE_LIST_PART_WORDS);
	struct item *item;
	__u64 *record;

	if (bytes)
		fault_in(last, bytes);
	bpf_loop(parts, send_list_part, call, 0);
	item = item_reserve(ring, ITEM_DIRECT, call->process, call->tid, RECORD_BYTES);
	if (!item)
		return false;
	record = (__u64 *)(item + 1);
	record[2] = call->site.values[0];
	record[3] = call->list_length;
	asm volatile("" : "+r"(bytes));
	if (bytes > PART_BYTES || bpf_probe_read_user(record + 4, bytes, (const void *)last))
		bytes = 0;
	finish_record(ring, item, call, 4 + bytes / 8, RECORD_BYTES);
	return true;
}

/* After the record, so that the tracer finds a record for every call that it sees counted. */
static __always_inline void count_call(struct direct_thread *thread, __u32 cls, bool sent)
{
	if (DIRECT_LANE(cls))
		thread->fired[1]++;
	else
		thread->fired[0]++;
	if (!sent)
		COUNT_FAILURE(direct);
}

static __always_inline __u64 next_sequence(const struct direct_thread *thread, __u32 cls)
{
	__u64 descriptions = *(const volatile __u64 *)&thread->fired[0];
	__u64 events = *(const volatile __u64 *)&thread->fired[1];

	return (DIRECT_LANE(cls) ? events : descriptions) + 1;
}

/* Returns NULL if the current process is not traced. */
static __always_inline struct direct_thread *begin_call(const struct site_spec *spec,
							struct direct_call *call)
{
	struct direct_thread *thread = current_direct_thread();

	if (!thread)
		return NULL;
	call->process = thread->process;
	call->tid = thread->tid;
	call->type = spec->type;
	call->cls = spec->cls;
	call->numbers = spec->numbers;
	call->sequence = next_sequence(thread, spec->cls);
	return thread;
}

static __always_inline void send_direct(const struct site_spec *spec, struct direct_call *call)
{
	struct direct_thread *thread = begin_call(spec, call);
	void *ring = this_cpu_ring();
	bool sent = false;

	if (!thread)
		return;
	call->tail = call->site.values[spec->numbers & 1];
	call->list_length = call->site.values[2];
	if (ring && spec->tail == PROFTRACE_TAIL_NONE)
		sent = send_numbers(ring, call);
	else if (ring && spec->tail == PROFTRACE_TAIL_NAME)
		sent = send_name(ring, call);
	else if (ring)
		sent = send_list(ring, call);
	count_call(thread, spec->cls, sent);
}

/* A thread with no slot has built the record itself. Here it gets its number. */
static __always_inline void hand_over_one(const struct site_values *site)
{
	__u64 bytes = site->values[1];
	struct direct_thread *thread;
	struct item *item = NULL;
	__u64 header = 0;
	__u32 cls;
	void *ring;

	fault_in(site->values[0], bytes);
	bpf_probe_read_user(&header, sizeof(header), (const void *)site->values[0]);
	cls = PROFTRACE_RECORD_CLASS(header);
	if (!header || !(settings.classes >> cls & 1) || !(thread = current_direct_thread()))
		return;
	ring = this_cpu_ring();
	if (ring)
		item = item_reserve(ring, ITEM_DIRECT, thread->process, thread->tid, RECORD_BYTES);
	if (item) {
		__u64 *record = (__u64 *)(item + 1);

		asm volatile("" : "+r"(bytes));
		if (bytes > RECORD_BYTES ||
		    bpf_probe_read_user(record, bytes, (const void *)site->values[0]))
			bytes = 0;
		record[0] =
			header | PROFTRACE_RECORD_HEADER(0, 0, 0, 0, next_sequence(thread, cls));
		item->bytes = bytes & ~7ULL;
		item_submit(ring, item, RECORD_BYTES);
	}
	if (PROFTRACE_RECORD_TYPE(header) < PROFTRACE_RECORD_LIST_PART)
		count_call(thread, cls, item);
}

#endif
