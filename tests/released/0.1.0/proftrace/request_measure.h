/* What each probe adds to the requests that watch its id. */
#ifndef PROFTRACE_REQUEST_MEASURE_H
#define PROFTRACE_REQUEST_MEASURE_H

#include "request_desk.h"

#define PROFTRACE_MEASURE_TIMES (PROFTRACE_MEASURE_TIMELINE | PROFTRACE_MEASURE_INSTANCE_TIMELINE)

/* One probe call, as the tickets see it. */
struct proftrace_news {
	uint32_t probe;
	const uint64_t *arguments;
	uint64_t now_ns; /* 0 until a ticket needs it */
};

/* The time of the call, or 0 if the ticket wants none of these measurements. */
PROFTRACE_API uint64_t proftrace_time_for(const struct proftrace_ticket *ticket,
					  uint32_t measurements, struct proftrace_news *news)
{
	if (!(ticket->wanted & measurements))
		return 0;
	if (!news->now_ns)
		news->now_ns = proftrace_clock_ns(PROFTRACE_CLOCK_ID_MONOTONIC);
	return news->now_ns;
}

/* The memory of a live instance, or 0. */
PROFTRACE_API uint64_t proftrace_memory_of(uint64_t instance)
{
	const struct proftrace_block *block = PROFTRACE_ACQUIRE(proftrace_state_v1.block);
	size_t first = proftrace_bucket(PROFTRACE_CAPACITY(block->instances), instance);

	for (size_t i = first; block && instance && i < first + PROFTRACE_BUCKET_KEYS; i++)
		if (PROFTRACE_ACQUIRE(block->instances.keys[i]) == instance)
			return block->instances.values[i].mem;
	return 0;
}

/* Room for item number `count` (from 0) at the end of the ticket's list, or NULL. */
PROFTRACE_API void *proftrace_list_add(struct proftrace_ticket *ticket, uint64_t count,
				       size_t *listed, size_t item_bytes)
{
	if (count != *listed || count == PROFTRACE_MAX_LISTED)
		return NULL;
	if (!(count & (count - 1))) {
		void *grown = __builtin_realloc(ticket->list, (count ? 2 * count : 1) * item_bytes);

		if (!grown)
			return NULL;
		ticket->list = grown;
	}
	return (char *)ticket->list + (*listed)++ * item_bytes;
}

PROFTRACE_API void proftrace_measure_wait(struct proftrace_ticket *ticket,
					  struct proftrace_news *news)
{
	struct proftrace_response *response = &ticket->response;
	struct proftrace_wait_interval *wait;
	uint64_t end_ns;

	if (!ticket->wait_begin_ns)
		return;
	end_ns = proftrace_time_for(ticket, PROFTRACE_MEASURE_WAITS, news);
	wait = (struct proftrace_wait_interval *)proftrace_list_add(
		ticket, response->waits.count++, &response->waits.listed, sizeof(*wait));
	if (wait) {
		wait->event = ticket->wait_event;
		wait->begin_ns = ticket->wait_begin_ns;
		wait->end_ns = end_ns;
	}
	response->waits.list = (const struct proftrace_wait_interval *)ticket->list;
	response->waits.total_ns += end_ns - ticket->wait_begin_ns;
	ticket->wait_begin_ns = 0;
}

PROFTRACE_API void proftrace_measure_pair(struct proftrace_ticket *ticket, uint64_t src,
					  uint64_t dst)
{
	struct proftrace_response *response = &ticket->response;
	struct proftrace_instance_pair *pair;

	if (!(ticket->wanted & (PROFTRACE_MEASURE_COPY | PROFTRACE_MEASURE_MEMORY)) ||
	    (!src && !dst))
		return;
	pair = (struct proftrace_instance_pair *)proftrace_list_add(
		ticket, response->copy.count++, &response->copy.listed, sizeof(*pair));
	if (pair) {
		pair->src_instance = src;
		pair->dst_instance = dst;
		pair->src_mem = proftrace_memory_of(src);
		pair->dst_mem = proftrace_memory_of(dst);
	}
	response->copy.list = (const struct proftrace_instance_pair *)ticket->list;
}

