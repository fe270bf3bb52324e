/* The writer, the scribe and the reader, on real files. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>
#include <zlib.h>

#include "base/common.h"
#include "log/marks.h"
#include "log/reader.h"
#include "log/writer.h"
#include "support/log_trial.h"
#include "support/simulation.h"

static void put_events(struct log_sink *sink, enum log_type type, uint64_t count)
{
	static uint64_t random = 1;

	for (uint64_t i = 0; i < count; i++)
		LOG_PUT(sink, type, .trigger = { 1, simulation_random(&random, INT64_MAX), 0, i });
}

static int flush(struct log_sink *sink, uint64_t tail_records)
{
	log_begin_tail(sink);
	put_events(sink, LOG_BARRIER_ARRIVAL, tail_records);
	return log_end_tail(sink, 0);
}

/* Both our reader and zlib find one whole member, with these many records of body and of tail. */
static void assert_holds(const char *path, uint64_t body, uint64_t tail)
{
	gzFile file = gzopen(path, "r");
	char buffer[1 << 16];
	struct tape tape;

	while (gzread(file, buffer, sizeof(buffer)) > 0)
		assert_false(gzdirect(file));
	assert_int_equal(gzclose(file), Z_OK);
	log_trial_load(&tape, path, NULL);
	assert_int_equal(tape_count(&tape, LOG_TRIGGER), body);
	assert_int_equal(tape_count(&tape, LOG_BARRIER_ARRIVAL), tail);
	tape_free(&tape);
}

static void fill_at_random(struct log_record *record, unsigned int version, uint64_t *random)
{
	static const uint8_t bytes[32] = { 1, 2, 3, [31] = 0xff };

	LOG_EACH_FIELD (field, member, record) {
		uint64_t value = simulation_random(random, UINT64_MAX);

		if (!LOG_IN(field->versions, version))
			continue;
		if (field->wire == LOG_WIRE_STRING)
			*(const char **)member = &"some text"[value % 10];
		else if (field->bytes == sizeof(struct log_bytes))
			*(struct log_bytes *)member =
				(struct log_bytes){ bytes, field->wire == LOG_WIRE_RECT ? 32 : 16 };
		else if (field->wire == LOG_WIRE_BOOL)
			*(uint64_t *)member = value & 1;
		else
			*(uint64_t *)member = value & INT32_MAX;
	}
	if (record->type == LOG_MAX_DIM)
		record->max_dim.max_dim = 2;
	if (record->type == LOG_MACHINE && version == 1008)
		record->machine.version = version;
	if (record->type == LOG_INST_USAGE && record->inst_usage.redop % 2)
		record->inst_usage.privilege = LOG_PRIVILEGE_REDUCE;
	else if (record->type == LOG_INST_USAGE)
		record->inst_usage.redop = 0;
}

static void assert_same(const struct log_record *actual, const struct log_record *expected)
{
	assert_int_equal(actual->type, expected->type);
	LOG_EACH_FIELD (field, member, expected) {
		const char *other = (const char *)actual + (member - (const char *)expected);
		const struct log_bytes *bytes = (const void *)member;

		if (field->wire == LOG_WIRE_STRING)
			assert_string_equal(*(char *const *)other, *(char **)member);
		else if (field->bytes == sizeof(*bytes))
			assert_memory_equal(((const struct log_bytes *)other)->data, bytes->data,
					    bytes->size);
		else
			assert_memory_equal(other, member, field->bytes);
	}
}

/* Enough of them that records of every type lie across the ends of buffers. */
static void every_record_of_every_version_comes_back(void **state)
{
	(void)state;
	for (unsigned int version = LOG_OLDEST_VERSION; version <= LOG_NEWEST_VERSION; version++) {
		const struct log_writer_options options = { .version = version, .writer = "other" };
		struct log_reader *reader = NULL;
		struct log_record record, read;
		struct log_sink *sink;

		assert_int_equal(log_writer_open(&sink, "all.gz", true, &options), 0);
		for (int pass = 0; pass < 2; pass++) {
			uint64_t random = version;

			for (int i = 0; i < 600 * LOG_TYPE_COUNT; i++) {
				memset(&record, 0, sizeof(record));
				record.type = i % LOG_TYPE_COUNT;
				if (!LOG_IN(log_layouts[record.type].versions, version))
					continue;
				fill_at_random(&record, version, &random);
				assert_int_equal(pass ? log_reader_next(reader, &read) :
							log_put(sink, &record),
						 pass);
				if (pass)
					assert_same(&read, &record);
			}
			if (!pass)
				assert_int_equal(log_close(sink) ?:
							 log_reader_open(&reader, "all.gz", 0),
						 0);
		}
		assert_int_equal(log_reader_next(reader, &read), 0);
		assert_int_equal(log_reader_header(reader)->version, version);
		assert_false(log_reader_header(reader)->ours);
		log_reader_close(reader);
	}
}

