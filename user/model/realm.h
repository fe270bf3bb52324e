/* Keeping Realm's own event ids in the log, where that cannot define one twice. */
#ifndef MODEL_REALM_H
#define MODEL_REALM_H

#include "model/graph.h"

/* The top bit of an event's index. Realm would need 67 million live events to reach it. */
#define REALM_INVENTED_BIT (UINT64_C(1) << 46)

static inline bool realm_is_invented(uint64_t log_id)
{
	return log_id & REALM_INVENTED_BIT;
}

/* Whether the node's id can be its id in the log. It can be so for only one node, ever. */
bool realm_claim(struct model *model, const struct node *node);

#endif
