/* The report as a page for people: what to distrust, then the findings, then the figures. */
#include <inttypes.h>
#include <string.h>

#include "analysis/page.h"
#include "analysis/report.h"
#include "base/units.h"
#include "base/words.h"

#define MAX_FINDINGS 5
#define MAX_NOTES 8
#define MAX_WAIT_SITES 3
#define MAX_FRAMES 6

static void time_cell(struct page *page, uint64_t ns)
{
	page_cell(page, units_duration(ns).text);
}

/* These leave 0 blank, so that a column with nothing to say goes away. */
static void some_time_cell(struct page *page, uint64_t ns)
{
	page_cell(page, ns ? units_duration(ns).text : "");
}

static void some_count_cell(struct page *page, uint64_t count)
{
	page_cell(page, count ? words_count(count).text : "");
}

static void share_cell(struct page *page, const struct report *report, uint64_t ns)
{
	page_cell(page, ns ? words_share(ns, report->length_ns).text : "");
}

static struct worker_time mean_worker(const struct report *report)
{
	size_t count = report->schedule.workers.count;
	struct worker_time mean = { 0 };

	for (size_t i = 0; i < count; i++) {
		mean.tasks += report->workers[i].tasks;
		add_capped(&mean.busy_ns, report->workers[i].busy_ns);
		for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
			mean.idle_ns[cause] += report->workers[i].idle_ns[cause] / count;
	}
	mean.busy_ns /= max_u64(count, 1);
	return mean;
}

static void print_summary(struct page *page, const struct report *report)
{
	const struct profile *profile = report->profile;
	const struct profile_node *node = &profile->nodes.items[0];

	if (profile->nodes.count > 1)
		page_say(page, PAGE_STRONG, "Logs  ", "%s and %zu more", node->path,
			 profile->nodes.count - 1);
	else
		page_say(page, PAGE_STRONG, "Log   ", "%s%s%.200s", node->path,
			 node->command[0] ? ", of " : "", node->command);
	page_say(page, PAGE_STRONG, "Run   ", "%s: %s on %s, busy %s of the time",
		 units_duration(report->length_ns).text,
		 words_of(report->task_count, "task", "tasks").text,
		 words_of(report->schedule.workers.count, "processor", "processors").text,
		 words_share(mean_worker(report).busy_ns, report->length_ns).text);
}

static void print_warnings(struct page *page, const struct report *report, bool all)
{
	const struct profile *profile = report->profile;

	if (report->lost)
		page_say(page, PAGE_ALARM, "LOST  ",
			 "%s of %s events (%s), so every figure below may be too low or wrong. "
			 "Trace "
			 "again with a larger --ring-size, or --measure less.",
			 words_count(report->lost).text, words_count(report->fired).text,
			 words_share(report->lost, report->fired).text);
	else if (profile->losses.count)
		page_say(page, PAGE_ALARM, "LOST  ",
			 "events in %s, so every figure below may be too low or wrong.",
			 words_of(profile->losses.count, "interval", "intervals").text);
	if (report->clipped)
		page_say(page, PAGE_STRONG, "Note  ",
			 "%s clipped or adjusted, and so not measured whole. Totals include them; "
			 "percentiles do not.",
			 words_of(report->clipped, "item was", "items were").text);
	for (size_t i = 0; i < profile->notes.count; i++) {
		if (i == MAX_NOTES && !all)
			return page_say(page, PAGE_FAINT, "      ",
					"... and %zu more; --all shows them",
					profile->notes.count - i);
		page_say(page, PAGE_STRONG, "Note  ", "%s", profile->notes.items[i]);
	}
}

static void print_findings(struct page *page, const struct report *report, bool all)
{
	page_heading(page, "Findings");
	if (!report->finding_count)
		page_say(page, PAGE_PLAIN, "  ", "None: the logs hold no work that took any time.");
	for (size_t i = 0; i < report->finding_count && (all || i < MAX_FINDINGS); i++) {
		char label[16];

		snprintf(label, sizeof(label), "  %4.4s  ",
			 words_share(report->findings[i].ns, report->length_ns).text);
		page_say(page, PAGE_STRONG, label, "%s", report->findings[i].text);
	}
}

