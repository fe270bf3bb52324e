#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/compare.h"
#include "base/diag.h"
#include "cli/command.h"

#define DEFAULT_PERCENT 10

struct settings {
	bool json, csv, all;
	const char *fail_above;
};

static bool parse_percent(const char *text, double *percent)
{
	char *rest;

	*percent = strtod(text, &rest);
	if (rest == text)
		return false;
	rest += strspn(rest, " ");
	rest += *rest == '%';
	return !rest[strspn(rest, " \r")] && *percent >= 0 && *percent <= 1e6;
}

/* A run is one log, or a pattern for the logs of its nodes. */
static int load_run(struct digest *digest, const char *run)
{
	struct stat status;
	glob_t found;
	int err;

	if (!stat(run, &status) || !strpbrk(run, "*?["))
		return digest_load(digest, &run, 1);
	err = glob(run, 0, NULL, &found) ?
		      DIAG_FAIL(ENOENT, "no log matches %s", run) :
		      digest_load(digest, (const char *const *)found.gl_pathv, found.gl_pathc);
	globfree(&found);
	return err;
}

static int print_comparison(const struct settings *settings, const struct digest *before,
			    const struct digest *after, double percent)
{
	struct comparison comparison;
	int err = compare_runs(&comparison, before, after, percent / 100);

	if (!err && settings->csv && (before->lost || after->lost))
		diag_warn("events were lost, so counts and totals may be too low");
	if (!err)
		err = settings->json || settings->csv ?
			      comparison_print_data(&comparison, stdout, settings->csv) :
			      comparison_print_page(&comparison, stdout, settings->all);
	if (!err && settings->fail_above && comparison.regressions) {
		const char *worst = NULL;

		for (size_t i = 0; !worst && i < comparison.changes.count; i++)
			if (verdict_is_regression(comparison.changes.items[i].verdict))
				worst = comparison.changes.items[i].name;
		fflush(stdout);
		err = worst ? DIAG_FAIL(ERANGE, "'%s' takes over %g%% more time", worst, percent) :
			      DIAG_FAIL(ERANGE, "the run takes over %g%% more time", percent);
	}
	comparison_free(&comparison);
	return err;
}

static int run(const void *untyped, int argc, char **argv)
{
	const struct settings *settings = untyped;
	struct digest before = { 0 };
	struct digest after = { 0 };
	double percent = DEFAULT_PERCENT;
	int err;

	if (argc != 2)
		return cli_usage_error("name two runs, each a log or a quoted pattern such as "
				       "'old/prof_*.gz'");
	if (settings->json && settings->csv)
		return cli_usage_error("choose one of --json and --csv");
	if (settings->fail_above && !parse_percent(settings->fail_above, &percent))
		return cli_usage_error(
			"--fail-above takes a percentage, such as 10; '%s' is not one",
			settings->fail_above);
	err = load_run(&before, argv[0]);
	err = err ?: load_run(&after, argv[1]);
	err = err ?: print_comparison(settings, &before, &after, percent);
	digest_free(&before);
	digest_free(&after);
	return err ? CLI_FAILURE : CLI_OK;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
	{ "fail-above", 0, CLI_TEXT, FIELD(fail_above), "PERCENT",
	  "exit with 1 if the run or a kind is slower by more than this" },
	{ "json", 0, CLI_FLAG, FIELD(json), NULL, "print JSON" },
	{ "csv", 0, CLI_FLAG, FIELD(csv), NULL, "print the changes as CSV" },
	{ "all", 0, CLI_FLAG, FIELD(all), NULL, "show every kind" },
	{ 0 },
};

static const struct cli_command command = {
	.name = "diff",
	.arguments = "BEFORE AFTER",
	.summary = "Rank what changed between two runs.",
	.examples = "  proftrace diff before.gz after.gz\n"
		    "  proftrace diff --fail-above 10 'old/prof_*.gz' 'new/prof_*.gz'\n",
	.rank = 35,
	.options = options,
	.settings_bytes = sizeof(struct settings),
	.run = run,
};
CLI_COMMAND(command);
