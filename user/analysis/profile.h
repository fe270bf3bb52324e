/*
 * The logs of one run, in memory: flat arrays that refer to each other by index.
 *
 * Whatever the logs held, a loaded profile keeps these promises. Every index is in range or
 * PROFILE_NONE. Times are below PROFILE_TIME_LIMIT, on one clock. Each item has create <= ready <=
 * start <= stop, and its waits lie inside it, in order, without overlap. Names are never NULL, but
 * are untrusted text. Items on one row may overlap, and dependencies may form cycles.
 */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define PROFILE_NONE UINT32_MAX
/* About nine years, so that a few times can be added without overflow. */
#define PROFILE_TIME_LIMIT (UINT64_C(1) << 58)
/* The most items, events or waits; and the most kinds, rows or memories. */
#define PROFILE_MAX_ENTRIES ((UINT32_C(1) << 30) - 1)
#define PROFILE_MAX_KINDS ((UINT32_C(1) << 24) - 1)

#define PROFILE_WAIT_STRIDE 8

/* One log. */
struct profile_node {
	uint32_t id, node_count, process_id;
	const char *path, *host;
	const char *command, *measured; /* empty for the logs of other writers */
	const char *writer;		/* line 2 of the log */
	unsigned int format;
	int64_t zero_time_ns;
	/* Added to this log's times: the difference in zero time, and the correction for skew. */
	int64_t shift_ns, correction_ns;
	uint64_t correction_error_ns; /* UINT64_MAX unless edges bound it from both sides */
	bool has_counts;	      /* false for the logs of other writers */
	uint64_t fired, written, lost;
	bool is_part; /* of a longer trace: a piece or a window */
	uint32_t first_item;
};

enum profile_row_type {
	PROFILE_PROCESSOR,
	PROFILE_DEVICE,	 /* the kernels of a GPU processor */
	PROFILE_CHANNEL, /* copies between two memories, fills of one, or a node's partitions */
	PROFILE_EFFECTS, /* a node's effects */
};

/* A place where items run. */
struct profile_row {
	enum profile_row_type type;
	const char *name; /* such as "CPU 2", with "node 1 " before it if there are several */
	uint32_t node_id;
	uint32_t processor_kind; /* the log's value */
	uint64_t processor_id;
	uint32_t source, target; /* a channel's memories, or PROFILE_NONE */
};

struct profile_memory {
	const char *name;
	uint64_t id, capacity_bytes;
	uint32_t node_id, kind;
};

enum profile_type {
	PROFILE_TASK,
	PROFILE_IMPLICIT, /* a thread outside any task */
	PROFILE_META,	  /* the runtime's own task */
	PROFILE_KERNEL,
	PROFILE_COPY,
	PROFILE_FILL,
	PROFILE_PARTITION,
	PROFILE_MAKE_VALID,
	PROFILE_FETCH_METADATA,
	PROFILE_ASYNC,
	/* The rest are kinds of calls. */
	PROFILE_RANGE,
	PROFILE_RUNTIME_CALL,
	PROFILE_MAPPER_CALL,
	PROFILE_PREEMPTED, /* named after the process that took the core */
	PROFILE_BLOCKED,
	PROFILE_TYPE_COUNT
};

/* "task", "make_valid" and so on. */
const char *profile_type_name(enum profile_type type);

/* There is one kind for each type and name. */
struct profile_kind {
	enum profile_type type;
	const char *name;
};

enum profile_flag {
	PROFILE_CLIPPED_START = 1 << 0, /* it began earlier, or its beginning was lost */
	PROFILE_CLIPPED_STOP = 1 << 1,	/* it was cut short, or its end was lost */
	PROFILE_INVENTED = 1 << 2,	/* its times were moved or made up */
	PROFILE_HAS_WAITS = 1 << 3,
	PROFILE_HAS_STALLS = 1 << 4,
	PROFILE_HAS_KERNEL = 1 << 5, /* the next item is this task's GPU kernel */
	PROFILE_STILL_LIVE = 1 << 6, /* an instance that outlasts its log */
};
#define PROFILE_NOT_MEASURED (PROFILE_CLIPPED_START | PROFILE_CLIPPED_STOP | PROFILE_INVENTED)

