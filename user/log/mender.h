/* The mending filter's state, shared by mend*.c. */
#ifndef LOG_MENDER_H
#define LOG_MENDER_H

#include "base/common.h"
#include "base/idset.h"
#include "base/vec.h"
#include "log/marks.h"
#include "log/mend.h"
#include "log/roles.h"

/* The processor of invented tasks. It is of kind 0, so they may overlap. */
#define MEND_PROC_INDEX UINT64_C(0xffffffffff)

enum mend_set {
	MEND_DEFINED, /* events */
	MEND_WANTED,  /* events that something waits for */
	MEND_LATER,   /* events that are defined after the window */
	MEND_TASKS,
	MEND_WAIT_OWNERS, /* by log_wait_key */
	MEND_TRANSFERS,
	MEND_INSTANCES,
	MEND_OPERATIONS,
	MEND_NAMES, /* by log_name_key */
	MEND_NODES_WITH_TASKS,
	MEND_NODES_WITH_INSTANCES,
	MEND_SET_COUNT,
};

/* What some records hold and need. Ids are the source's own. */
struct mend_ledger {
	struct idset sets[MEND_SET_COUNT];
	struct idmap wanted_instances; /* their memories */
	bool has_edge;
};

struct log_survey {
	struct mend_ledger ledger;
	struct idmap instance_files; /* instance: the file that has it */
	struct idmap barrier_bases;
	uint64_t nodes;
	uint64_t records, invented_arrivals;
	unsigned int passes;
	bool grew, dropped_early_events;
	bool lacks_files, lacks_instances;
	struct log_survey_totals totals;
};

/* An invented task, which stands in for an actor that is not in the log. */
struct mend_actor {
	uint64_t fevent, start, stop;
};

struct mender {
	struct log_sink sink;
	struct log_sink *next; /* NULL in a survey */
	struct log_mend_options options;
	bool partial;  /* a window, or records are missing */
	bool informed; /* a finished survey says what all files hold */
	bool out_of_memory;

	struct mend_ledger body, tail, *ledger;
	bool in_tail, has_tail, last_tail;

	struct log_marker marker;
	struct log_facts facts;
	bool has_machine;
	uint64_t last_ns;
	uint64_t marked_event; /* its marks wait for its definition, which may be dropped */
	unsigned int event_marks;
	struct idmap texts; /* provenance id: its text */

	/* Generation 0 of a barrier: how many generations to leave out, and the latest one seen. */
	struct idmap own_barrier_bases, *barrier_bases, barrier_ends;
	uint64_t next_serial;
	struct mend_actor anchor; /* the actor of events whose own is gone */
	struct idmap caller_indices;
	VEC(struct mend_actor) callers;
	bool described_actors;
	struct log_survey_totals *totals, own_totals;
};

/* Whether the body, the tail or the survey has it. */
bool mend_has(const struct mender *mender, enum mend_set set, uint64_t id);
void mend_add(struct mender *mender, enum mend_set set, uint64_t id);
/* The entry for a key, added if it is new; NULL for key 0 or without memory. */
struct idmap_entry *mend_entry(struct mender *mender, struct idmap *map, uint64_t key);
void mend_ledger_free(struct mend_ledger *ledger);

/* mend_record.c: decides on a record, and passes on what is left of it. */
void mend_record(struct mender *mender, struct log_record *record);
/* A barrier that is first seen late is numbered from 1, since Legion Prof needs every generation.
 */
uint64_t mend_renumber(const struct mender *mender, uint64_t event);
/* Renumbers barriers and puts the record. */
void mend_emit(struct mender *mender, struct log_record *record);

/* mend_invent.c */
uint64_t mend_anchor(struct mender *mender, uint64_t time_ns);
void mend_adopt_call(struct mender *mender, struct log_record *call);
void mend_invent_names(struct mender *mender, struct log_record *record);
void mend_invent_rest(struct mender *mender);

/* survey.c: adds the file that has just ended. */
void mend_join_survey(struct mender *mender);

#endif
