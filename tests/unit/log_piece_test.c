/* Windows, rotated pieces, saves and repairs of random runs keep every rule, and all their time. */
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "log/marks.h"
#include "log/output.h"
#include "log/rewrite.h"
#include "log/roles.h"
#include "support/log_trial.h"
#include "support/ordeal.h"

/* LOG_SEEDS=1000 runs more. */
static uint64_t seeds = 6;

static uint64_t time_in(const struct tape *tape, enum log_type type, uint64_t from, uint64_t to)
{
	const struct log_record *record;
	uint64_t total = 0;

	for (size_t i = 0; (record = tape_record(tape, i)); i++) {
		uint64_t start = max_u64(log_value(record, LOG_ROLE_START), from);
		uint64_t stop = min_u64(log_value(record, LOG_ROLE_STOP), to);

		if (record->type == type && start < stop)
			total += stop - start;
	}
	return total;
}

/* Of tasks that are not implicit. A task's waits come before the next task. */
static uint64_t waiting_time(const struct tape *tape)
{
	const struct log_record *record;
	bool counts = false;
	uint64_t total = 0;

	for (size_t i = 0; (record = tape_record(tape, i)); i++)
		if (log_shape(record) == LOG_SHAPE_TASK)
			counts = record->type == LOG_TASK;
		else if (counts && record->type == LOG_TASK_WAIT)
			total += record->task_wait.wait_end - record->task_wait.wait_start;
	return total;
}

static uint64_t file_bytes(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_size;
}

static void load_valid(struct tape *tape, const char *path, struct log_facts *facts)
{
	log_trial_load(tape, path, facts);
	if (tape_faults(tape, 1))
		fail_msg("%s breaks a rule", path);
}

static void rewrite(const char *input, const char *output, struct log_rewrite job)
{
	job.inputs = &input;
	job.outputs = &output;
	job.count = 1;
	job.force = true;
	assert_int_equal(log_rewrite(&job), 0);
}

static void assert_edges_are_marked(const struct tape *whole, const struct tape *window,
				    uint64_t from, uint64_t to)
{
	const struct log_record *record;
	size_t crossing = 0, marked = 0;

	for (size_t i = 0; (record = tape_record(whole, i)); i++)
		crossing += record->type == LOG_TASK && record->task.stop > from &&
			    record->task.start < to &&
			    (record->task.start < from || record->task.stop > to);
	for (size_t i = 0; (record = tape_record(window, i)); i++)
		marked += record->type == LOG_TASK &&
			  log_variant_marks(record->task.variant_id) & LOG_MARK_CLIPPED;
	assert_int_equal(marked, crossing);
}

static void cut_windows(const struct ordeal *ordeal, bool last)
{
	static const enum log_type kept[] = { LOG_TASK, LOG_TASK_WAIT, LOG_APPLICATION_CALL,
					      LOG_COPY };
	const struct tape *whole = &ordeal->tape;
	const struct log_record *record;
	uint64_t random = ordeal->seed + whole->body.count, from = 0, to;
	struct log_facts facts = { 0 };
	struct tape window;

	if (!last && random % 3)
		return;
	for (size_t i = 0, tasks = 0; (record = tape_record(whole, i)); i++)
		if (log_shape(record) == LOG_SHAPE_TASK && !simulation_random(&random, ++tasks))
			from = record->task.start;
	to = from + 1 + simulation_random(&random, UINT64_C(1) << simulation_random(&random, 20));
	assert_int_equal(tape_save(whole, "whole.gz"), 0);
	rewrite("whole.gz", "window.gz",
		(struct log_rewrite){ .window = true, .from_ns = from, .to_ns = to });
	load_valid(&window, "window.gz", &facts);
	assert_true(facts.window);
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		assert_int_equal(time_in(&window, kept[i], 0, LOG_NONE),
				 time_in(whole, kept[i], from, to));
	assert_edges_are_marked(whole, &window, from, to);
	tape_free(&window);

	/* What the first window invented must not clash with what a second one does. */
	rewrite("window.gz", "inner.gz",
		(struct log_rewrite){
			.window = true, .from_ns = from, .to_ns = (from + to + 1) / 2 });
	load_valid(&window, "inner.gz", NULL);
	tape_free(&window);
}

static void windows_are_valid_and_exact(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < seeds; seed++)
		for (int kind = 0; kind < ORDEAL_COUNT; kind++) {
			struct ordeal ordeal = { kind, seed, .inspect = cut_windows };

			ordeal_run(&ordeal);
			ordeal_free(&ordeal);
		}
}

