#include "export/job_rewrite.h"

#include <errno.h>
#include <string.h>

#include "base/diag.h"
#include "base/text.h"
#include "log/identity.h"
#include "log/rewrite.h"

static int name_output(const struct job *job, size_t index, unsigned int version,
		       char path[PATH_MAX])
{
	const char *pattern = job->options->output;
	struct log_identity identity = { 0 };
	char text[32];

	if (!pattern) {
		snprintf(text, sizeof(text), "%s%s%.0u.gz",
			 job_has_window(job->options) ? ".window" :
			 version		      ? "" :
							".copy",
			 version ? ".v" : "", version);
		return job_default_path(path, job->logs[index], text);
	}
	if (strchr(pattern, '%') && log_identify(&identity, job->logs[index]))
		return JOB_REPORTED;
	/* A log that does not say is taken to be the node of its place among the arguments. */
	if (!text_fill_pattern(path, PATH_MAX, pattern, identity.has_node ? identity.node : index))
		return DIAG_FAIL(ENAMETOOLONG, "the name given to -o is too long; shorten it");
	return 0;
}

static int add_output(struct job *job, unsigned int version, char **outputs, size_t index)
{
	int err = name_output(job, index, version, job->path);

	if (err)
		return err;
	outputs[index] = strdup(job->path);
	return outputs[index] ? 0 : -ENOMEM;
}

int job_rewrite(struct job *job, unsigned int version)
{
	char **outputs = calloc(job->log_count, sizeof(*outputs));
	const struct log_rewrite rewrite = {
		.inputs = job->logs,
		.outputs = (const char *const *)outputs,
		.count = job->log_count,
		.force = job->options->force,
		.version = version,
		.window = job_has_window(job->options),
		.from_ns = job->options->from_ns,
		.to_ns = job->options->to_ns == JOB_NO_END ? 0 : job->options->to_ns,
	};
	const char *pattern = job->options->output;
	int err = outputs ? 0 : -ENOMEM;

	if (!err && job->log_count > 1 && pattern && !strchr(pattern, '%'))
		err = DIAG_FAIL(
			EEXIST,
			"%s and %s would both become %s; for the logs of one run, put %% for "
			"the node in -o, as in -o 'new_%%.gz'",
			job->logs[0], job->logs[1], pattern);
	for (size_t i = 0; i < job->log_count && !err; i++)
		err = add_output(job, version, outputs, i);
	if (!err && log_rewrite(&rewrite))
		err = JOB_REPORTED;
	for (size_t i = 0; outputs && i < job->log_count; i++)
		free(outputs[i]);
	free(outputs);
	return err;
}
