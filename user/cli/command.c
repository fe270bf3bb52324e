#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <string.h>

#include "base/caller.h"
#include "base/diag.h"
#include "base/units.h"

#define MAX_COMMANDS 32
#define MAX_OPTIONS 64
/* getopt's value for the option at an index, past every letter. */
#define FIRST_LONG_VALUE 256

extern const struct cli_command *const registered_start[] __asm__("__start_cli_command_table");
extern const struct cli_command *const registered_stop[] __asm__("__stop_cli_command_table");

static const struct {
	int (*parse)(const char *text, uint64_t *value);
	const char *expected;
} numbers[] = {
	[CLI_COUNT] = { units_parse_count, "a whole number" },
	[CLI_BYTES] = { units_parse_bytes, "a size such as 512K, 64M or 1G" },
	[CLI_DURATION] = { units_parse_duration, "a time such as 2.5, 250ms, 30s or 5min" },
};

static const struct cli_command *running;

static int compare_ranks(const void *a, const void *b)
{
	return (*(const struct cli_command *const *)a)->rank -
	       (*(const struct cli_command *const *)b)->rank;
}

const struct cli_command *const *cli_commands(size_t *count)
{
	static const struct cli_command *sorted[MAX_COMMANDS];
	size_t bytes =
		min_u64((uintptr_t)registered_stop - (uintptr_t)registered_start, sizeof(sorted));

	*count = bytes / sizeof(void *);
	memcpy(sorted, registered_start, bytes);
	qsort(sorted, *count, sizeof(void *), compare_ranks);
	return sorted;
}

int cli_usage_error(const char *format, ...)
{
	char message[1024];
	va_list arguments;
	bool named = running && running->rank;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	diag_error("%s; see `proftrace %s%s--help`", message, named ? running->name : "",
		   named ? " " : "");
	return CLI_USAGE;
}

static int set_option(const struct cli_option *option, void *settings, const char *value)
{
	void *field = (char *)settings + option->offset;
	int err;

	switch (option->type) {
	case CLI_FLAG:
		*(bool *)field = true;
		return CLI_OK;
	case CLI_TEXT:
		*(const char **)field = value;
		return CLI_OK;
	case CLI_TEXTS:
		return VEC_PUSH((cli_texts *)field, value) ? CLI_FAILURE : CLI_OK;
	default:
		err = numbers[option->type].parse(value, field);
		if (err == -ERANGE)
			return cli_usage_error("'%s' is too large for --%s", value, option->name);
		if (err)
			return cli_usage_error("--%s needs %s, not '%s'", option->name,
					       numbers[option->type].expected, value);
		return CLI_OK;
	}
}

static void build_getopt_tables(const struct cli_command *command, struct option *longs,
				char *letters)
{
	int count = 0;

	letters = stpcpy(letters, command->takes_command ? "+:h" : ":h");
	for (const struct cli_option *option = command->options;
	     option && option->name && count < MAX_OPTIONS; option++, count++) {
		bool valued = option->type != CLI_FLAG;

		longs[count] =
			(struct option){ option->name, valued, NULL, FIRST_LONG_VALUE + count };
		if (option->letter) {
			*letters++ = option->letter;
			letters = stpcpy(letters, valued ? ":" : "");
		}
	}
	longs[count] = (struct option){ "help", no_argument, NULL, 'h' };
}

static const struct cli_option *find_option(const struct cli_option *option, int value)
{
	if (value >= FIRST_LONG_VALUE)
		return &option[value - FIRST_LONG_VALUE];
	while (option->letter != value)
		option++;
	return option;
}

static int parse_and_run(const struct cli_command *command, void *settings, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 2] = { 0 };
	char letters[2 * MAX_OPTIONS + 4];
	int value;
	int err;

	build_getopt_tables(command, longs, letters);
	while ((value = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		if (value == 'h') {
			cli_print_help(command, stdout);
			return CLI_OK;
		}
		if (value == ':')
			return cli_usage_error("%s needs a value", argv[optind - 1]);
		if (value == '?' && optopt && optopt < FIRST_LONG_VALUE)
			return cli_usage_error("unknown option -%c", optopt);
		if (value == '?')
			return cli_usage_error("unknown option %s", argv[optind - 1]);
		err = set_option(find_option(command->options, value), settings, optarg);
		if (err)
			return err;
	}
	err = command->keeps_rights ? 0 : caller_become();
	if (err) {
		diag_error("cannot give up root's rights: %s; run it without sudo", strerror(-err));
		return CLI_FAILURE;
	}
	return command->run(settings, argc - optind, argv + optind);
}

int cli_run(const struct cli_command *command, int argc, char **argv)
{
	char *settings = calloc(1, command->settings_bytes + 1);
	int status;

	if (!settings)
		return CLI_FAILURE;
	if (command->defaults)
		memcpy(settings, command->defaults, command->settings_bytes);
	running = command;
	status = parse_and_run(command, settings, argc, argv);
	for (const struct cli_option *option = command->options; option && option->name; option++)
		if (option->type == CLI_TEXTS)
			VEC_FREE((cli_texts *)(settings + option->offset));
	free(settings);
	return status;
}
