#include "export/job.h"

#include <errno.h>
#include <libgen.h>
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
	return DIAG_FAIL(code, "cannot write %s: %s; name another file with -o",
			 is_stdout(path) ? "to stdout" : path, strerror(code));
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

static int check_new_file(const char *path)
{
	char folder[PATH_MAX];

	if (!*path || path[strlen(path) - 1] == '/')
		return cannot_write(ENOENT, path);
	snprintf(folder, sizeof(folder), "%s", path);
	return access(dirname(folder), W_OK | X_OK) ? cannot_write(errno, path) : 0;
}

int job_check_output(const struct job *job, const char *path)
{
	struct stat output;
	struct stat input;

	if (stat(path, &output))
		return errno == ENOENT ? check_new_file(path) : cannot_write(errno, path);
	if (S_ISDIR(output.st_mode))
		return cannot_write(EISDIR, path);
	for (size_t i = 0; i < job->log_count; i++)
		if (!stat(job->logs[i], &input) && input.st_dev == output.st_dev &&
		    input.st_ino == output.st_ino)
			return DIAG_FAIL(EEXIST,
					 "%s is one of the logs to read; name another file with -o",
					 path);
	if (S_ISREG(output.st_mode) && !job->options->force)
		return DIAG_FAIL(EEXIST,
				 "%s exists; pass --force to replace it, or name another "
				 "file with -o",
				 path);
	return access(path, W_OK) ? cannot_write(errno, path) : 0;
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
	return err || is_stdout(job->path) ? err : job_check_output(job, job->path);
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
	struct stat status;
	bool exists = !stat(job->path, &status);

	/* A limit on file size must not kill us with half a file written. */
	signal(SIGXFSZ, SIG_IGN);
	if (is_stdout(job->path)) {
		job->out = stdout;
		return 0;
	}
	if (exists && !S_ISREG(status.st_mode)) {
		job->out = fopen(job->path, "we");
		return job->out ? 0 : cannot_write(errno, job->path);
	}
	if (exists && job->options->force && realpath(job->path, job->final))
		snprintf(job->partial, sizeof(job->partial), "%s.%d%s", job->final, (int)getpid(),
			 job->extension);
	else
		snprintf(job->partial, sizeof(job->partial), "%s", job->path);
	job->out = fopen(job->partial, "wxe");
	if (job->out)
		return 0;
	job->partial[0] = '\0';
	return cannot_write(errno, job->path);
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
	if (failed && !err)
		err = cannot_write(code, job->path);
	if (!err && job->final[0] && rename(job->partial, job->final))
		err = cannot_write(errno, job->path);
	if (err && job->partial[0])
		unlink(job->partial);
	return err;
}

int job_finish(struct job *job, int err)
{
	struct stat status;

	progress_stop(&job->progress);
	if (err == -ENOMEM)
		diag_error("out of memory; cut a window with `proftrace export --from --to` first");
	if (job->out)
		err = close_output(job, err);
	if (!err && job->partial[0] && !stat(job->path, &status))
		diag_info("wrote %s (%s)", job->path, units_bytes(status.st_size).text);
	timeline_free(&job->timeline);
	profile_free(&job->profile);
	return err;
}
