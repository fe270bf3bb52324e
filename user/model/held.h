/*
 * Ended tasks whose record waits a little: for a task_create that may still come, or for the time
 * at which their precondition fired.
 */
#ifndef MODEL_HELD_H
#define MODEL_HELD_H

#include "model/task.h"

/* Returns a tag with which held_find gets it back, for as long as it is held. */
uint32_t held_add(struct model *model, struct task *task);
/* The held task that ended last with this id, if it lacks its create. */
struct task *held_find(struct model *model, uint64_t id);

/*
 * A create that names an ended task is either late, or the id's next use. Until that is known, it
 * is a node of its own. Accepting fires and frees that node; then call graph_propagate.
 */
void held_accept_create(struct model *model, struct node *create);
void held_reject_create(struct node *create);
/* Gives a task that has begun the origin and the precondition in `create`, which may be its own. */
void held_pair(struct model *model, struct task *task, struct node *create);

void held_release_oldest(struct model *model);
void held_release_before(struct model *model, uint64_t time_ns);
struct task *held_at(const struct model *model, uint32_t position);

static inline uint32_t held_count(const struct model *model)
{
	return model->held_next - model->held_first;
}

/* Few, until the program has shown that it fires task_create at all. */
static inline uint32_t held_limit(const struct model *model)
{
	return model->seen_create ? model->limits.held : min_u64(model->limits.held, 64);
}

#endif