static void try_tails(struct log_scribe *scribe)
{
	/* The old tail is moved over after a small body, and becomes padding after a large one. */
	static const uint64_t sizes[][2] = { { 0, 3 },	   { 5, 20000 }, { 0, 0 },   { 40000, 7 },
					     { 30000, 1 }, { 1, 2 },	 { 9000, 3 } };
	struct log_sink *sink;
	uint64_t body = 0, tail = 0;

	assert_int_equal(log_writer_open(&sink, "tails.gz", true,
					 &(struct log_writer_options){ .scribe = scribe }),
			 0);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		put_events(sink, LOG_TRIGGER, sizes[i][0]);
		assert_int_equal(log_writer_sync(sink), 0);
		assert_holds("tails.gz", body, tail);
		body += sizes[i][0];
		tail = sizes[i][1];
		assert_int_equal(flush(sink, tail) ?: log_writer_sync(sink), 0);
		assert_holds("tails.gz", body, tail);
	}
	put_events(sink, LOG_TRIGGER, 1);
	assert_int_equal(log_close(sink), 0);
	assert_holds("tails.gz", body + 1, 0);
}

static void the_file_is_whole_at_every_moment(void **state)
{
	struct log_scribe *scribe;

	(void)state;
	try_tails(NULL);
	assert_int_equal(log_scribe_start(&scribe), 0);
	try_tails(scribe);
	log_scribe_stop(scribe);
}

static void descriptions_outlive_their_tail(void **state)
{
	struct log_sink *sink;
	struct log_facts facts = { .pid = 1, .command = "a \"b\"\n\xff" };
	struct tape tape;

	(void)state;
	assert_int_equal(log_writer_open(&sink, "kept.gz", true, NULL), 0);
	log_begin_tail(sink);
	LOG_PUT(sink, LOG_TASK_KIND, .task_kind = { 1, .name = "kind" });
	log_put_facts(sink, &facts);
	log_end_tail(sink, 0);
	log_begin_tail(sink);
	facts.fired = UINT64_MAX;
	log_put_facts(sink, &facts);
	log_end_tail(sink, 0);
	assert_int_equal(log_close(sink), 0);
	facts = (struct log_facts){ 0 };
	log_trial_load(&tape, "kept.gz", &facts);
	assert_int_equal(tape_count(&tape, LOG_TASK_KIND), 1);
	assert_int_equal(tape_count(&tape, LOG_PROVENANCE), 1);
	assert_int_equal(facts.fired, UINT64_MAX);
	assert_string_equal(facts.command, "a \"b\"\n\\xff");
	tape_free(&tape);
}

static void a_stream_gets_only_the_last_tail(void **state)
{
	struct log_sink *sink;

	(void)state;
	assert_int_equal(log_writer_open_fd(&sink, creat("stream.gz", 0600), "stream.gz", NULL), 0);
	for (int i = 1; i <= 3; i++) {
		put_events(sink, LOG_TRIGGER, 10000);
		flush(sink, i);
	}
	assert_int_equal(log_close(sink), 0);
	assert_holds("stream.gz", 30000, 3);
}

static void a_full_disk_keeps_the_last_flush(void **state)
{
	struct log_writer_options options = { 0 };
	struct rlimit usual, small;
	struct log_sink *sink;

	(void)state;
	getrlimit(RLIMIT_FSIZE, &usual);
	small = (struct rlimit){ 100000, usual.rlim_max };
	setrlimit(RLIMIT_FSIZE, &small);
	assert_int_equal(log_scribe_start(&options.scribe), 0);
	setrlimit(RLIMIT_FSIZE, &usual);
	/* It fills up in the body, or in the tail. */
	for (int in_tail = 0; in_tail < 2; in_tail++) {
		assert_int_equal(log_writer_open(&sink, "full.gz", true, &options), 0);
		put_events(sink, LOG_TRIGGER, 1000);
		assert_int_equal(flush(sink, 5), 0);
		put_events(sink, LOG_TRIGGER, in_tail ? 10 : 50000);
		flush(sink, in_tail ? 50000 : 10);
		assert_int_equal(log_close(sink), -EFBIG);
		assert_holds("full.gz", 1000, 5);
	}
	assert_int_equal(log_writer_open(&sink, "/dev/full", false, &options), -ENOSPC);
	log_scribe_stop(options.scribe);
}

