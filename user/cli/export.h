/* The options that `view` and `export` share. Their settings have a `struct job_options job`. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "cli/command.h"
#include "export/job.h"

/* clang-format off */
#define CLI_JOB_OPTIONS(settings, output_help)                                               \
	{ "output", 'o', CLI_TEXT, offsetof(settings, job.output), "FILE", output_help },    \
	{ "force", 0, CLI_FLAG, offsetof(settings, job.force), NULL,                         \
	  "replace an existing file" },                                                      \
	{ "from", 0, CLI_DURATION, offsetof(settings, job.from_ns), "TIME",                  \
	  "leave out what ends before this time in the log" },                               \
	{ "to", 0, CLI_DURATION, offsetof(settings, job.to_ns), "TIME",                      \
	  "leave out what starts after this time" }
/* clang-format on */

/* Returns CLI_OK or CLI_USAGE. */
static inline int cli_check_job(const struct job *job)
{
	if (!job->log_count)
		return cli_usage_error("name at least one log, such as prof_0.gz");
	if (job->options->from_ns >= job->options->to_ns)
		return cli_usage_error("--from must be earlier than --to");
	return CLI_OK;
}

#endif
