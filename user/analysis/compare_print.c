/* A comparison as a page, or as JSON or CSV, whose keys are released. */
#include <string.h>

#include "analysis/compare.h"
#include "analysis/page.h"
#include "analysis/sheet.h"
#include "base/units.h"
#include "base/words.h"

static bool has_median(const struct kind_stats *kind)
{
	return kind->count > kind->clipped;
}

static void pair_cell(struct page *page, const char *before, const char *after)
{
	char text[2 * sizeof(struct words) + 4];

	snprintf(text, sizeof(text), "%s -> %s", before, after);
	page_cell(page, strcmp(before, after) ? text : before);
}

static struct units_text median_text(const struct kind_stats *kind)
{
	return has_median(kind) ? units_duration(kind->running.p50) : (struct units_text){ "-" };
}

static void print_change(struct page *page, const struct change *change)
{
	page_cell(page, change->verdict == VERDICT_SAME ? "" : verdict_name(change->verdict));
	page_cell(page, words_name(change->name).text);
	page_cell(page, change->type == PROFILE_TASK ? "" : profile_type_name(change->type));
	page_cell(page, words_change(change->before_ns, change->after_ns).text);
	pair_cell(page, median_text(change->before).text, median_text(change->after).text);
	pair_cell(page, words_count(change->before->count).text,
		  words_count(change->after->count).text);
	pair_cell(page, units_duration(change->before->running_ns).text,
		  units_duration(change->after->running_ns).text);
}

int comparison_print_page(const struct comparison *comparison, FILE *out, bool all)
{
	const struct digest *before = comparison->before;
	const struct digest *after = comparison->after;
	struct page page;

	page_open(&page, out, all);
	page_say(&page, PAGE_STRONG, "Run   ", "%s -> %s (%s): %s",
		 units_duration(before->length_ns).text, units_duration(after->length_ns).text,
		 words_change(before->length_ns, after->length_ns).text,
		 comparison->run_verdict == VERDICT_NOISY ? "within what noise can explain" :
		 comparison->run_verdict == VERDICT_SAME  ? "about the same" :
							    verdict_name(comparison->run_verdict));
	if (before->lost || after->lost)
		page_say(&page, PAGE_ALARM, "LOST  ",
			 "%s events before and %s after, so counts and totals may be too low.",
			 words_count(before->lost).text, words_count(after->lost).text);
	page_say(
		&page, PAGE_STRONG, "Flags ", "%s",
		comparison->flags ?
			words_of(comparison->flags, "change stands out", "changes stand out").text :
			"none");
	PAGE_TABLE(&page, "<verdict", "<name", "<type", "change", "median", "count", "?total");
	for (size_t i = 0; i < comparison->changes.count; i++)
		print_change(&page, &comparison->changes.items[i]);
	page_end_table(&page, "Changes, the largest first");
	return page_close(&page);
}

static void put_change(struct sheet *sheet, uint64_t before, uint64_t after, enum verdict verdict)
{
	sheet_text(sheet, verdict_name(verdict));
	sheet_flag(sheet, verdict_is_flag(verdict));
	if (before)
		sheet_real(sheet, ratio(after, before) - 1);
	else
		sheet_text(sheet, NULL);
}

int comparison_print_data(const struct comparison *comparison, FILE *out, bool csv)
{
	struct sheet sheet;

	sheet_open(&sheet, out, csv ? "changes" : NULL);
	sheet_begin(&sheet, "run", SHEET_RECORD,
		    SHEET_COLUMNS("verdict", "flagged", "change", "before_ns", "after_ns",
				  "before_lost", "after_lost", "flags", "regressions"));
	put_change(&sheet, comparison->before->length_ns, comparison->after->length_ns,
		   comparison->run_verdict);
	sheet_count(&sheet, comparison->before->length_ns);
	sheet_count(&sheet, comparison->after->length_ns);
	sheet_count(&sheet, comparison->before->lost);
	sheet_count(&sheet, comparison->after->lost);
	sheet_count(&sheet, comparison->flags);
	sheet_count(&sheet, comparison->regressions);
	sheet_end(&sheet);

	sheet_begin(&sheet, "changes", SHEET_TABLE,
		    SHEET_COLUMNS("name", "type", "verdict", "flagged", "change", "impact_ns",
				  "before_count", "after_count", "before_p50_ns", "after_p50_ns",
				  "before_total_ns", "after_total_ns"));
	for (size_t i = 0; i < comparison->changes.count; i++) {
		const struct change *change = &comparison->changes.items[i];

		sheet_text(&sheet, change->name);
		sheet_text(&sheet, profile_type_name(change->type));
		put_change(&sheet, change->before_ns, change->after_ns, change->verdict);
		sheet_signed(&sheet, (int64_t)change->after_ns - (int64_t)change->before_ns);
		sheet_count(&sheet, change->before->count);
		sheet_count(&sheet, change->after->count);
		sheet_count_if(&sheet, has_median(change->before), change->before->running.p50);
		sheet_count_if(&sheet, has_median(change->after), change->after->running.p50);
		sheet_count(&sheet, change->before->running_ns);
		sheet_count(&sheet, change->after->running_ns);
	}
	sheet_end(&sheet);
	return sheet_close(&sheet);
}
