#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/command.h"
#include "log/rewrite.h"
#include "log/sink.h"

struct settings {
	const char *output;
	bool force;
	uint64_t version;
};

static const struct cli_option options[] = {
	{ "output", 'o', CLI_TEXT, offsetof(struct settings, output), "PATH",
	  "the new log, or a folder for them (default: NAME.repaired.gz beside each)" },
	{ "force", 0, CLI_FLAG, offsetof(struct settings, force), NULL,
	  "overwrite existing files" },
	{ "log-version", 0, CLI_COUNT, offsetof(struct settings, version), "N",
	  "the format to write, 1008 to 1012 (default: the log's own, but 1012 for 1011)" },
	{ 0 },
};

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* NULL if memory ran out. */
static char *output_for(const char *output, const char *input)
{
	size_t length = text_stem_length(input, ".gz");
	char *path;

	if (output && !is_folder(output))
		return strdup(output);
	if (output)
		return asprintf(&path, "%s/%s", output, basename(input)) < 0 ? NULL : path;
	return asprintf(&path, "%.*s.repaired.gz", (int)length, input) < 0 ? NULL : path;
}

static int run(const void *chosen, int argc, char **argv)
{
	const struct settings *settings = chosen;
	char **outputs;
	int named = 0, err;

	if (!argc)
		return cli_usage_error("name the logs of one run, such as prof_*.gz");
	if (settings->output && !strcmp(settings->output, "-"))
		return cli_usage_error("repair cannot write to stdout; give -o a file");
	if (argc > 1 && settings->output && !is_folder(settings->output))
		return cli_usage_error("with several logs, -o must name a folder that exists");
	if (settings->version &&
	    (settings->version < LOG_OLDEST_VERSION || settings->version > LOG_NEWEST_VERSION))
		return cli_usage_error("--log-version takes a format from %u to %u",
				       LOG_OLDEST_VERSION, LOG_NEWEST_VERSION);
	outputs = calloc(argc, sizeof(*outputs));
	while (outputs && named < argc &&
	       (outputs[named] = output_for(settings->output, argv[named])))
		named++;
	if (named < argc)
		err = log_out_of_memory();
	else
		err = log_rewrite(&(struct log_rewrite){ .inputs = (const char *const *)argv,
							 .outputs = (const char *const *)outputs,
							 .count = argc,
							 .force = settings->force,
							 .version = settings->version,
							 .repair = true });
	while (named--)
		free(outputs[named]);
	free(outputs);
	return err ? CLI_FAILURE : CLI_OK;
}

static const struct cli_command command = {
	.name = "repair",
	.arguments = "LOG...",
	.summary = "Make logs that open out of cut-off or damaged ones, and say what is missing.",
	.examples = "  proftrace repair prof_0.gz -o whole.gz\n",
	.rank = 82,
	.options = options,
	.settings_bytes = sizeof(struct settings),
	.run = run,
};
CLI_COMMAND(command);
