/* Instances: memory in use. */
#ifndef MODEL_INSTANCE_H
#define MODEL_INSTANCE_H

#include "model/graph.h"

struct instance;

struct instance_name {
	uint64_t log_id, mem_id;
};

event_handler instance_create, instance_ready, instance_destroy;

/* The instance that `id` means, invented if there is none. The log will have it. */
struct instance_name instance_use(struct model *model, uint64_t id);
/* Its gate has fired. Returns its id in the log. */
uint64_t instance_is_ready(struct instance *instance, uint64_t time_ns);
void instance_cut_oldest(struct model *model);
void instance_write_tail(struct model *model, uint64_t end_ns);

#endif