static void run_whole(struct tape *whole, struct log_trial trial)
{
	trial.flushed = NULL;
	tape_init(whole);
	log_trial_run(&trial, &whole->sink);
}

static void check_newest_piece(void *output, uint64_t now_ns)
{
	size_t count;
	const char *const *paths = log_output_paths(output, &count);
	struct log_facts facts = { 0 };
	struct tape piece;

	load_valid(&piece, paths[count - 1], &facts);
	assert_in_range(facts.stop_ns, now_ns, now_ns + 1);
	tape_free(&piece);
}

static void rotate(uint64_t seed)
{
	const struct log_output_settings settings = { .force = true, .rotate_bytes = 16 << 10 };
	struct log_trial trial = { seed, 40000, .flushed = check_newest_piece };
	uint64_t task_ns = 0, wait_ns = 0, until_ns = 0;
	const char *const *paths;
	struct log_output *output;
	struct tape whole, piece;
	size_t count;

	run_whole(&whole, trial);
	assert_int_equal(log_output_open(&output, "run.gz", &settings), 0);
	trial.context = output;
	log_trial_run(&trial, log_output_sink(output));
	assert_int_equal(log_output_close(output), 0);
	paths = log_output_paths(output, &count);
	assert_true(count > 3);
	assert_string_equal(paths[1], "run.0002.gz");
	for (size_t i = 0; i < count; i++) {
		struct log_facts facts = { 0 };

		load_valid(&piece, paths[i], &facts);
		assert_int_equal(facts.piece, i + 1);
		assert_int_equal(facts.start_ns, until_ns);
		assert_false(facts.provisional);
		assert_in_range(file_bytes(paths[i]), 1, 3 * settings.rotate_bytes);
		until_ns = facts.stop_ns;
		task_ns += time_in(&piece, LOG_TASK, 0, LOG_NONE);
		wait_ns += waiting_time(&piece);
		tape_free(&piece);
	}
	/* A tail gives an open task 1 ns more than the latest event, which may then be its end. */
	assert_in_range(task_ns - time_in(&whole, LOG_TASK, 0, LOG_NONE), 0, count);
	assert_in_range(wait_ns - waiting_time(&whole), 0, count);
	log_output_free(output);
	tape_free(&whole);
}

static void pieces_open_alone_and_add_up(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= seeds / 2; seed++)
		rotate(seed);
}

static void keep_deletes_only_our_older_pieces(void **state)
{
	const struct log_output_settings settings = { .rotate_bytes = 8 << 10, .keep = 2 };
	struct log_output *output;
	const char *const *paths;
	size_t count;

	(void)state;
	fclose(fopen("kept.0002.gz", "w"));
	assert_int_equal(log_output_open(&output, "kept.gz", &settings), 0);
	log_trial_run(&(struct log_trial){ .seed = 1, .steps = 30000 }, log_output_sink(output));
	assert_int_equal(log_output_close(output), 0);
	paths = log_output_paths(output, &count);
	assert_int_equal(count, 2);
	assert_true(file_bytes(paths[0]) && file_bytes(paths[1]));
	assert_int_equal(file_bytes("kept.0002.gz"), 0);
	assert_int_equal(access("kept.0001.gz", F_OK), -1);
	assert_int_equal(access("kept.0003.gz", F_OK), -1);
	log_output_free(output);
}

struct flight {
	struct log_output_settings settings;
	struct log_output *output;
	struct tape whole;
	uint64_t flushes;
};

static void save(void *context, uint64_t now_ns)
{
	struct flight *flight = context;
	struct log_facts facts = { 0 };
	const char *const *paths;
	struct tape saved;
	size_t count;

	if (++flight->flushes % 5 && now_ns != LOG_NONE)
		return;
	assert_int_equal(log_output_save(flight->output), 0);
	paths = log_output_paths(flight->output, &count);
	load_valid(&saved, paths[count - 1], &facts);
	assert_int_equal(time_in(&saved, LOG_TASK, 0, LOG_NONE),
			 time_in(&flight->whole, LOG_TASK, facts.start_ns, facts.stop_ns));
	assert_int_equal(tape_count(&saved, LOG_MACHINE), 1);
	if (flight->settings.last_ns && facts.start_ns)
		assert_int_equal(facts.stop_ns - facts.start_ns, flight->settings.last_ns);
	if (flight->settings.last_bytes && facts.start_ns)
		assert_in_range(file_bytes(paths[count - 1]), flight->settings.last_bytes / 2,
				flight->settings.last_bytes * 3 / 2);
	assert_true(now_ns != LOG_NONE || facts.start_ns);
	tape_free(&saved);
}

