#include "export/page_layout.h"

#include <errno.h>

#include "base/common.h"
#include "export/lanes.h"

static enum page_band band_of(unsigned int type)
{
	switch (type) {
	case PROFILE_RANGE:
	case PROFILE_RUNTIME_CALL:
	case PROFILE_MAPPER_CALL:
		return PAGE_CALLS;
	case PROFILE_PREEMPTED:
	case PROFILE_BLOCKED:
		return PAGE_STALLS;
	case TIMELINE_WAIT:
		return PAGE_WAITS;
	default:
		return PAGE_RUNNING;
	}
}

/* Takes a wait out of its owner's last span. `last` is that span's index, and is kept so. */
static int cut_out(struct page_layout *layout, size_t *last, const struct timeline_item *wait)
{
	struct page_span *span = &layout->spans.items[*last];
	struct page_span rest = *span;

	if (wait->start == wait->stop || wait->start < span->start || wait->stop > span->stop)
		return 0;
	if (wait->start == span->start && wait->stop < span->stop) {
		span->start = wait->stop;
		return 0;
	}
	span->stop = wait->start;
	rest.start = wait->stop;
	if (rest.start == rest.stop)
		return 0;
	*last = layout->spans.count;
	return VEC_PUSH(&layout->spans, rest);
}

static int add_spans(struct page_layout *layout, const struct timeline *timeline,
		     const struct timeline_row *row)
{
	const struct timeline_item *items = timeline->items.items;
	size_t *last = calloc(row->count, sizeof(*last));
	int err = last ? 0 : -ENOMEM;

	for (uint32_t i = row->first; i < row->first + row->count && !err; i++) {
		const struct timeline_item *item = &items[i];

		timeline_report_progress(timeline, i);
		last[i - row->first] = layout->spans.count;
		err = VEC_PUSH(&layout->spans, (struct page_span){ item->start, item->stop, i,
								   band_of(item->type), 0 });
		if (!err && item->type == TIMELINE_WAIT && item->owner >= row->first &&
		    item->owner < i && !(items[item->owner].marks & TIMELINE_SUMMARY))
			err = cut_out(layout, &last[item->owner - row->first], item);
	}
	free(last);
	return err;
}

static int compare_spans(const void *left, const void *right)
{
	const struct page_span *a = left;
	const struct page_span *b = right;

	if (a->band != b->band)
		return compare_u64(a->band, b->band);
	if (a->lane != b->lane)
		return compare_u64(a->lane, b->lane);
	return a->start != b->start ? compare_u64(a->start, b->start) :
				      compare_u64(a->item, b->item);
}

/* Sets `needed` to the number of lanes that each band would have without a limit. */
static int choose_lanes(struct page_span *spans, size_t count, uint32_t *needed)
{
	struct lanes lanes[PAGE_BAND_COUNT] = { 0 };
	int err = 0;

	qsort(spans, count, sizeof(*spans), compare_spans);
	for (size_t i = 0; i < count && !err; i++) {
		uint32_t lane = 0;

		/* An instant is not worth a lane. */
		if (spans[i].start < spans[i].stop)
			err = lanes_take(&lanes[spans[i].band], spans[i].start, spans[i].stop,
					 &lane);
		spans[i].lane = min_u64(lane, PAGE_MAX_LANES - 1);
	}
	qsort(spans, count, sizeof(*spans), compare_spans);
	for (int band = 0; band < PAGE_BAND_COUNT; band++) {
		needed[band] = lanes[band].count;
		lanes_free(&lanes[band]);
	}
	return err;
}

static int add_row(struct page_layout *layout, const struct timeline *timeline, uint32_t row)
{
	size_t first = layout->spans.count;
	uint32_t needed[PAGE_BAND_COUNT] = { 0 };
	int err = add_spans(layout, timeline, &timeline->rows.items[row]);

	if (!err)
		err = choose_lanes(layout->spans.items + first, layout->spans.count - first,
				   needed);
	for (size_t i = first; i < layout->spans.count && !err; i++) {
		const struct page_span *span = &layout->spans.items[i];
		struct page_lane lane = { .row = row, .band = span->band };

		if (span->lane == PAGE_MAX_LANES - 1)
			lane.folded = needed[span->band] - PAGE_MAX_LANES;
		if (i == first || span->band != span[-1].band || span->lane != span[-1].lane)
			err = VEC_PUSH(&layout->lanes, lane);
		if (!err)
			layout->lanes.items[layout->lanes.count - 1].span_count++;
	}
	return err;
}

int page_layout_build(struct page_layout *layout, const struct timeline *timeline)
{
	int err = 0;

	*layout = (struct page_layout){ 0 };
	for (uint32_t row = 0; row < timeline->rows.count && !err; row++)
		if (timeline->rows.items[row].count)
			err = add_row(layout, timeline, row);
	return err;
}

void page_layout_free(struct page_layout *layout)
{
	VEC_FREE(&layout->spans);
	VEC_FREE(&layout->lanes);
}
