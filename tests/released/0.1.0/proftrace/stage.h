/* The staged transport: records collect in the thread's slot, and one USDT hit hands them over. */
#ifndef PROFTRACE_STAGE_H
#define PROFTRACE_STAGE_H

#include "record.h"
#include "site.h"
#include "state.h"

PROFTRACE_API uint64_t *proftrace_stage_at(struct proftrace_slot *slot, uint64_t position)
{
	return &slot->stage[position % PROFTRACE_STAGE_BYTES / 8];
}

/* Hands over the whole current segment. The tracer skips what it has already seen. */
PROFTRACE_HAS_SITE PROFTRACE_OUT_OF_LINE void proftrace_hand_over(struct proftrace_slot *slot)
{
	uint64_t head = PROFTRACE_ACQUIRE(slot->head);
	uint64_t bytes = head % PROFTRACE_SEGMENT_BYTES;

	if (bytes)
		PROFTRACE_SITE("hand_over", hand_over, 2,
			       (uintptr_t)proftrace_stage_at(slot, head - bytes), bytes, 0, 0, 0);
	/* Here, a linker keeps them for as long as it keeps any probe. */
	PROFTRACE_CLASSES(PROFTRACE_ENABLE_SITE)
}

/* Moves the head to the start of an empty segment, and returns it. */
PROFTRACE_API uint64_t proftrace_stage_leave(struct proftrace_slot *slot)
{
	uint64_t head = (slot->head + PROFTRACE_SEGMENT_BYTES - 1) &
			~(uint64_t)(PROFTRACE_SEGMENT_BYTES - 1);

	proftrace_hand_over(slot);
	/* A reader must see the head move before any old byte changes. */
	PROFTRACE_RELEASE(slot->head, head);
	PROFTRACE_STORE_FENCE();
	return head;
}

/* Starts the next segment, and returns the position of its first record. */
PROFTRACE_OUT_OF_LINE uint64_t proftrace_stage_turn(struct proftrace_slot *slot)
{
	struct proftrace_block *block = proftrace_state_v1.block;
	struct proftrace_segment segment;

	segment.block_id = proftrace_state_v1.block_id;
	segment.block_created_ns = block->header.created_ns;
	segment.position = proftrace_stage_leave(slot);
	segment.tid = slot->tid;
	segment.slot = (uint16_t)(slot - proftrace_slots(block));
	segment.clock = (uint8_t)proftrace_state_v1.clock;
	segment.header_words = sizeof(segment) / 8;
	__builtin_memcpy(segment.fired, slot->fired, sizeof(segment.fired));
	__builtin_memcpy(proftrace_stage_at(slot, segment.position), &segment, sizeof(segment));
	return segment.position + sizeof(segment);
}

PROFTRACE_OUT_OF_LINE uint64_t proftrace_monotonic_ns(void)
{
	return proftrace_clock_ns(PROFTRACE_CLOCK_ID_MONOTONIC);
}

PROFTRACE_API uint64_t proftrace_stage_time(uint32_t type, uint32_t cls)
{
	if (PROFTRACE_UNLIKELY(proftrace_state_v1.clock != PROFTRACE_CLOCK_CYCLES))
		return proftrace_monotonic_ns();
	/* Ends and ranges follow from nothing that another thread did, so they may be read early.
	 */
	return proftrace_cycles(type != PROFTRACE_PROBE_TASK_END && cls != PROFTRACE_CLASS_RANGES);
}

/* For a thread with no slot. The BPF program gives the record its time and its number. */
PROFTRACE_HAS_SITE PROFTRACE_RARE void proftrace_hand_over_one(struct proftrace_call call,
							       struct proftrace_payload payload)
{
	uint64_t record[PROFTRACE_MAX_RECORD_WORDS];
	uint32_t words = proftrace_record_words(&call, &payload);

	record[0] = PROFTRACE_RECORD_HEADER(call.type, words, call.cls, payload.flags, 0);
	record[1] = 0;
	proftrace_record_fill(record, &call, &payload);
	PROFTRACE_SITE("hand_over_one", hand_over, 2, (uintptr_t)record, words * 8, 0, 0, 0);
}

