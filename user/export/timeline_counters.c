/* Derives a timeline's counters from its items. */
#include <errno.h>

#include "base/common.h"
#include "export/timeline.h"

/* So that no sum over PROFILE_MAX_ENTRIES instances is undefined, sums wrap as unsigned. */
static int add_interval(struct timeline_counter *counter, const struct timeline_item *item,
			uint64_t change)
{
	int err = VEC_PUSH(&counter->points, (struct timeline_point){ item->start, change });

	return err ? err :
		     VEC_PUSH(&counter->points, (struct timeline_point){ item->stop, -change });
}

static bool occupies_processor(const struct timeline_item *item)
{
	return item->type == PROFILE_TASK || item->type == PROFILE_META ||
	       item->type == PROFILE_KERNEL;
}

static int add_changes(const struct timeline *timeline, const struct timeline_row *row,
		       struct timeline_counter *counter)
{
	const struct timeline_item *items = timeline->items.items;
	int err = 0;

	for (size_t i = row->first; i < row->first + row->count && !err; i++) {
		const struct timeline_item *item = &items[i];

		if (item->type == TIMELINE_INSTANCE)
			err = add_interval(counter, item, item->amount);
		else if (occupies_processor(item))
			err = add_interval(counter, item, 1);
		else if (item->type == TIMELINE_WAIT && item->owner != TIMELINE_NONE &&
			 occupies_processor(&items[item->owner]))
			err = add_interval(counter, item, UINT64_MAX);
	}
	return err;
}

static int compare_points(const void *a, const void *b)
{
	return compare_u64(((const struct timeline_point *)a)->time,
			   ((const struct timeline_point *)b)->time);
}

/* Turns changes into levels, one for each time at which the level differs. */
static void accumulate(struct timeline_counter *counter)
{
	struct timeline_point *points = counter->points.items;
	uint64_t level = 0;
	uint64_t shown = 0;
	size_t kept = 0;

	VEC_SORT(&counter->points, compare_points);
	for (size_t i = 0; i < counter->points.count; i++) {
		level += points[i].value;
		if (level == shown ||
		    (i + 1 < counter->points.count && points[i + 1].time == points[i].time))
			continue;
		shown = level;
		points[kept++] =
			(struct timeline_point){ points[i].time, min_u64(level, INT64_MAX) };
	}
	counter->points.count = kept;
}

static int add_counter(struct timeline *timeline, size_t first_row, size_t row_count)
{
	const struct timeline_row *rows = &timeline->rows.items[first_row];
	struct timeline_counter counter = {
		.group = rows->group,
		.row = rows->memory ? first_row : TIMELINE_NONE,
		.limit = rows->memory ? rows->capacity_bytes : row_count,
	};
	int err = 0;

	for (size_t i = 0; i < row_count && !err; i++) {
		size_t before = counter.points.count;

		err = add_changes(timeline, &rows[i], &counter);
		if (counter.points.count == before && timeline->groups.items[rows->group].threads)
			counter.limit--;
	}
	accumulate(&counter);
	if (!err && counter.points.count)
		err = VEC_PUSH(&timeline->counters, counter);
	if (err || !counter.points.count)
		VEC_FREE(&counter.points);
	return err;
}

int timeline_add_counters(struct timeline *timeline)
{
	const struct timeline_row *rows = timeline->rows.items;
	size_t count;
	int err = 0;

	for (size_t i = 0; i < timeline->rows.count && !err; i += count) {
		bool processors = timeline->groups.items[rows[i].group].processors;

		count = 1;
		while (processors && i + count < timeline->rows.count &&
		       rows[i + count].group == rows[i].group)
			count++;
		if (processors || rows[i].memory)
			err = add_counter(timeline, i, count);
	}
	return err;
}
