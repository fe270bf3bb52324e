#include "cli/generate.h"

#include <string.h>

enum value {
	VALUE_NONE,
	VALUE_FREE, /* nothing to offer */
	VALUE_FILE,
	VALUE_PID,
	VALUE_USER,
};

static const struct {
	const char *bash, *zsh, *fish;
} offers[] = {
	[VALUE_NONE] = { "", "", "" },
	[VALUE_FREE] = { "compopt +o default 2>/dev/null", " ", "-x" },
	[VALUE_FILE] = { ":", "_files", "-r" },
	[VALUE_PID] = { "_proftrace_offer $(cd /proc && echo [0-9]*)", "_pids",
			"-x -a '(__fish_complete_pids)'" },
	[VALUE_USER] = { "_proftrace_offer $(compgen -u)", "_users",
			 "-x -a '(__fish_complete_users)'" },
};

static enum value value_of(const struct cli_option *option)
{
	if (option->type == CLI_FLAG)
		return VALUE_NONE;
	if (!strncmp(option->value_name, "PID", 3))
		return VALUE_PID;
	if (!strcmp(option->value_name, "USER"))
		return VALUE_USER;
	return option->type == CLI_TEXT || option->type == CLI_TEXTS ? VALUE_FILE : VALUE_FREE;
}

/* For use between single quotes. `special` characters get a backslash. */
static void print_quoted(const char *text, const char *special)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", stdout);
		else
			printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
	}
}

static void print_names(const struct cli_command *const *commands, size_t count)
{
	for (size_t i = 0; i < count; i++)
		printf(" %s", commands[i]->name);
}

static void print_bash_command(const struct cli_command *command)
{
	printf("\t%s)\n\t\tcase $3 in\n", command->rank ? command->name : "*");
	for (const struct cli_option *option = command->options; option && option->name; option++) {
		if (option->type == CLI_FLAG)
			continue;
		fputs("\t\t", stdout);
		if (option->letter)
			printf("-%c | ", option->letter);
		printf("--%s) %s; return ;;\n", option->name, offers[value_of(option)].bash);
	}
	fputs("\t\tesac\n\t\toptions='--help", stdout);
	for (const struct cli_option *option = command->options; option && option->name; option++)
		printf(" --%s", option->name);
	puts("' ;;");
}

void generate_bash(void)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	puts("_proftrace_offer() {\n"
	     "\tmapfile -t COMPREPLY < <(compgen -W \"$*\" -- \"$word\")\n"
	     "}\n\n"
	     "_proftrace() {\n"
	     "\tlocal word=$2 options i\n"
	     "\tCOMPREPLY=()\n"
	     "\tfor ((i = 1; i < COMP_CWORD; i++)); do\n"
	     "\t\t[[ ${COMP_WORDS[i]} == -- ]] || continue\n"
	     "\t\t! declare -F _command_offset >/dev/null || _command_offset $((i + 1))\n"
	     "\t\treturn\n"
	     "\tdone\n"
	     "\tcase ${COMP_WORDS[1]} in");
	/* The pattern that matches everything comes last. */
	for (size_t i = 1; i <= count; i++)
		print_bash_command(commands[i % count]);
	fputs("\tesac\n"
	      "\tif [[ $word == -* ]]; then\n"
	      "\t\t_proftrace_offer \"$options\"\n"
	      "\telif ((COMP_CWORD == 1)); then\n"
	      "\t\t_proftrace_offer",
	      stdout);
	print_names(commands, count);
	puts("\n\tfi\n}\n\ncomplete -o default -F _proftrace proftrace");
}

static void print_zsh_option(const struct cli_option *option, const char *dashes, const char *name)
{
	printf(" \\\n\t\t'%s%s%s%s[", option->type == CLI_TEXTS ? "*" : "", dashes, name,
	       option->type == CLI_FLAG ? "" :
	       dashes[1]		? "=" :
					  "+");
	print_quoted(option->help, "[]:\\");
	putchar(']');
	if (option->type != CLI_FLAG) {
		putchar(':');
		print_quoted(option->value_name, ":\\");
		printf(":%s", offers[value_of(option)].zsh);
	}
	putchar('\'');
}

static void print_zsh_command(const struct cli_command *command)
{
	printf("%s)\n\t_arguments -s -S '(- *)'{-h,--help}'[print the help]'", command->name);
	for (const struct cli_option *option = command->options; option && option->name; option++) {
		print_zsh_option(option, "--", option->name);
		if (option->letter)
			print_zsh_option(option, "-", (char[]){ option->letter, '\0' });
	}
	printf(" \\\n\t\t'%s' ;;\n",
	       command->takes_command ? "*::command:_normal" : "*:file:_files");
}

void generate_zsh(void)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	puts("#compdef proftrace\n\nlocal -a subcommands=(");
	for (size_t i = 0; i < count; i++) {
		printf("\t'%s:", commands[i]->name);
		print_quoted(commands[i]->summary, "\\");
		puts("'");
	}
	printf(")\nlocal subcommand=%s\n\n"
	       "if [[ $words[2] != -* ]]; then\n"
	       "\t((CURRENT > 2)) || { _describe command subcommands; return }\n"
	       "\tsubcommand=$words[2]\n"
	       "\tshift words\n"
	       "\t((CURRENT--))\n"
	       "fi\n\n"
	       "case $subcommand in\n",
	       commands[0]->name);
	for (size_t i = 0; i < count; i++)
		print_zsh_command(commands[i]);
	puts("esac");
}

static void print_fish_description(const char *text)
{
	fputs(" -d '", stdout);
	print_quoted(text, "\\");
	puts("'");
}

void generate_fish(void)
{
	size_t count;
	const struct cli_command *const *commands = cli_commands(&count);

	fputs("function __proftrace_runs\n"
	      "\tset -l words (commandline -opc) ''\n"
	      "\tcontains -- -- $words; and return 1\n"
	      "\tcontains -- $words[2]",
	      stdout);
	print_names(commands, count);
	printf("; or set words[2] %s\n\ttest $words[2] = $argv[1]\nend\n\n", commands[0]->name);
	puts("complete -c proftrace -s h -l help -d 'print the help'");
	for (size_t i = 0; i < count; i++) {
		printf("complete -c proftrace -n 'test (count (commandline -opc)) = 1' -f -a %s",
		       commands[i]->name);
		print_fish_description(commands[i]->summary);
		for (const struct cli_option *option = commands[i]->options; option && option->name;
		     option++) {
			printf("complete -c proftrace -n '__proftrace_runs %s' -l %s %s",
			       commands[i]->name, option->name, offers[value_of(option)].fish);
			if (option->letter)
				printf(" -s %c", option->letter);
			print_fish_description(option->help);
		}
	}
}
