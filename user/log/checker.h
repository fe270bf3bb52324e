/* The checker's state, shared by check*.c. Memory grows with the number of records. */
#ifndef LOG_CHECKER_H
#define LOG_CHECKER_H

#include <inttypes.h>

#include "base/common.h"
#include "base/idmap.h"
#include "base/vec.h"
#include "log/check.h"
#include "log/ids.h"
#include "log/roles.h"
#include "log/tape.h"

#define CHECK_NO_TYPE LOG_TYPE_COUNT
/* Added to the rule of a claim that a description exists; its record type is then in `start`. */
#define CHECK_NAME_CLAIM 100

/* Which record something came from. The number 0 stands for the logs as a whole. */
struct check_place {
	uint64_t number : 40, type : 8, file : 16;
};

struct check_event {
	uint64_t actor;		  /* of its definition; for a fill, its memory */
	struct check_place place; /* of its definition; the type is CHECK_NO_TYPE without one */
	uint32_t task;		  /* the index plus 1 of the task that it names */
};

struct check_task {
	uint64_t proc, start, stop, creator, create, spawn;
	uint64_t waited_until;
	struct check_place place;
};

/* A wait, a call, or a stretch of running. */
struct check_span {
	uint64_t owner; /* a task's index; for a stretch, its processor */
	uint64_t start, stop;
	struct check_place place;
};

/* What a record says about something that may come later. */
struct check_claim {
	uint64_t id, other, start, stop;
	struct check_place place;
	unsigned int rule;
};

struct check_edge {
	uint32_t from, to;
	struct check_place place; /* all zero between the generations of a barrier */
};

struct log_checker {
	FILE *out;
	struct log_fault_listener *listener;
	uint64_t faults[LOG_RULE_COUNT];
	bool out_of_memory;
	VEC(char *) files;

	/* The file at hand. */
	struct log_sink sink;
	struct log_tape tail;
	bool in_tail;
	struct check_place here;
	uint64_t machine_node; /* LOG_NONE before its MachineDesc */
	size_t first_claim;

	struct idmap names;	  /* log_name_key: the last file with it << 32 | its kind or flag */
	struct idmap missed;	  /* the same, for those that have a claim already */
	struct idmap operations;  /* op_id + 1 */
	struct idmap wait_owners; /* log_wait_key: a task's index */
	struct idmap event_indices;
	struct idmap barriers;	 /* generation 0 of each: the latest generation in the graph */
	struct idmap regions;	 /* instance: its field space */
	struct idmap dimensions; /* instance: a bit for each dimension with an order */
	struct idmap
		instance_links; /* instance: whether it has a precondition, and a predecessor */
	struct idmap used_memories;
	struct idmap busy_nodes; /* node + 1 */
	uint64_t colours;
	uint64_t nowhere; /* see check_entry */
	bool has_edge, has_item;
	VEC(struct check_event) events;
	VEC(struct check_task) tasks;
	VEC(struct check_span) waits, calls, stretches;
	VEC(struct check_claim) claims;
	VEC(struct check_edge) edges;
};

#define CHECK_PUSH(checker, vec, ...) \
	((checker)->out_of_memory |= VEC_PUSH(&(checker)->vec, __VA_ARGS__) != 0)

PRINTF_LIKE(4)
void check_fault(struct log_checker *checker, struct check_place place, unsigned int rule,
		 const char *format, ...);

/* The value for a key, added as 0 if it is new. Never NULL, even without memory or for key 0. */
uint64_t *check_entry(struct log_checker *checker, struct idmap *map, uint64_t key);

/* NULL if the logs have not defined it. */
struct check_event *check_defined(const struct log_checker *checker, uint64_t event);
struct check_task *check_task(const struct log_checker *checker, uint64_t fevent);

/* A description's kind or flag, or LOG_NONE if there is no such description. */
uint64_t check_kind(const struct log_checker *checker, enum log_type type, uint64_t id);

/* check_record.c: the rules that one record can break, given those before it. */
void check_record(struct log_checker *checker, const struct log_record *record);
/* check_graph.c */
void check_definition(struct log_checker *checker, const struct log_record *record);
void check_graph(struct log_checker *checker);
/* check_claims.c */
void check_file_claims(struct log_checker *checker);
void check_claims(struct log_checker *checker);
/* check_times.c */
void check_act_time(struct log_checker *checker, struct check_place place, uint64_t actor,
		    uint64_t time_ns);
void check_times(struct log_checker *checker);

#endif
