/*
 * What the parts of the loader share. A record may name an event before any log defines it, so
 * while loading, references hold slots of `ids`; load_link turns them into indices.
 */
#ifndef ANALYSIS_LOADER_H
#define ANALYSIS_LOADER_H

#include <errno.h>

#include "analysis/idtable.h"
#include "analysis/profile.h"
#include "log/facts.h"
#include "log/records.h"

/* Times and shifts are each held to this, so that their sums stay below PROFILE_TIME_LIMIT. */
#define LOAD_TIME_LIMIT (PROFILE_TIME_LIMIT / 4)

/* Each has its own numbering in a log. */
enum load_names {
	NAMES_TASK,
	NAMES_VARIANT,
	NAMES_META,
	NAMES_RUNTIME_CALL,
	NAMES_MAPPER_CALL,
	NAMES_PROVENANCE,
	NAMES_BACKTRACE,
	NAMES_COUNT
};

/* Where each log's part of the arrays begins, before they are sorted. One more ends them. */
struct load_extent {
	size_t first_item, first_event, first_wait, first_call, first_stall;
};

struct load_input {
	uint32_t event;
	profile_ref input;
};

struct load_barrier {
	uint64_t id;
	uint32_t event;
};

/* When an item was sent, by its creator's clock. */
struct load_spawn {
	uint64_t time;
	uint32_t item;
};

struct load_site {
	uint32_t item;
	profile_ref event;
	uint32_t backtrace;
};

struct loader {
	struct profile *profile;
	bool keep_ids;
	int error; /* the first failure. Once it is set, indices may be PROFILE_NONE. */

	struct idtable ids;	   /* event id to profile_ref */
	struct idtable operations; /* op_id to task, where it is not the task's event */
	struct idmap meta_tasks;
	struct idmap names[NAMES_COUNT];
	struct idmap kinds[PROFILE_TYPE_COUNT];
	struct idmap processors, devices, channels, memories, backtraces;
	VEC(uint64_t) kind_ids;
	VEC(struct load_extent) extents;
	VEC(struct load_input) inputs;
	VEC(struct load_input) arrivals; /* these have no id, so they hold references at once */
	VEC(struct load_barrier) barriers;
	VEC(struct load_spawn) spawns;
	VEC(struct load_site) sites;

	/* About the log being read. */
	bool ours, has_facts, has_machine;
	struct log_facts facts;
	uint64_t marked_event;
	unsigned int event_marks;
};

static inline void load_fail(struct loader *loader, int err)
{
	if (!loader->error)
		loader->error = err;
}

/* Appends to an array and yields the new index, or PROFILE_NONE with loader->error set. */
#define LOAD_ADD_UP_TO(loader, limit, vec, ...)                                              \
	__extension__({                                                                      \
		load_fail(loader,                                                            \
			  (vec)->count < (limit) ? VEC_PUSH(vec, __VA_ARGS__) : -EOVERFLOW); \
		(loader)->error ? PROFILE_NONE : (uint32_t)(vec)->count - 1;                 \
	})
#define LOAD_ADD(loader, vec, ...) LOAD_ADD_UP_TO(loader, PROFILE_MAX_ENTRIES, vec, __VA_ARGS__)

static inline struct profile_node *load_node(struct loader *loader)
{
	return &loader->profile->nodes.items[loader->profile->nodes.count - 1];
}

/* load_names.c: kinds, rows, memories and their names. Each is made when first asked for. */
__attribute__((format(printf, 2, 3))) const char *load_text(struct loader *loader,
							    const char *format, ...);
void load_name(struct loader *loader, enum load_names names, uint64_t id, const char *name,
	       bool overwrite);
uint32_t load_kind(struct loader *loader, enum profile_type type, uint64_t id);
uint32_t load_processor(struct loader *loader, enum profile_row_type type, uint64_t id);
uint32_t load_memory(struct loader *loader, uint64_t id);
/* The row of an item that runs on no processor. Memories may be PROFILE_NONE. */
uint32_t load_channel(struct loader *loader, enum profile_type type, uint32_t node_id,
		      uint32_t source, uint32_t target);
uint32_t load_backtrace(struct loader *loader, uint64_t id);
void load_finish_names(struct loader *loader);

/* load_descriptions.c. It ignores the records that no analysis needs. */
void load_description(struct loader *loader, const struct log_record *r);

/* load_records.c */
void load_record(struct loader *loader, const struct log_record *r);

/* load_link.c */
void load_link(struct loader *loader);
/* Once the clocks agree: sorts, mends what breaks a promise, and finds the run. */
void load_settle(struct loader *loader);

/* load_clocks.c: puts all logs on one clock, and resolves the events. */
void load_align(struct loader *loader);

#endif