static void saves_hold_the_last_part(void **state)
{
	(void)state;
	for (uint64_t seed = 1; seed <= seeds / 2; seed++) {
		struct flight flight = { .settings.force = true };
		const struct log_trial trial = { seed, 20000, save, &flight };

		run_whole(&flight.whole, trial);
		if (seed % 2)
			flight.settings.last_bytes = 64 << 10;
		else
			flight.settings.last_ns = time_in(&flight.whole, LOG_TASK, 0, LOG_NONE) /
						  tape_count(&flight.whole, LOG_TASK) * 20;
		assert_int_equal(log_output_open(&flight.output, "last.gz", &flight.settings), 0);
		log_trial_run(&trial, log_output_sink(flight.output));
		save(&flight, LOG_NONE);
		assert_int_equal(log_output_close(flight.output), 0);
		log_output_free(flight.output);
		tape_free(&flight.whole);
	}
}

static void every_cut_is_repaired(void **state)
{
	size_t tasks_before = LOG_NONE;
	struct log_sink *sink;
	uint64_t bytes;
	struct tape tape;

	(void)state;
	assert_int_equal(log_writer_open(&sink, "cut.gz", true, NULL), 0);
	log_trial_run(&(struct log_trial){ .seed = 3, .steps = 1500 }, sink);
	assert_int_equal(log_close(sink), 0);
	bytes = file_bytes("cut.gz");
	log_trial_load(&tape, "cut.gz", NULL);
	tasks_before = tape_count(&tape, LOG_TASK);
	tape_free(&tape);
	/* Every byte of the trailer and of the gzip header, and a sample between. */
	for (uint64_t left = bytes; left--;) {
		struct log_facts facts = { 0 };

		if (left > 24 && left < bytes - 24 && left % (1 + 600 / seeds))
			continue;
		assert_int_equal(truncate("cut.gz", (off_t)left), 0);
		rewrite("cut.gz", "mended.gz", (struct log_rewrite){ .repair = true });
		load_valid(&tape, "mended.gz", &facts);
		assert_true(facts.repaired);
		assert_non_null(strstr(facts.missing, "is missing"));
		assert_in_range(tape_count(&tape, LOG_TASK), left >= bytes - 8 ? tasks_before : 0,
				tasks_before);
		tasks_before = tape_count(&tape, LOG_TASK);
		tape_free(&tape);
	}
	assert_int_equal(tasks_before, 0);
}

static void conversions_keep_the_rules(void **state)
{
	struct tape whole, old, back;

	(void)state;
	run_whole(&whole, (struct log_trial){ .seed = 2, .steps = 9000 });
	assert_int_equal(tape_save(&whole, "new.gz"), 0);
	assert_true(tape_count(&whole, LOG_MAKE_VALID) && tape_count(&whole, LOG_FETCH_METADATA));
	for (unsigned int version = LOG_OLDEST_VERSION; version < LOG_NEWEST_VERSION; version++) {
		rewrite("new.gz", "old.gz", (struct log_rewrite){ .version = version });
		rewrite("old.gz", "back.gz", (struct log_rewrite){ .version = LOG_NEWEST_VERSION });
		load_valid(&old, "old.gz", NULL);
		load_valid(&back, "back.gz", NULL);
		assert_int_equal(tape_count(&old, LOG_EXTERNAL_EVENT),
				 tape_count(&whole, LOG_EXTERNAL_EVENT) +
					 tape_count(&whole, LOG_MAKE_VALID) +
					 tape_count(&whole, LOG_FETCH_METADATA));
		assert_int_equal(time_in(&back, LOG_TASK, 0, LOG_NONE),
				 time_in(&whole, LOG_TASK, 0, LOG_NONE));
		tape_free(&old);
		tape_free(&back);
	}
	tape_free(&whole);
}

