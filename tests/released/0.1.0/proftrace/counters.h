/* What each probe keeps in the block whether or not anybody traces. */
#ifndef PROFTRACE_COUNTERS_H
#define PROFTRACE_COUNTERS_H

#include "catalog.h"
#include "state.h"

/* Only the slot's thread writes its counters. */
#define PROFTRACE_COUNT(slot, counter) \
	PROFTRACE_STORE((slot)->counters.counter, (slot)->counters.counter + 1)

PROFTRACE_API struct proftrace_running *proftrace_running_at(struct proftrace_slot *slot,
							     uint32_t depth)
{
	return &slot->stack[depth <= PROFTRACE_STACK_DEPTH ? depth : PROFTRACE_STACK_DEPTH + 1];
}

PROFTRACE_API void proftrace_push(struct proftrace_slot *slot, uint64_t task, uint64_t kind,
				  uint64_t proc)
{
	uint32_t depth = slot->depth + 1;
	struct proftrace_running *top = proftrace_running_at(slot, depth);

	/* The depth goes first, so that a task in a signal handler takes the next entry. */
	PROFTRACE_STORE(slot->depth, depth);
	PROFTRACE_BARRIER();
	PROFTRACE_STORE(top->task, task);
	PROFTRACE_STORE(top->proc, proc);
	PROFTRACE_STORE(top->kind, kind);
}

/* Takes a task off the stack, wherever it is. The result's task is 0 if it was not there. */
PROFTRACE_OUT_OF_LINE struct proftrace_running proftrace_pull(struct proftrace_slot *slot,
							      uint64_t task)
{
	struct proftrace_running found = { 0, 0, 0 };
	uint32_t depth = slot->depth;
	uint32_t at = depth;

	if (!task)
		return found;
	if (depth > PROFTRACE_STACK_DEPTH) {
		PROFTRACE_STORE(slot->depth, depth - 1);
		return proftrace_running_at(slot, depth)->task == task ?
			       *proftrace_running_at(slot, depth) :
			       found;
	}
	while (at && slot->stack[at].task != task)
		at--;
	if (!at)
		return found;
	found = slot->stack[at];
	for (; at < depth; at++)
		slot->stack[at] = slot->stack[at + 1];
	PROFTRACE_STORE(slot->depth, depth - 1);
	return found;
}

PROFTRACE_RARE void proftrace_end_out_of_turn(struct proftrace_slot *slot, uint64_t task)
{
	if (!proftrace_pull(slot, task).task)
		PROFTRACE_TABLE_REMOVE(proftrace_state_v1.block->blocked, task);
}

PROFTRACE_API void proftrace_count_end(struct proftrace_slot *slot, uint64_t task)
{
	uint32_t depth = slot->depth;

	if (PROFTRACE_UNLIKELY(depth - 1 >= PROFTRACE_STACK_DEPTH ||
			       slot->stack[depth].task != task))
		proftrace_end_out_of_turn(slot, task);
	else
		PROFTRACE_STORE(slot->depth, depth - 1);
	PROFTRACE_COUNT(slot, tasks_ended);
}

PROFTRACE_OUT_OF_LINE void proftrace_count_wait(struct proftrace_slot *slot, uint64_t task,
						uint64_t event)
{
	struct proftrace_running running = proftrace_pull(slot, task);
	struct proftrace_blocked blocked = { event, running.proc, running.kind,
					     proftrace_clock_ns(
						     PROFTRACE_CLOCK_ID_REALTIME_COARSE) };

	if (!task) {
		PROFTRACE_STORE(slot->waits_since_ns, blocked.since_ns);
		PROFTRACE_RELEASE(slot->waits_for, event);
	}
	PROFTRACE_TABLE_PUT(proftrace_state_v1.block->blocked, task, blocked);
	PROFTRACE_COUNT(slot, waits_begun);
}

PROFTRACE_OUT_OF_LINE void proftrace_count_resume(struct proftrace_slot *slot, uint64_t task)
{
	struct proftrace_block *block = proftrace_state_v1.block;
	long index = PROFTRACE_TABLE_TAKE(block->blocked, task);

	if (index >= 0) {
		proftrace_push(slot, task, block->blocked.values[index].kind,
			       block->blocked.values[index].proc);
		PROFTRACE_RELEASE(block->blocked.keys[index], 0);
	} else if (task) {
		proftrace_push(slot, task, 0, 0);
	} else {
		PROFTRACE_STORE(slot->waits_for, 0);
	}
}

