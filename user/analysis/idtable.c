#include "analysis/idtable.h"

#include <string.h>

#define PAGE_SLOTS 16

uint32_t idtable_slot(struct idtable *table, uint64_t id)
{
	struct idmap_entry *page = idmap_find(&table->pages, id / PAGE_SLOTS + 1);
	size_t first = table->slots.count;

	if (page)
		return (uint32_t)(page->value + id % PAGE_SLOTS);
	if (first + PAGE_SLOTS >= IDTABLE_NONE || VEC_RESERVE(&table->slots, first + PAGE_SLOTS))
		return IDTABLE_NONE;
	page = idmap_insert(&table->pages, id / PAGE_SLOTS + 1);
	if (!page)
		return IDTABLE_NONE;
	page->value = first;
	memset(&table->slots.items[first], 0xff, PAGE_SLOTS * sizeof(uint32_t));
	table->slots.count += PAGE_SLOTS;
	return (uint32_t)(first + id % PAGE_SLOTS);
}

uint32_t idtable_get(const struct idtable *table, uint64_t id)
{
	const struct idmap_entry *page = idmap_find(&table->pages, id / PAGE_SLOTS + 1);

	return page ? table->slots.items[page->value + id % PAGE_SLOTS] : IDTABLE_NONE;
}

void idtable_free(struct idtable *table)
{
	idmap_free(&table->pages);
	VEC_FREE(&table->slots);
}
