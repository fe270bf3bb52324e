#include <errno.h>

#include "base/diag.h"
#include "base/units.h"
#include "cli/export.h"
#include "export/page.h"

/* Room for a chain of a million tasks, where each adds two steps to the critical path. */
#define DEFAULT_MAX_ITEMS 4000000

struct settings {
	struct job_options job;
	uint64_t max_items;
};

static int write_page(struct job *job, uint64_t max_items)
{
	struct timeline *timeline = &job->timeline;
	size_t item_count;
	int err = job_choose_output(job);

	err = err ? err : job_load(job);
	if (err)
		return err;
	if (timeline->stop - timeline->start > PAGE_MAX_VALUE)
		return DIAG_FAIL(ERANGE, "a page can show at most 52 days; choose a window with "
					 "--from and --to");
	item_count = timeline->items.count;
	err = timeline_summarise(timeline, max_items);
	if (!err && timeline->summary_ns)
		diag_warn(
			"summarised %zu items as %zu, by merging neighbours under %s; for detail, "
			"use --from and --to, or raise --max-items",
			item_count, timeline->items.count,
			units_duration(timeline->summary_ns).text);
	err = err ? err : job_open_output(job);
	return err ? err : page_write(timeline, job->out);
}

static int run(const void *opaque, int argc, char **argv)
{
	const struct settings *settings = opaque;
	struct job job = { .options = &settings->job,
			   .logs = (const char *const *)argv,
			   .log_count = argc,
			   .extension = ".html" };

	if (cli_check_job(&job))
		return CLI_USAGE;
	if (!settings->max_items)
		return cli_usage_error("--max-items must be at least 1");
	return job_finish(&job, write_page(&job, settings->max_items)) ? CLI_FAILURE : CLI_OK;
}

static const struct cli_option options[] = {
	CLI_JOB_OPTIONS(struct settings,
			"the page, or - for stdout (default: LOG's name with .html)"),
	{ "max-items", 0, CLI_COUNT, offsetof(struct settings, max_items), "N",
	  "merge the shortest items past this many (default: 4000000)" },
	{ 0 },
};

static const struct cli_command view = {
	.name = "view",
	.arguments = "LOG...",
	.summary = "write a timeline as one HTML file that needs no server",
	.examples = "  proftrace view prof_0.gz\n"
		    "  proftrace view prof_*.gz --from 2s --to 2.5s -o window.html\n",
	.rank = 40,
	.options = options,
	.defaults =
		&(const struct settings){ .job.to_ns = JOB_NO_END, .max_items = DEFAULT_MAX_ITEMS },
	.settings_bytes = sizeof(struct settings),
	.run = run,
};
CLI_COMMAND(view);
