/*
 * Gives each 64-bit id a slot that holds a 32-bit value. All zero is empty.
 *
 * Writers number events in runs, so 16 neighbouring ids share one page and one hash entry. That
 * takes about 7 bytes an id where a plain hash table takes 35, and seldom misses the cache.
 */
#ifndef ANALYSIS_IDTABLE_H
#define ANALYSIS_IDTABLE_H

#include "base/idmap.h"
#include "base/vec.h"

#define IDTABLE_NONE UINT32_MAX

struct idtable {
	struct idmap pages;
	struct idmap_entry recent[64]; /* most records name events that are near each other */
	VEC(uint32_t) slots;	       /* IDTABLE_NONE until set */
};

/* The id's slot, which never changes; IDTABLE_NONE if there is no room. */
uint32_t idtable_slot(struct idtable *table, uint64_t id);
/* The id's value, or IDTABLE_NONE. */
uint32_t idtable_get(const struct idtable *table, uint64_t id);
void idtable_free(struct idtable *table);

#endif
