#include <errno.h>
#include <string.h>

#include "analysis/report.h"
#include "base/diag.h"
#include "base/text.h"
#include "cli/command.h"

#define MAX_FACTOR 1e6

struct settings {
	bool json, csv, all;
	const char *table;
	cli_texts what_ifs;
};

/* Cuts `text` in two. A name may hold '=' itself, as in operator=, so the last one counts. */
static bool parse_what_if(char *text, struct what_if *change)
{
	char *equals = strrchr(text, '=');
	char *rest;

	if (!equals)
		return false;
	*equals = '\0';
	change->kind = text_trim(text);
	change->factor = strtod(equals + 1, &rest);
	if (rest == equals + 1)
		return false;
	rest = text_trim(rest);
	if (!strcmp(rest, "%"))
		change->factor /= 100;
	else if (*rest && strcasecmp(rest, "x"))
		return false;
	return change->factor >= 0 && change->factor <= MAX_FACTOR;
}

static int print_report(const struct settings *settings, struct what_if *changes, int argc,
			char **argv)
{
	const char *usual_table = settings->what_ifs.count ? "what_if" : "tasks";
	const char *table = settings->table ?: settings->csv ? usual_table : NULL;
	struct profile profile;
	struct report report;
	int err = profile_load(&profile, (const char *const *)argv, argc,
			       &(struct profile_options){ .progress = true });

	if (err)
		return CLI_FAILURE;
	err = report_build(&report, &profile, true);
	if (!err && settings->what_ifs.count)
		err = report_predict(&report, changes, settings->what_ifs.count);
	if (!err && table && report.lost)
		diag_warn("events were lost, so these figures may be too low or wrong");
	if (!err)
		err = table || settings->json ? report_print_data(&report, stdout, table) :
						report_print_page(&report, stdout, settings->all);
	report_free(&report);
	profile_free(&profile);
	return err == -ENOENT || err == -EINVAL ? CLI_USAGE : err ? CLI_FAILURE : CLI_OK;
}

static int run(const void *untyped, int argc, char **argv)
{
	const struct settings *settings = untyped;
	size_t count = settings->what_ifs.count;
	struct what_if *changes;
	char **texts;
	int status = CLI_OK;

	if (!argc)
		return cli_usage_error("name the logs of one run, such as prof_0.gz");
	if (settings->json && (settings->csv || settings->table))
		return cli_usage_error("choose one of --json and --csv");
	changes = calloc(count + 1, sizeof(*changes));
	texts = calloc(count + 1, sizeof(*texts));
	for (size_t i = 0; changes && texts && !status && i < count; i++) {
		texts[i] = strdup(settings->what_ifs.items[i]);
		if (!texts[i] || !parse_what_if(texts[i], &changes[i]))
			status = cli_usage_error(
				"--what-if takes KIND=FACTOR, such as solve=0.5, with "
				"a factor from 0 to a million; '%s' is not that",
				settings->what_ifs.items[i]);
	}
	if (!changes || !texts) {
		diag_error("out of memory");
		status = CLI_FAILURE;
	}
	if (!status)
		status = print_report(settings, changes, argc, argv);
	for (size_t i = 0; texts && i < count; i++)
		free(texts[i]);
	free(texts);
	free(changes);
	return status;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
	{ "json", 0, CLI_FLAG, FIELD(json), NULL, "print everything as JSON" },
	{ "csv", 0, CLI_FLAG, FIELD(csv), NULL,
	  "print one table as CSV: the tasks, the prediction, or see --table" },
	{ "table", 0, CLI_TEXT, FIELD(table), "NAME",
	  "the CSV table, such as processors, findings or steps" },
	{ "what-if", 0, CLI_TEXTS, FIELD(what_ifs), "KIND=FACTOR",
	  "predict the run's length if a kind took FACTOR times as long" },
	{ "all", 0, CLI_FLAG, FIELD(all), NULL,
	  "show every row, and every step of the critical path" },
	{ 0 },
};

static const struct cli_command command = {
	.name = "report",
	.arguments = "LOG...",
	.summary = "Say where a run's time went: findings, critical path and statistics.",
	.examples = "  proftrace report prof_*.gz\n"
		    "  proftrace report --what-if solve=0.5 prof_0.gz\n"
		    "  proftrace report --csv --table processors prof_0.gz\n",
	.rank = 20,
	.options = options,
	.settings_bytes = sizeof(struct settings),
	.run = run,
};
CLI_COMMAND(command);
