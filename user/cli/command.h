/* Subcommands and their options. Each subcommand is one file, which ends in CLI_COMMAND(). */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/common.h"
#include "base/vec.h"

enum cli_status {
	CLI_OK,
	CLI_FAILURE,
	CLI_USAGE,
};

/* The type of the field that an option sets. */
enum cli_type {
	CLI_FLAG,     /* bool */
	CLI_TEXT,     /* const char * */
	CLI_TEXTS,    /* cli_texts: the option may be repeated */
	CLI_COUNT,    /* uint64_t */
	CLI_BYTES,    /* uint64_t */
	CLI_DURATION, /* uint64_t, nanoseconds */
};

typedef VEC(const char *) cli_texts;

struct cli_option {
	const char *name; /* without dashes; NULL ends a table */
	char letter;	  /* or 0 */
	enum cli_type type;
	size_t offset;		/* of its field in the command's settings */
	const char *value_name; /* NULL for a flag */
	const char *help;
};

struct cli_command {
	const char *name;
	const char *arguments; /* for the usage line, such as "LOG..." */
	const char *summary;
	const char *examples;		  /* optional lines that end the help */
	int rank;			  /* its place in the help */
	const struct cli_option *options; /* may be NULL */
	const void *defaults;		  /* the settings before any option; NULL for all zero */
	size_t settings_bytes;
	bool keeps_rights;  /* otherwise it runs as the user who called sudo */
	bool takes_command; /* options end at the first argument */
	int (*run)(const void *settings, int argc, char **argv); /* returns the exit status */
};

/* The linker gathers these into the table of subcommands. */
#define CLI_COMMAND(variable)                                   \
	static const struct cli_command *const variable##_entry \
		__attribute__((used, section("cli_command_table"))) = &(variable)

/* All subcommands, by rank. The first is the one that runs when none is named. */
const struct cli_command *const *cli_commands(size_t *count);

/* Parses the options, and runs the command or prints its help. Returns the exit status. */
int cli_run(const struct cli_command *command, int argc, char **argv);
void cli_print_help(const struct cli_command *command, FILE *out);

/* Reports a mistake on the command line, points to the help, and returns CLI_USAGE. */
PRINTF_LIKE(1) int cli_usage_error(const char *format, ...);

#endif
