#include <locale.h>
#include <string.h>

#include "base/diag.h"
#include "cli/command.h"
#include "live/status.h"

struct settings {
	uint64_t pid, watch_ns;
	bool json;
};

static int explain(const struct settings *settings, struct live_target *target)
{
	struct live_status status;
	int err = live_status_take(&status, target, settings->watch_ns);

	if (!err)
		err = (settings->json ? live_status_print_json : live_status_print_text)(&status,
											 stdout);
	live_status_free(&status);
	return err ? DIAG_FAIL(-err, "cannot explain process %d: %s", target->process.pid,
			       strerror(-err)) :
		     0;
}

static int run(const void *options, int argc, char **argv)
{
	const struct settings *settings = options;
	struct live_target target;
	int err;

	if (argc)
		return cli_usage_error("unexpected argument '%s'; name the process with -p",
				       argv[0]);
	if (!settings->pid)
		return cli_usage_error("name the process with -p PID");
	if (settings->watch_ns < 10 * NS_PER_MS)
		return cli_usage_error("--duration must be at least 10ms");
	setlocale(LC_CTYPE, "");
	err = live_target_open_or_explain(&target, settings->pid) ?: explain(settings, &target);
	live_target_close(&target);
	return err ? CLI_FAILURE : CLI_OK;
}

static const struct cli_option options[] = {
	{ "pid", 'p', CLI_COUNT, offsetof(struct settings, pid), "PID", "the process to explain" },
	{ "duration", 'd', CLI_DURATION, offsetof(struct settings, watch_ns), "TIME",
	  "watch it this long for progress (default 250ms)" },
	{ "json", 0, CLI_FLAG, offsetof(struct settings, json), NULL, "print one line of JSON" },
	{ 0 },
};

static const struct cli_command command = {
	.name = "status",
	.arguments = "-p PID",
	.summary = "Explain a hung program: what runs, what waits for what, and any cycle.",
	.examples = "  proftrace status -p 1234\n",
	.rank = 61,
	.options = options,
	.defaults = &(const struct settings){ .watch_ns = 250 * NS_PER_MS },
	.settings_bytes = sizeof(struct settings),
	.keeps_rights = true,
	.run = run,
};
CLI_COMMAND(command);
