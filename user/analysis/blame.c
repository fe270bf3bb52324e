#include "analysis/blame.h"

#include <errno.h>

#include "analysis/stats.h"
#include "base/arith.h"
#include "base/common.h"

const char *cause_name(enum cause cause)
{
#define CAUSE_KEY(constant, key) key,
	static const char *const names[] = { CAUSES(CAUSE_KEY) };

	return names[cause];
}

enum cause cause_of_type(enum profile_type type)
{
	static const enum cause causes[PROFILE_TYPE_COUNT] = {
		[PROFILE_TASK] = CAUSE_SERIAL_CHAIN,
		[PROFILE_IMPLICIT] = CAUSE_OUTSIDE_TASKS,
		[PROFILE_META] = CAUSE_RUNTIME,
		[PROFILE_KERNEL] = CAUSE_SERIAL_CHAIN,
		[PROFILE_COPY] = CAUSE_COPY,
		[PROFILE_FILL] = CAUSE_FILL,
		[PROFILE_PARTITION] = CAUSE_PARTITION,
		[PROFILE_MAKE_VALID] = CAUSE_MAKE_VALID,
		[PROFILE_FETCH_METADATA] = CAUSE_FETCH_METADATA,
		[PROFILE_ASYNC] = CAUSE_ASYNC,
		[PROFILE_RANGE] = CAUSE_COUNT,
		[PROFILE_RUNTIME_CALL] = CAUSE_COUNT,
		[PROFILE_MAPPER_CALL] = CAUSE_COUNT,
		[PROFILE_PREEMPTED] = CAUSE_PREEMPTED,
		[PROFILE_BLOCKED] = CAUSE_BLOCKED,
	};

	return causes[type];
}

struct judge {
	const struct profile *profile;
	const struct schedule *schedule;
	struct blame *blame;
	uint8_t *seen; /* a bit for each item */
	/* For each row, the end of the segments that start before the path's present. */
	size_t *cursors;
	uint64_t stalled_ns;
};

static void blame_kind(struct judge *judge, uint32_t kind, uint64_t ns)
{
	judge->blame->kinds[kind].running_ns += ns;
	judge->blame->cause_ns[cause_of_type(judge->profile->kinds.items[kind].type)] += ns;
}

static void blame_stall(void *context, uint32_t kind, uint64_t ns)
{
	struct judge *judge = context;

	judge->stalled_ns += ns;
	judge->blame->kinds[kind].items++;
	blame_kind(judge, kind, ns);
}

static void blame_running(struct judge *judge, const struct path_step *step)
{
	const struct profile_item *item = &judge->profile->items.items[step->item];
	uint8_t bit = 1U << step->item % 8;

	judge->stalled_ns = 0;
	stats_visit_stalls(judge->profile, step->item, step->start, step->stop, blame_stall, judge);
	blame_kind(judge, item->kind, step->stop - step->start - judge->stalled_ns);
	judge->blame->kinds[item->kind].items += !(judge->seen[step->item / 8] & bit);
	judge->seen[step->item / 8] |= bit;
	if (path_step_is_clipped(judge->profile, step))
		judge->blame->clipped_ns += step->stop - step->start;
}

/* Returns how long the row ran other things during the step. */
static uint64_t blame_those_ahead(struct judge *judge, const struct path_step *step, uint32_t row)
{
	const struct profile *profile = judge->profile;
	uint64_t until = step->stop;
	uint64_t busy_ns = 0;

	for (size_t *at = &judge->cursors[row]; *at > judge->schedule->first[row]; --*at) {
		struct segment ahead = segment_at(profile, judge->schedule->segments[*at - 1]);
		uint64_t ns = excess(min_u64(ahead.stop, until), max_u64(ahead.start, step->start));

		judge->blame->kinds[profile->items.items[ahead.item].kind].ahead_ns += ns;
		busy_ns += ns;
		until = min_u64(until, ahead.start);
		if (ahead.start <= step->start)
			break;
	}
	return busy_ns;
}

static void blame_queued(struct judge *judge, const struct path_step *step)
{
	struct blame *blame = judge->blame;
	uint32_t row = judge->profile->items.items[step->item].row;
	uint64_t ns = step->stop - step->start;
	uint64_t busy_ns;

	if (judge->profile->rows.items[row].type > PROFILE_DEVICE) {
		blame->cause_ns[cause_of_type(profile_item_type(judge->profile, step->item))] += ns;
		return;
	}
	busy_ns = blame_those_ahead(judge, step, row);
	blame->queued_on_ns[row] += busy_ns;
	blame->cause_ns[CAUSE_BUSY_PROCESSOR] += busy_ns;
	blame->cause_ns[CAUSE_START_LATENCY] += ns - busy_ns;
}

static void blame_unknown(struct blame *blame, struct path_step step)
{
	blame->cause_ns[CAUSE_UNKNOWN] += step.stop - step.start;
	blame->break_count++;
	for (size_t i = 0; i < BLAME_MAX_BREAKS; i++) {
		struct path_step kept = blame->breaks[i];

		if (step.stop - step.start > kept.stop - kept.start) {
			blame->breaks[i] = step;
			step = kept;
		}
	}
}

static int blame_step(void *context, const struct path_step *step)
{
	struct judge *judge = context;

	judge->blame->steps++;
	if (step->state == PATH_RUNNING)
		blame_running(judge, step);
	else if (step->state == PATH_QUEUED)
		blame_queued(judge, step);
	else
		blame_unknown(judge->blame, *step);
	return 0;
}

int blame_compute(struct blame *blame, const struct profile *profile,
		  const struct schedule *schedule)
{
	struct judge judge = { .profile = profile,
			       .schedule = schedule,
			       .blame = blame,
			       .seen = calloc(profile->items.count / 8 + 1, 1),
			       .cursors = calloc(profile->rows.count + 1, sizeof(size_t)) };
	int err = -ENOMEM;

	*blame = (struct blame){
		.kinds = calloc(profile->kinds.count + 1, sizeof(*blame->kinds)),
		.queued_on_ns = calloc(profile->rows.count + 1, sizeof(uint64_t)),
	};
	if (judge.seen && judge.cursors && blame->kinds && blame->queued_on_ns) {
		for (size_t i = 0; i < profile->rows.count; i++)
			judge.cursors[i] = schedule->first[i + 1];
		err = path_walk_run(profile, blame_step, &judge);
	}
	free(judge.seen);
	free(judge.cursors);
	return err;
}

void blame_free(struct blame *blame)
{
	free(blame->kinds);
	free(blame->queued_on_ns);
	*blame = (struct blame){ 0 };
}
