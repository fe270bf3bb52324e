/*
 * What the model's files share. A function that returns NULL for lack of memory has put the error
 * in the sink; after that, the state is only good for freeing.
 */
#ifndef MODEL_STATE_H
#define MODEL_STATE_H

#include "base/idmap.h"
#include "base/vec.h"
#include "log/marks.h"
#include "model/history.h"
#include "model/index.h"
#include "model/journal.h"
#include "model/model.h"
#include "model/pool.h"
#include "model/queue.h"

/* Room for a name in which every byte had to be escaped. */
#define NAME_BYTES (4 * PROFTRACE_MAX_NAME_BYTES + 1)
/* Far beyond any trace, and far enough from 2^63 that adding to it is safe. */
#define MAX_TIME_NS (UINT64_C(1) << 62)

/* The size of the caches, by low bits, in front of the tables that every task uses. */
#define RECENT 32

/* docs/model.md states them. All are powers of two. */
struct limits {
	uint32_t open; /* each of tasks, effects, operations, instances, ranges, kinds, barriers */
	uint32_t pending; /* events that have not fired; their inputs may be twice as many */
	uint32_t owed, held, threads, places, depth, losses, tail;
	uint32_t slack; /* events and list entries between two looks at the others */
};

/* Who made a call. The log wants the call's time to lie inside that task. */
struct origin {
	uint64_t actor, actor_start_ns, time_ns;
};

struct loss {
	uint64_t start_ns, stop_ns;
};

struct model {
	struct log_sink *sink;
	/* Never goes back. It steps ahead by a nanosecond where the format forbids a tie. */
	uint64_t now_ns;
	uint64_t start_ns, exec_ns; /* of the trace, and of the present program */
	uint64_t node, serial;
	uint64_t anchor; /* the task that acts for the tracer */
	bool realm_ids, many_nodes;
	struct limits limits;
	uint32_t unchecked;
	struct model_settings settings;
	struct model_repairs repairs;
	struct log_marker marker;
	struct log_facts *facts;

	/* graph.c, gate.c, barrier.c and realm.c */
	struct index nodes;
	struct history fired;
	struct queue pending, owed;
	VEC(struct node *) firing, marking, abandoning;
	struct pool node_pool, gate_pool, input_pool, barrier_pool;
	struct idmap barriers, claims, shared_barriers;
	uint64_t barrier_serial, filled_generations;

	/* task.c, held.c, thread.c and call.c */
	struct queue tasks, implicit_tasks, threads;
	struct idmap threads_by_tid, backtraces;
	struct thread *recent_threads[RECENT];
	struct task *frames;
	struct task **held;
	uint32_t held_capacity, held_first, held_next, held_without_create;
	bool seen_create, seen_reuse;
	uint64_t open_ranges;
	struct pool task_pool, timeline_pool, thread_pool;
	struct spool spool;
	VEC(struct loss) losses[PROFTRACE_CLASS_COUNT];

	/* machine.c and kind.c */
	struct idmap rows, memories, places_in_log, affinities, kinds, kinds_in_log;
	struct pool row_pool, memory_pool;
	struct row *anchor_row, *overflow_row, *unused_rows;
	struct memory *unknown_memory;
	struct kind *recent_kinds[RECENT];
	uint64_t next_processor, next_thread_row, next_memory, processors;
	VEC(struct affinity) new_affinities;

	/* effect.c, instance.c and operation.c */
	struct idmap effects_by_id, instances_by_id;
	struct queue effects, instances, operations;
	struct history destroyed;
	struct pool effect_pool, instance_pool, operation_pool, use_pool;
};

typedef void event_handler(struct model *model, const struct event *event);

/* Both return NULL, having recorded the failure. */
void *model_out_of_memory(struct model *model);
struct idmap_entry *model_insert(struct model *model, struct idmap *map, uint64_t key);
/* Records `err` from a journal, if it is one. */
void model_check_spool(struct model *model, int err);

static inline void *model_take(struct model *model, struct pool *pool, size_t bytes)
{
	void *object = pool_take(pool, bytes);

	return object ? object : model_out_of_memory(model);
}

#define MODEL_TAKE(model, pool, type) ((type *)model_take(model, &(model)->pool, sizeof(type)))
#define MODEL_GIVE(model, pool, object) pool_give(&(model)->pool, object, sizeof(*(object)))
#define MODEL_PUSH(model, vec, ...) \
	(!VEC_PUSH(vec, __VA_ARGS__) || model_out_of_memory(model) != NULL)

/* Like LOG_PUT for frequent records: it does not clear the rest of the union. */
#define MODEL_PUT(model, record_type, member, ...)                    \
	do {                                                          \
		struct log_record record;                             \
		record.type = (record_type);                          \
		record.member = (struct log_##member){ __VA_ARGS__ }; \
		log_put((model)->sink, &record);                      \
	} while (0)

static inline bool model_map(struct model *model, struct idmap *map, uint64_t key, void *pointer)
{
	struct idmap_entry *entry = model_insert(model, map, key);

	if (entry)
		entry->pointer = pointer;
	return entry;
}

static inline uint64_t model_new_event(struct model *model)
{
	return log_event_id(model->node, ++model->serial);
}

/* How many open items of a sort go into this tail. One that will never be replaced gets them all.
 */
static inline size_t model_tail_limit(const struct model *model)
{
	return model->sink->wants_detail ? SIZE_MAX : model->limits.tail;
}

/* For an event that makes no sense. Found state may well be out of date, so it is not counted. */
static inline void model_ignore(struct model *model, const struct event *event)
{
	model->repairs.ignored += !(event->flags & EVENT_FOUND);
}

static inline unsigned int event_marks(const struct event *event)
{
	if (!event->flags)
		return 0;
	return (event->flags & EVENT_FOUND ? LOG_MARK_BEGAN_EARLIER : 0) |
	       (event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0) |
	       (event->flags & EVENT_INCOMPLETE ? LOG_MARK_INCOMPLETE : 0);
}

static inline uint64_t clamp_u64(uint64_t value, uint64_t least, uint64_t most)
{
	return min_u64(max_u64(value, least), most);
}

#endif
