#include "analysis/report.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "analysis/replay.h"
#include "base/arith.h"
#include "base/diag.h"
#include "base/progress.h"

#define ITEMS_WORTH_A_THREAD 20000

static int add_stats(struct report *report)
{
	const struct profile *profile = report->profile;
	int err = stats_compute(&report->stats, profile, 0);

	for (size_t i = 0; !err && i < profile->kinds.count; i++) {
		enum profile_type type = profile->kinds.items[i].type;
		const struct kind_stats *kind = &report->stats.kinds[i];

		if (type == PROFILE_TASK || type == PROFILE_META || type == PROFILE_KERNEL)
			add_capped(&report->work_ns, kind->running_ns);
		if (type == PROFILE_TASK) {
			report->task_count += kind->count;
			add_capped(&report->task_ns, kind->running_ns);
		}
		if (type != PROFILE_IMPLICIT)
			report->clipped += kind->clipped;
	}
	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = &profile->nodes.items[i];

		report->has_counts |= node->has_counts;
		add_capped(&report->fired, node->fired);
		add_capped(&report->written, node->written);
		add_capped(&report->lost, node->lost);
	}
	return err;
}

/* The two parts of the work that need no schedule. They fill fields of their own. */
static void *add_stats_and_span(void *context)
{
	struct report *report = context;
	int err = add_stats(report);

	err = err ?: replay_run(report->profile, NULL, REPLAY_UNLIMITED, NULL, &report->span_ns);
	return err ? NULL : report;
}

static int add_schedule(struct report *report)
{
	return schedule_build(&report->schedule, report->profile);
}

static int add_idle_times(struct report *report)
{
	report->workers = calloc(report->schedule.workers.count + 1, sizeof(*report->workers));
	return report->workers ? idle_compute(report->workers, report->profile, &report->schedule) :
				 -ENOMEM;
}

static int add_blame(struct report *report)
{
	return blame_compute(&report->blame, report->profile, &report->schedule);
}

/* One member of each element of an array. */
struct measure {
	const char *array;
	size_t stride, offset;
};

static int compare_measured(const void *left, const void *right, void *context)
{
	const struct measure *measure = context;
	const char *first = measure->array + measure->offset;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	const uint64_t *of_a = (const void *)(first + a * measure->stride);
	const uint64_t *of_b = (const void *)(first + b * measure->stride);

	return compare_u64(*of_b, *of_a) ?: compare_u64(a, b);
}

static uint32_t *ranked(size_t count, struct measure measure)
{
	uint32_t *order = calloc(count + 1, sizeof(*order));

	for (uint32_t i = 0; order && i < count; i++)
		order[i] = i;
	if (order)
		qsort_r(order, count, sizeof(*order), compare_measured, &measure);
	return order;
}

/* The indices of an array, by a uint64_t member, the largest first. */
#define RANKED(array, count, member)                                             \
	ranked(count, (struct measure){ (const char *)(array), sizeof(*(array)), \
					offsetof(__typeof__(*(array)), member) })

static int add_rankings(struct report *report)
{
	const struct profile *profile = report->profile;
	const struct stats *stats = &report->stats;

	report->kind_order = RANKED(stats->kinds, profile->kinds.count, running_ns);
	report->backtrace_order = RANKED(stats->backtraces, profile->backtraces.count, total_ns);
	report->channel_order = RANKED(stats->channels, profile->rows.count, total_ns);
	report->memory_order = RANKED(stats->memories, profile->memories.count, peak_bytes);
	if (!report->kind_order || !report->backtrace_order || !report->channel_order ||
	    !report->memory_order)
		return -ENOMEM;
	report_find(report);
	return 0;
}

