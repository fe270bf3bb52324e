/* What `view` and `export` have in common: logs come in, and one file goes out. */
#ifndef EXPORT_JOB_H
#define EXPORT_JOB_H

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "export/timeline.h"
#include "log/outfile.h"

#define JOB_NO_END UINT64_MAX
/* Stands for the error of a part that reports its own, which might be -ENOMEM. */
#define JOB_REPORTED (-EIO)

struct job_options {
	const char *output; /* NULL for a name like the first log's; "-" for stdout */
	bool force;
	uint64_t from_ns, to_ns;
};

static inline bool job_has_window(const struct job_options *options)
{
	return options->from_ns || options->to_ns != JOB_NO_END;
}

struct job {
	const struct job_options *options;
	const char *const *logs;
	size_t log_count;
	const char *extension;
	bool needs_extension; /* it is added to an output that lacks it */
	char path[PATH_MAX];  /* of the output */
	struct profile profile;
	struct timeline timeline;
	struct progress progress;
	/* While the output is written. */
	FILE *out;
	struct log_outfile file;
};

/* Each of these returns 0, or reports its error and returns a negative errno. */

/* The log's name without its folder and ".gz", then `extension`. */
int job_default_path(char path[PATH_MAX], const char *log, const char *extension);
/* Sets and checks job->path, before any long work. */
int job_choose_output(struct job *job);
int job_load(struct job *job);
/* Sets job->out and job->file. */
int job_open_output(struct job *job);
/* Keeps the output if `err` is 0, and frees the job. Of the errors given, it reports -ENOMEM. */
int job_finish(struct job *job, int err);

#endif
