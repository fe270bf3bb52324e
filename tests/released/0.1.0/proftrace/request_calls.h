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

/* Nobody takes the lock before this: without the fork handler, a child would find it taken. */
PROFTRACE_RARE int proftrace_desk_open(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_desk_room *room;

	if (!PROFTRACE_LOAD(desk->registered) && pthread_atfork(NULL, NULL, proftrace_desk_on_fork))
		return -ENOMEM;
	PROFTRACE_STORE(desk->registered, 1);
	room = (struct proftrace_desk_room *)__builtin_calloc(1, sizeof(*room));
	if (!room)
		return -ENOMEM;
	proftrace_desk_lock();
	if (!desk->room) {
		PROFTRACE_RELEASE(proftrace_state_v1.observer, &proftrace_request_observer);
		PROFTRACE_RELEASE(desk->room, room);
		room = NULL;
	}
	proftrace_desk_unlock();
	__builtin_free(room);
	return 0;
}

/* A blank ticket, or NULL. The lock is held, but is given up around malloc. */
PROFTRACE_API struct proftrace_ticket *proftrace_ticket_new(size_t user_bytes)
{
	struct proftrace_ticket *ticket =
		user_bytes <= PROFTRACE_STOCK_USER_BYTES ? proftrace_stock_take() : NULL;
	size_t ticket_bytes = sizeof(*ticket);
	uint8_t from_stock = ticket != NULL;

	if (!ticket) {
		proftrace_desk_unlock();
		ticket = (struct proftrace_ticket *)__builtin_malloc(ticket_bytes + user_bytes);
		proftrace_desk_lock();
	}
	if (ticket) {
		/* Told the size, gcc would use a string instruction that is slow to start. */
		__asm__("" : "+r"(ticket_bytes));
		__builtin_memset(ticket, 0, ticket_bytes);
		ticket->from_stock = from_stock;
	}
	return ticket;
}

PROFTRACE_OUT_OF_LINE int proftrace_make_request(enum proftrace_subject subject, uint64_t id,
						 uint32_t measurements, proftrace_callback callback,
						 const void *user_data, size_t user_bytes)
{
	uint32_t possible = proftrace_measurements_of(subject);
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_ticket *ticket;

	if (!possible || !id || !callback || (measurements & ~PROFTRACE_MEASURE_ALL) ||
	    (user_bytes && !user_data))
		return -EINVAL;
	if (user_bytes > PROFTRACE_MAX_USER_BYTES)
		return -E2BIG;
	if (!PROFTRACE_ACQUIRE(proftrace_desk_v1.room) && proftrace_desk_open())
		return -ENOMEM;
	proftrace_desk_lock();
	ticket = proftrace_ticket_new(user_bytes);
	if (!ticket || desk->unanswered + desk->queued >= PROFTRACE_MAX_REQUESTS) {
		int err = ticket ? -EAGAIN : -ENOMEM;

		proftrace_desk_unlock();
		proftrace_ticket_free(&ticket);
		return err;
	}
	ticket->response.id = id;
	ticket->response.subject = subject;
	ticket->response.requested = measurements;
	ticket->response.user_bytes = user_bytes;
	if (user_bytes)
		ticket->response.user_data = __builtin_memcpy(ticket + 1, user_data, user_bytes);
	ticket->wanted = measurements & possible;
	ticket->callback = callback;
	proftrace_watch_start(ticket, PROFTRACE_ROLE_SUBJECT, id);
	if (!desk->unanswered++)
		proftrace_set_observed(1);
	proftrace_desk_unlock();
	return 0;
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

	if (!PROFTRACE_ACQUIRE(desk->room))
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
	return PROFTRACE_ACQUIRE(proftrace_desk_v1.room) ? proftrace_desk_count() : 0;
}

PROFTRACE_RARE void proftrace_desk_clear(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_ticket *ticket;

	proftrace_desk_lock();
	ticket = desk->last;
	for (size_t i = 0; desk->unanswered && i < PROFTRACE_WATCH_BUCKETS; i++)
		for (struct proftrace_watch *watch = desk->room->buckets[i]; watch;
		     watch = watch->next)
			if (!watch->ticket->outcome)
				proftrace_answer(watch->ticket, PROFTRACE_STATUS_ABANDONED, NULL);
	while ((ticket = proftrace_desk_after(ticket)))
		proftrace_desk_retire(ticket);
	proftrace_desk_unlock();
}

PROFTRACE_API void proftrace_abandon_requests(void)
{
	if (PROFTRACE_ACQUIRE(proftrace_desk_v1.room))
		proftrace_desk_clear();
}

#endif
