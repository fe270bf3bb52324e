#include "analysis/headline.h"

#include <sys/stat.h>

#include "analysis/report.h"
#include "base/caller.h"
#include "base/diag.h"
#include "base/units.h"
#include "base/words.h"

/* Compressed. This is about 100,000 tasks: some 30 ms and 10 MB, which the exit can afford. */
#define MAX_BYTES (2 << 20)
#define MAX_FINDINGS 3

static bool are_small_files(const char *const *paths, size_t path_count)
{
	uint64_t bytes = 0;
	struct stat status;

	caller_enter();
	for (size_t i = 0; i < path_count && bytes <= MAX_BYTES; i++)
		bytes += !stat(paths[i], &status) && S_ISREG(status.st_mode) ? status.st_size :
									       MAX_BYTES + 1;
	caller_leave();
	return bytes <= MAX_BYTES;
}

static void print_findings(const struct report *report)
{
	bool is_part = false;

	if (!report->finding_count || !report->task_count)
		return;
	for (size_t i = 0; i < report->profile->nodes.count; i++)
		is_part |= report->profile->nodes.items[i].is_part;
	diag_info("%s took %s%s%s:", words_of(report->task_count, "task", "tasks").text,
		  units_duration(report->length_ns).text,
		  is_part ? " in the last part of the trace" : "",
		  report->lost ? "; with events lost, these findings may be wrong" : "");
	for (size_t i = 0; i < report->finding_count && i < MAX_FINDINGS; i++)
		diag_info("%5s  %s", words_share(report->findings[i].ns, report->length_ns).text,
			  report->findings[i].text);
}

void headline_print(const char *const *paths, size_t path_count)
{
	struct profile profile;
	struct report report;

	if (!path_count)
		return;
	if (are_small_files(paths, path_count) &&
	    !profile_load(&profile, paths, path_count,
			  &(struct profile_options){ .quiet = true })) {
		if (!report_build(&report, &profile, false))
			print_findings(&report);
		report_free(&report);
		profile_free(&profile);
	}
	diag_info("see where the time went with `proftrace report %s%s`", paths[0],
		  path_count > 1 ? " ..." : "");
}
