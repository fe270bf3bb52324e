#include "export/page_data.h"

#include <errno.h>

#include "base/common.h"
#include "export/page.h"
#include "export/page_layout.h"

#define MAX_VARINT_BYTES 10

struct encoder {
	page_bytes *data;
	int64_t previous;
	int err;
};

static void put(struct encoder *encoder, int64_t value)
{
	page_bytes *data = encoder->data;
	int64_t change = value - encoder->previous;
	uint64_t bits = change < 0 ? 2 * (uint64_t)-change - 1 : 2 * (uint64_t)change;

	encoder->previous = value;
	if (VEC_RESERVE(data, data->count + MAX_VARINT_BYTES)) {
		encoder->err = -ENOMEM;
		return;
	}
	for (; bits >= 0x80; bits >>= 7)
		data->items[data->count++] = bits | 0x80;
	data->items[data->count++] = bits;
}

/* Writes `value` for each element of `vec`, which it sees as `it`. */
#define COLUMN(encoder, vec, value)                                              \
	do {                                                                     \
		(encoder)->previous = 0;                                         \
		put(encoder, (int64_t)(vec)->count);                             \
		(encoder)->previous = 0;                                         \
		for (size_t at = 0; at < (vec)->count; at++) {                   \
			const __typeof__(*(vec)->items) *it = &(vec)->items[at]; \
                                                                                 \
			put(encoder, (int64_t)(value));                          \
		}                                                                \
	} while (0)

static int64_t index_or_none(uint32_t index)
{
	return index == TIMELINE_NONE ? -1 : (int64_t)index;
}

static void put_items(struct encoder *encoder, const struct timeline *timeline)
{
	COLUMN(encoder, &timeline->items, it->start - timeline->start);
	COLUMN(encoder, &timeline->items, it->stop - it->start);
	COLUMN(encoder, &timeline->items, it->start - it->ready);
	COLUMN(encoder, &timeline->items, it->ready - it->create);
	COLUMN(encoder, &timeline->items, min_u64(it->amount, PAGE_MAX_VALUE));
	COLUMN(encoder, &timeline->items, it->id >> 32);
	COLUMN(encoder, &timeline->items, it->id & UINT32_MAX);
}

static void put_item_indices(struct encoder *encoder, const struct timeline *timeline)
{
	COLUMN(encoder, &timeline->items, it->name);
	COLUMN(encoder, &timeline->items, index_or_none(it->detail));
	COLUMN(encoder, &timeline->items, it->row);
	COLUMN(encoder, &timeline->items, index_or_none(it->owner));
	COLUMN(encoder, &timeline->items, it->type);
	COLUMN(encoder, &timeline->items, it->marks);
	COLUMN(encoder, &timeline->links, it->from);
	COLUMN(encoder, &timeline->links, it->to);
	COLUMN(encoder, &timeline->links, it->type);
}

/* A span's ends are given from those of its item, which makes nearly all of them 0. */
static void put_layout(struct encoder *encoder, const struct timeline_item *items,
		       const struct page_layout *layout)
{
	COLUMN(encoder, &layout->spans, it->item);
	COLUMN(encoder, &layout->spans, it->start - items[it->item].start);
	COLUMN(encoder, &layout->spans, items[it->item].stop - it->stop);
	COLUMN(encoder, &layout->lanes, it->row);
	COLUMN(encoder, &layout->lanes, it->band);
	COLUMN(encoder, &layout->lanes, it->span_count);
	COLUMN(encoder, &layout->lanes, it->folded);
}

/* Replaces the points in each stretch of `width` ns by their mean and the level after them. */
static int average_counter(const struct timeline_counter *counter, uint64_t width, double scale,
			   struct timeline_counter *averaged)
{
	const struct timeline_point *point = counter->points.items;
	const struct timeline_point *end = point + counter->points.count;
	int err = 0;

	while (point < end && !err) {
		const struct timeline_point *first = point;
		double area = 0;

		for (; point + 1 < end && point[1].time - first->time < width; point++)
			area += (double)point->value * (double)(point[1].time - point->time);
		if (point != first)
			area /= (double)(point->time - first->time);
		for (int i = point == first; i < 2 && !err; i++) {
			double level = scale * (i ? (double)point->value : area);

			err = VEC_PUSH(&averaged->points,
				       (struct timeline_point){
					       i ? point->time : first->time,
					       level < PAGE_MAX_VALUE ? level : PAGE_MAX_VALUE });
		}
		point++;
	}
	return err;
}

static void put_counter(struct encoder *encoder, const struct timeline *timeline,
			const struct timeline_counter *counter)
{
	struct timeline_counter shown = { 0 };

	if (average_counter(counter, timeline->summary_ns,
			    counter->row == TIMELINE_NONE ? PAGE_PROCESSOR_SCALE : 1, &shown))
		encoder->err = -ENOMEM;
	COLUMN(encoder, &shown.points, it->time - timeline->start);
	COLUMN(encoder, &shown.points, it->value);
	VEC_FREE(&shown.points);
}

int page_data_encode(const struct timeline *timeline, page_bytes *data)
{
	struct encoder encoder = { .data = data };
	struct page_layout layout;

	encoder.err = page_layout_build(&layout, timeline);
	if (!encoder.err)
		encoder.err = page_data_describe(timeline, data);
	if (!encoder.err) {
		put_items(&encoder, timeline);
		put_item_indices(&encoder, timeline);
		put_layout(&encoder, timeline->items.items, &layout);
		for (size_t i = 0; i < timeline->counters.count; i++)
			put_counter(&encoder, timeline, &timeline->counters.items[i]);
	}
	page_layout_free(&layout);
	return encoder.err;
}
