#include "cli/command.h"

static int run(const void *settings, int argc, char **argv)
{
	(void)settings;
	if (argc)
		return cli_usage_error("unexpected argument '%s'", argv[0]);
	puts("proftrace " PROFTRACE_VERSION);
	return CLI_OK;
}

static const struct cli_command command = {
	.name = "version",
	.arguments = "",
	.summary = "Print the version.",
	.rank = 200,
	.run = run,
};
CLI_COMMAND(command);