/* Something to wait for: PROFILE_NONE, an item's index (its end), or PROFILE_EVENT | an index. */
typedef uint32_t profile_ref;
#define PROFILE_EVENT (UINT32_C(1) << 31)

static inline bool profile_is_event(profile_ref ref)
{
	return ref != PROFILE_NONE && (ref & PROFILE_EVENT);
}

/* A task, copy, fill, partition or effect. */
struct profile_item {
	uint64_t create, ready, start, stop;
	uint32_t kind : 24, flags : 8;
	uint32_t row;
	uint32_t creator; /* an item, or PROFILE_NONE */
	profile_ref precondition;
};
_Static_assert(sizeof(struct profile_item) == 48, "items are most of a profile's memory");

struct profile_wait {
	uint64_t start, ready, stop;
	uint32_t item;
	profile_ref event;
	uint32_t backtrace; /* an index into `backtraces`, or PROFILE_NONE */
};

/* A named stretch of an item. Calls nest; their times include the waits inside them. */
struct profile_call {
	uint64_t start, stop;
	uint32_t item; /* or PROFILE_NONE */
	uint32_t row;
	uint32_t kind : 24, flags : 8;
};

enum profile_event_type {
	PROFILE_UNDEFINED, /* used, but no log says what it is */
	PROFILE_MERGE,
	PROFILE_TRIGGER,
	PROFILE_POISON,
	PROFILE_BARRIER, /* its inputs are its arrivals and the generation before */
	PROFILE_ARRIVAL,
	PROFILE_RESERVATION,
	PROFILE_FIRST_OF, /* a completion queue */
	PROFILE_INSTANCE_READY,
	PROFILE_INSTANCE_NAME, /* stands for an instance, and for its creator as an actor */
};

struct profile_event {
	uint64_t performed; /* when `actor` made it */
	uint64_t fired;	    /* as far as the logs tell */
	uint32_t actor;	    /* an item, or PROFILE_NONE */
	uint32_t cause;	    /* the item whose end or action fired it, or PROFILE_NONE */
	uint32_t first_input;
	uint8_t type; /* enum profile_event_type */
	bool vague;   /* something unrecorded may have made it later than `fired` */
};

/* The data that a copy or fill moved. */
struct profile_transfer {
	uint64_t bytes;
	uint32_t item;
};

struct profile_instance {
	uint64_t id, bytes;
	uint64_t create, ready, destroy;
	uint32_t memory;
	uint32_t creator; /* an item, or PROFILE_NONE */
	uint32_t node;	  /* an index into `nodes` */
	uint32_t flags;
};

/* Events were lost in this interval. */
struct profile_loss {
	uint64_t start, stop;
	const char *text;
	uint32_t row;
	uint32_t node; /* an index into `nodes` */
};

struct profile {
	VEC(struct profile_node) nodes; /* in the order of the paths */
	VEC(struct profile_row) rows;
	VEC(struct profile_memory) memories;
	VEC(struct profile_kind) kinds;	 /* by type, then name */
	VEC(struct profile_item) items;	 /* in the logs' order */
	VEC(uint64_t) item_ids;		 /* each item's finish event, if `keep_ids` */
	VEC(struct profile_wait) waits;	 /* by item, then start */
	uint32_t *wait_index;		 /* the first wait of every PROFILE_WAIT_STRIDE items */
	VEC(struct profile_call) calls;	 /* by item, then start, outer ones first */
	VEC(struct profile_call) stalls; /* time off the CPU: as calls, but never nested */
	VEC(struct profile_transfer) transfers; /* by item */
	VEC(struct profile_instance) instances;
	VEC(struct profile_loss) losses;
	VEC(struct profile_event) events;
	VEC(profile_ref) inputs;
	VEC(const char *) backtraces;
	VEC(const char *) notes; /* what the tracer had to say about the trace */
	VEC(char *) strings;	 /* owns all text */