static void die_while_writing(int pipe_end)
{
	struct log_writer_options options = { 0 };
	struct log_sink *sink;

	setpgid(0, 0);
	if (log_scribe_start(&options.scribe) ||
	    log_writer_open(&sink, "killed.gz", true, &options))
		_exit(1);
	/* The scribe holds none of our descriptors, or the parent would wait here for ever. */
	close(pipe_end);
	raise(SIGSTOP);
	put_events(sink, LOG_TRIGGER, 200000);
	flush(sink, 9);
	put_events(sink, LOG_TRIGGER, 20000);
	kill(0, SIGKILL);
}

static void the_scribe_outlives_a_killed_tracer(void **state)
{
	int ends[2] = { -1, -1 }, status;
	pid_t child;

	(void)state;
	/* The orphaned scribe becomes our child, so that we can wait for it. */
	assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1) ?: pipe(ends), 0);
	child = fork();
	if (!child)
		die_while_writing(ends[1]);
	close(ends[1]);
	assert_int_equal(read(ends[0], &status, 1), 0);
	close(ends[0]);
	assert_int_equal(waitpid(child, &status, WUNTRACED), child);
	kill(child, SIGCONT);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WTERMSIG(status), SIGKILL);
	assert_true(wait(&status) > 0);
	assert_int_equal(status, 0);
	assert_holds("killed.gz", 200000, 9);
}

static void a_thousand_logs_need_no_descriptors_here(void **state)
{
	static struct log_sink *sinks[1000];
	struct log_writer_options options = { 0 };
	struct rlimit usual;
	char path[32];

	(void)state;
	getrlimit(RLIMIT_NOFILE, &usual);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, usual.rlim_max });
	assert_int_equal(log_scribe_start(&options.scribe), 0);
	for (size_t i = 0; i < ARRAY_SIZE(sinks); i++) {
		snprintf(path, sizeof(path), "many_%zu.gz", i);
		assert_int_equal(log_writer_open(&sinks[i], path, false, &options), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sinks); i++) {
		put_events(sinks[i], LOG_TRIGGER, i);
		assert_int_equal(flush(sinks[i], 2), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sinks); i++)
		assert_int_equal(log_close(sinks[i]), 0);
	log_scribe_stop(options.scribe);
	setrlimit(RLIMIT_NOFILE, &usual);
	assert_holds("many_0.gz", 0, 2);
	assert_holds("many_999.gz", 999, 2);
}

static void marks_come_back_from_their_ids(void **state)
{
	const unsigned int marks = LOG_MARK_CUT_SHORT | LOG_MARK_INCOMPLETE;
	struct log_marker marker = { .node = 3 };
	const char *text;
	struct tape tape;
	uint64_t id;

	(void)state;
	tape_init(&tape);
	marker.sink = &tape.sink;
	id = log_mark_name(&marker, LOG_CLASS_RANGE, "a [b]", marks);
	text = tape.body.items[0].provenance.text;
	assert_string_equal(text, "a [b] [cut short, incomplete]");
	assert_int_equal(log_unmarked_length(text, log_provenance_marks(id)), 5);
	assert_int_equal(log_provenance_class(id), LOG_CLASS_RANGE);
	assert_int_equal(log_variant_marks(log_mark_task(&marker, 7, "kind", marks)), marks);
	assert_int_equal(log_op_marks(log_mark_operation(&marker, marks)), marks);
	log_mark_event(&marker, log_event_id(3, 1), marks);
	assert_int_equal(log_event_marks(&tape.body.items[tape.body.count - 1]), marks);

	/* Its memory is bounded, but an operation must never be described twice. */
	for (uint64_t task_id = 0; task_id < 2 * LOG_MARKER_MEMORY; task_id++)
		log_mark_task(&marker, task_id, "", 0);
	assert_in_range(marker.described.count, 1, LOG_MARKER_MEMORY);
	log_mark_operation(&marker, marks);
	assert_int_equal(tape_count(&tape, LOG_OPERATION), 1);
	log_marker_free(&marker);
	tape_free(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_record_of_every_version_comes_back),
		cmocka_unit_test(the_file_is_whole_at_every_moment),
		cmocka_unit_test(descriptions_outlive_their_tail),
		cmocka_unit_test(a_stream_gets_only_the_last_tail),
		cmocka_unit_test(a_full_disk_keeps_the_last_flush),
		cmocka_unit_test(the_scribe_outlives_a_killed_tracer),
		cmocka_unit_test(a_thousand_logs_need_no_descriptors_here),
		cmocka_unit_test(marks_come_back_from_their_ids),
	};

	return cmocka_run_group_tests(tests, log_trial_enter, log_trial_leave);
}
