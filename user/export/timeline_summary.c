/* Makes a timeline's items fewer, by merging short neighbours. */
#include "base/common.h"
#include "export/timeline.h"

#define LINKS_PER_ITEM 3

static void absorb(struct timeline_item *summary, struct timeline_item *item, uint64_t *longest)
{
	uint64_t length = item->stop - item->start;

	if (!(summary->marks & TIMELINE_SUMMARY)) {
		summary->marks |= TIMELINE_SUMMARY;
		summary->id = 1;
		summary->amount = summary->stop - summary->start;
		summary->create = summary->ready = summary->start;
		summary->detail = TIMELINE_NONE;
		*longest = summary->amount;
	}
	if (length > *longest) {
		*longest = length;
		summary->name = item->name;
	}
	if (summary->owner != item->owner)
		summary->owner = TIMELINE_NONE;
	summary->id++;
	summary->amount += length;
	summary->stop = max_u64(summary->stop, item->stop);
	summary->marks |= item->marks;
	item->marks |= TIMELINE_DROPPED;
}

/*
 * Items shorter than 2^shift ns become one if they have the same row and type and start in the
 * same 2^shift ns. Returns how many items that leaves; changes them only if `apply`.
 */
static uint64_t merge_short(struct timeline *timeline, unsigned int shift, bool apply)
{
	struct timeline_item *open[TIMELINE_TYPE_COUNT] = { 0 };
	uint64_t longest[TIMELINE_TYPE_COUNT] = { 0 };
	uint64_t left = 0;

	for (size_t i = 0; i < timeline->items.count; i++) {
		struct timeline_item *item = &timeline->items.items[i];
		struct timeline_item *summary = open[item->type];

		if ((item->stop - item->start) >> shift) {
			left++;
		} else if (!summary || summary->row != item->row ||
			   summary->start >> shift != item->start >> shift) {
			open[item->type] = item;
			left++;
		} else if (apply) {
			absorb(summary, item, &longest[item->type]);
		}
	}
	return left;
}

/*
 * A summary's links would be those of its first item only. Past a few links for each item that
 * is allowed, only the input that came last is kept.
 */
static void prune_links(struct timeline *timeline, uint64_t max_items)
{
	struct timeline_item *items = timeline->items.items;
	bool crowded = timeline->links.count / LINKS_PER_ITEM > max_items;
	size_t kept = 0;

	for (size_t i = 0; i < timeline->links.count; i++) {
		struct timeline_link link = timeline->links.items[i];

		if (!((items[link.from].marks | items[link.to].marks) & TIMELINE_SUMMARY) &&
		    !(crowded && link.type == TIMELINE_AWAITED))
			timeline->links.items[kept++] = link;
		else if (link.type != TIMELINE_CREATED)
			items[link.to].marks |= TIMELINE_MORE_INPUTS;
	}
	timeline->links.count = kept;
}

int timeline_summarise(struct timeline *timeline, uint64_t max_items)
{
	unsigned int shift = 0;
	int err = 0;

	if (timeline->items.count > max_items) {
		while (timeline->stop >> shift && merge_short(timeline, shift, false) > max_items)
			shift++;
		if (merge_short(timeline, shift, true) < timeline->items.count)
			timeline->summary_ns = UINT64_C(1) << shift;
		err = timeline_tidy(timeline);
	}
	prune_links(timeline, max_items);
	return err;
}