	/* The run: from the first creation of the program's own work to its last end. */
	uint64_t begin, end;
	uint32_t last_item;   /* the one that ends the run, or PROFILE_NONE if there is none */
	uint64_t last_time;   /* the latest time of anything */
	int64_t zero_time_ns; /* the wall clock at time 0 */

	uint64_t mended_records; /* those with impossible times or no owner */
	uint64_t cyclic_edges;	 /* dropped from events that depend on themselves */
	uint64_t backward_edges; /* between nodes, which no correction of the clocks could mend */
};

struct profile_options {
	bool keep_ids;
	bool quiet;    /* do not report that the logs belong to different runs */
	bool progress; /* draw a bar if stderr is a terminal and the work is long */
};

/* Reports its own errors. On failure nothing is left to free. */
int profile_load(struct profile *profile, const char *const *paths, size_t path_count,
		 const struct profile_options *options);
void profile_free(struct profile *profile);

static inline enum profile_type profile_item_type(const struct profile *profile, uint32_t item)
{
	return profile->kinds.items[profile->items.items[item].kind].type;
}

static inline const char *profile_item_name(const struct profile *profile, uint32_t item)
{
	return profile->kinds.items[profile->items.items[item].kind].name;
}

/*
 * Threads and a runtime's own tasks outlast the program's work, and so does an effect that never
 * completed. They make the run only in a log that holds nothing else.
 */
static inline bool profile_is_own_work(const struct profile *profile, uint32_t item)
{
	enum profile_type type = profile_item_type(profile, item);

	if (type >= PROFILE_MAKE_VALID)
		return !(profile->items.items[item].flags & PROFILE_NOT_MEASURED);
	return type != PROFILE_IMPLICIT && type != PROFILE_META;
}

/* Each returns the first entry, and sets how many there are. */
const struct profile_wait *profile_waits(const struct profile *profile, uint32_t item,
					 size_t *count);
const struct profile_call *profile_stalls(const struct profile *profile, uint32_t item,
					  size_t *count);
const profile_ref *profile_inputs(const struct profile *profile, uint32_t event, size_t *count);

/* The bytes that a copy or fill moved; 0 for other items. */
uint64_t profile_bytes(const struct profile *profile, uint32_t item);
/* The index into `nodes` of the log that holds an item. */
uint32_t profile_node_of(const struct profile *profile, uint32_t item);

/* A moment in an item: its end, or something that it did. */
struct profile_cause {
	uint64_t time;
	uint32_t item; /* PROFILE_NONE if the logs do not tell */
	bool vague;
};

/* The one thing that decided when `ref` fired. */
static inline struct profile_cause profile_cause(const struct profile *profile, profile_ref ref)
{
	const struct profile_item *item;

	if (ref == PROFILE_NONE)
		return (struct profile_cause){ .item = PROFILE_NONE, .vague = true };
	if (ref & PROFILE_EVENT) {
		const struct profile_event *event = &profile->events.items[ref & ~PROFILE_EVENT];

		return (struct profile_cause){ event->fired, event->cause, event->vague };
	}
	item = &profile->items.items[ref];
	if ((item->flags & PROFILE_HAS_KERNEL) && item[1].stop > item->stop)
		return (struct profile_cause){ .time = item[1].stop, .item = ref + 1 };
	return (struct profile_cause){ .time = item->stop, .item = ref };
}

/*
 * The items whose ends or actions `ref` waits for, seen through merges, triggers and barriers, each
 * once and the deciding one first. Returns how many it stored. Its work is bounded by a multiple of
 * `capacity`, so the list is cut for a very wide or deep merge.
 */
size_t profile_dependencies(const struct profile *profile, profile_ref ref, uint32_t *items,
			    size_t capacity);

#endif
