#include "analysis/idtable.h"

#include <string.h>

#include "base/common.h"

#define PAGE_SLOTS 16

static const struct idmap_entry *find_or_add_page(struct idtable *table, uint64_t key)
{
	struct idmap_entry *page = idmap_find(&table->pages, key);
	size_t first = table->slots.count;

	if (page)
		return page;
	if (first + PAGE_SLOTS >= IDTABLE_NONE || VEC_RESERVE(&table->slots, first + PAGE_SLOTS))
		return NULL;
	page = idmap_insert(&table->pages, key);
	if (!page)
		return NULL;
	page->value = first;
	memset(&table->slots.items[first], 0xff, PAGE_SLOTS * sizeof(uint32_t));
	table->slots.count += PAGE_SLOTS;
	return page;
}

uint32_t idtable_slot(struct idtable *table, uint64_t id)
{
	uint64_t key = id / PAGE_SLOTS + 1;
	struct idmap_entry *recent = &table->recent[key % ARRAY_SIZE(table->recent)];

	if (recent->key != key) {
		const struct idmap_entry *page = find_or_add_page(table, key);

		if (!page)
			return IDTABLE_NONE;
		*recent = *page;
		/* The next page is likely to come soon, and its entry is never in the cache. */
		__builtin_prefetch(&table->pages.entries[idmap_home(&table->pages, key + 1)]);
	}
	return (uint32_t)(recent->value + id % PAGE_SLOTS);
}

uint32_t idtable_get(const struct idtable *table, uint64_t id)
{
	const struct idmap_entry *page = idmap_find(&table->pages, id / PAGE_SLOTS + 1);

	return page ? table->slots.items[page->value + id % PAGE_SLOTS] : IDTABLE_NONE;
}

void idtable_free(struct idtable *table)
{
	idmap_free(&table->pages);
	free(table->slots.items);
	*table = (struct idtable){ 0 };
}
