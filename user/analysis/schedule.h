/* What ran on each row, in order. A segment is an item's running time between two of its waits. */
#ifndef ANALYSIS_SCHEDULE_H
#define ANALYSIS_SCHEDULE_H

#include "analysis/profile.h"

/* Segments are numbered: each item's first, and then the one after each wait. */
struct segment {
	uint64_t start, stop;
	uint32_t item;
	const struct profile_wait *wait; /* the one before it, or NULL */
};

static inline size_t segment_count(const struct profile *profile)
{
	return profile->items.count + profile->waits.count;
}

static inline struct segment segment_at(const struct profile *profile, uint32_t number)
{
	const struct profile_wait *wait;
	const struct profile_item *item;
	size_t count;

	if (number < profile->items.count) {
		item = &profile->items.items[number];
		if (!(item->flags & PROFILE_HAS_WAITS))
			return (struct segment){ item->start, item->stop, number, NULL };
		return (struct segment){ item->start, profile_waits(profile, number, &count)->start,
					 number, NULL };
	}
	number -= profile->items.count;
	wait = &profile->waits.items[number];
	if (number + 1 < profile->waits.count && wait[1].item == wait->item)
		return (struct segment){ wait->stop, wait[1].start, wait->item, wait };
	return (struct segment){ wait->stop, profile->items.items[wait->item].stop, wait->item,
				 wait };
}

/* Sorts segment numbers by start. Returns 0 or -ENOMEM. */
int segments_sort(const struct profile *profile, uint32_t *numbers, size_t count);

/* Processors of one kind on one node, which could run each other's tasks. */
struct schedule_pool {
	uint32_t first, size; /* its part of `workers` */
};

struct schedule {
	uint32_t *segments; /* by row, then start; without those of implicit tasks */
	size_t *first;	    /* each row's first segment, and then their count */
	/* The processors, by pool and id. A thread that never ran a task is not one. */
	VEC(uint32_t) workers;
	VEC(struct schedule_pool) pools;
};

/* A row's items lie far apart in memory, so a pass over it asks for them a few steps ahead. */
static inline void schedule_prefetch(const struct schedule *schedule, const struct profile *profile,
				     size_t at)
{
	if (at < segment_count(profile) && schedule->segments[at] < profile->items.count) {
		__builtin_prefetch(&profile->items.items[schedule->segments[at]].create);
		__builtin_prefetch(&profile->items.items[schedule->segments[at]].precondition);
	}
}

int schedule_build(struct schedule *schedule, const struct profile *profile);
void schedule_free(struct schedule *schedule);

#endif
