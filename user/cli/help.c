/* The text of --help, made from the tables of commands and options. */
#include "cli/command.h"

static void print_option(const struct cli_option *option, FILE *out)
{
	char letter[] = { '-', option->letter, ',', '\0' };
	char call[64];

	snprintf(call, sizeof(call), "--%s %s", option->name,
		 option->value_name ? option->value_name : "");
	fprintf(out, "  %-3s %-22s %s\n", option->letter ? letter : "", call, option->help);
}

static void print_commands(FILE *out)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	fputs("\nCommands (each has its own --help):\n", out);
	for (size_t i = 1; i < count; i++)
		fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
}

void cli_print_help(const struct cli_command *command, FILE *out)
{
	static const struct cli_option help = { .name = "help",
						.letter = 'h',
						.help = "print this help" };

	fprintf(out, "Usage: proftrace %s%s[OPTIONS] %s\n\n%s\n\nOptions:\n",
		command->rank ? command->name : "", command->rank ? " " : "", command->arguments,
		command->summary);
	for (const struct cli_option *option = command->options; option && option->name; option++)
		print_option(option, out);
	print_option(&help, out);
	if (!command->rank)
		print_commands(out);
	if (command->examples)
		fprintf(out, "\nExamples:\n%s", command->examples);
}
