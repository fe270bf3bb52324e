#include "cli/generate.h"

#include <strings.h>

static const struct {
	const char *name;
	void (*print)(void);
} formats[] = {
	{ "man", generate_man },
	{ "bash", generate_bash },
	{ "zsh", generate_zsh },
	{ "fish", generate_fish },
};

static int run(const void *settings, int argc, char **argv)
{
	(void)settings;
	for (size_t i = 0; argc == 1 && i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(argv[0], formats[i].name)) {
			formats[i].print();
			return CLI_OK;
		}
	}
	return cli_usage_error("name one of man, bash, zsh and fish");
}

static const struct cli_command command = {
	.name = "generate",
	.arguments = "man|bash|zsh|fish",
	.summary = "Print the man page, or a shell's completions.",
	.examples = "  proftrace generate man | man -l -\n"
		    "  source <(proftrace generate bash)\n",
	.rank = 190,
	.run = run,
};
CLI_COMMAND(command);
