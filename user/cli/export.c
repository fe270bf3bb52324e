#include "cli/export.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/diag.h"
#include "export/job_rewrite.h"
#include "export/nvtxt.h"
#include "export/nvtxw.h"
#include "export/perfetto.h"
#include "log/records.h"

#define NOT_GIVEN UINT64_MAX

struct settings {
	struct job_options job;
	const char *format, *backend, *merge;
	uint64_t log_version, zero_time_ns;
};

static int export_perfetto(struct job *job, const struct settings *settings)
{
	int err = job_choose_output(job);

	(void)settings;
	err = err ? err : job_load(job);
	err = err ? err : job_open_output(job);
	return err ? err : perfetto_write(&job->timeline, job->out);
}

/* By default times count from 0, because the importer rounds those since 1970 to 256 ns. */
static int export_nvtxt(struct job *job, const struct settings *settings)
{
	int err = job_choose_output(job);

	err = err ? err : job_load(job);
	err = err ? err : job_open_output(job);
	if (!err)
		nvtxt_write(&job->timeline,
			    settings->zero_time_ns == NOT_GIVEN ? 0 : settings->zero_time_ns,
			    job->out);
	return err;
}

static int write_report(struct job *job, const struct settings *settings,
			struct nvtxw_backend *backend)
{
	struct nvtxw_options options = { job->file.made, settings->merge, settings->zero_time_ns };
	struct stat status;
	int err;

	if (!options.path)
		return DIAG_FAIL(EINVAL, "%s is not a plain file; name another with -o", job->path);
	if (options.zero_time_ns == NOT_GIVEN)
		options.zero_time_ns =
			job->profile.zero_time_ns > 0 ? job->profile.zero_time_ns : 0;
	err = nvtxw_write(&job->timeline, backend, &options);
	if (!err && (stat(options.path, &status) || !status.st_size))
		return DIAG_FAIL(EIO, "the NVTXW backend wrote nothing to %s; try --format nvtxt",
				 job->path);
	return err;
}

static int export_nvtxw(struct job *job, const struct settings *settings)
{
	struct nvtxw_backend backend = { 0 };
	int err = settings->merge ? nvtxw_check_merge(settings->merge) : 0;

	job->needs_extension = true;
	err = err ? err : job_choose_output(job);
	err = err ? err : nvtxw_backend_load(&backend, settings->backend);
	err = err ? err : job_load(job);
	err = err ? err : job_open_output(job);
	err = err ? err : write_report(job, settings, &backend);
	nvtxw_backend_unload(&backend);
	return err;
}

static int export_legion(struct job *job, const struct settings *settings)
{
	return job_rewrite(job, settings->log_version == NOT_GIVEN ? 0 : settings->log_version);
}

enum {
	PERFETTO,
	NVTXW,
	NVTXT,
	LEGION,
	FORMAT_COUNT
};

static const struct format {
	const char *name, *extension;
	int (*write)(struct job *job, const struct settings *settings);
} formats[FORMAT_COUNT] = {
	[PERFETTO] = { "perfetto", ".pftrace", export_perfetto },
	[NVTXW] = { "nvtxw", NVTXW_EXTENSION, export_nvtxw },
	[NVTXT] = { "nvtxt", ".nvtxt", export_nvtxt },
	[LEGION] = { "legion", ".gz", export_legion },
};
#define FORMAT_NAMES "perfetto, nvtxw, nvtxt or legion"

/* Returns FORMAT_COUNT if the options name none. */
static int choose_format(const struct settings *settings)
{
	const struct job_options *job = &settings->job;
	const char *extension = job->output ? strrchr(job->output, '.') : NULL;

	for (int i = 0; i < FORMAT_COUNT; i++)
		if (settings->format ? !strcasecmp(settings->format, formats[i].name) :
				       extension && !strcasecmp(extension, formats[i].extension))
			return i;
	if (!settings->format && (job_has_window(job) || settings->log_version != NOT_GIVEN))
		return LEGION;
	return FORMAT_COUNT;
}

