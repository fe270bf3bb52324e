/* Keeps a timeline's items in order. */
#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "export/timeline.h"

static int compare_items(const void *left, const void *right)
{
	const struct timeline_item *a = left;
	const struct timeline_item *b = right;

	if (a->row != b->row)
		return compare_u64(a->row, b->row);
	if (a->start != b->start)
		return compare_u64(a->start, b->start);
	if (a->stop != b->stop)
		return compare_u64(b->stop, a->stop);
	/* Tasks have lower types than calls, and calls than waits. */
	if (a->type != b->type)
		return compare_u64(a->type, b->type);
	return compare_u64(a->serial, b->serial);
}

static int compare_links(const void *left, const void *right)
{
	const struct timeline_link *a = left;
	const struct timeline_link *b = right;

	if (a->to != b->to)
		return compare_u64(a->to, b->to);
	if (a->type != b->type)
		return compare_u64(a->type, b->type);
	return compare_u64(a->from, b->from);
}

static void renumber_links(struct timeline *timeline, const uint32_t *moved_to)
{
	size_t kept = 0;

	for (size_t i = 0; i < timeline->links.count; i++) {
		struct timeline_link link = timeline->links.items[i];

		link.from = moved_to[link.from];
		link.to = moved_to[link.to];
		if (link.to == TIMELINE_NONE)
			continue;
		if (link.from != TIMELINE_NONE)
			timeline->links.items[kept++] = link;
		else if (link.type != TIMELINE_CREATED)
			timeline->items.items[link.to].marks |= TIMELINE_MORE_INPUTS;
	}
	timeline->links.count = kept;
	VEC_SORT(&timeline->links, compare_links);
}

int timeline_tidy(struct timeline *timeline)
{
	struct timeline_item *items = timeline->items.items;
	uint32_t *moved_to = calloc(timeline->items.count + 1, sizeof(*moved_to));
	size_t kept = 0;

	if (!moved_to)
		return -ENOMEM;
	for (size_t i = 0; i < timeline->items.count; i++) {
		moved_to[i] = TIMELINE_NONE;
		items[i].serial = i;
		if (!(items[i].marks & TIMELINE_DROPPED))
			items[kept++] = items[i];
	}
	timeline->items.count = kept;
	VEC_SORT(&timeline->items, compare_items);
	for (size_t i = 0; i < timeline->rows.count; i++)
		timeline->rows.items[i].count = 0;
	for (size_t i = 0; i < kept; i++) {
		struct timeline_row *row = &timeline->rows.items[items[i].row];

		moved_to[items[i].serial] = i;
		if (!row->count++)
			row->first = i;
	}
	for (size_t i = 0; i < kept; i++)
		if (items[i].owner != TIMELINE_NONE)
			items[i].owner = moved_to[items[i].owner];
	renumber_links(timeline, moved_to);
	free(moved_to);
	return 0;
}