static void print_prediction(struct page *page, const struct report *report)
{
	if (!report->what_if_count)
		return;
	page_heading(page, "What if");
	for (size_t i = 0; i < report->what_if_count; i++)
		page_say(page, PAGE_PLAIN, "  ", "'%s' took %g times as long%s",
			 words_name(report->what_ifs[i].kind).text, report->what_ifs[i].factor,
			 i + 1 < report->what_if_count ? ", and" : "?");
	page_say(page, PAGE_PLAIN, "  ", "The run would take about %s instead of %s (%s).",
		 units_duration(report->predicted_ns).text, units_duration(report->length_ns).text,
		 words_change(report->length_ns, report->predicted_ns).text);
	if (report->rebalanced_ns < report->predicted_ns - report->predicted_ns / 50)
		page_say(page, PAGE_PLAIN, "  ",
			 "If tasks can move to free processors, about %s (%s).",
			 units_duration(report->rebalanced_ns).text,
			 words_change(report->length_ns, report->rebalanced_ns).text);
	if (!report_trusts_span(report))
		page_say(page, PAGE_ALARM, "  ", "This is a guess: dependencies are missing.");
}

static void print_steps(struct page *page, const struct profile *profile)
{
	path_steps steps;

	page->error = path_collect(profile, &steps) ?: page->error;
	PAGE_TABLE(page, "at", "time", "<step", "<of", "<where", "<");
	for (size_t i = 0; i < steps.count; i++) {
		const struct path_step *step = &steps.items[i];

		time_cell(page, step->start - profile->begin);
		time_cell(page, step->stop - step->start);
		page_cell(page, path_step_type(profile, step));
		page_cell(page, words_name(profile_item_name(profile, step->item)).text);
		page_cell(page, profile->rows.items[profile->items.items[step->item].row].name);
		page_cell(page, path_step_is_clipped(profile, step) ? "(clipped)" : "");
	}
	page_end_table(page, NULL);
	VEC_FREE(&steps);
}

static void print_path(struct page *page, const struct report *report, bool all)
{
	const struct blame *blame = &report->blame;

	if (!blame->steps)
		return;
	page_heading(page, "Critical path");
	page_say(page, PAGE_PLAIN, "  ", "%s, which explain %s of the run.",
		 words_of(blame->steps, "step", "steps").text,
		 words_share(report->length_ns - blame->cause_ns[CAUSE_UNKNOWN], report->length_ns)
			 .text);
	if (report_trusts_span(report))
		page_say(
			page, PAGE_PLAIN, "  ",
			"Work %s, span %s, parallelism %.1f. More processors could make the run at "
			"most %.2f times as fast.",
			units_duration(report->work_ns).text, units_duration(report->span_ns).text,
			ratio(report->work_ns, report->span_ns),
			ratio(report->length_ns, report->span_ns));
	else
		page_say(page, PAGE_PLAIN, "  ",
			 "Work %s, span at least %s. Too many dependencies are missing to say what "
			 "more processors would give.",
			 units_duration(report->work_ns).text,
			 units_duration(report->span_ns).text);
	if (blame->clipped_ns)
		page_say(page, PAGE_PLAIN, "  ",
			 "%s of it is in clipped items, and is not measured.",
			 words_share(blame->clipped_ns, report->length_ns).text);
	for (size_t i = 0; i < min_u64(blame->break_count, BLAME_MAX_BREAKS); i++) {
		const struct path_step *step = &blame->breaks[i];

		if (all || !i || step->stop - step->start >= report->length_ns / 100)
			page_say(page, PAGE_PLAIN, "  Break: ", "at %s, for %s: '%s' %s.",
				 units_duration(step->start - report->profile->begin).text,
				 units_duration(step->stop - step->start).text,
				 words_name(profile_item_name(report->profile, step->item)).text,
				 path_break_text(step->reason));
	}
	if (blame->steps <= page->max_rows)
		print_steps(page, report->profile);
}