int report_build(struct report *report, const struct profile *profile, bool progress)
{
	static int (*const stages[])(struct report *) = { add_schedule, add_idle_times, add_blame };
	struct progress bar;
	pthread_t helper;
	void *helped = NULL;
	bool threaded;
	int err = 0;

	*report = (struct report){ .profile = profile, .length_ns = profile->end - profile->begin };
	progress_start(&bar, progress);
	threaded = profile->items.count >= ITEMS_WORTH_A_THREAD &&
		   !pthread_create(&helper, NULL, add_stats_and_span, report);
	for (size_t i = 0; !err && i < ARRAY_SIZE(stages); i++) {
		err = stages[i](report);
		progress_show(&bar, "analysing", ratio(i + 1, ARRAY_SIZE(stages) + 1));
	}
	if (threaded)
		pthread_join(helper, &helped);
	else
		helped = add_stats_and_span(report);
	err = err ?: helped ? add_rankings(report) : -ENOMEM;
	progress_stop(&bar);
	return err ? DIAG_FAIL(-err, "out of memory; cut a window from the logs with "
				     "`proftrace export --from --to`") :
		     0;
}

bool report_trusts_span(const struct report *report)
{
	return report->span_ns && report->blame.cause_ns[CAUSE_UNKNOWN] <= report->length_ns / 10;
}

static bool scale_kinds(const struct profile *profile, struct what_if *change, double *factors,
			int (*compare)(const char *, const char *))
{
	bool found = false;

	for (size_t i = 0; i < profile->kinds.count; i++) {
		const struct profile_kind *kind = &profile->kinds.items[i];

		if (kind->type < PROFILE_RANGE && !compare(kind->name, change->kind)) {
			factors[i] = change->factor;
			change->kind = kind->name;
			found = true;
		}
	}
	return found;
}

static int refuse_kind(const struct report *report, const char *name)
{
	char known[256] = "";
	size_t length = 0;

	for (size_t i = 0; i < report->profile->kinds.count && length < sizeof(known) - 80; i++) {
		const struct profile_kind *kind =
			&report->profile->kinds.items[report->kind_order[i]];

		if (kind->type < PROFILE_RANGE && kind->type != PROFILE_IMPLICIT)
			length += snprintf(known + length, sizeof(known) - length, "%s'%.60s'",
					   length ? ", " : "", kind->name);
	}
	return DIAG_FAIL(ENOENT,
			 "--what-if: no task, copy or effect is named '%s'; the largest are %s",
			 name, length ? known : "none");
}

static int refuse_repeat(const struct what_if *changes, size_t latest)
{
	for (size_t i = 0; i < latest; i++)
		if (!strcmp(changes[i].kind, changes[latest].kind))
			return DIAG_FAIL(EINVAL, "--what-if names '%s' twice; give it one factor",
					 changes[i].kind);
	return 0;
}

int report_predict(struct report *report, struct what_if *changes, size_t count)
{
	const struct profile *profile = report->profile;
	double *factors = calloc(profile->kinds.count + 1, sizeof(*factors));
	int err = factors ? 0 : -ENOMEM;

	for (size_t i = 0; factors && i < profile->kinds.count; i++)
		factors[i] = 1;
	for (size_t i = 0; !err && i < count; i++)
		if (!scale_kinds(profile, &changes[i], factors, strcmp) &&
		    !scale_kinds(profile, &changes[i], factors, strcasecmp))
			err = refuse_kind(report, changes[i].kind);
		else
			err = refuse_repeat(changes, i);
	if (!err)
		err = replay_run(profile, NULL, REPLAY_PINNED, factors, &report->predicted_ns);
	if (!err)
		err = replay_run(profile, &report->schedule, REPLAY_POOLED, factors,
				 &report->rebalanced_ns);
	free(factors);
	report->what_ifs = changes;
	report->what_if_count = count;
	return err == -ENOMEM ? DIAG_FAIL(ENOMEM, "out of memory for --what-if") : err;
}

void report_free(struct report *report)
{
	stats_free(&report->stats);
	schedule_free(&report->schedule);
	blame_free(&report->blame);
	free(report->workers);
	free(report->kind_order);
	free(report->backtrace_order);
	free(report->channel_order);
	free(report->memory_order);
	*report = (struct report){ 0 };
}
