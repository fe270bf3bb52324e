/* The bodies of the calls that request.h declares. */
#ifndef PROFTRACE_REQUEST_CALLS_H
#define PROFTRACE_REQUEST_CALLS_H

#ifndef PROFTRACE_SHOW_WARNINGS
#pragma GCC system_header
#endif

#include "request_measure.h"

PROFTRACE_API uint32_t proftrace_measurements_of(enum proftrace_subject subject)
{
	const uint32_t operation = PROFTRACE_MEASURE_STATUS | PROFTRACE_MEASURE_TIMELINE;

	switch (subject) {
	case PROFTRACE_TASK:
		return operation | PROFTRACE_MEASURE_WAITS | PROFTRACE_MEASURE_PROCESSOR;
	case PROFTRACE_COPY:
	case PROFTRACE_FILL:
		return operation | PROFTRACE_MEASURE_MEMORY | PROFTRACE_MEASURE_COPY;
	case PROFTRACE_INSTANCE:
		return PROFTRACE_MEASURE_STATUS | PROFTRACE_MEASURE_INSTANCE_TIMELINE |
		       PROFTRACE_MEASURE_INSTANCE_MEMORY;
	default:
		return 0;
	}
}

/* Not under the lock: until the fork handler is in place, a child would find it taken for ever. */
PROFTRACE_RARE int proftrace_desk_open(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_watch **buckets;

	if (!PROFTRACE_LOAD(desk->registered) && pthread_atfork(NULL, NULL, proftrace_desk_on_fork))
		return -ENOMEM;
	PROFTRACE_STORE(desk->registered, 1);
	buckets = (struct proftrace_watch **)__builtin_calloc(PROFTRACE_WATCH_BUCKETS,
							      sizeof(*buckets));
	if (!buckets)
		return -ENOMEM;
	PROFTRACE_RELEASE(proftrace_state_v1.observer, &proftrace_request_observer);
	if (!PROFTRACE_SWAP_IF(desk->buckets, NULL, buckets))
		__builtin_free(buckets);
	return 0;
}

PROFTRACE_API int proftrace_desk_accept(struct proftrace_ticket *ticket)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	int full;

	proftrace_desk_lock();
	full = desk->unanswered + desk->queued >= PROFTRACE_MAX_REQUESTS;
	if (!full) {
		proftrace_watch_start(ticket, PROFTRACE_ROLE_SUBJECT, ticket->response.id);
		if (!desk->unanswered++)
			proftrace_set_observed(1);
	}
	proftrace_desk_unlock();
	if (full)
		__builtin_free(ticket);
	return full ? -EAGAIN : 0;
}

PROFTRACE_OUT_OF_LINE int proftrace_make_request(enum proftrace_subject subject, uint64_t id,
						 uint32_t measurements, proftrace_callback callback,
						 const void *user_data, size_t user_bytes)
{
	uint32_t possible = proftrace_measurements_of(subject);
	struct proftrace_ticket *ticket;
	size_t ticket_bytes = sizeof(*ticket);

	if (!possible || !id || !callback || (measurements & ~PROFTRACE_MEASURE_ALL) ||
	    (user_bytes && !user_data))
		return -EINVAL;
	if (user_bytes > PROFTRACE_MAX_USER_BYTES)
		return -E2BIG;
	if (!PROFTRACE_ACQUIRE(proftrace_desk_v1.buckets) && proftrace_desk_open())
		return -ENOMEM;
	ticket = (struct proftrace_ticket *)__builtin_malloc(sizeof(*ticket) + user_bytes);
	if (!ticket)
		return -ENOMEM;
	/* Told the size, gcc would use a string instruction that is slow to start. */
	__asm__("" : "+r"(ticket_bytes));
	__builtin_memset(ticket, 0, ticket_bytes);
	ticket->response.id = id;
	ticket->response.subject = subject;
	ticket->response.requested = measurements;
	ticket->response.user_bytes = user_bytes;
	if (user_bytes)
		ticket->response.user_data = __builtin_memcpy(ticket + 1, user_data, user_bytes);
	ticket->wanted = measurements & possible;
	ticket->callback = callback;
	return proftrace_desk_accept(ticket);
}

