#include "export/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/text.h"
#include "base/units.h"

static bool is_stdout(const char *path)
{
	return !strcmp(path, "-");
}

static int cannot_write(int code, const char *path)
{
	return log_report_output(is_stdout(path) ? "to stdout" : path, -code);
}

int job_default_path(char path[PATH_MAX], const char *log, const char *extension)
{
	const char *slash = strrchr(log, '/');
	const char *name = slash ? slash + 1 : log;
	size_t length = text_stem_length(name, ".gz");

	if (snprintf(path, PATH_MAX, "%.*s%s", (int)length, name, extension) >= PATH_MAX)
		return cannot_write(ENAMETOOLONG, name);
	return 0;
}

int job_choose_output(struct job *job)
{
	const char *output = job->options->output;
	const char *dot = output ? strrchr(output, '.') : NULL;
	bool bare = job->needs_extension && (!dot || strcmp(dot, job->extension) != 0);
	int err = output ? 0 : job_default_path(job->path, job->logs[0], job->extension);

	if (output && snprintf(job->path, sizeof(job->path), "%s%s", output,
			       bare ? job->extension : "") >= PATH_MAX)
		err = cannot_write(ENAMETOOLONG, output);
	if (err || is_stdout(job->path))
		return err;
	return log_outfile_check(job->path, job->options->force, job->logs, job->log_count);
}

int job_load(struct job *job)
{
	const struct profile_options wanted = { .keep_ids = true, .progress = true };
	const struct job_options *options = job->options;
	int err = profile_load(&job->profile, job->logs, job->log_count, &wanted);

	if (err) {
		job->profile = (struct profile){ 0 };
		return JOB_REPORTED;
	}
	progress_start(&job->progress, true);
	err = timeline_build(&job->timeline, &job->profile, options->from_ns, options->to_ns,
			     &job->progress);
	if (!err && job->timeline.windowed && !job->timeline.items.count)
		return DIAG_FAIL(ERANGE,
				 "nothing happens in that window; the run lasts from %s to %s, so "
				 "change --from or --to",
				 units_duration(job->profile.begin).text,
				 units_duration(job->profile.last_time).text);
	return err;
}

int job_open_output(struct job *job)
{
	int fd;

	if (is_stdout(job->path)) {
		/* It may be a file too, and a limit on its size must not end us without a word. */
		signal(SIGXFSZ, SIG_IGN);
		job->out = stdout;
		return 0;
	}
	fd = log_outfile_open(&job->file, job->path, job->options->force, job->extension);
	if (fd < 0)
		return JOB_REPORTED;
	job->out = fdopen(fd, "w");
	if (job->out)
		return 0;
	close(fd);
	return -ENOMEM;
}

static int close_output(struct job *job, int err)
{
	/* stdio keeps no errno, but a failed write leaves bytes that fail again in the same way. */
	bool failed = fflush(job->out) || ferror(job->out);
	int code = errno;

	if (job->out != stdout && fclose(job->out) && !failed) {
		failed = true;
		code = errno;
	}
	return failed && !err ? cannot_write(code, job->path) : err;
}

int job_finish(struct job *job, int err)
{
	const bool is_file = job->file.made;
	struct stat status;

	progress_stop(&job->progress);
	if (err == -ENOMEM)
		diag_error("out of memory; cut a window with `proftrace export --from --to` first");
	if (job->out)
		err = close_output(job, err);
	err = log_outfile_finish(&job->file, err);
	if (!err && is_file && !stat(job->path, &status))
		diag_info("wrote %s (%s)", job->path, units_bytes(status.st_size).text);
	timeline_free(&job->timeline);
	profile_free(&job->profile);
	return err;
}
