/*
 * Each input is read several times: to survey it, under `repair` to find the records that break a
 * rule, and at last through the chain  sieve -> mend -> convert -> writer.
 */
#include "log/rewrite.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/diag.h"
#include "base/idset.h"
#include "base/units.h"
#include "log/check.h"
#include "log/convert.h"
#include "log/facts.h"
#include "log/identity.h"
#include "log/mend.h"
#include "log/reader.h"
#include "log/roles.h"
#include "log/writer.h"

/* Leaving out one record can make another break a rule. */
#define MAX_ROUNDS 8
#define UNRELEASED_VERSION 1011

struct source {
	const char *path, *output_path;
	struct log_outfile output;
	unsigned int output_version;
	uint64_t records, rejected_count;
	uint64_t late_ns; /* how long after the earliest log's time 0 its own is */
	char problem[160], missing[400];
	struct log_facts facts;
	/* By record number: those to leave out, and those to keep without their creator. */
	struct idset rejected, orphaned;
};

struct rewriter {
	const struct log_rewrite *job;
	struct source *sources; /* those of the job that are read together */
	size_t count;
	struct log_survey *survey;
	struct log_fault_listener listener;
	struct log_checker *checker;
	bool faulty, rejected_more, out_of_memory;
	uint64_t dropped[LOG_TYPE_COUNT];
};

enum pass {
	SURVEY,
	CHECK,
	WRITE,
};

struct sieve {
	struct log_sink sink, *next;
	struct rewriter *rewriter;
	struct source *source;
};

static int sift(struct log_sink *sink, const struct log_record *record)
{
	struct sieve *sieve = CONTAINER_OF(sink, struct sieve, sink);
	const uint64_t number = ++sieve->rewriter->listener.record;
	struct log_record copy;

	if (idset_has(&sieve->source->rejected, number))
		return 0;
	if (record->type == LOG_PROVENANCE)
		log_get_facts(record, &sieve->source->facts);
	if (!idset_has(&sieve->source->orphaned, number) || !log_role(record, LOG_ROLE_ACTOR))
		return log_put(sieve->next, record);
	copy = *record;
	*log_role(&copy, LOG_ROLE_ACTOR) = log_shape(record) >= LOG_SHAPE_INSTANCE ? LOG_NONE : 0;
	return log_put(sieve->next, &copy);
}

static void reject(struct log_fault_listener *listener, size_t file, uint64_t record,
		   unsigned int rule)
{
	struct rewriter *rewriter = CONTAINER_OF(listener, struct rewriter, listener);
	struct source *source = &rewriter->sources[file];
	const bool blame_actor =
		(rule == 14 || rule == 27) && !idset_has(&source->orphaned, record);

	if (idset_has(&source->rejected, record))
		return;
	rewriter->out_of_memory |=
		idset_add(blame_actor ? &source->orphaned : &source->rejected, record) != 0;
	source->rejected_count += !blame_actor;
	rewriter->rejected_more = true;
}

static bool is_unfinished(const struct source *source)
{
	return source->facts.provisional && !source->facts.repaired;
}

static void describe_missing(struct source *source)
{
	int length = 0;

	source->missing[0] = '\0';
	if (source->problem[0])
		length = snprintf(source->missing, sizeof(source->missing),
				  "%s, so whatever followed record %" PRIu64 " is missing",
				  source->problem, source->records);
	else if (is_unfinished(source))
		length = snprintf(
			source->missing, sizeof(source->missing),
			"the tracer did not finish it, so whatever happened after %s is missing",
			units_duration(source->facts.stop_ns).text);
	if (source->rejected_count)
		snprintf(source->missing + length, sizeof(source->missing) - length,
			 "%srecords that broke a rule were left out: %" PRIu64, length ? "; " : "",
			 source->rejected_count);
	else if (!length && !source->facts.missing[0])
		strcpy(source->missing,
		       "none of its records is missing, but the run's logs needed mending");
}