PROFTRACE_API int proftrace_request(enum proftrace_subject subject, uint64_t id,
				    uint32_t measurements, proftrace_callback callback,
				    const void *user_data, size_t user_bytes)
{
	return proftrace_make_request(subject, id, measurements, callback, user_data, user_bytes);
}

/* Out of line, like all that takes the lock: a callback may switch to another thread's context. */
PROFTRACE_OUT_OF_LINE struct proftrace_ticket *proftrace_next_response(void)
{
	struct proftrace_ticket *ticket;

	proftrace_desk_lock();
	ticket = proftrace_desk_take();
	proftrace_desk_unlock();
	return ticket;
}

PROFTRACE_API void proftrace_ticket_free(struct proftrace_ticket **ticket)
{
	if (*ticket)
		__builtin_free((*ticket)->list);
	__builtin_free(*ticket);
}

/* One at a time, so that a callback that throws, forks or polls loses or repeats no other. */
PROFTRACE_API size_t proftrace_poll_responses(void)
{
	size_t queued = PROFTRACE_LOAD(proftrace_desk_v1.queued);
	size_t count = 0;

	for (; count < queued; count++) {
		__attribute__((cleanup(proftrace_ticket_free))) struct proftrace_ticket *ticket =
			proftrace_next_response();

		if (!ticket)
			break;
		ticket->callback(&ticket->response);
	}
	return count;
}

/* Returns 0 at once if no response can come. It may return early. */
PROFTRACE_OUT_OF_LINE int proftrace_desk_sleep(uint64_t most_ns)
{
	const long wait_private = 128;
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct timespec most = { (time_t)(most_ns / 1000000000U), (long)(most_ns % 1000000000U) };
	int saved = errno;
	int expected;
	int sleeps;

	if (!PROFTRACE_ACQUIRE(desk->buckets))
		return 0;
	proftrace_desk_lock();
	expected = desk->unanswered || desk->queued;
	sleeps = expected && !desk->queued;
	if (sleeps)
		PROFTRACE_STORE(desk->sleeping, 1);
	proftrace_desk_unlock();
	if (sleeps)
		proftrace_syscall(SYS_futex, &desk->sleeping, wait_private, 1L, &most);
	errno = saved;
	return expected;
}

PROFTRACE_API size_t proftrace_wait_responses(uint64_t timeout_ns)
{
	uint64_t start_ns = 0;
	size_t count;

	while (!(count = proftrace_poll_responses())) {
		uint64_t now_ns = proftrace_clock_ns(PROFTRACE_CLOCK_ID_MONOTONIC);

		start_ns = start_ns ? start_ns : now_ns;
		if (now_ns - start_ns >= timeout_ns ||
		    !proftrace_desk_sleep(timeout_ns - (now_ns - start_ns)))
			break;
	}
	return count;
}

PROFTRACE_OUT_OF_LINE size_t proftrace_desk_count(void)
{
	size_t count;

	proftrace_desk_lock();
	count = proftrace_desk_v1.unanswered + proftrace_desk_v1.queued;
	proftrace_desk_unlock();
	return count;
}

PROFTRACE_API size_t proftrace_outstanding_requests(void)
{
	return PROFTRACE_ACQUIRE(proftrace_desk_v1.buckets) ? proftrace_desk_count() : 0;
}

PROFTRACE_RARE void proftrace_desk_clear(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_ticket *ticket;

	proftrace_desk_lock();
	ticket = desk->last;
	for (size_t i = 0; desk->unanswered && i < PROFTRACE_WATCH_BUCKETS; i++)
		for (struct proftrace_watch *watch = desk->buckets[i]; watch; watch = watch->next)
			if (!watch->ticket->outcome)
				proftrace_answer(watch->ticket, PROFTRACE_STATUS_ABANDONED, NULL);
	while ((ticket = proftrace_desk_after(ticket)))
		proftrace_desk_retire(ticket);
	proftrace_desk_unlock();
}

PROFTRACE_API void proftrace_abandon_requests(void)
{
	if (PROFTRACE_ACQUIRE(proftrace_desk_v1.buckets))
		proftrace_desk_clear();
}

#endif
