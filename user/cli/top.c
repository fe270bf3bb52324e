#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/units.h"
#include "cli/command.h"
#include "live/top.h"

#define SHORTEST_INTERVAL_NS (10 * NS_PER_MS)
#define LONGEST_INTERVAL_NS (3600 * NS_PER_S)
#define UNSET UINT64_MAX

struct settings {
	cli_texts pids;
	uint64_t interval_ns, count;
	bool once, json, prometheus;
};

typedef VEC(uint64_t) numbers;

static int parse_pids(const char *list, numbers *pids)
{
	char *copy = strdup(list);
	char *rest = copy;
	size_t before = pids->count;
	int err = copy ? 0 : -ENOMEM;

	for (const char *word; !err && (word = strsep(&rest, ", \n"));) {
		uint64_t pid;

		if (*word)
			err = units_parse_count(word, &pid) ?: VEC_PUSH(pids, pid);
	}
	free(copy);
	if (err || pids->count == before)
		return cli_usage_error("-p needs process ids, not '%s'", list);
	return CLI_OK;
}

/* With `count` 0, it goes on until the processes have exited. */
static int print_reports(const struct settings *settings, struct live_watch *watch, uint64_t count)
{
	int (*print)(const struct live_watch *, FILE *) = live_top_print_text;

	if (settings->json || settings->prometheus)
		print = settings->json ? live_top_print_json : live_top_print_prometheus;
	for (uint64_t printed = 0; !count || printed < count;) {
		struct timespec pause = live_watch_pause(watch);
		int ended;

		nanosleep(&pause, NULL);
		ended = live_watch_step(watch);
		if (ended < 0)
			return ended;
		if (!ended)
			continue;
		if (printed++ && !settings->json)
			putchar('\n');
		if (print(watch, stdout))
			return DIAG_FAIL(ENOMEM, "cannot print the counters: out of memory");
		if (fflush(stdout))
			return DIAG_FAIL(errno, "cannot write to standard output: %s",
					 strerror(errno));
		if (live_watch_is_over(watch))
			break;
	}
	return 0;
}

static int watch_processes(const struct settings *settings, const numbers *pids)
{
	bool printing = settings->once || settings->json || settings->prometheus ||
			settings->count != UNSET || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	struct live_watch watch;
	int err = live_watch_open(&watch, pids->items, pids->count, settings->interval_ns);

	setlocale(LC_CTYPE, "");
	if (!err && printing)
		err = print_reports(settings, &watch,
				    settings->count == UNSET ? 1 : settings->count);
	else if (!err)
		err = live_top_screen(&watch);
	live_watch_close(&watch);
	return err ? CLI_FAILURE : CLI_OK;
}

static int run(const void *options, int argc, char **argv)
{
	const struct settings *settings = options;
	numbers pids = { 0 };
	int status = CLI_OK;

	if (argc)
		return cli_usage_error("unexpected argument '%s'; name a process with -p", argv[0]);
	if (settings->json && settings->prometheus)
		return cli_usage_error("choose one of --json and --prometheus");
	if (settings->count != UNSET && (settings->once || settings->prometheus))
		return cli_usage_error("--%s prints one report, so it takes no --count",
				       settings->once ? "once" : "prometheus");
	if (settings->interval_ns < SHORTEST_INTERVAL_NS ||
	    settings->interval_ns > LONGEST_INTERVAL_NS)
		return cli_usage_error("--interval must be between 10ms and 1h");
	for (size_t i = 0; !status && i < settings->pids.count; i++)
		status = parse_pids(settings->pids.items[i], &pids);
	if (!status)
		status = watch_processes(settings, &pids);
	VEC_FREE(&pids);
	return status;
}

#define SETTING(field) offsetof(struct settings, field)

static const struct cli_option options[] = {
	{ "pid", 'p', CLI_TEXTS, SETTING(pids), "PID,...",
	  "watch only these processes (default: all that you may)" },
	{ "interval", 'i', CLI_DURATION, SETTING(interval_ns), "TIME",
	  "measure over this long (default 1s)" },
	{ "once", 0, CLI_FLAG, SETTING(once), NULL, "print one report instead of the screen" },
	{ "count", 'n', CLI_COUNT, SETTING(count), "N",
	  "print N reports; 0 goes on until the processes exit" },
	{ "json", 0, CLI_FLAG, SETTING(json), NULL, "print a report as one line of JSON" },
	{ "prometheus", 0, CLI_FLAG, SETTING(prometheus), NULL,
	  "print one report in Prometheus's text format" },
	{ 0 },
};

static const struct cli_command command = {
	.name = "top",
	.arguments = "",
	.summary = "Watch the counters of running programs, without tracing them.",
	.examples = "  proftrace top\n"
		    "  sudo proftrace top -p 1234      # t starts and stops a full trace\n"
		    "  proftrace top --json -n 10 -i 500ms\n",
	.rank = 60,
	.options = options,
	.defaults = &(const struct settings){ .interval_ns = NS_PER_S, .count = UNSET },
	.settings_bytes = sizeof(struct settings),
	.keeps_rights = true,
	.run = run,
};
CLI_COMMAND(command);