/* An instance may have been created after the copy was, so its memory is looked up again. */
PROFTRACE_API void proftrace_measure_memories(struct proftrace_ticket *ticket)
{
	struct proftrace_instance_pair *pairs = (struct proftrace_instance_pair *)ticket->list;
	struct proftrace_response *response = &ticket->response;

	for (size_t i = 0; i < response->copy.listed; i++) {
		if (!pairs[i].src_mem)
			pairs[i].src_mem = proftrace_memory_of(pairs[i].src_instance);
		if (!pairs[i].dst_mem)
			pairs[i].dst_mem = proftrace_memory_of(pairs[i].dst_instance);
		if (!response->memory.src_mem)
			response->memory.src_mem = pairs[i].src_mem;
		if (!response->memory.dst_mem)
			response->memory.dst_mem = pairs[i].dst_mem;
	}
	response->memory.size_bytes = response->copy.size_bytes;
	if (response->memory.dst_mem &&
	    (response->memory.src_mem || response->subject == PROFTRACE_FILL))
		response->present |= PROFTRACE_MEASURE_MEMORY;
}

/* Completes the response and queues it. */
PROFTRACE_API void proftrace_answer(struct proftrace_ticket *ticket, uint32_t outcome,
				    struct proftrace_news *news)
{
	struct proftrace_response *response = &ticket->response;

	if (outcome != PROFTRACE_STATUS_ABANDONED) {
		proftrace_measure_wait(ticket, news);
		response->timeline.complete_ns =
			proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMELINE, news);
		if (response->timeline.start_ns && !response->timeline.end_ns)
			response->timeline.end_ns = response->timeline.complete_ns;
		if (response->timeline.start_ns)
			response->present |= PROFTRACE_MEASURE_TIMELINE;
		/* Only a task that was seen to begin has had all its waits counted. */
		if (response->present & PROFTRACE_MEASURE_PROCESSOR)
			response->present |= PROFTRACE_MEASURE_WAITS;
	}
	if (response->copy.listed)
		proftrace_measure_memories(ticket);
	if (ticket->wanted & PROFTRACE_MEASURE_STATUS)
		response->status = (enum proftrace_status)outcome;
	response->present = (response->present | PROFTRACE_MEASURE_STATUS) & ticket->wanted;
	proftrace_desk_queue(ticket, outcome);
}

PROFTRACE_API void proftrace_measure_ready(struct proftrace_ticket *ticket,
					   struct proftrace_news *news)
{
	struct proftrace_response *response = &ticket->response;

	*(response->subject == PROFTRACE_INSTANCE ? &response->instance_timeline.ready_ns :
						    &response->timeline.ready_ns) =
		proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMES, news);
}

PROFTRACE_API void proftrace_measure_create(struct proftrace_ticket *ticket, uint64_t precondition,
					    struct proftrace_news *news)
{
	/* A runtime may tell of a task's creation after its begin. */
	if (ticket->released)
		return;
	ticket->response.timeline.create_ns =
		proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMELINE, news);
	if (precondition && precondition != ticket->response.id)
		proftrace_watch_start(ticket, PROFTRACE_ROLE_PRECONDITION, precondition);
	else
		proftrace_measure_ready(ticket, news);
}

PROFTRACE_API void proftrace_measure_transfer(struct proftrace_ticket *ticket, uint64_t src,
					      const uint64_t *dst_size_precondition,
					      struct proftrace_news *news)
{
	proftrace_measure_pair(ticket, src, dst_size_precondition[0]);
	ticket->response.copy.size_bytes = dst_size_precondition[1];
	ticket->response.present |= PROFTRACE_MEASURE_COPY;
	proftrace_measure_create(ticket, dst_size_precondition[2], news);
}

PROFTRACE_API void proftrace_measure_afterwards(struct proftrace_ticket *ticket,
						struct proftrace_news *news)
{
	uint64_t now_ns = proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMELINE, news);
	uint64_t *times[] = { &ticket->response.timeline.ready_ns,
			      &ticket->response.timeline.start_ns,
			      &ticket->response.timeline.end_ns };

	for (int i = 0; i < 3; i++)
		*times[i] = news->arguments[i + 1] < now_ns ? now_ns - news->arguments[i + 1] : 0;
}

