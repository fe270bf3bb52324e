/*
 * Where requests wait. A request is a ticket, found through watches on the ids that concern it,
 * and then queued until its callback runs. One lock guards it all; a probe takes it only when a
 * watch shares its id's bucket.
 */
#ifndef PROFTRACE_REQUEST_DESK_H
#define PROFTRACE_REQUEST_DESK_H

#include "block.h"
#include "site.h"

#define PROFTRACE_WATCH_BUCKETS 262144U
/* Tickets that are used again and again, since malloc would double the cost of a request. */
#define PROFTRACE_STOCK_TICKETS 4096U
#define PROFTRACE_STOCK_USER_BYTES 64U

enum proftrace_role {
	PROFTRACE_ROLE_SUBJECT,
	PROFTRACE_ROLE_PRECONDITION,
	PROFTRACE_ROLE_READY_EVENT, /* of a deferred instance */
	PROFTRACE_ROLE_COUNT
};

struct proftrace_watch {
	struct proftrace_watch *next;
	struct proftrace_watch **link; /* what points here; NULL while it is in no bucket */
	uint64_t id;
	struct proftrace_ticket *ticket;
};

/* The user's bytes follow it. */
struct __attribute__((aligned(16))) proftrace_ticket {
	struct proftrace_response response;
	struct proftrace_watch watches[PROFTRACE_ROLE_COUNT];
	struct proftrace_ticket *next; /* in the queue, or among the spare ones */
	proftrace_callback callback;
	void *list; /* of waits or of instance pairs */
	uint64_t wait_event, wait_begin_ns;
	uint32_t wanted; /* what was requested and applies to the subject */
	uint8_t from_stock;
	uint8_t released; /* its precondition no longer matters */
	uint8_t outcome;  /* a proftrace_status; UNKNOWN until it is answered */
};

/* Made at the first request. Pages that are never used cost nothing. */
struct proftrace_desk_room {
	struct proftrace_watch *buckets[PROFTRACE_WATCH_BUCKETS];
	struct {
		struct proftrace_ticket ticket;
		char user_data[PROFTRACE_STOCK_USER_BYTES];
	} stock[PROFTRACE_STOCK_TICKETS];
};

struct proftrace_desk {
	struct proftrace_desk_room *room;
	uint32_t registered;
	/* Every probe reads the line above, so what changes is kept off it. */
	__attribute__((aligned(64))) uint32_t lock;
	uint32_t stock_used;
	struct proftrace_ticket *spare;
	struct proftrace_ticket *returned; /* further spare ones, added without the lock */
	struct proftrace_ticket *first, *last;
	uint32_t unanswered, queued;
	uint32_t sleeping; /* a futex: 1 if a thread may be waiting for a response */
};

PROFTRACE_PER_MODULE struct proftrace_desk proftrace_desk_v1;
/* Set around the lock, so that a probe in a signal handler does not wait for its own thread. */
PROFTRACE_PER_MODULE __thread int proftrace_at_desk_v1;

/* The holder may be off its CPU, and may have a lower priority than this thread. */
PROFTRACE_RARE void proftrace_desk_contend(void)
{
	uint32_t *lock = &proftrace_desk_v1.lock;
	int saved = errno;

	for (unsigned int tries = 0; PROFTRACE_LOAD(*lock) || !PROFTRACE_SWAP_IF(*lock, 0, 1);
	     tries++) {
		if (tries > 1020)
			proftrace_nap();
		else if (tries > 1000)
			proftrace_syscall(SYS_sched_yield);
	}
	errno = saved;
}

/* Not a mutex, whose release is a second atomic operation. */
PROFTRACE_API void proftrace_desk_lock(void)
{
	proftrace_at_desk_v1 = 1;
	PROFTRACE_BARRIER();
	if (PROFTRACE_UNLIKELY(__atomic_exchange_n(&proftrace_desk_v1.lock, 1, __ATOMIC_ACQUIRE)))
		proftrace_desk_contend();
}

PROFTRACE_API void proftrace_desk_unlock(void)
{
	const long wake_private = 129;
	struct proftrace_desk *desk = &proftrace_desk_v1;
	int wake = desk->sleeping && desk->queued;

	if (wake)
		PROFTRACE_STORE(desk->sleeping, 0);
	PROFTRACE_RELEASE(desk->lock, 0);
	PROFTRACE_BARRIER();
	proftrace_at_desk_v1 = 0;
	if (wake)
		proftrace_syscall(SYS_futex, &desk->sleeping, wake_private, (long)INT32_MAX);
}