static unsigned int version_for(const struct log_rewrite *job, const struct log_header *header)
{
	return job->version				     ?:
		       header->version == UNRELEASED_VERSION ? LOG_NEWEST_VERSION :
							       header->version;
}

static int open_chain(struct rewriter *rewriter, enum pass pass, size_t file,
		      const struct log_header *header, struct log_sink **sink)
{
	const struct log_rewrite *job = rewriter->job;
	struct source *source = &rewriter->sources[file];
	const struct log_mend_options mend = {
		.window = job->window,
		.from_ns = job->from_ns - min_u64(job->from_ns, source->late_ns),
		.to_ns = job->to_ns ? job->to_ns - min_u64(job->to_ns - 1, source->late_ns) :
				      LOG_NONE,
		.ours = header->ours,
		.missing = rewriter->faulty || source->problem[0] ? source->missing : NULL,
		.survey = rewriter->survey,
		.file = file,
	};
	const struct log_writer_options writer = { .version = version_for(job, header),
						   .writer = header->writer };
	int fd, err;

	if (pass == SURVEY)
		return log_survey_open(sink, &mend);
	if (pass == CHECK) {
		*sink = log_checker_sink(rewriter->checker, source->path);
		return *sink ? log_mend_open(sink, *sink, &mend) : -ENOMEM;
	}
	fd = log_outfile_open(&source->output, source->output_path, job->force, "");
	if (fd < 0)
		return fd;
	source->output_version = writer.version;
	err = log_writer_open_fd(sink, fd, source->output_path, &writer);
	if (!err)
		err = log_convert_open(sink, *sink, writer.version, rewriter->dropped);
	return err ?: log_mend_open(sink, *sink, &mend);
}

static int play(struct rewriter *rewriter, struct log_reader *reader, struct source *source,
		struct log_sink *sink, enum pass pass)
{
	static const char *const labels[] = { "reading", "checking", "writing" };
	static const struct log_sink_ops ops = { .put = sift };
	struct sieve sieve = { { .ops = &ops }, sink, rewriter, source };
	int err;

	rewriter->listener.record = 0;
	err = log_reader_play(reader, &sieve.sink, labels[pass]);
	rewriter->listener.record = 0;
	source->records = log_reader_count(reader);
	if (err == -EBADMSG && rewriter->job->repair && !sink->error) {
		snprintf(source->problem, sizeof(source->problem), "%s",
			 log_reader_problem(reader));
		rewriter->faulty = true;
		err = 0;
	}
	rewriter->faulty |= rewriter->job->repair && is_unfinished(source);
	sink->error = err;
	return log_close(sink);
}

static int pass_file(struct rewriter *rewriter, enum pass pass, size_t file)
{
	const struct log_rewrite *job = rewriter->job;
	struct source *source = &rewriter->sources[file];
	struct log_reader *reader;
	struct log_sink *sink = NULL;
	int err = log_reader_open(&reader, source->path, job->repair ? LOG_READ_QUIETLY : 0);

	if (err)
		return err;
	describe_missing(source);
	err = open_chain(rewriter, pass, file, log_reader_header(reader), &sink) ?:
		      play(rewriter, reader, source, sink, pass);
	log_reader_close(reader);
	return err;
}

static int pass_files(struct rewriter *rewriter, enum pass pass)
{
	int err = 0;

	for (size_t file = 0; file < rewriter->count && !err; file++)
		err = pass_file(rewriter, pass, file);
	return err;
}

/* Mending adds its inventions to a survey, so every pass that mends needs a new one. */
static int survey(struct rewriter *rewriter)
{
	const bool was_faulty = rewriter->faulty;
	int err;

	log_survey_free(rewriter->survey);
	rewriter->survey = log_survey_new();
	if (!rewriter->survey)
		return log_out_of_memory();
	do
		err = pass_files(rewriter, SURVEY);
	while (!err && log_survey_again(rewriter->survey, rewriter->count));
	/* What is kept depends on whether anything is damaged. */
	return !err && rewriter->faulty != was_faulty ? survey(rewriter) : err;
}