PROFTRACE_OUT_OF_LINE void proftrace_count_effect(struct proftrace_slot *slot, uint32_t probe,
						  uint64_t event, uint64_t subject)
{
	struct proftrace_pending pending = { probe, subject, 0, 0, { 0 } };

	pending.since_ns = proftrace_clock_ns(PROFTRACE_CLOCK_ID_REALTIME_COARSE);
	if (slot) {
		pending.task = proftrace_running_at(slot, slot->depth)->task;
		PROFTRACE_COUNT(slot, effects_begun);
	}
	if (probe == PROFTRACE_PROBE_ASYNC_EFFECT && subject) {
		const char *name = (const char *)(uintptr_t)subject;

		for (size_t i = 0; i < sizeof(pending.name) - 1 && name[i]; i++)
			pending.name[i] = name[i];
		pending.subject = 0;
	}
	PROFTRACE_TABLE_PUT(proftrace_state_v1.block->pending, event, pending);
}

PROFTRACE_OUT_OF_LINE void proftrace_count_frame(struct proftrace_block *block)
{
	uint64_t number = PROFTRACE_ADD(block->header.frames, 1) + 1;
	struct proftrace_frame_mark *mark = &block->history[number % PROFTRACE_FRAME_HISTORY];
	struct proftrace_counters sum = { 0, 0, 0, 0 };

	for (uint32_t i = 0; i < proftrace_slots_used(block); i++) {
		const struct proftrace_counters *counters = &proftrace_slots(block)[i].counters;

		sum.tasks_ended += PROFTRACE_LOAD(counters->tasks_ended);
		sum.ranges_begun += PROFTRACE_LOAD(counters->ranges_begun);
		sum.waits_begun += PROFTRACE_LOAD(counters->waits_begun);
		sum.effects_begun += PROFTRACE_LOAD(counters->effects_begun);
	}
	PROFTRACE_STORE(mark->number, 0);
	PROFTRACE_STORE_FENCE();
	mark->time_ns = proftrace_clock_ns(PROFTRACE_CLOCK_ID_REALTIME);
	mark->counters = sum;
	PROFTRACE_RELEASE(mark->number, number);
}

/* Whether the probe touches only its own slot, and so is worth counting in line. */
PROFTRACE_API int proftrace_is_local(uint32_t type, uint32_t cls)
{
	return type == PROFTRACE_PROBE_TASK_BEGIN || type == PROFTRACE_PROBE_TASK_END ||
	       cls == PROFTRACE_CLASS_DEPS ||
	       (cls == PROFTRACE_CLASS_RANGES && type != PROFTRACE_PROBE_FRAME);
}

PROFTRACE_API void proftrace_count_in_slot(struct proftrace_slot *slot, uint32_t type, uint64_t a,
					   uint64_t b, uint64_t c)
{
	if (type == PROFTRACE_PROBE_TASK_BEGIN)
		proftrace_push(slot, a, b, c);
	else if (type == PROFTRACE_PROBE_TASK_END)
		proftrace_count_end(slot, a);
	else if (type == PROFTRACE_PROBE_WAIT_BEGIN)
		proftrace_count_wait(slot, a, b);
	else if (type == PROFTRACE_PROBE_WAIT_END)
		proftrace_count_resume(slot, a);
	else if (type == PROFTRACE_PROBE_RANGE_BEGIN)
		PROFTRACE_COUNT(slot, ranges_begun);
}

/* `slot` may be NULL. */
PROFTRACE_API void proftrace_count(struct proftrace_slot *slot, const struct proftrace_call *call)
{
	const uint64_t *arguments = call->arguments;
	struct proftrace_block *block;

	if (slot)
		proftrace_count_in_slot(slot, call->type, arguments[0], arguments[1], arguments[2]);
	if (proftrace_is_local(call->type, call->cls) ||
	    !(block = PROFTRACE_ACQUIRE(proftrace_state_v1.block)))
		return;
	if (call->cls == PROFTRACE_CLASS_ALWAYS) {
		proftrace_describe(block, *call);
	} else if (call->type == PROFTRACE_PROBE_EFFECT_DONE) {
		PROFTRACE_TABLE_REMOVE(block->pending, arguments[0]);
	} else if (call->cls == PROFTRACE_CLASS_EFFECTS) {
		proftrace_count_effect(slot, call->type, arguments[0], arguments[1]);
	} else if (call->type == PROFTRACE_PROBE_INSTANCE_CREATE) {
		struct proftrace_instance instance = { arguments[1], arguments[2] };

		PROFTRACE_TABLE_PUT(block->instances, arguments[0], instance);
	} else if (call->type == PROFTRACE_PROBE_INSTANCE_DESTROY) {
		PROFTRACE_TABLE_REMOVE(block->instances, arguments[0]);
	} else if (call->type == PROFTRACE_PROBE_FRAME) {
		proftrace_count_frame(block);
	} else if (call->type == PROFTRACE_PROBE_WAIT_END && !slot) {
		PROFTRACE_TABLE_REMOVE(block->blocked, arguments[0]);
	}
}

#endif
