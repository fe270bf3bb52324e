#include <inttypes.h>
#include <stdlib.h>

#include "base/diag.h"
#include "cli/command.h"
#include "log/check.h"
#include "log/identity.h"
#include "log/reader.h"

static int check_file(struct log_checker *checker, const char *path, uint64_t *records)
{
	struct log_reader *reader;
	struct log_sink *sink;
	int err = log_reader_open(&reader, path, 0);

	if (err)
		return err;
	sink = log_checker_sink(checker, path);
	err = sink ? log_reader_play(reader, sink, "checking") : -1;
	if (log_close(sink))
		err = -1;
	if (!err && log_reader_joined_members(reader))
		err = DIAG_FAIL(
			0,
			"%s has several gzip members, and Legion Prof reads only the first; "
			"`proftrace repair` joins them",
			path);
	*records += log_reader_count(reader);
	log_reader_close(reader);
	return err;
}

/* Returns the number of faults, or a negative number after an error. */
static int64_t check_run(char *const *paths, int count, uint64_t *records)
{
	struct log_checker *checker = log_checker_new(stdout);
	int64_t faults = 0;

	if (!checker)
		return log_out_of_memory();
	for (int i = 0; i < count; i++)
		if (check_file(checker, paths[i], records))
			faults = -1;
	if (!faults)
		faults = log_checker_finish(checker);
	log_checker_free(checker);
	return faults;
}

static int64_t check_pieces(char *const *paths, int count, uint64_t *records)
{
	int64_t total = 0;

	for (int i = 0; i < count; i++) {
		int64_t faults = check_run(&paths[i], 1, records);

		total = faults < 0 || total < 0 ? -1 : total + faults;
	}
	return total;
}

static int64_t check_logs(char *const *paths, int count, uint64_t *records)
{
	struct log_identity *logs = calloc(count, sizeof(*logs));
	int err = 0;
	bool alone;

	if (!logs)
		return log_out_of_memory();
	for (int i = 0; count > 1 && i < count; i++)
		err = log_identify(&logs[i], paths[i]) ?: err;
	alone = log_are_lone_pieces(logs, count);
	free(logs);
	return err ?: (alone ? check_pieces : check_run)(paths, count, records);
}

static int run(const void *settings, int argc, char **argv)
{
	uint64_t records = 0;
	int64_t faults;

	(void)settings;
	if (!argc)
		return cli_usage_error("name the logs of one run, such as prof_*.gz");
	faults = check_logs(argv, argc, &records);
	fflush(stdout);
	if (faults > 0)
		diag_error("%" PRId64 " fault%s in %" PRIu64 " records; name every log of one run "
			   "and no other, or mend them with `proftrace repair`",
			   faults, faults == 1 ? "" : "s", records);
	else if (!faults)
		diag_info("%" PRIu64 " records in %d log%s keep every rule", records, argc,
			  argc == 1 ? "" : "s");
	return faults ? CLI_FAILURE : CLI_OK;
}

static const struct cli_command command = {
	.name = "check",
	.arguments = "LOG...",
	.summary = "Test the logs of one run against every rule that Legion Prof relies on.",
	.examples = "  proftrace check prof_*.gz\n",
	.rank = 81,
	.run = run,
};
CLI_COMMAND(command);
