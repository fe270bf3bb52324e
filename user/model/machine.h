/* Processors, the rows that stand for threads, and memories. */
#ifndef MODEL_MACHINE_H
#define MODEL_MACHINE_H

#include "model/state.h"

/* A processor in the log. */
struct row {
	uint64_t log_id;
	uint64_t proc; /* the runtime's id for it, or 0 */
	struct task *running;
	struct row *next_unused;
	uint32_t kind;
	bool described;
	bool shared; /* tasks are meant to overlap on it */
};

struct memory {
	uint64_t log_id, capacity_bytes;
	uint32_t kind;
	bool described;
};

struct affinity {
	struct row *row;
	struct memory *memory;
	uint32_t bandwidth, latency;
};

event_handler machine_processor, machine_memory, machine_affinity;

/* NULL also when there are too many. */
struct row *machine_row(struct model *model, uint64_t proc);
struct row *machine_overflow_row(struct model *model);
struct row *machine_take_thread_row(struct model *model);
void machine_give_thread_row(struct model *model, struct row *row);
void machine_describe_row(struct model *model, struct row *row);
/* The memory's id in the log, described. */
uint64_t machine_memory_id(struct model *model, uint64_t mem);
/* Describes what has been declared and not used. */
void machine_flush(struct model *model);

/* Whether the log allows tasks to overlap on it. */
static inline bool row_allows_overlap(const struct row *row)
{
	return row->kind == LOG_PROC_EXTERNAL || row->kind == LOG_PROC_IO;
}

static inline uint64_t row_id(struct model *model, struct row *row)
{
	if (!row->described)
		machine_describe_row(model, row);
	return row->log_id;
}

#endif