/* Each of the next three returns the ticket's outcome, or UNKNOWN if it must go on waiting. */
PROFTRACE_API uint32_t proftrace_measure_operation(struct proftrace_ticket *ticket,
						   struct proftrace_news *news)
{
	struct proftrace_response *response = &ticket->response;
	const uint64_t *arguments = news->arguments;

	switch (news->probe) {
	case PROFTRACE_PROBE_TASK_CREATE:
	case PROFTRACE_PROBE_PARTITION_CREATE:
		proftrace_measure_create(ticket, arguments[2], news);
		break;
	case PROFTRACE_PROBE_COPY_CREATE:
		proftrace_measure_transfer(ticket, arguments[1], arguments + 2, news);
		break;
	case PROFTRACE_PROBE_FILL_CREATE:
		proftrace_measure_transfer(ticket, 0, arguments + 1, news);
		break;
	case PROFTRACE_PROBE_OPERATION_INSTANCES:
		proftrace_measure_pair(ticket, arguments[1], arguments[2]);
		break;
	case PROFTRACE_PROBE_OPERATION_SIZE:
		response->copy.size_bytes = arguments[1];
		break;
	case PROFTRACE_PROBE_TASK_READY:
		if (!response->timeline.start_ns)
			proftrace_measure_ready(ticket, news);
		ticket->released = 1;
		break;
	case PROFTRACE_PROBE_TASK_BEGIN:
		response->processor.kind = (uint32_t)arguments[1];
		response->processor.proc = arguments[2];
		response->present |= PROFTRACE_MEASURE_PROCESSOR;
		if (ticket->wanted == PROFTRACE_MEASURE_PROCESSOR)
			return PROFTRACE_STATUS_COMPLETED;
		__attribute__((fallthrough));
	case PROFTRACE_PROBE_OPERATION_BEGIN:
		response->timeline.start_ns =
			proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMELINE, news);
		ticket->released = 1;
		break;
	case PROFTRACE_PROBE_WAIT_BEGIN:
		ticket->wait_event = arguments[1];
		ticket->wait_begin_ns = proftrace_time_for(ticket, PROFTRACE_MEASURE_WAITS, news);
		break;
	case PROFTRACE_PROBE_WAIT_END:
		proftrace_measure_wait(ticket, news);
		break;
	case PROFTRACE_PROBE_OPERATION_TIMELINE:
		proftrace_measure_afterwards(ticket, news);
		return PROFTRACE_STATUS_COMPLETED;
	case PROFTRACE_PROBE_TASK_END:
	case PROFTRACE_PROBE_OPERATION_END:
		return PROFTRACE_STATUS_COMPLETED;
	case PROFTRACE_PROBE_OPERATION_CANCEL:
		return PROFTRACE_STATUS_CANCELLED;
	case PROFTRACE_PROBE_EVENT_POISON:
		return PROFTRACE_STATUS_POISONED;
	default:
		break;
	}
	return PROFTRACE_STATUS_UNKNOWN;
}

PROFTRACE_API uint32_t proftrace_measure_instance(struct proftrace_ticket *ticket,
						  struct proftrace_news *news)
{
	struct proftrace_response *response = &ticket->response;
	const uint64_t *arguments = news->arguments;

	switch (news->probe) {
	case PROFTRACE_PROBE_INSTANCE_CREATE:
		proftrace_measure_ready(ticket, news);
		response->instance_timeline.create_ns = response->instance_timeline.ready_ns;
		response->instance_memory.mem = arguments[1];
		response->instance_memory.size_bytes = arguments[2];
		response->present |= PROFTRACE_MEASURE_INSTANCE_MEMORY;
		if (ticket->wanted == PROFTRACE_MEASURE_INSTANCE_MEMORY)
			return PROFTRACE_STATUS_COMPLETED;
		break;
	case PROFTRACE_PROBE_INSTANCE_READY:
		proftrace_measure_ready(ticket, news);
		if (arguments[2])
			response->instance_timeline.ready_ns = 0;
		proftrace_watch_start(ticket, PROFTRACE_ROLE_READY_EVENT, arguments[1]);
		proftrace_watch_start(ticket, PROFTRACE_ROLE_PRECONDITION, arguments[2]);
		break;
	case PROFTRACE_PROBE_INSTANCE_DESTROY:
		response->instance_timeline.destroy_ns =
			proftrace_time_for(ticket, PROFTRACE_MEASURE_TIMES, news);
		if (response->instance_timeline.create_ns)
			response->present |= PROFTRACE_MEASURE_INSTANCE_TIMELINE;
		return PROFTRACE_STATUS_COMPLETED;
	default:
		break;
	}
	return PROFTRACE_STATUS_UNKNOWN;
}

