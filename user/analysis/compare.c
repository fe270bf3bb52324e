/*
 * Interference only ever adds time, and to some tasks more than others. So kinds are compared by
 * their medians, which must move together with their lower quartiles, and the run's length counts
 * only for what the tasks' stragglers cannot explain.
 */
#include "analysis/compare.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/blame.h"
#include "base/diag.h"

/* Caches and clock speeds move a task by about this much; helper threads move the rest more. */
#define TASK_JITTER_NS 1e3
#define OPERATION_JITTER_NS 1e5
/* What one lost time slice can do to a kind that ran once. */
#define TIME_SLICE_NS 4e6
/* Starting threads and the like, which a run's first moments hold. */
#define START_UP_JITTER_NS (20 * NS_PER_MS)
/* A change smaller than this share of all the work raises no flag. */
#define SMALLEST_IMPACT 0.01
/* No interference triples a total that was not small. */
#define GROSS_FACTOR 3
#define GROSS_NS (250 * NS_PER_MS)

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "same", "noisy", "slower", "faster",
					     "more", "fewer", "new",	"gone" };

	return names[verdict];
}

static bool is_compared(enum profile_type type)
{
	return type != PROFILE_IMPLICIT && type != PROFILE_META && type <= PROFILE_RANGE;
}

static int digest_profile(struct digest *digest, const struct profile *profile)
{
	struct schedule schedule = { 0 };
	struct blame blame = { 0 };
	struct stats stats;
	int err = stats_compute(&stats, profile, STATS_WITHOUT_PREEMPTION);

	err = err ?: schedule_build(&schedule, profile);
	err = err ?: blame_compute(&blame, profile, &schedule);
	err = err ?: VEC_RESERVE(&digest->kinds, profile->kinds.count);
	for (size_t i = 0; !err && i < profile->kinds.count; i++) {
		const struct profile_kind *kind = &profile->kinds.items[i];
		char *name;

		if (!is_compared(kind->type))
			continue;
		name = strdup(kind->name);
		if (name)
			digest->kinds.items[digest->kinds.count++] =
				(struct digest_kind){ kind->type, name, stats.kinds[i] };
		else
			err = -ENOMEM;
	}
	for (size_t i = 0; i < profile->nodes.count; i++)
		add_capped(&digest->lost, profile->nodes.items[i].lost);
	digest->length_ns = profile->end - profile->begin;
	digest->outside_ns = blame.cause_ns[CAUSE_OUTSIDE_TASKS];
	digest->delayed_ns = blame.cause_ns[CAUSE_START_LATENCY] + blame.cause_ns[CAUSE_PREEMPTED];
	stats_free(&stats);
	schedule_free(&schedule);
	blame_free(&blame);
	return err;
}

int digest_load(struct digest *digest, const char *const *paths, size_t path_count)
{
	struct profile profile;
	int err = profile_load(&profile, paths, path_count,
			       &(struct profile_options){ .progress = true });

	*digest = (struct digest){ 0 };
	if (err)
		return err;
	err = digest_profile(digest, &profile);
	profile_free(&profile);
	return err ? DIAG_FAIL(-err, "out of memory for %s", paths[0]) : 0;
}

void digest_free(struct digest *digest)
{
	for (size_t i = 0; i < digest->kinds.count; i++)
		free(digest->kinds.items[i].name);
	VEC_FREE(&digest->kinds);
}

static uint64_t whole_count(const struct kind_stats *kind)
{
	return kind->count - kind->clipped;
}

