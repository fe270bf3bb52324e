/* A gap on a processor is explained by the critical path of the task that ends it. */
#include "analysis/idle.h"

#include <errno.h>

#include "analysis/path.h"
#include "base/arith.h"
#include "base/common.h"

/* Keeps the work for each gap constant. What lies further back counts as waiting on a task. */
#define MAX_EDGES 16
#define PREFETCH_STEPS 24
#define SHORT_GAP_NS (100 * NS_PER_US)

struct interval {
	uint64_t start, stop;
	uint64_t earlier_ns; /* the total length of those before it */
};

struct accountant {
	const struct profile *profile;
	const struct schedule *schedule;
	/* When a ready task was queued behind another, anywhere in the pool. */
	VEC(struct interval) backlog;
	struct worker_time *time;
	uint32_t next_item;
};

static int add_backlog(struct accountant *accountant, uint32_t row)
{
	const struct profile *profile = accountant->profile;
	const struct schedule *schedule = accountant->schedule;
	struct interval *last = NULL;

	/* Backwards, each interval can only extend the one before it. */
	for (size_t i = schedule->first[row + 1]; i > schedule->first[row] + 1; i--) {
		struct segment segment = segment_at(profile, schedule->segments[i - 1]);
		uint64_t ready = segment.wait ? segment.wait->ready :
						profile->items.items[segment.item].ready;
		uint64_t freed = segment_at(profile, schedule->segments[i - 2]).stop;

		schedule_prefetch(schedule, profile, i - PREFETCH_STEPS);
		freed = min_u64(freed, segment.start);
		if (ready >= freed)
			continue;
		if (last && freed >= last->start) {
			last->start = min_u64(last->start, ready);
			continue;
		}
		if (VEC_PUSH(&accountant->backlog, (struct interval){ ready, freed, 0 }))
			return -ENOMEM;
		last = &accountant->backlog.items[accountant->backlog.count - 1];
	}
	return 0;
}

static int compare_intervals(const void *a, const void *b)
{
	return compare_u64(((const struct interval *)a)->start,
			   ((const struct interval *)b)->start);
}

static void merge_backlog(struct accountant *accountant)
{
	struct interval *backlog = accountant->backlog.items;
	size_t kept = 0;

	VEC_SORT(&accountant->backlog, compare_intervals);
	for (size_t i = 0; i < accountant->backlog.count; i++) {
		struct interval *last = kept ? &backlog[kept - 1] : NULL;

		if (last && backlog[i].start <= last->stop) {
			last->stop = max_u64(last->stop, backlog[i].stop);
			continue;
		}
		backlog[i].earlier_ns = last ? last->earlier_ns + last->stop - last->start : 0;
		backlog[kept++] = backlog[i];
	}
	accountant->backlog.count = kept;
}

static uint64_t backlog_until(const struct accountant *accountant, uint64_t time)
{
	const struct interval *backlog = accountant->backlog.items;
	size_t begun = COUNT_WHILE(i, accountant->backlog.count, backlog[i].start < time);

	if (!begun)
		return 0;
	backlog += begun - 1;
	return backlog->earlier_ns + min_u64(backlog->stop, time) - backlog->start;
}

/* Whatever its own next task waited for, a processor could have run one queued elsewhere. */
static void charge(struct accountant *accountant, enum idle_cause cause, uint64_t from, uint64_t to)
{
	uint64_t elsewhere = 0;

	if (from >= to)
		return;
	if (cause != IDLE_STARTING)
		elsewhere = backlog_until(accountant, to) - backlog_until(accountant, from);
	accountant->time->idle_ns[IDLE_ELSEWHERE] += elsewhere;
	accountant->time->idle_ns[cause] += to - from - elsewhere;
}

static int charge_step(void *context, const struct path_step *step)
{
	struct accountant *accountant = context;
	enum profile_type type = profile_item_type(accountant->profile, step->item);
	enum idle_cause cause = type >= PROFILE_MAKE_VALID ? IDLE_EFFECT :
				type >= PROFILE_COPY	   ? IDLE_COPY :
							     IDLE_TASK;

	if (step->state == PATH_UNKNOWN)
		cause = step->reason == PATH_CYCLE ? IDLE_TASK : IDLE_UNKNOWN;
	else if (step->state == PATH_QUEUED && step->item == accountant->next_item)
		cause = IDLE_STARTING;
	accountant->next_item = PROFILE_NONE;
	charge(accountant, cause, step->start, min_u64(step->stop, accountant->profile->end));
	return 0;
}

static void explain_gap(struct accountant *accountant, uint64_t from, const struct segment *next)
{
	const struct profile *profile = accountant->profile;
	const struct profile_item *item = &profile->items.items[next->item];

	if ((next->wait ? next->wait->ready : item->ready) <= from)
		return charge(accountant, IDLE_STARTING, from, next->start);
	charge(accountant, item->creator == PROFILE_NONE ? IDLE_UNKNOWN : IDLE_NOT_CREATED, from,
	       min_u64(item->create, profile->end));
	accountant->next_item = next->item;
	path_walk(profile, next->item, next->start, max_u64(from, item->create), MAX_EDGES,
		  charge_step, accountant);
}

static void account_for(struct accountant *accountant, uint32_t row)
{
	const struct profile *profile = accountant->profile;
	const struct schedule *schedule = accountant->schedule;
	struct worker_time *time = accountant->time;
	uint64_t free_at = profile->begin;

	for (size_t i = schedule->first[row]; i < schedule->first[row + 1]; i++) {
		struct segment segment = segment_at(profile, schedule->segments[i]);

		schedule_prefetch(schedule, profile, i + PREFETCH_STEPS);
		if (segment.start > profile->end)
			break;
		if (segment.start > free_at) {
			explain_gap(accountant, free_at, &segment);
			if (time->tasks && segment.start - free_at < SHORT_GAP_NS) {
				time->short_gaps++;
				time->short_gap_ns += segment.start - free_at;
			}
		}
		time->tasks += !segment.wait && segment.stop >= profile->begin;
		segment.stop = min_u64(segment.stop, profile->end);
		time->busy_ns += excess(segment.stop, max_u64(segment.start, free_at));
		free_at = max_u64(free_at, segment.stop);
	}
	charge(accountant, IDLE_FINISHED, free_at, profile->end);
}

int idle_compute(struct worker_time *times, const struct profile *profile,
		 const struct schedule *schedule)
{
	struct accountant accountant = { .profile = profile, .schedule = schedule };
	int err = 0;

	for (size_t p = 0; !err && p < schedule->pools.count; p++) {
		const struct schedule_pool *pool = &schedule->pools.items[p];
		const uint32_t *rows = &schedule->workers.items[pool->first];

		accountant.backlog.count = 0;
		for (size_t i = 0; !err && pool->size > 1 && i < pool->size; i++)
			err = add_backlog(&accountant, rows[i]);
		merge_backlog(&accountant);
		for (size_t i = 0; !err && i < pool->size; i++) {
			accountant.time = &times[pool->first + i];
			account_for(&accountant, rows[i]);
		}
	}
	VEC_FREE(&accountant.backlog);
	return err;
}