/* The news is of an event that the subject waits for. */
PROFTRACE_API uint32_t proftrace_measure_awaited(struct proftrace_watch *watch,
						 struct proftrace_news *news)
{
	struct proftrace_ticket *ticket = watch->ticket;
	uint32_t probe = news->probe;

	if (ticket->released) {
		proftrace_watch_stop(watch);
	} else if (probe == PROFTRACE_PROBE_EVENT_POISON ||
		   probe == PROFTRACE_PROBE_OPERATION_CANCEL) {
		return PROFTRACE_STATUS_POISONED;
	} else if (probe == PROFTRACE_PROBE_TASK_END || probe == PROFTRACE_PROBE_OPERATION_END ||
		   probe == PROFTRACE_PROBE_OPERATION_TIMELINE ||
		   probe == PROFTRACE_PROBE_EFFECT_DONE ||
		   (probe == PROFTRACE_PROBE_EVENT_TRIGGER && !news->arguments[1])) {
		proftrace_measure_ready(ticket, news);
		proftrace_watch_stop(watch);
		ticket->released = watch == &ticket->watches[PROFTRACE_ROLE_READY_EVENT];
	}
	return PROFTRACE_STATUS_UNKNOWN;
}

PROFTRACE_OUT_OF_LINE void proftrace_tell_watches(uint64_t id, struct proftrace_news *news)
{
	struct proftrace_watch *watch = proftrace_desk_v1.room->buckets[proftrace_watch_bucket(id)];

	for (struct proftrace_watch *next; watch; watch = next) {
		struct proftrace_ticket *ticket = watch->ticket;
		uint32_t outcome;

		next = watch->next;
		if (watch->id != id || ticket->outcome)
			continue;
		if (watch != &ticket->watches[PROFTRACE_ROLE_SUBJECT])
			outcome = proftrace_measure_awaited(watch, news);
		else if (ticket->response.subject == PROFTRACE_INSTANCE)
			outcome = proftrace_measure_instance(ticket, news);
		else
			outcome = proftrace_measure_operation(ticket, news);
		if (outcome)
			proftrace_answer(ticket, outcome, news);
	}
}

/* The module's observer. Every probe that it hears of has its subject as the first argument. */
PROFTRACE_OUT_OF_LINE void proftrace_request_observer(uint32_t probe, const uint64_t *arguments)
{
	struct proftrace_desk_room *room = PROFTRACE_ACQUIRE(proftrace_desk_v1.room);
	struct proftrace_news news = { probe, arguments, 0 };
	struct proftrace_ticket *ticket;
	uint64_t failed = 0;

	if (!room || !PROFTRACE_LOAD(room->buckets[proftrace_watch_bucket(arguments[0])]) ||
	    proftrace_at_desk_v1)
		return;
	proftrace_desk_lock();
	ticket = proftrace_desk_v1.last;
	proftrace_tell_watches(arguments[0], &news);
	/* A failure spreads to the operations that follow. The queue is the work list. */
	news.probe = PROFTRACE_PROBE_EVENT_POISON;
	while ((ticket = proftrace_desk_after(ticket))) {
		proftrace_desk_retire(ticket);
		if (ticket->outcome == PROFTRACE_STATUS_POISONED &&
		    ticket->response.subject != PROFTRACE_INSTANCE && ticket->response.id != failed)
			proftrace_tell_watches(failed = ticket->response.id, &news);
	}
	proftrace_desk_unlock();
}

#endif