static void print_kinds(struct page *page, const struct report *report, const char *title,
			enum profile_type first, enum profile_type last)
{
	PAGE_TABLE(page, "<name", "count", first >= PROFILE_COPY ? "total" : "running", "waiting",
		   "self", "p50", "?p99", "?max", "queue", "off CPU", "on path", "clipped");
	for (size_t i = 0; i < report->profile->kinds.count; i++) {
		uint32_t index = report->kind_order[i];
		const struct profile_kind *kind = &report->profile->kinds.items[index];
		const struct kind_stats *stats = &report->stats.kinds[index];
		uint64_t whole = stats->count - stats->clipped;

		if (kind->type < first || kind->type > last)
			continue;
		page_cell(page, words_name(kind->name).text);
		some_count_cell(page, stats->count);
		time_cell(page, stats->running_ns);
		some_time_cell(page, stats->waiting_ns);
		some_time_cell(page, kind->type >= PROFILE_RANGE ? stats->self_ns : 0);
		page_cell(page, whole ? units_duration(stats->running.p50).text : "");
		page_cell(page, whole ? units_duration(stats->running.p99).text : "");
		page_cell(page, whole ? units_duration(stats->running.max).text : "");
		some_time_cell(page, whole ? stats->queued_ns / whole : 0);
		some_time_cell(page, stats->preempted_ns + stats->blocked_ns);
		share_cell(page, report, report->blame.kinds[index].running_ns);
		some_count_cell(page, stats->clipped);
	}
	page_end_table(page, title);
}

static void print_worker(struct page *page, const struct report *report, const char *name,
			 const struct worker_time *time)
{
	page_cell(page, name);
	page_cell(page, words_count(time->tasks).text);
	page_cell(page, words_share(time->busy_ns, report->length_ns).text);
	for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
		share_cell(page, report,
			   time->idle_ns[cause] >= report->length_ns / 200 ? time->idle_ns[cause] :
									     0);
}

static void print_processors(struct page *page, const struct report *report)
{
	const struct schedule *schedule = &report->schedule;
	struct worker_time mean = mean_worker(report);

#define IDLE_HEADING(constant, key, heading) , heading
	PAGE_TABLE(page, "<name", "tasks", "busy" IDLE_CAUSES(IDLE_HEADING));
	if (schedule->workers.count > 2)
		print_worker(page, report, "all", &mean);
	for (size_t i = 0; i < schedule->workers.count; i++)
		print_worker(page, report,
			     report->profile->rows.items[schedule->workers.items[i]].name,
			     &report->workers[i]);
	page_end_table(page, "Processors, and why they were idle");
}

static void print_data(struct page *page, const struct report *report)
{
	const struct profile *profile = report->profile;

	PAGE_TABLE(page, "<name", "instances", "peak", "of capacity", "live at the end");
	for (size_t i = 0; i < profile->memories.count; i++) {
		uint32_t index = report->memory_order[i];
		const struct memory_stats *stats = &report->stats.memories[index];
		uint64_t capacity = profile->memories.items[index].capacity_bytes;

		if (!stats->instances)
			continue;
		page_cell(page, profile->memories.items[index].name);
		some_count_cell(page, stats->instances);
		page_cell(page, units_bytes(stats->peak_bytes).text);
		page_cell(page, capacity ? words_share(stats->peak_bytes, capacity).text : "");
		page_cell(page, units_bytes(stats->live_bytes).text);
	}
	page_end_table(page, "Memories");

	PAGE_TABLE(page, "<channel", "count", "bytes", "time", "per second");
	for (size_t i = 0; i < profile->rows.count; i++) {
		uint32_t index = report->channel_order[i];
		const struct tally *channel = &report->stats.channels[index];

		if (!channel->count)
			continue;
		page_cell(page, profile->rows.items[index].name);
		some_count_cell(page, channel->count);
		page_cell(page, units_bytes(channel->bytes).text);
		time_cell(page, channel->total_ns);
		page_cell(page,
			  channel->timed_ns ? units_bytes(tally_bandwidth(channel)).text : "");
	}
	page_end_table(page, "Copies and fills");
}

