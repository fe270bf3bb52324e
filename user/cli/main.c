#include <errno.h>
#include <string.h>

#include "base/caller.h"
#include "base/diag.h"
#include "cli/command.h"

static int dispatch(int argc, char **argv)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	if (argc > 1 && !strcmp(argv[1], "--version"))
		argv[1] += 2;
	if (argc == 2 && !strcmp(argv[1], "help"))
		argv[1] = "--help";
	for (size_t i = 0; argc > 1 && i < count; i++)
		if (!strcmp(argv[1], commands[i]->name))
			return cli_run(commands[i], argc - 1, argv + 1);
	if (argc > 1 && argv[1][0] != '-')
		return cli_usage_error("unknown command '%s'; to trace a program, put -- before it",
				       argv[1]);
	return cli_run(commands[0], argc, argv);
}

int main(int argc, char **argv)
{
	int status = caller_init() ? CLI_FAILURE : dispatch(argc, argv);

	if ((fflush(stdout) || ferror(stdout)) && status == CLI_OK) {
		diag_error("cannot write to standard output: %s", strerror(errno));
		return CLI_FAILURE;
	}
	return status;
}
