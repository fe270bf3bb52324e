#include "analysis/schedule.h"

#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "base/huge.h"

static uint64_t start_of(const struct profile *profile, uint32_t number)
{
	return number < profile->items.count ?
		       profile->items.items[number].start :
		       profile->waits.items[number - profile->items.count].stop;
}

static bool precedes(const struct profile *profile, uint32_t a, uint32_t b)
{
	uint64_t first = start_of(profile, a);
	uint64_t second = start_of(profile, b);

	return first != second ? first < second :
				 segment_at(profile, a).stop < segment_at(profile, b).stop;
}

/* A merge sort, since it takes linear time on the nearly sorted order that logs have. */
int segments_sort(const struct profile *profile, uint32_t *numbers, size_t count)
{
	uint32_t *left = reallocarray(NULL, count + 1, sizeof(*left));

	if (!left)
		return -ENOMEM;
	for (size_t width = 1; width < count; width *= 2) {
		for (size_t middle = width; middle < count; middle += 2 * width) {
			size_t end = min_u64(middle + width, count);
			size_t right = middle;
			uint32_t *out = &numbers[middle - width];

			if (!precedes(profile, numbers[middle], numbers[middle - 1]))
				continue;
			memcpy(left, out, width * sizeof(*left));
			for (size_t taken = 0; taken < width;)
				*out++ = right < end && precedes(profile, numbers[right],
								 left[taken]) ?
						 numbers[right++] :
						 left[taken++];
		}
	}
	free(left);
	return 0;
}

static uint64_t pool_key(const struct profile_row *row)
{
	return (uint64_t)row->node_id << 16 | row->processor_kind << 8 | row->type;
}

static int compare_workers(const void *left, const void *right, void *rows)
{
	const struct profile_row *a = (struct profile_row *)rows + *(const uint32_t *)left;
	const struct profile_row *b = (struct profile_row *)rows + *(const uint32_t *)right;

	return pool_key(a) != pool_key(b) ? compare_u64(pool_key(a), pool_key(b)) :
					    compare_u64(a->processor_id, b->processor_id);
}

static int find_pools(struct schedule *schedule, const struct profile *profile)
{
	struct profile_row *rows = profile->rows.items;
	uint32_t *workers;

	for (uint32_t i = 0; i < profile->rows.count; i++)
		if (rows[i].type <= PROFILE_DEVICE &&
		    (rows[i].processor_kind || schedule->first[i] < schedule->first[i + 1]) &&
		    VEC_PUSH(&schedule->workers, i))
			return -ENOMEM;
	workers = schedule->workers.items;
	if (!workers)
		return 0;
	qsort_r(workers, schedule->workers.count, sizeof(*workers), compare_workers, rows);
	for (uint32_t i = 0; i < schedule->workers.count; i++) {
		if ((!i || pool_key(&rows[workers[i - 1]]) != pool_key(&rows[workers[i]])) &&
		    VEC_PUSH(&schedule->pools, (struct schedule_pool){ .first = i }))
			return -ENOMEM;
		schedule->pools.items[schedule->pools.count - 1].size++;
	}
	return 0;
}

/* A row while its segments are dealt out to it. */
struct pile {
	size_t next;
	uint64_t earliest_next; /* the start that keeps it in order */
	bool unsorted;
};

static void deal(struct schedule *schedule, struct pile *pile, uint32_t number, uint64_t start)
{
	schedule->segments[pile->next++] = number;
	pile->unsorted |= start < pile->earliest_next;
	pile->earliest_next = start + 1;
}

/* A counting sort by row. Most rows come out in order of time as well. */
static int fill_rows(struct schedule *schedule, const struct profile *profile, struct pile *piles)
{
	const struct profile_item *items = profile->items.items;
	const struct profile_wait *waits = profile->waits.items;
	size_t *first = schedule->first;
	int err = 0;

	for (uint32_t i = 0; i < profile->items.count; i++)
		first[items[i].row + 1] += profile_item_type(profile, i) != PROFILE_IMPLICIT;
	for (size_t i = 0; i < profile->waits.count; i++)
		first[items[waits[i].item].row + 1] +=
			profile_item_type(profile, waits[i].item) != PROFILE_IMPLICIT;
	for (size_t i = 0; i < profile->rows.count; i++) {
		piles[i].next = first[i];
		first[i + 1] += first[i];
	}
	for (uint32_t i = 0, wait = 0; i < profile->items.count; i++) {
		bool dealt = profile_item_type(profile, i) != PROFILE_IMPLICIT;

		if (dealt)
			deal(schedule, &piles[items[i].row], i, items[i].start);
		for (; wait < profile->waits.count && waits[wait].item == i; wait++)
			if (dealt)
				deal(schedule, &piles[items[i].row], profile->items.count + wait,
				     waits[wait].stop);
	}
	for (size_t i = 0; !err && i < profile->rows.count; i++)
		if (piles[i].unsorted)
			err = segments_sort(profile, &schedule->segments[first[i]],
					    first[i + 1] - first[i]);
	return err;
}

int schedule_build(struct schedule *schedule, const struct profile *profile)
{
	struct pile *piles = calloc(profile->rows.count + 1, sizeof(*piles));
	int err;

	*schedule = (struct schedule){
		.segments = huge_calloc(segment_count(profile) + 1, sizeof(*schedule->segments)),
		.first = calloc(profile->rows.count + 1, sizeof(*schedule->first)),
	};
	err = piles && schedule->segments && schedule->first ? fill_rows(schedule, profile, piles) :
							       -ENOMEM;
	free(piles);
	return err ? err : find_pools(schedule, profile);
}

void schedule_free(struct schedule *schedule)
{
	free(schedule->segments);
	free(schedule->first);
	VEC_FREE(&schedule->workers);
	VEC_FREE(&schedule->pools);
	*schedule = (struct schedule){ 0 };
}