/* The slot is busy. */
PROFTRACE_API void proftrace_stage_append(struct proftrace_slot *slot,
					  const struct proftrace_call *call,
					  const struct proftrace_payload *payload)
{
	uint32_t words = proftrace_record_words(call, payload);
	uint64_t time = proftrace_stage_time(call->type, call->cls);
	uint64_t head = slot->head;
	uint64_t *record;

	/* A segment is never filled to its last byte, so that offset 0 can mean "not started". */
	if (PROFTRACE_UNLIKELY(head % PROFTRACE_SEGMENT_BYTES - 1 >=
			       PROFTRACE_SEGMENT_BYTES - 1 - 8 * words))
		head = proftrace_stage_turn(slot);
	record = proftrace_stage_at(slot, head);
	record[0] = PROFTRACE_RECORD_HEADER(call->type, words, call->cls, payload->flags,
					    PROFTRACE_LOAD(slot->fired[call->cls]) + 1);
	record[1] = time;
	proftrace_record_fill(record, call, payload);
	PROFTRACE_RELEASE(slot->head, head + (uint64_t)words * 8);
}

PROFTRACE_API void proftrace_stage_put(struct proftrace_slot *slot,
				       const struct proftrace_call *call,
				       const struct proftrace_payload *payload)
{
	if (PROFTRACE_UNLIKELY(!slot))
		proftrace_hand_over_one(*call, *payload);
	else
		proftrace_stage_append(slot, call, payload);
}

/* Stages all of a list but its last part, which it returns. */
PROFTRACE_OUT_OF_LINE struct proftrace_payload
proftrace_stage_list(struct proftrace_slot *slot, uint32_t cls, uint64_t address, uint64_t length)
{
	struct proftrace_call part = {
		PROFTRACE_RECORD_LIST_PART, cls, 0, PROFTRACE_TAIL_NONE, { 0 }
	};
	struct proftrace_payload rest = { (const void *)(uintptr_t)address,
					  8 * PROFTRACE_LIST_PART_WORDS, 0 };

	if (!address) {
		rest.flags = PROFTRACE_RECORD_NULL;
		length = 0;
	}
	if (length > PROFTRACE_MAX_LIST_LENGTH)
		length = PROFTRACE_MAX_LIST_LENGTH;
	for (; length > PROFTRACE_LIST_PART_WORDS; length -= PROFTRACE_LIST_PART_WORDS) {
		proftrace_stage_put(slot, &part, &rest);
		rest.bytes = (const char *)rest.bytes + rest.length;
	}
	rest.length = (uint32_t)length * 8;
	return rest;
}

PROFTRACE_API void proftrace_stage_call(struct proftrace_slot *slot,
					const struct proftrace_call *call)
{
	struct proftrace_payload payload = { NULL, 0, 0 };

	if (call->tail == PROFTRACE_TAIL_NAME)
		payload = proftrace_name_payload(call->arguments[call->numbers]);
	if (call->tail == PROFTRACE_TAIL_LIST)
		payload = proftrace_stage_list(slot, call->cls, call->arguments[1],
					       call->arguments[2]);
	proftrace_stage_put(slot, call, &payload);
}

/* Returns 0 if this probe has interrupted another on its thread. */
PROFTRACE_API int proftrace_stage_enter(struct proftrace_slot *slot)
{
	if (PROFTRACE_UNLIKELY(PROFTRACE_LOAD(slot->busy)))
		return 0;
	PROFTRACE_STORE(slot->busy, 1);
	PROFTRACE_STORE_FENCE();
	return 1;
}

PROFTRACE_API void proftrace_stage_exit(struct proftrace_slot *slot)
{
	if (PROFTRACE_UNLIKELY(PROFTRACE_LOAD(slot->eager))) {
		PROFTRACE_STORE(slot->eager, PROFTRACE_LOAD(proftrace_state_v1.exiting));
		proftrace_hand_over(slot);
	}
	PROFTRACE_RELEASE(slot->busy, 0);
}

/* Stages and hands over a record that has no arguments and is no probe call. */
PROFTRACE_RARE void proftrace_stage_mark(struct proftrace_slot *slot, uint32_t type)
{
	struct proftrace_call mark = {
		type, PROFTRACE_CLASS_ALWAYS, 0, PROFTRACE_TAIL_NONE, { 0 }
	};

	if (!PROFTRACE_SEMAPHORE(classes[PROFTRACE_CLASS_ALWAYS].by.staged) ||
	    !proftrace_stage_enter(slot))
		return;
	proftrace_stage_call(slot, &mark);
	PROFTRACE_STORE(slot->eager, 1);
	proftrace_stage_exit(slot);
}

#endif
