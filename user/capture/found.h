/* What a block says was already going on when we mapped it, as items. */
#ifndef CAPTURE_FOUND_H
#define CAPTURE_FOUND_H

#include "capture/block.h"
#include "capture/items.h"

struct found_request {
	uint64_t process;
	uint32_t classes;
	bool baseline;	 /* the calls that it has counted so far are not ours */
	bool seen_whole; /* all its calls come as events, so only what it inherited is news */
};

/* These return 0 or -ENOMEM. `catalog_at` is the first word of the catalog not yet read. */
int found_state(item_list *items, const struct block *block, const struct found_request *request,
		uint32_t *catalog_at);
int found_descriptions(item_list *items, const struct block *block, uint64_t process,
		       uint64_t time_ns, uint32_t *catalog_at);

#endif