static uint64_t times(uint64_t count, uint64_t ns)
{
	uint64_t product;

	return __builtin_mul_overflow(count, ns, &product) ? INT64_MAX :
							     min_u64(product, INT64_MAX);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* 1 if it grew by more than the threshold, -1 if it shrank by as much, or 0. */
static int trend(uint64_t before, uint64_t after, double threshold)
{
	if ((double)after > (double)before * (1 + threshold))
		return 1;
	return (double)before > (double)after * (1 + threshold) ? -1 : 0;
}

static bool is_gross(uint64_t before, uint64_t after)
{
	return trend(before, after, GROSS_FACTOR - 1) && distance(before, after) > GROSS_NS;
}

static double median_error(const struct kind_stats *kind)
{
	double count = (double)whole_count(kind);

	return (double)(kind->running.p75 - kind->running.p25) / sqrt(count) +
	       TIME_SLICE_NS / 2 / (count * count * count);
}

static int median_trend(const struct change *change, double threshold)
{
	const struct percentiles *before = &change->before->running;
	const struct percentiles *after = &change->after->running;
	bool on_processor = change->type <= PROFILE_KERNEL || change->type == PROFILE_RANGE;
	int direction = trend(before->p50, after->p50, threshold);

	if (!whole_count(change->before) || !whole_count(change->after) ||
	    direction != trend(before->p25, after->p25, threshold / 2))
		return 0;
	return (double)distance(before->p50, after->p50) >
			       median_error(change->before) + median_error(change->after) +
				       (on_processor ? TASK_JITTER_NS : OPERATION_JITTER_NS) ?
		       direction :
		       0;
}

static uint64_t measured_ns(const struct kind_stats *kind)
{
	return excess(kind->running_ns, kind->clipped_ns);
}

/* A kind whose items are all clipped has no median, only the time that the log holds. */
static uint64_t typical_ns(const struct kind_stats *kind)
{
	return whole_count(kind) ? times(kind->count, kind->running.p50) : kind->running_ns;
}

static enum verdict judge_kind(struct change *change, double threshold, uint64_t work_ns)
{
	const struct kind_stats *before = change->before;
	const struct kind_stats *after = change->after;
	int by_median = median_trend(change, threshold);
	int by_count = trend(before->count, after->count, threshold);
	int by_total = trend(measured_ns(before), measured_ns(after), threshold);

	change->before_ns = typical_ns(before);
	change->after_ns = typical_ns(after);
	if (ratio(distance(change->before_ns, change->after_ns), work_ns) >= SMALLEST_IMPACT) {
		int direction = trend(change->before_ns, change->after_ns, threshold);

		if (!before->count || !after->count)
			return after->count ? VERDICT_NEW : VERDICT_GONE;
		if (direction && direction == by_median)
			return direction > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
		if (direction && direction == by_count)
			return direction > 0 ? VERDICT_MORE : VERDICT_FEWER;
	}
	if (by_total && is_gross(measured_ns(before), measured_ns(after)) && whole_count(before) &&
	    whole_count(after)) {
		change->before_ns = measured_ns(before);
		change->after_ns = measured_ns(after);
		return by_total > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	}
	return by_total || trend(change->before_ns, change->after_ns, threshold) ? VERDICT_NOISY :
										   VERDICT_SAME;
}

/* The time that its items took beyond their lower quartile, and the critical path's delays. */
static uint64_t straggling_ns(const struct digest *digest)
{
	uint64_t sum = digest->delayed_ns;

	for (size_t i = 0; i < digest->kinds.count; i++) {
		const struct kind_stats *kind = &digest->kinds.items[i].stats;

		if (digest->kinds.items[i].type != PROFILE_RANGE)
			add_capped(&sum, excess(measured_ns(kind),
						times(whole_count(kind), kind->running.p25)));
	}
	return sum;
}

static enum verdict judge_run(const struct digest *before, const struct digest *after,
			      double threshold)
{
	int direction = trend(before->length_ns, after->length_ns, threshold);
	const struct digest *longer = direction > 0 ? after : before;
	const struct digest *shorter = direction > 0 ? before : after;
	uint64_t noise_ns =
		excess(straggling_ns(longer), straggling_ns(shorter)) +
		min_u64(excess(longer->outside_ns, shorter->outside_ns), START_UP_JITTER_NS);
	uint64_t quiet_ns = excess(longer->length_ns, noise_ns);

	if (!direction)
		return VERDICT_SAME;
	if (is_gross(shorter->length_ns, longer->length_ns) ||
	    (trend(shorter->length_ns, quiet_ns, threshold) > 0 &&
	     (double)(quiet_ns - shorter->length_ns) > TIME_SLICE_NS))
		return direction > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	return VERDICT_NOISY;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;
	int order = verdict_is_flag(b->verdict) - verdict_is_flag(a->verdict);

	/* A range or an effect often only mirrors the tasks that it spans. */
	if (!order && verdict_is_flag(a->verdict))
		order = (a->type >= PROFILE_MAKE_VALID) - (b->type >= PROFILE_MAKE_VALID);
	order = order ?:
			compare_u64(distance(b->before_ns, b->after_ns),
				    distance(a->before_ns, a->after_ns));
	order = order ?: compare_u64(a->type, b->type);
	return order ?: strcmp(a->name, b->name);
}

/* Both lists are sorted, so one pass pairs them. */
static void pair_kinds(struct comparison *comparison)
{
	static const struct kind_stats absent;
	const struct digest *before = comparison->before;
	const struct digest *after = comparison->after;

	for (size_t i = 0, k = 0; i < before->kinds.count || k < after->kinds.count;) {
		const struct digest_kind *old =
			i < before->kinds.count ? &before->kinds.items[i] : NULL;
		const struct digest_kind *new =
			k < after->kinds.count ? &after->kinds.items[k] : NULL;
		int order = !old ? 1 : !new ? -1 : compare_u64(old->type, new->type);
		const struct digest_kind *either;

		order = order ?: strcmp(old->name, new->name);
		either = order > 0 ? &after->kinds.items[k] : &before->kinds.items[i];
		comparison->changes.items[comparison->changes.count++] = (struct change){
			.type = either->type,
			.name = either->name,
			.before = order <= 0 ? &before->kinds.items[i++].stats : &absent,
			.after = order >= 0 ? &after->kinds.items[k++].stats : &absent,
		};
	}
}

static void count_verdict(struct comparison *comparison, enum verdict verdict)
{
	comparison->flags += verdict_is_flag(verdict);
	comparison->regressions += verdict_is_regression(verdict);
}

int compare_runs(struct comparison *comparison, const struct digest *before,
		 const struct digest *after, double threshold)
{
	uint64_t work_ns = 0;

	*comparison = (struct comparison){ .before = before, .after = after };
	if (VEC_RESERVE(&comparison->changes, before->kinds.count + after->kinds.count))
		return DIAG_FAIL(ENOMEM, "out of memory while comparing");
	pair_kinds(comparison);
	for (size_t i = 0; i < before->kinds.count; i++) {
		const struct digest_kind *kind = &before->kinds.items[i];

		if (kind->type <= PROFILE_KERNEL)
			add_capped(&work_ns, times(kind->stats.count, kind->stats.running.p50));
	}
	for (size_t i = 0; i < comparison->changes.count; i++) {
		struct change *change = &comparison->changes.items[i];

		change->verdict = judge_kind(change, threshold, work_ns ?: before->length_ns + 1);
		count_verdict(comparison, change->verdict);
	}
	comparison->run_verdict = judge_run(before, after, threshold);
	count_verdict(comparison, comparison->run_verdict);
	VEC_SORT(&comparison->changes, compare_changes);
	return 0;
}

void comparison_free(struct comparison *comparison)
{
	VEC_FREE(&comparison->changes);
}
