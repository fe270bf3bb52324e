/* The names of task kinds, which may come late, change, or never come. */
#ifndef MODEL_KIND_H
#define MODEL_KIND_H

#include "model/state.h"

/* Beyond the runtime's 32 bits. */
#define KIND_THREAD (UINT64_C(1) << 32)
#define KIND_TRACE (KIND_THREAD + 1)
#define KIND_LOSS (KIND_THREAD + 2)
#define KIND_FRAMES (KIND_THREAD + 3)
#define KIND_OTHER (KIND_THREAD + 4)

struct kind {
	uint64_t number;
	char *name;
	uint32_t task_id; /* 0 until the log has it under this name */
	bool plain_described;
};

event_handler kind_name;

struct kind *kind_look_up(struct model *model, uint64_t number);
uint64_t kind_describe(struct model *model, struct kind *kind, unsigned int marks);
void kind_forget_all(struct model *model);

static inline struct kind *kind_find(struct model *model, uint64_t number)
{
	struct kind *kind = model->recent_kinds[number % RECENT];

	return kind && kind->number == number ? kind : kind_look_up(model, number);
}

/* The id of the variant with these marks. It and the kind are then described. */
static inline uint64_t kind_variant(struct model *model, struct kind *kind, unsigned int marks)
{
	return !marks && kind->plain_described ? 0 : kind_describe(model, kind, marks);
}

#endif
