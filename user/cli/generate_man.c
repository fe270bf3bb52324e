#include "cli/generate.h"

static const char description[] =
	".SH DESCRIPTION\n"
	"proftrace shows where a task-parallel program's time went: which task ran where, what it\n"
	"waited for, and which chain of tasks, copies and effects set the run's length.\n"
	"It attaches to a runtime's USDT probes through eBPF, and writes Legion Prof logs.\n"
	"Tracing needs root; the commands that read logs do not.\n"
	"Data goes to standard output, and all else to standard error.\n";

static const char ending[] =
	".SH EXIT STATUS\n"
	"0 for success, 1 for a failure, and 2 for a mistake on the command line.\n"
	"With a command to trace, that command's status, or 128 + N after signal N; 125 if the\n"
	"tracer failed, 126 if the command could not be run, and 127 if it was not found.\n"
	".SH FILES\n"
	"These are under the installation's prefix.\n"
	".TP\n.I share/doc/proftrace/\nThe manual.\n"
	".TP\n.I include/proftrace.h\nThe probes, for a runtime of your own.\n"
	".TP\n.I lib/proftrace/\nThe adapters for Realm and OpenMP.\n";

static void print_text(const char *text)
{
	/* \& keeps a leading dot or quote from being a request. */
	for (bool line_start = true; *text; line_start = *text++ == '\n') {
		if (line_start)
			fputs("\\&", stdout);
		if (*text == '\\')
			fputs("\\e", stdout);
		else if (*text == '-')
			fputs("\\-", stdout);
		else if (*text == '\'')
			fputs("\\(aq", stdout);
		else
			putchar(*text);
	}
}

static void print_usage(const struct cli_command *command)
{
	printf("\\fBproftrace%s%s\\fR ", command->rank ? " " : "",
	       command->rank ? command->name : "");
	if (command->options)
		fputs("[OPTIONS] ", stdout);
	print_text(command->arguments);
	putchar('\n');
}

static void print_option(const struct cli_option *option)
{
	puts(".TP");
	if (option->letter)
		printf("\\fB\\-%c\\fR, ", option->letter);
	fputs("\\fB\\-\\-", stdout);
	print_text(option->name);
	fputs("\\fR \\fI", stdout);
	print_text(option->value_name ? option->value_name : "");
	puts("\\fR");
	print_text(option->help);
	putchar('\n');
}

static void print_command(const struct cli_command *command)
{
	fputs(".SS ", stdout);
	print_usage(command);
	print_text(command->summary);
	putchar('\n');
	for (const struct cli_option *option = command->options; option && option->name; option++)
		print_option(option);
	if (command->examples) {
		puts(".PP\nExamples:\n.EX");
		print_text(command->examples);
		puts(".EE");
	}
}

void generate_man(void)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	puts(".TH PROFTRACE 1 \"\" \"proftrace " PROFTRACE_VERSION "\"\n.nh\n.ad l\n"
	     ".SH NAME\nproftrace \\- trace task-parallel programs, and explain their time\n"
	     ".SH SYNOPSIS");
	for (size_t i = 0; i < count; i++) {
		print_usage(commands[i]);
		puts(".br");
	}
	fputs(description, stdout);
	puts(".SH COMMANDS\nEach also takes \\fB\\-h\\fR or \\fB\\-\\-help\\fR.");
	for (size_t i = 0; i < count; i++)
		print_command(commands[i]);
	fputs(ending, stdout);
}
