/* What each field of a record means, so that rules can be stated once for all records. */
#ifndef LOG_ROLES_H
#define LOG_ROLES_H

#include "log/records.h"

enum log_shape {
	LOG_SHAPE_OTHER,
	LOG_SHAPE_TASK,	    /* anything that runs on a processor and can act */
	LOG_SHAPE_WAIT,	    /* follows its task */
	LOG_SHAPE_CALL,	    /* inside its actor, on the same processor */
	LOG_SHAPE_TRANSFER, /* a copy, fill or partition */
	LOG_SHAPE_ROW,	    /* the instances of a transfer, which it follows */
	LOG_SHAPE_INSTANCE,
	LOG_SHAPE_DETAIL, /* more about an instance of the same file */
	LOG_SHAPE_USAGE,  /* an operation's use of an instance */
	LOG_SHAPE_EVENT,  /* defines an event by its preconditions */
	LOG_SHAPE_EFFECT, /* defines an event by the time at which it fired */
};

enum log_role {
	LOG_ROLE_EVENT, /* the one that the record defines */
	LOG_ROLE_ACTOR, /* the task that created or did it */
	LOG_ROLE_OWNER, /* the task or transfer that it says more about */
	LOG_ROLE_CRITICAL,
	LOG_ROLE_PRECONDITION, /* the first of log_roles[].preconditions in a row */
	LOG_ROLE_SPAWN,
	LOG_ROLE_CREATE,
	LOG_ROLE_READY,
	LOG_ROLE_START,
	LOG_ROLE_STOP,
	LOG_ROLE_PROC,
	LOG_ROLE_OP,
	LOG_ROLE_TASK_ID,
	LOG_ROLE_VARIANT,
	LOG_ROLE_META_KIND,
	LOG_ROLE_PROVENANCE,
	/* These come in pairs: add 1 for a copy's destination, or an instance's predecessor. */
	LOG_ROLE_INST,
	LOG_ROLE_MEM = LOG_ROLE_INST + 2,
	LOG_ROLE_SPACE = LOG_ROLE_MEM + 2,
	LOG_ROLE_COUNT = LOG_ROLE_SPACE + 2,
};

struct log_roles {
	enum log_shape shape;
	uint8_t offsets[LOG_ROLE_COUNT]; /* in struct log_record; 0 if it has no such field */
	uint8_t preconditions;
};

extern const struct log_roles log_roles[LOG_TYPE_COUNT];

static inline enum log_shape log_shape(const struct log_record *record)
{
	return log_roles[record->type].shape;
}

/* NULL if the record has no such field. Like strchr, it leaves constness to the caller. */
static inline uint64_t *log_role(const struct log_record *record, unsigned int role)
{
	const uint8_t offset = log_roles[record->type].offsets[role];

	return offset ? (uint64_t *)((char *)record + offset) : NULL;
}

/* 0 if the record has no such field. */
static inline uint64_t log_value(const struct log_record *record, unsigned int role)
{
	const uint64_t *field = log_role(record, role);

	return field ? *field : 0;
}

/* A barrier arrival that names itself as its actor comes from outside any task. */
static inline uint64_t log_actor(const struct log_record *record)
{
	if (record->type == LOG_BARRIER_ARRIVAL && record->trigger.fevent == record->trigger.result)
		return 0;
	return log_value(record, LOG_ROLE_ACTOR);
}

/* When the actor acted. */
uint64_t log_act_time(const struct log_record *record);

/* What ties a wait to the latest task with the same key. Never 0. */
uint64_t log_wait_key(const struct log_record *record);

/* Names a description: its record type and one or two ids. */
struct log_name {
	enum log_type type;
	uint64_t id, second_id;
};

#define LOG_MAX_NAMES 4

/* A hash, never 0. */
uint64_t log_name_key(const struct log_name *name);
/* Whether the record is a description that others may depend on, and which. */
bool log_gives_name(const struct log_record *record, struct log_name *name);
/* The descriptions without which Legion Prof fails on this record. Returns their number. */
size_t log_needs_names(const struct log_record *record, struct log_name names[LOG_MAX_NAMES]);

#endif
