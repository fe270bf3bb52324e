/* The body of every probe, made from the table in probes.h. */
#ifndef PROFTRACE_FIRE_H
#define PROFTRACE_FIRE_H

/* The program's own warning flags are not for this code. Our tests define the macro. */
#ifndef PROFTRACE_SHOW_WARNINGS
#pragma GCC system_header
#endif

#include "counters.h"
#include "lifetime.h"

/* Not cold, and no structure by value: gcc would copy that with a slow string instruction. */
PROFTRACE_OUT_OF_LINE void proftrace_observe(uint64_t a, uint64_t b, uint64_t c, uint64_t d,
					     uint64_t e, uint32_t type)
{
	const uint64_t arguments[PROFTRACE_MAX_ARGUMENTS] = { a, b, c, d, e };
	int saved = errno;

	PROFTRACE_ACQUIRE(proftrace_state_v1.observer)(type, arguments);
	errno = saved;
}

/* `slot` is NULL for a thread that could have none. */
PROFTRACE_API void proftrace_fire(struct proftrace_slot *slot, const struct proftrace_call *call)
{
	if (!PROFTRACE_SEMAPHORE(classes[call->cls].by.staged)) {
		proftrace_count(slot, call);
	} else if (PROFTRACE_UNLIKELY(!slot)) {
		proftrace_count(NULL, call);
		proftrace_stage_call(NULL, call);
	} else if (proftrace_stage_enter(slot)) {
		proftrace_count(slot, call);
		proftrace_stage_call(slot, call);
		/* After the record, so that a tracer finds a record for every call that it has
		 * counted. */
		PROFTRACE_INCREMENT(slot->fired[call->cls]);
		proftrace_stage_exit(slot);
	} else {
		/* It has interrupted another probe. The gap in the numbers reports it as lost. */
		proftrace_count(slot, call);
		PROFTRACE_INCREMENT(slot->fired[call->cls]);
	}
	if (call->type == PROFTRACE_PROBE_WAIT_BEGIN && PROFTRACE_SEMAPHORE(wait_stack))
		PROFTRACE_SITE("wait_stack", wait_stack, 0, 0, 0, 0, 0, 0);
	if (PROFTRACE_UNLIKELY(PROFTRACE_SEMAPHORE(classes[call->cls].by.observed)))
		proftrace_observe(call->arguments[0], call->arguments[1], call->arguments[2],
				  call->arguments[3], call->arguments[4], call->type);
}

PROFTRACE_API struct proftrace_slot *proftrace_own_slot(void)
{
	struct proftrace_slot *slot = proftrace_current_slot();

	return PROFTRACE_UNLIKELY(!slot) ? proftrace_start_thread() : slot;
}

/* The whole of an untraced probe. Returns 0 if there is more to do. */
PROFTRACE_API int proftrace_fire_quietly(uint32_t type, uint32_t cls, uint64_t a, uint64_t b,
					 uint64_t c)
{
	struct proftrace_slot *slot;

	if (!proftrace_is_local(type, cls) ||
	    PROFTRACE_UNLIKELY(PROFTRACE_SEMAPHORE(classes[cls].any) |
			       PROFTRACE_SEMAPHORE(direct[type])))
		return 0;
	slot = proftrace_current_slot();
	if (PROFTRACE_UNLIKELY(!slot))
		return 0;
	proftrace_count_in_slot(slot, type, a, b, c);
	return 1;
}

/* A probe has one site per source file, however often it is inlined. */
#define PROFTRACE_DEFINE_PROBE(type, name, cls, parameters, arguments, count, tail, a, b, c, d, e) \
	PROFTRACE_HAS_SITE PROFTRACE_OUT_OF_LINE void proftrace_fire_##name parameters             \
	{                                                                                          \
		const struct proftrace_call call = { type,                                         \
						     cls,                                          \
						     PROFTRACE_NUMBERS(count, tail),               \
						     PROFTRACE_TAIL_##tail,                        \
						     { a, b, c, d, e } };                          \
		struct proftrace_slot *slot = proftrace_own_slot();                                \
                                                                                                   \
		if (PROFTRACE_UNLIKELY(PROFTRACE_SEMAPHORE(direct[type])))                         \
			PROFTRACE_SITE(#name, direct[type], count, a, b, c, d, e);                 \
		proftrace_fire(slot, &call);                                                       \
	}                                                                                          \
	PROFTRACE_API void proftrace_##name parameters                                             \
	{                                                                                          \
		if (!proftrace_fire_quietly(type, cls, a, b, c))                                   \
			proftrace_fire_##name arguments;                                           \
	}
#define PROFTRACE_DEFINE(constant, type, name, cls, shape) \
	PROFTRACE_SHAPE_##shape(PROFTRACE_DEFINE_PROBE, type, name, PROFTRACE_CLASS_##cls)

PROFTRACE_PROBES(PROFTRACE_DEFINE)

PROFTRACE_API int proftrace_enabled(enum proftrace_class measurement)
{
	/* Under launch, the tracer attaches when the first probe asks it to. */
	proftrace_own_slot();
	return PROFTRACE_SEMAPHORE(
		       classes[(unsigned int)measurement % PROFTRACE_MAX_CLASSES].any) != 0;
}

#endif
