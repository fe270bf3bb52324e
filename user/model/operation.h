/* Copies, fills and partitions. */
#ifndef MODEL_OPERATION_H
#define MODEL_OPERATION_H

#include "model/graph.h"

event_handler operation_create, operation_instances, operation_size, operation_begin, operation_end,
	operation_timeline, operation_cancel;

/* Writes, fires and frees it if it has begun. Otherwise only the node is left, and it says so. */
bool operation_abandon(struct model *model, struct node *node);
void operation_write_tail(struct model *model, uint64_t end_ns);

#endif