static int64_t count_faults(struct rewriter *rewriter)
{
	int64_t faults;

	rewriter->checker = log_checker_new(NULL);
	if (!rewriter->checker)
		return log_out_of_memory();
	log_checker_listen(rewriter->checker, &rewriter->listener);
	faults = pass_files(rewriter, CHECK) ?: log_checker_finish(rewriter->checker);
	log_checker_free(rewriter->checker);
	return rewriter->out_of_memory ? log_out_of_memory() : faults;
}

static int reject_faults(struct rewriter *rewriter)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		const bool was_faulty = rewriter->faulty;
		int64_t faults;

		rewriter->rejected_more = false;
		faults = survey(rewriter) ?: count_faults(rewriter);
		if (faults <= 0)
			return (int)faults;
		if (was_faulty && !rewriter->rejected_more)
			break;
		rewriter->faulty = true;
	}
	return DIAG_FAIL(
		EBADMSG,
		"cannot make a log that opens from %s; `proftrace dump` prints the records "
		"that are left",
		rewriter->sources[0].path);
}

static int check_output(const struct log_rewrite *job, size_t file)
{
	const char *path = job->outputs[file];

	for (size_t other = 0; other < file; other++)
		if (!strcmp(path, job->outputs[other]))
			return DIAG_FAIL(EINVAL,
					 "%s and %s would both be written to %s; leave out -o, or "
					 "rename one",
					 job->inputs[other], job->inputs[file], path);
	return log_outfile_check(path, job->force, job->inputs, job->count);
}

static int check_job(const struct log_rewrite *job)
{
	struct stat status;
	int err = 0;

	if (job->version &&
	    (job->version < LOG_OLDEST_VERSION || job->version > LOG_NEWEST_VERSION))
		return DIAG_FAIL(EINVAL, "there is no log format %u; choose one from %u to %u",
				 job->version, LOG_OLDEST_VERSION, LOG_NEWEST_VERSION);
	if (job->window && job->to_ns && job->to_ns <= job->from_ns)
		return DIAG_FAIL(EINVAL, "the window is empty; --to must be later than --from");
	for (size_t file = 0; file < job->count && !err; file++)
		if (!stat(job->inputs[file], &status) && S_ISFIFO(status.st_mode))
			err = DIAG_FAIL(ESPIPE,
					"%s is a pipe, and has to be read twice; save it to "
					"a file first",
					job->inputs[file]);
	for (size_t file = 0; file < job->count && !err; file++)
		err = check_output(job, file);
	return err;
}

static void note(uint64_t count, const char *what)
{
	if (count)
		diag_info("%s: %" PRIu64, what, count);
}

static void summarise(const struct rewriter *rewriter)
{
	const struct log_survey_totals *totals = log_survey_totals(rewriter->survey);

	for (size_t file = 0; rewriter->job->repair && file < rewriter->count; file++) {
		const struct source *source = &rewriter->sources[file];

		if (source->facts.missing[0])
			diag_info("%s already says: %s", source->path, source->facts.missing);
		if (rewriter->faulty && source->missing[0])
			diag_info("%s: %s", source->path, source->missing);
		else if (!source->facts.missing[0])
			diag_info("%s: it is whole, with %" PRIu64 " records", source->path,
				  source->records);
	}
	if (rewriter->faulty)
		diag_info("tasks, transfers and instances recovered: %" PRIu64 ", up to %s",
			  totals->items, units_duration(totals->last_ns).text);
	note(totals->dropped, "records left out because what they describe is missing");
	note(totals->invented_tasks, "tasks invented for calls whose own is missing");
	note(totals->invented_instances, "instances invented for transfers that name them");
	note(totals->invented_names, "descriptions that are missing and now read \"unknown\"");
	for (int type = 0; type < LOG_TYPE_COUNT; type++)
		if (rewriter->dropped[type])
			diag_info("%s records left out because this format cannot hold them: "
				  "%" PRIu64,
				  log_layouts[type].name, rewriter->dropped[type]);
}

