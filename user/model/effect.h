/*
 * Effects. They have a table of their own, because a runtime may also define an effect's event by
 * other means. While an effect is pending, it is what that id means to those who wait for it.
 */
#ifndef MODEL_EFFECT_H
#define MODEL_EFFECT_H

#include "model/graph.h"

event_handler effect_begin, effect_done;

/* The id gets a new owner. Ends its effect if a loss may hide that end, and says whether it did. */
bool effect_yield_id(struct model *model, uint64_t id);
void effect_cut(struct model *model, struct node *node);
void effect_write_tail(struct model *model, uint64_t end_ns);
void effect_free_names(struct model *model);

#endif