/* An operation of any class can be the precondition of one that was asked about. */
PROFTRACE_API void proftrace_set_observed(uint16_t observed)
{
	for (int cls = PROFTRACE_CLASS_TASKS; cls <= PROFTRACE_CLASS_DATA; cls++)
		PROFTRACE_RELEASE(proftrace_semaphores_v1.classes[cls].by.observed, observed);
}

/* Neighbouring ids get neighbouring buckets, which spares a counting runtime the cache misses. */
PROFTRACE_API size_t proftrace_watch_bucket(uint64_t id)
{
	return ((proftrace_mix(id >> 6) >> 32) + id) % PROFTRACE_WATCH_BUCKETS;
}

PROFTRACE_API void proftrace_watch_start(struct proftrace_ticket *ticket, int role, uint64_t id)
{
	struct proftrace_watch **bucket =
		&proftrace_desk_v1.room->buckets[proftrace_watch_bucket(id)];
	struct proftrace_watch *watch = &ticket->watches[role];

	if (!id || watch->link)
		return;
	watch->id = id;
	watch->ticket = ticket;
	watch->link = bucket;
	watch->next = *bucket;
	if (watch->next)
		watch->next->link = &watch->next;
	PROFTRACE_STORE(*bucket, watch);
}

PROFTRACE_API void proftrace_watch_stop(struct proftrace_watch *watch)
{
	if (!watch->link)
		return;
	PROFTRACE_STORE(*watch->link, watch->next);
	if (watch->next)
		watch->next->link = watch->link;
	watch->link = NULL;
}

/* Its watches stay until proftrace_desk_retire, so that a walk along a bucket can go on. */
PROFTRACE_API void proftrace_desk_queue(struct proftrace_ticket *ticket, uint32_t outcome)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;

	ticket->outcome = (uint8_t)outcome;
	*(desk->last ? &desk->last->next : &desk->first) = ticket;
	desk->last = ticket;
	PROFTRACE_STORE(desk->queued, desk->queued + 1);
	if (!--desk->unanswered)
		proftrace_set_observed(0);
}

PROFTRACE_API void proftrace_desk_retire(struct proftrace_ticket *ticket)
{
	for (int role = 0; role < PROFTRACE_ROLE_COUNT; role++)
		proftrace_watch_stop(&ticket->watches[role]);
}

/* The ticket that was queued next after `previous`, which is NULL if the queue was empty. */
PROFTRACE_API struct proftrace_ticket *proftrace_desk_after(const struct proftrace_ticket *previous)
{
	return previous ? previous->next : proftrace_desk_v1.first;
}

PROFTRACE_API struct proftrace_ticket *proftrace_desk_take(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_ticket *ticket = desk->first;

	if (!ticket)
		return NULL;
	desk->first = ticket->next;
	if (!desk->first)
		desk->last = NULL;
	PROFTRACE_STORE(desk->queued, desk->queued - 1);
	return ticket;
}

/* NULL if the whole stock is in use. */
PROFTRACE_API struct proftrace_ticket *proftrace_stock_take(void)
{
	struct proftrace_desk *desk = &proftrace_desk_v1;
	struct proftrace_ticket *ticket = desk->spare;

	if (!ticket && PROFTRACE_LOAD(desk->returned))
		ticket = __atomic_exchange_n(&desk->returned, NULL, __ATOMIC_ACQUIRE);
	if (ticket)
		desk->spare = ticket->next;
	else if (desk->stock_used < PROFTRACE_STOCK_TICKETS)
		ticket = &desk->room->stock[desk->stock_used++].ticket;
	return ticket;
}

/* Needs no lock. */
PROFTRACE_API void proftrace_ticket_free(struct proftrace_ticket **finished)
{
	struct proftrace_ticket *ticket = *finished;

	if (!ticket)
		return;
	if (ticket->list)
		__builtin_free(ticket->list);
	if (!ticket->from_stock) {
		__builtin_free(ticket);
		return;
	}
	do
		ticket->next = PROFTRACE_LOAD(proftrace_desk_v1.returned);
	while (!PROFTRACE_SWAP_IF(proftrace_desk_v1.returned, ticket->next, ticket));
}

/* The parent answers its requests. Another of its threads may have been changing them. */
PROFTRACE_RARE void proftrace_desk_on_fork(void)
{
	proftrace_set_observed(0);
	__builtin_memset(&proftrace_desk_v1, 0, sizeof(proftrace_desk_v1));
	proftrace_desk_v1.registered = 1;
}

#endif