static int check_options(const struct settings *settings, int format)
{
	const char *output = settings->job.output;
	uint64_t version = settings->log_version;

	if (format == FORMAT_COUNT && settings->format)
		return cli_usage_error("--format needs " FORMAT_NAMES ", not '%s'",
				       settings->format);
	if (format == FORMAT_COUNT)
		return cli_usage_error("say what to write: --format " FORMAT_NAMES
				       ", or --from and --to for a window of the log");
	if (format != NVTXW && (settings->backend || settings->merge))
		return cli_usage_error("--backend and --merge are only for --format nvtxw");
	if (format != NVTXW && format != NVTXT && settings->zero_time_ns != NOT_GIVEN)
		return cli_usage_error("--zero-time is only for --format nvtxw and nvtxt");
	if (settings->zero_time_ns != NOT_GIVEN &&
	    settings->zero_time_ns > INT64_MAX - PROFILE_TIME_LIMIT)
		return cli_usage_error("--zero-time is too large; it counts nanoseconds");
	if (format != LEGION && version != NOT_GIVEN)
		return cli_usage_error("--log-version is only for --format legion");
	if (version != NOT_GIVEN && (version < LOG_OLDEST_VERSION || version > LOG_NEWEST_VERSION))
		return cli_usage_error("--log-version needs a format from %u to %u",
				       LOG_OLDEST_VERSION, LOG_NEWEST_VERSION);
	if ((format == NVTXW || format == LEGION) && output && !strcmp(output, "-"))
		return cli_usage_error("--format %s cannot write to stdout; give -o a file",
				       formats[format].name);
	return CLI_OK;
}

static int run(const void *opaque, int argc, char **argv)
{
	const struct settings *settings = opaque;
	struct job job = { .options = &settings->job,
			   .logs = (const char *const *)argv,
			   .log_count = argc };
	int format = choose_format(settings);

	if (cli_check_job(&job) || check_options(settings, format) || format == FORMAT_COUNT)
		return CLI_USAGE;
	job.extension = formats[format].extension;
	return job_finish(&job, formats[format].write(&job, settings)) ? CLI_FAILURE : CLI_OK;
}

static const struct cli_option options[] = {
	{ "format", 0, CLI_TEXT, offsetof(struct settings, format), "NAME",
	  FORMAT_NAMES " (default: by -o's extension)" },
	CLI_JOB_OPTIONS(struct settings, "the file to write; for legion, % is each log's node"),
	{ "log-version", 0, CLI_COUNT, offsetof(struct settings, log_version), "N",
	  "legion: the format to write, 1008 to 1012 (default: the log's)" },
	{ "backend", 0, CLI_TEXT, offsetof(struct settings, backend), "PATH",
	  "nvtxw: libNvtxwBackend.so or its folder (default: $NVTXW_BACKEND)" },
	{ "merge", 0, CLI_TEXT, offsetof(struct settings, merge), "REPORT",
	  "nvtxw: add to a copy of this Nsight Systems report" },
	{ "zero-time", 0, CLI_COUNT, offsetof(struct settings, zero_time_ns), "NS",
	  "nvtxw, nvtxt: what to add to every time" },
	{ 0 },
};

static const struct cli_command export = {
	.name = "export",
	.arguments = "LOG...",
	.summary = "convert logs for Perfetto, Nsight Systems or another Legion Prof; cut a window",
	.examples = "  proftrace export --format perfetto prof_*.gz\n"
		    "  proftrace export --format nvtxw --merge cuda.nsys-rep -o both prof_0.gz\n"
		    "  proftrace export --log-version 1008 -o old_%.gz prof_*.gz\n"
		    "  proftrace export --from 2s --to 2.5s -o window.gz prof_0.gz\n",
	.rank = 50,
	.options = options,
	.defaults = &(const struct settings){ .job.to_ns = JOB_NO_END,
					      .log_version = NOT_GIVEN,
					      .zero_time_ns = NOT_GIVEN },
	.settings_bytes = sizeof(struct settings),
	.run = run,
};
CLI_COMMAND(export);