static void print_off_cpu(struct page *page, const struct report *report)
{
	PAGE_TABLE(page, "<why", "<by", "count", "time", "on path");
	for (size_t i = 0; i < report->profile->kinds.count; i++) {
		uint32_t index = report->kind_order[i];
		const struct profile_kind *kind = &report->profile->kinds.items[index];

		if (kind->type < PROFILE_PREEMPTED || !report->stats.kinds[index].count)
			continue;
		page_cell(page, profile_type_name(kind->type));
		page_cell(page, kind->type == PROFILE_PREEMPTED ? words_name(kind->name).text : "");
		some_count_cell(page, report->stats.kinds[index].count);
		time_cell(page, report->stats.kinds[index].running_ns);
		share_cell(page, report, report->blame.kinds[index].running_ns);
	}
	page_end_table(page, "Time off the CPU");
}

static void print_wait_sites(struct page *page, const struct report *report, bool all)
{
	const struct profile *profile = report->profile;

	for (size_t i = 0; i < profile->backtraces.count && (all || i < MAX_WAIT_SITES); i++) {
		const struct tally *site = &report->stats.backtraces[report->backtrace_order[i]];
		const char *frames = profile->backtraces.items[report->backtrace_order[i]];

		if (!site->total_ns)
			return;
		if (!i)
			page_heading(page, "Waits, by where they came from");
		page_say(page, PAGE_PLAIN, "  ", "%s in %s; the longest, %s, in '%s'",
			 units_duration(site->total_ns).text,
			 words_of(site->count, "wait", "waits").text,
			 units_duration(site->max_ns).text,
			 words_name(profile_item_name(profile, site->longest_item)).text);
		for (size_t shown = 0; *frames && (all || shown < MAX_FRAMES); shown++) {
			size_t length = strcspn(frames, "\n");

			page_say(page, PAGE_FAINT, "      ", "%.*s",
				 (int)min_u64(length, all ? 1024 : 180), frames);
			frames += length + strspn(frames + length, "\n");
		}
	}
}

static void print_clocks(struct page *page, const struct profile *profile)
{
	if (profile->nodes.count < 2)
		return;
	PAGE_TABLE(page, "node", "<log", "<host", "starts at", "skew correction", "error bound",
		   "lost");
	/* The corrected ones come first, since a long table is cut. */
	for (size_t i = 0; i < 2 * profile->nodes.count; i++) {
		const struct profile_node *node = &profile->nodes.items[i % profile->nodes.count];
		char correction[32];

		if ((node->correction_ns != 0) != (i < profile->nodes.count))
			continue;
		snprintf(correction, sizeof(correction), "%c%s",
			 node->correction_ns < 0 ? '-' : '+',
			 units_duration(llabs(node->correction_ns)).text);
		page_cell(page, words_count(node->id).text);
		page_cell(page, words_name(node->path).text);
		page_cell(page, words_name(node->host).text);
		time_cell(page, node->shift_ns);
		page_cell(page, node->correction_ns ? correction : "none");
		page_cell(page, node->correction_error_ns == UINT64_MAX ?
					"unknown" :
					units_duration(node->correction_error_ns).text);
		some_count_cell(page, node->lost);
	}
	page_end_table(page, "Nodes and their clocks");
}

int report_print_page(const struct report *report, FILE *out, bool all)
{
	struct page page;

	page_open(&page, out, all);
	print_summary(&page, report);
	print_warnings(&page, report, all);
	print_findings(&page, report, all);
	print_prediction(&page, report);
	print_path(&page, report, all);
	print_kinds(&page, report, "Tasks", PROFILE_TASK, PROFILE_TASK);
	print_kinds(&page, report, "GPU kernels", PROFILE_KERNEL, PROFILE_KERNEL);
	print_kinds(&page, report, "The runtime's own tasks", PROFILE_META, PROFILE_META);
	print_processors(&page, report);
	print_data(&page, report);
	print_kinds(&page, report, "Partitions", PROFILE_PARTITION, PROFILE_PARTITION);
	print_kinds(&page, report, "Effects", PROFILE_MAKE_VALID, PROFILE_ASYNC);
	print_kinds(&page, report, "Ranges and calls", PROFILE_RANGE, PROFILE_MAPPER_CALL);
	print_off_cpu(&page, report);
	print_wait_sites(&page, report, all);
	print_clocks(&page, report->profile);
	return page_close(&page);
}
