/* A counted list whose links lie inside its items, oldest first. */
#ifndef MODEL_QUEUE_H
#define MODEL_QUEUE_H

#include "base/common.h"

struct queue_link {
	struct queue_link *next, *previous;
};

/* All zero is empty. */
struct queue {
	struct queue_link *first, *last;
	size_t count;
};

#define QUEUE_ITEM(link, type) ((link) ? CONTAINER_OF(link, type, order) : NULL)
#define QUEUE_FIRST(queue, type) QUEUE_ITEM((queue)->first, type)
#define QUEUE_NEXT(item) QUEUE_ITEM((item)->order.next, __typeof__(*(item)))

/* With no `previous`, at the front. */
static inline void queue_insert(struct queue *queue, struct queue_link *previous,
				struct queue_link *link)
{
	struct queue_link *next = previous ? previous->next : queue->first;

	*link = (struct queue_link){ next, previous };
	*(previous ? &previous->next : &queue->first) = link;
	*(next ? &next->previous : &queue->last) = link;
	queue->count++;
}

static inline void queue_append(struct queue *queue, struct queue_link *link)
{
	queue_insert(queue, queue->last, link);
}

static inline void queue_remove(struct queue *queue, struct queue_link *link)
{
	*(link->previous ? &link->previous->next : &queue->first) = link->next;
	*(link->next ? &link->next->previous : &queue->last) = link->previous;
	queue->count--;
}

#endif
