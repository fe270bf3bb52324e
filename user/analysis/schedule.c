#include "analysis/schedule.h"

#include <errno.h>
#include <string.h>

#include "base/common.h"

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

static uint32_t row_of(const struct profile *profile, uint32_t number)
{
	uint32_t item = number < profile->items.count ?
				number :
				profile->waits.items[number - profile->items.count].item;

	return profile_item_type(profile, item) == PROFILE_IMPLICIT ?
		       PROFILE_NONE :
		       profile->items.items[item].row;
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
	if (workers)
		qsort_r(workers, schedule->workers.count, sizeof(*workers), compare_workers, rows);
	for (uint32_t i = 0; i < schedule->workers.count; i++) {
		if ((!i || pool_key(&rows[workers[i - 1]]) != pool_key(&rows[workers[i]])) &&
		    VEC_PUSH(&schedule->pools, (struct schedule_pool){ .first = i }))
			return -ENOMEM;
		schedule->pools.items[schedule->pools.count - 1].size++;
	}
	return 0;
}

int schedule_build(struct schedule *schedule, const struct profile *profile)
{
	size_t count = segment_count(profile);
	size_t *first = calloc(profile->rows.count + 2, sizeof(*first));
	uint32_t *segments = reallocarray(NULL, count + 1, sizeof(*segments));
	uint32_t row;
	int err = 0;

	*schedule = (struct schedule){ .segments = segments, .first = first };
	if (!first || !segments)
		return -ENOMEM;
	/* A counting sort, whose cursors end up where the next rows begin. */
	for (uint32_t i = 0; i < count; i++)
		if ((row = row_of(profile, i)) != PROFILE_NONE)
			first[row + 2]++;
	for (size_t i = 0; i < profile->rows.count; i++)
		first[i + 2] += first[i + 1];
	for (uint32_t i = 0; i < count; i++)
		if ((row = row_of(profile, i)) != PROFILE_NONE)
			segments[first[row + 1]++] = i;
	for (size_t i = 0; !err && i < profile->rows.count; i++)
		err = segments_sort(profile, &segments[first[i]], first[i + 1] - first[i]);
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