/* Its clock starts 100 ns after the previous node's. Both nodes wait for a task of node 0. */
static void write_node(const char *path, uint64_t node)
{
	const uint64_t proc = log_proc_id(node, 0), cause = log_event_id(0, 1);
	const uint64_t task = log_event_id(node, 2);
	struct log_sink *sink;

	assert_int_equal(log_writer_open(&sink, path, true, NULL), 0);
	LOG_PUT(sink, LOG_MACHINE, .machine = { .node_id = node, .num_nodes = 2 });
	LOG_PUT(sink, LOG_ZERO_TIME, .zero_time = { 5000 + 100 * (int64_t)node });
	LOG_PUT(sink, LOG_PROC, .proc = { proc, .kind = LOG_PROC_CPU });
	LOG_PUT(sink, LOG_TASK_KIND, .task_kind = { 1, .name = "kind" });
	LOG_PUT(sink, LOG_TASK_VARIANT, .task_variant = { 1, 0, "kind" });
	if (!node)
		LOG_PUT(sink, LOG_TASK, .task = { cause, 1, 0, proc, 0, 0, 0, 50, 0, 0, cause });
	LOG_PUT(sink, LOG_TASK, .task = { task, 1, 0, proc, 60, 60, 60, 900, 0, cause, task });
	assert_int_equal(log_close(sink), 0);
}

static void nodes_share_one_window_and_its_stand_ins(void **state)
{
	const char *const inputs[] = { "0.gz", "1.gz" }, *const outputs[] = { "w0.gz", "w1.gz" };
	const struct log_rewrite job = { inputs,	 outputs,	 2,
					 .window = true, .from_ns = 300, .to_ns = 400 };
	struct tape tapes[2];

	(void)state;
	write_node(inputs[0], 0);
	write_node(inputs[1], 1);
	assert_int_equal(log_rewrite(&job), 0);
	log_trial_load(&tapes[0], outputs[0], NULL);
	log_trial_load(&tapes[1], outputs[1], NULL);
	assert_int_equal(tape_faults(tapes, 2), 0);
	assert_int_equal(time_in(&tapes[0], LOG_TASK, 300, 400), 100);
	assert_int_equal(time_in(&tapes[1], LOG_TASK, 200, 300), 100);
	assert_int_equal(tape_count(&tapes[0], LOG_EXTERNAL_EVENT), 1);
	assert_int_equal(tape_count(&tapes[1], LOG_EXTERNAL_EVENT), 0);
	tape_free(&tapes[0]);
	tape_free(&tapes[1]);
}

static void write_leaping_barriers(const char *path)
{
	struct log_sink *sink;

	assert_int_equal(log_writer_open(&sink, path, true, NULL), 0);
	log_trial_run(&(struct log_trial){ .seed = 1, .steps = 100 }, sink);
	for (uint64_t i = 0; i < 4; i++) {
		const uint64_t id = log_barrier_id(9, i / 2, i % 2 ? LOG_MAX_GENERATION : 1);

		LOG_PUT(sink, LOG_BARRIER_ARRIVAL, .trigger = { id, id, 0, 1 });
	}
	LOG_PUT(sink, LOG_PROC, .proc = { log_proc_id(9, 0), .kind = LOG_PROC_CPU });
	LOG_PUT(sink, LOG_TASK, .task = { 1, 1, 0, log_proc_id(9, 0), .stop = 5, .fevent = 1 });
	assert_int_equal(log_close(sink), 0);
}

static void a_few_arrivals_do_not_become_millions(void **state)
{
	const char *const input = "leap.gz", *const output = "leap.out.gz";
	struct tape tape;

	(void)state;
	write_leaping_barriers(input);
	assert_int_equal(log_rewrite(&(struct log_rewrite){ &input, &output, 1, .window = true }),
			 -EBADMSG);
	assert_int_equal(access(output, F_OK), -1);
	assert_int_equal(truncate(input, (off_t)file_bytes(input) - 1), 0);
	rewrite(input, output, (struct log_rewrite){ .repair = true });
	load_valid(&tape, output, NULL);
	assert_in_range(tape_count(&tape, LOG_BARRIER_ARRIVAL), 0, 100);
	tape_free(&tape);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(windows_are_valid_and_exact),
		cmocka_unit_test(pieces_open_alone_and_add_up),
		cmocka_unit_test(keep_deletes_only_our_older_pieces),
		cmocka_unit_test(saves_hold_the_last_part),
		cmocka_unit_test(every_cut_is_repaired),
		cmocka_unit_test(conversions_keep_the_rules),
		cmocka_unit_test(nodes_share_one_window_and_its_stand_ins),
		cmocka_unit_test(a_few_arrivals_do_not_become_millions),
	};

	if (getenv("LOG_SEEDS"))
		seeds = max_u64(2, strtoull(getenv("LOG_SEEDS"), NULL, 10));
	return cmocka_run_group_tests(tests, log_trial_enter, log_trial_leave);
}