/* The logs of a run refer to each other, so none is kept unless all could be written. */
static int write_files(struct rewriter *rewriter)
{
	int err = pass_files(rewriter, WRITE);

	if (!err && log_survey_totals(rewriter->survey)->lacks_arrivals)
		err = DIAG_FAIL(EBADMSG,
				"cannot make a log that opens from %s: too many generations of its "
				"barriers have no arrival; name every log of the run%s",
				rewriter->sources[0].path,
				rewriter->job->repair ? "" : ", or run `proftrace repair` first");
	for (size_t file = 0; file < rewriter->count; file++) {
		struct source *source = &rewriter->sources[file];

		err = log_outfile_finish(&source->output, err);
		if (!err)
			diag_info("wrote %s in format %u", source->output_path,
				  source->output_version);
	}
	return err;
}

/* Adds the items and the end to `totals`. It writes nothing if a window has no items. */
static int rewrite(const struct log_rewrite *job, struct source *sources, size_t count,
		   struct log_survey_totals *totals)
{
	struct rewriter rewriter = { job, sources, count, .listener.fault = reject };
	int err = job->repair ? reject_faults(&rewriter) : 0;

	if (!err && !(err = survey(&rewriter))) {
		const struct log_survey_totals *found = log_survey_totals(rewriter.survey);

		totals->items += found->items;
		totals->last_ns = max_u64(totals->last_ns, found->last_ns);
		if ((!job->window || found->items) && !(err = write_files(&rewriter)))
			summarise(&rewriter);
	}
	for (size_t file = 0; file < count; file++) {
		idset_free(&sources[file].rejected);
		idset_free(&sources[file].orphaned);
	}
	log_survey_free(rewriter.survey);
	return err;
}

static int find_sources(const struct log_rewrite *job, struct source *sources,
			struct log_identity *logs)
{
	int64_t earliest_ns = INT64_MAX;

	for (size_t file = 0; file < job->count; file++) {
		int err = job->count > 1 ? log_identify(&logs[file], job->inputs[file]) : 0;

		if (err)
			return err;
		if (logs[file].zero_time_ns < earliest_ns)
			earliest_ns = logs[file].zero_time_ns;
	}
	for (size_t file = 0; file < job->count; file++) {
		sources[file].path = job->inputs[file];
		sources[file].output_path = job->outputs[file];
		sources[file].late_ns = (uint64_t)logs[file].zero_time_ns - (uint64_t)earliest_ns;
	}
	return 0;
}

static int rewrite_all(const struct log_rewrite *job, struct source *sources,
		       const struct log_identity *logs)
{
	const size_t together = log_are_lone_pieces(logs, job->count) ? 1 : job->count;
	struct log_survey_totals totals = { 0 };
	size_t first, second;
	int err = 0;

	/* Each would be mended as if the other's tasks were its own. */
	if (log_find_twins(logs, together, &first, &second))
		return DIAG_FAIL(EINVAL,
				 "%s and %s are both node %" PRIu32
				 ", so they are not parts of one "
				 "run; name one run's logs at a time",
				 job->inputs[first], job->inputs[second], logs[first].node);
	for (size_t file = 0; file < job->count && !err; file += together)
		err = rewrite(job, &sources[file], together, &totals);
	if (!err && job->window && !totals.items)
		return DIAG_FAIL(
			ERANGE,
			"nothing in %s%s falls in the window; the run ends at %s, so change "
			"--from or --to",
			job->inputs[0], job->count > 1 ? " or the other logs" : "",
			units_duration(totals.last_ns).text);
	return err;
}

int log_rewrite(const struct log_rewrite *job)
{
	struct source *sources = calloc(job->count, sizeof(*sources));
	struct log_identity *logs = calloc(job->count, sizeof(*logs));
	int err;

	if (!sources || !logs)
		err = log_out_of_memory();
	else if (!(err = check_job(job) ?: find_sources(job, sources, logs)))
		err = rewrite_all(job, sources, logs);
	free(sources);
	free(logs);
	return err;
}
