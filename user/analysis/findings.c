/* Puts the largest causes of a run's length into plain sentences. */
#include <stdarg.h>
#include <string.h>

#include "analysis/report.h"
#include "base/arith.h"
#include "base/common.h"
#include "base/units.h"
#include "base/words.h"

#define SMALLEST_SHARE 0.02
/* Tasks are too small if there are many, and the gaps between them are this share of their time. */
#define MANY_TASKS 100
#define OVERHEAD_SHARE 0.2

PRINTF_LIKE(2) static void say(struct finding *finding, const char *format, ...)
{
	size_t length = strlen(finding->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(finding->text + length, sizeof(finding->text) - length, format, arguments);
	va_end(arguments);
}

/* The kinds behind one cause. */
struct culprits {
	uint64_t items;
	uint64_t top_ns, all_ns;
	const char *top;
};

static struct culprits culprits_of(const struct report *report, enum cause cause)
{
	struct culprits culprits = { .top = "" };

	for (size_t i = 0; i < report->profile->kinds.count; i++) {
		const struct profile_kind *kind = &report->profile->kinds.items[i];
		const struct kind_blame *blame = &report->blame.kinds[i];
		uint64_t ns = cause == CAUSE_BUSY_PROCESSOR ? blame->ahead_ns : blame->running_ns;

		if (cause != CAUSE_BUSY_PROCESSOR && cause_of_type(kind->type) != cause)
			continue;
		culprits.items += blame->items;
		culprits.all_ns += ns;
		if (ns > culprits.top_ns) {
			culprits.top_ns = ns;
			culprits.top = kind->name;
		}
	}
	return culprits;
}

/* "'solve'", "mostly 'solve'" or "such as 'solve'", by how much of the time is its. */
static void say_top(struct finding *finding, const struct culprits *culprits)
{
	double share = ratio(culprits->top_ns, culprits->all_ns);

	say(finding, "%s'%s'",
	    share > 0.95 ? "" :
	    share > 0.5	 ? "mostly " :
			   "among others ",
	    words_name(culprits->top).text);
}

static void describe_chain(const struct report *report, struct finding *finding,
			   const struct culprits *culprits)
{
	if (culprits->items == 1) {
		say(finding, "A single task, '%s', ran for %s on the critical path.",
		    words_name(culprits->top).text, units_duration(finding->ns).text);
	} else {
		say(finding, "A serial chain of %s tasks (", words_count(culprits->items).text);
		say_top(finding, culprits);
		say(finding, ") ran for %s.", units_duration(finding->ns).text);
	}
	if (finding->ns > report->length_ns / 2)
		say(finding,
		    " More processors cannot shorten that: split the work or speed it up.");
}

static void describe_queueing(const struct report *report, struct finding *finding,
			      const struct culprits *culprits)
{
	const uint64_t *queued = report->blame.queued_on_ns;
	size_t top = 0;

	for (size_t i = 0; i < report->profile->rows.count; i++)
		if (queued[i] > queued[top])
			top = i;
	say(finding, "Ready tasks queued for %s behind a busy processor (%s%s), which was running ",
	    units_duration(finding->ns).text, queued[top] == finding->ns ? "" : "above all ",
	    report->profile->rows.items[top].name);
	say_top(finding, culprits);
	say(finding, ".");
	if (report_trusts_span(report) && ratio(report->length_ns, report->span_ns) >= 1.5)
		say(finding, " With no queueing, the run could be %.1f times as fast.",
		    ratio(report->length_ns, report->span_ns));
}

/* Whether the probes that would have closed this break were fired for any item of its kind. */
static bool kind_has_edges(const struct profile *profile, const struct path_step *step)
{
	uint32_t kind = profile->items.items[step->item].kind;

	for (size_t i = 0; i < profile->items.count; i++) {
		const struct profile_item *item = &profile->items.items[i];
		uint32_t edge =
			step->reason == PATH_NO_CREATOR ? item->creator : item->precondition;

		if (item->kind == kind && edge != PROFILE_NONE)
			return true;
	}
	return false;
}

static void describe_break(const struct report *report, struct finding *finding)
{
	const struct profile *profile = report->profile;
	const struct path_step *longest = &report->blame.breaks[0];
	bool is_thread = profile_item_type(profile, longest->item) == PROFILE_IMPLICIT;

	finding->subject = profile_item_name(profile, longest->item);
	say(finding, "The logs do not explain %s: '%s' %s.", units_duration(finding->ns).text,
	    words_name(finding->subject).text, path_break_text(longest->reason));
	if (report->lost)
		say(finding, " Events were lost.");
	else if (is_thread && longest->reason == PATH_NO_CREATOR)
		say(finding, " It began later than the run%s.",
		    profile->nodes.count > 1 ? "; check that these logs belong together" : "");
	else if (report->has_counts && longest->reason <= PATH_NO_PRECONDITION &&
		 !kind_has_edges(profile, longest))
		say(finding, " The critical path needs the probes of the class `deps`.");
}

static void describe(const struct report *report, struct finding *finding)
{
	static const char *const operations[CAUSE_COUNT][2] = {
		[CAUSE_COPY] = { "copy", "copies" },
		[CAUSE_FILL] = { "fill", "fills" },
		[CAUSE_PARTITION] = { "partition", "partitions" },
		[CAUSE_MAKE_VALID] = { "make_valid call", "make_valid calls" },
		[CAUSE_FETCH_METADATA] = { "fetch_metadata call", "fetch_metadata calls" },
		[CAUSE_ASYNC] = { "asynchronous effect", "asynchronous effects" },
		[CAUSE_RUNTIME] = { "task of the runtime itself", "tasks of the runtime itself" },
	};
	struct culprits culprits = culprits_of(report, finding->cause);
	struct units_text time = units_duration(finding->ns);

	finding->subject = culprits.top;
	switch (finding->cause) {
	case CAUSE_SERIAL_CHAIN:
		return describe_chain(report, finding, &culprits);
	case CAUSE_BUSY_PROCESSOR:
		return describe_queueing(report, finding, &culprits);
	case CAUSE_UNKNOWN:
		return describe_break(report, finding);
	case CAUSE_OUTSIDE_TASKS:
		return say(finding,
			   "A thread outside any task took %s to hand out work. It was computing, "
			   "or waiting without a wait probe.",
			   time.text);
	case CAUSE_START_LATENCY:
		return say(finding,
			   "Ready tasks took %s to start on processors that were free: the "
			   "runtime's overhead, or threads slow to wake.",
			   time.text);
	case CAUSE_BLOCKED:
		return say(finding,
			   "Tasks on the critical path were blocked in the kernel for %s: asleep, "
			   "or waiting for I/O or a lock.",
			   time.text);
	case CAUSE_PREEMPTED:
		say(finding, "A competing process (");
		say_top(finding, &culprits);
		return say(finding,
			   ") preempted tasks on the critical path for %s. Give the workers cores "
			   "of their own.",
			   time.text);
	default:
		say(finding, "The run waited %s behind %s", time.text,
		    words_of(culprits.items, operations[finding->cause][0],
			     operations[finding->cause][1])
			    .text);
		if (finding->cause == CAUSE_ASYNC || finding->cause == CAUSE_RUNTIME) {
			say(finding, ", ");
			say_top(finding, &culprits);
		}
		return say(finding, ".");
	}
}

/* Returns a finding to be filled in, or NULL if it is too small to mention. */
static struct finding *add(struct report *report, enum cause cause, uint64_t ns)
{
	struct finding *finding = &report->findings[report->finding_count];

	if (ratio(ns, report->length_ns) < SMALLEST_SHARE)
		return NULL;
	report->finding_count++;
	*finding = (struct finding){ .cause = cause, .ns = ns, .subject = "" };
	return finding;
}

struct balance {
	uint64_t lost_ns; /* for each processor, on average */
	size_t busiest, idlest;
};

/* Without dependencies nothing is known to have been queued, so uneven load has to stand in. */
static struct balance balance_of(const struct report *report, const struct schedule_pool *pool)
{
	const struct worker_time *times = report->workers;
	struct balance balance = { 0, pool->first, pool->first };
	uint64_t elsewhere_ns = 0;
	uint64_t busy_ns = 0;

	for (size_t i = pool->first; i < pool->first + pool->size; i++) {
		add_capped(&elsewhere_ns, times[i].idle_ns[IDLE_ELSEWHERE]);
		add_capped(&busy_ns, times[i].busy_ns);
		if (times[i].busy_ns > times[balance.busiest].busy_ns)
			balance.busiest = i;
		if (times[i].busy_ns < times[balance.idlest].busy_ns)
			balance.idlest = i;
	}
	balance.lost_ns = report_trusts_span(report) ?
				  elsewhere_ns / pool->size :
				  times[balance.busiest].busy_ns - busy_ns / pool->size;
	return balance;
}

static void find_imbalance(struct report *report)
{
	const struct profile_row *rows = report->profile->rows.items;
	const uint32_t *workers = report->schedule.workers.items;
	struct balance worst = { 0 };
	struct finding *finding;
	uint64_t most_ns;
	uint64_t least_ns;

	for (size_t i = 0; i < report->schedule.pools.count; i++) {
		struct balance balance = balance_of(report, &report->schedule.pools.items[i]);

		if (balance.lost_ns > worst.lost_ns)
			worst = balance;
	}
	finding = add(report, CAUSE_IMBALANCE, worst.lost_ns);
	if (!finding)
		return;
	finding->subject = rows[workers[worst.busiest]].name;
	most_ns = report->workers[worst.busiest].busy_ns;
	least_ns = report->workers[worst.idlest].busy_ns;
	say(finding,
	    report_trusts_span(report) ?
		    "Load is imbalanced: processors idled for %s each, on average, while ready "
		    "tasks were queued on others." :
		    "Load is imbalanced: the busiest processor worked %s longer than the average.",
	    units_duration(worst.lost_ns).text);
	if (most_ns - least_ns >= worst.lost_ns)
		say(finding, " %s was busy %s of the time, and %s %s.", finding->subject,
		    words_share(most_ns, report->length_ns).text, rows[workers[worst.idlest]].name,
		    words_share(least_ns, report->length_ns).text);
}

/* Returns the time that it accounts for. */
static uint64_t find_small_tasks(struct report *report)
{
	struct worker_time sum = { 0 };
	struct finding *finding;
	uint64_t active = 0;

	for (size_t i = 0; i < report->schedule.workers.count; i++) {
		const struct worker_time *time = &report->workers[i];

		active += time->tasks > 0;
		sum.tasks += time->tasks;
		sum.short_gaps += time->short_gaps;
		add_capped(&sum.busy_ns, time->busy_ns);
		add_capped(&sum.short_gap_ns, time->short_gap_ns);
	}
	if (!active || sum.short_gaps < MANY_TASKS ||
	    ratio(sum.short_gap_ns, sum.busy_ns + 1) < OVERHEAD_SHARE)
		return 0;
	finding = add(report, CAUSE_SMALL_TASKS, sum.short_gap_ns / active);
	if (!finding)
		return 0;
	say(finding,
	    "Tasks are too small for the runtime's overhead: they average %s, with gaps of %s "
	    "between them. Give each task more work.",
	    units_duration(sum.busy_ns / sum.tasks).text,
	    units_duration(sum.short_gap_ns / sum.short_gaps).text);
	return finding->ns;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;

	return compare_u64(b->ns, a->ns) ?: compare_u64(a->cause, b->cause);
}

void report_find(struct report *report)
{
	uint64_t overhead_ns = find_small_tasks(report);

	find_imbalance(report);
	for (enum cause cause = 0; cause <= CAUSE_UNKNOWN; cause++) {
		/* The gaps between small tasks are start latency too; once is enough. */
		struct finding *finding =
			add(report, cause,
			    excess(report->blame.cause_ns[cause],
				   cause == CAUSE_START_LATENCY ? overhead_ns : 0));

		if (finding)
			describe(report, finding);
	}
	qsort(report->findings, report->finding_count, sizeof(*report->findings), compare_findings);
}
