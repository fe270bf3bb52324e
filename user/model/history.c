#include "model/history.h"

#include <stdlib.h>

#include "base/common.h"
#include "model/index.h"

#define FIRST_CAPACITY 16
#define IDS_COMPARED 8

static uint32_t *bucket(const struct history *history, uint64_t id)
{
	return &history->newest[index_hash(id, history->multiplier) & (history->capacity - 1)];
}

static uint32_t age(const struct history *history, uint32_t position)
{
	return (history->next - 1 - position) & (history->capacity - 1);
}

static struct history_entry *chain(struct history *history, uint32_t position, uint64_t id)
{
	struct history_entry *entry = &history->entries[position];
	uint32_t *newest = bucket(history, id);

	entry->id = id;
	entry->older = *newest;
	*newest = position + 1;
	return entry;
}

static bool grow(struct history *history)
{
	uint32_t capacity =
		min_u64(max_u64(FIRST_CAPACITY, 2 * (uint64_t)history->capacity), history->limit);
	void *entries = reallocarray(history->entries, capacity, sizeof(*history->entries));

	if (!entries)
		return false;
	history->entries = entries;
	free(history->newest);
	history->newest = calloc(capacity, sizeof(*history->newest));
	if (!history->newest) {
		history_clear(history);
		return false;
	}
	history->multiplier = index_multiplier();
	history->capacity = capacity;
	for (uint32_t i = 0; i < history->next; i++)
		chain(history, i, history->entries[i].id);
	return true;
}

struct history_entry *history_add(struct history *history, uint64_t id)
{
	if (history->next == history->capacity) {
		if (history->capacity == history->limit)
			history->next = 0;
		else if (!grow(history))
			return NULL;
	}
	return chain(history, history->next++, id);
}

static bool among(const uint64_t *ids, size_t count, uint64_t id)
{
	for (size_t i = 0; i < count; i++)
		if (ids[i] == id)
			return true;
	return false;
}

const struct history_entry *history_find(struct history *history, uint64_t id)
{
	uint64_t passed[IDS_COMPARED];
	size_t passed_count = 0;
	uint32_t *newest, *link;
	uint32_t least_age = 0;

	if (!history->capacity)
		return NULL;
	link = newest = bucket(history, id);
	while (*link) {
		struct history_entry *entry = &history->entries[*link - 1];

		/* An entry that the ring has overwritten is too young, or of another chain. */
		if (age(history, *link - 1) < least_age)
			return NULL;
		if (entry->id == id)
			return entry;
		if (bucket(history, entry->id) != newest)
			return NULL;
		least_age = age(history, *link - 1) + 1;
		/* An id that is reused without end would slow its neighbours down for good. */
		if (among(passed, passed_count, entry->id)) {
			*link = entry->older;
			continue;
		}
		if (passed_count < IDS_COMPARED)
			passed[passed_count++] = entry->id;
		link = &entry->older;
	}
	return NULL;
}

void history_clear(struct history *history)
{
	free(history->entries);
	free(history->newest);
	*history = (struct history){ .limit = history->limit };
}
