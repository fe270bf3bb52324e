/* The model as a whole: facts, slow tasks, failures, several nodes, and its size. */
#include <errno.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "log/facts.h"
#include "model/history.h"
#include "support/script.h"
#include "support/simulation.h"

static const struct model_totals no_totals;

static int fire(struct model *model, uint64_t time_ns, uint32_t tid, int type, uint64_t first,
		uint64_t second)
{
	return model_event(model, &(struct event){ time_ns, tid, type, .args = { first, second } });
}

static void the_last_facts_have_the_totals(void **state)
{
	struct model_settings settings = {
		.node = 3, .node_count = 4, .command = "app \xff", .pid = 42
	};
	struct model_totals totals = {
		.fired = 9, .written = 7, .lost = 2, .has_status = true, .wait_status = 9
	};
	struct log_facts facts;
	struct model *model;
	struct tape tape;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &settings), 0);
	assert_int_equal(model_flush(model, 10, &no_totals), 0);
	assert_true(log_get_facts(&tape.tail.items[0], &facts));
	assert_true(facts.provisional);
	assert_int_equal(model_close(model, 20, &totals, NULL), 0);
	assert_true(log_get_facts(&tape.tail.items[0], &facts));
	assert_false(facts.provisional);
	assert_string_equal(facts.command, "app \\xff");
	assert_int_equal(facts.node, 3);
	assert_int_equal(facts.stop_ns, 20);
	assert_int_equal(facts.lost, 2);
	assert_int_equal(facts.exit_signal, 9);
	assert_int_equal(tape_faults(&tape, 1), 0);
	tape_free(&tape);
}

static void note_slow_task(void *context, const struct model_slow_task *task)
{
	fprintf(context, "%s %d %d;", task->name, (int)task->elapsed_ns, task->still_open);
}

static void a_slow_task_is_reported_once(void **state)
{
	char said[64] = "";
	struct model_settings settings = { .slow_task_ns = 100,
					   .slow_task = note_slow_task,
					   .context = fmemopen(said, sizeof(said), "w") };
	struct tape tape;

	(void)state;
	script_run(&tape, &settings,
		   "0 1 task_kind 1 a\n0 1 task_begin 7 1 1\n10 2 task_begin 8 2 2\n"
		   "110 2 task_end 8\n120 2 task_begin 9 3 2\n150 flush\n160 flush\n"
		   "300 2 task_end 9\n400 1 task_end 7\n500 close");
	fclose(settings.context);
	assert_string_equal(said, "a 150 1;kind 3 180 0;");
	tape_free(&tape);
}

static void a_failed_spool_stops_all_writing(void **state)
{
	struct model_settings settings = { .spool_path = "/no/such/folder/log", .limit = 2 };
	struct model *model;
	struct tape tape;
	size_t written;
	int err;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &settings), 0);
	err = fire(model, 1, 1, PROFTRACE_PROBE_TASK_BEGIN, 7, 0);
	for (int i = 0; i < 6 && !err; i++)
		err = fire(model, 2 + i, 1, PROFTRACE_PROBE_WAIT_BEGIN + i % 2, 7, 9);
	assert_int_equal(err, -ENOENT);
	written = tape.body.count;
	assert_int_equal(model_flush(model, 10, &no_totals), -ENOENT);
	assert_int_equal(model_close(model, 20, &no_totals, NULL), -ENOENT);
	assert_int_equal(tape.body.count + tape.tail.count, written);
	tape_free(&tape);
}

/* Node 0 spawns a task on node 1 and waits for it. Both use one barrier, effect and instance. */
static void ranks_are_valid_alone_and_together(void **state)
{
	static const char *const own[] = {
		"10 1 task_create 0x8000000000100001 1 0\n11 1 wait_begin 0 0x8000000000100001\n"
		"30 1 wait_end 0 0x8000000000100001\n",
		"15 1 task_begin 0x8000000000100001 1 0x1d00010000000001\n"
		"25 1 task_end 0x8000000000100001\n",
	};
	struct tape tapes[2];

	(void)state;
	for (uint32_t node = 0; node < 2; node++) {
		char script[1024];

		snprintf(
			script, sizeof(script),
			"0 1 node %u 2 1\n0 1 task_kind 1 a\n0 1 processor 0x1d00010000000001 2\n%s"
			"31 1 barrier_arrive 0x2000000000100005 0x2000000000100000 5 0\n"
			"32 1 fetch_metadata 0x8000000000200001 0x4000000000000001\n"
			"33 1 effect_done 0x8000000000200001\n"
			"34 1 wait_begin 0 0x2000000000100007\n35 1 wait_end 0 0x2000000000100007\n"
			"50 close",
			node, own[node]);
		script_run(&tapes[node], &(struct model_settings){ .node = node, .node_count = 2 },
			   script);
		assert_int_equal(tape_faults(&tapes[node], 1), 0);
	}
	assert_int_equal(tape_faults(tapes, 2), 0);
	for (size_t node = 0; node < 2; node++) {
		char *shown = script_show(&tapes[node]);

		assert_non_null(
			strstr(shown, node ? "task 'a' p1 15 15 15 25 - - 0x8000000000100001" :
					     " wait 11 30 30 0x8000000000100001"));
		free(shown);
		tape_free(&tapes[node]);
	}
}

static void a_tail_stays_small_with_many_tasks_open(void **state)
{
	const uint64_t tasks = 50000;
	struct model *model;
	struct tape tape;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &(struct model_settings){ 0 }), 0);
	for (uint64_t id = 1; id <= tasks; id++) {
		assert_int_equal(fire(model, 2 * id, 1, PROFTRACE_PROBE_TASK_BEGIN, id, 0), 0);
		assert_int_equal(
			fire(model, 2 * id + 1, 1, PROFTRACE_PROBE_WAIT_BEGIN, id, tasks + id), 0);
	}
	assert_int_equal(model_flush(model, 3 * tasks, &no_totals), 0);
	assert_int_equal(tape_count(&tape, LOG_TASK), 4096);
	assert_int_equal(tape_faults(&tape, 1), 0);
	assert_int_equal(model_close(model, 3 * tasks, &no_totals, NULL), 0);
	assert_int_equal(tape_count(&tape, LOG_TASK), tasks);
	tape_free(&tape);
}

static void a_lasting_tail_has_the_waits_after_the_horizon(void **state)
{
	struct model *model;
	struct tape tape;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &(struct model_settings){ .limit = 4 }), 0);
	assert_int_equal(fire(model, 1, 1, PROFTRACE_PROBE_TASK_BEGIN, 7, 0), 0);
	for (uint64_t wait = 1; wait <= 40; wait++) {
		assert_int_equal(fire(model, 10 * wait, 1, PROFTRACE_PROBE_WAIT_BEGIN, 7, 9), 0);
		assert_int_equal(fire(model, 10 * wait + 5, 1, PROFTRACE_PROBE_WAIT_END, 7, 9), 0);
		if (wait % 20)
			continue;
		/* The first nine have ended by then, and eight of them fill two pages. */
		tape.sink.horizon_ns = 100;
		tape.sink.wants_detail = true;
		assert_int_equal(model_flush(model, 10 * wait + 6, &no_totals), 0);
		assert_int_equal(tape_count(&tape, LOG_TASK_WAIT), wait - 8);
		assert_int_equal(tape_faults(&tape, 1), 0);
	}
	assert_int_equal(model_close(model, 500, &no_totals, NULL), 0);
	assert_int_equal(tape_count(&tape, LOG_TASK_WAIT), 32);
	tape_free(&tape);
}

/* Each of these would overflow the stack if it were followed by recursion. */
static void long_chains_fire_and_are_abandoned(void **state)
{
	const uint64_t length = 100000;
	struct model *model;
	struct tape tape;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &(struct model_settings){ 0 }), 0);
	for (uint64_t id = 1; id <= 2 * length; id++)
		if (id != length)
			assert_int_equal(
				fire(model, id, 1, PROFTRACE_PROBE_EVENT_TRIGGER, id, id + 1), 0);
	assert_int_equal(fire(model, 0, 1, PROFTRACE_PROBE_EVENT_TRIGGER, length, 0), 0);
	assert_int_equal(tape_count(&tape, LOG_TRIGGER), length);
	assert_int_equal(model_close(model, 0, &no_totals, NULL), 0);
	assert_int_equal(tape_count(&tape, LOG_TRIGGER), 2 * length);
	assert_int_equal(tape_faults(&tape, 1), 0);
	tape_free(&tape);
}

static void a_model_with_few_events_is_small(void **state)
{
	size_t before = mallinfo2().uordblks;
	struct model *model;
	struct tape tape;

	(void)state;
	tape_init(&tape);
	assert_int_equal(model_open(&model, &tape.sink, &(struct model_settings){ 0 }), 0);
	for (uint64_t i = 2; i < 20; i++)
		assert_int_equal(fire(model, i, 1, PROFTRACE_PROBE_TASK_BEGIN + i % 2, i / 2, 0),
				 0);
	assert_in_range(mallinfo2().uordblks - before, 0, 32768);
	model_discard(model);
	tape_free(&tape);
}

static void the_history_has_exactly_the_latest_ids(void **state)
{
	enum {
		LIMIT = 64,
		IDS = 200
	};
	struct history history = { .limit = LIMIT };
	uint64_t added_at[IDS] = { 0 }, random = 1;

	(void)state;
	for (uint64_t step = 1; step < 100000; step++) {
		uint64_t id = simulation_random(&random, step % 1000 < 500 ? IDS : 3);
		const struct history_entry *entry;

		history_add(&history, id * 1000 + 1)->value = added_at[id] = step;
		id = simulation_random(&random, IDS);
		entry = history_find(&history, id * 1000 + 1);
		assert_int_equal(entry ? entry->value : 0,
				 step - added_at[id] < LIMIT ? added_at[id] : 0);
	}
	history_clear(&history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_facts_have_the_totals),
		cmocka_unit_test(a_slow_task_is_reported_once),
		cmocka_unit_test(a_failed_spool_stops_all_writing),
		cmocka_unit_test(ranks_are_valid_alone_and_together),
		cmocka_unit_test(a_tail_stays_small_with_many_tasks_open),
		cmocka_unit_test(a_lasting_tail_has_the_waits_after_the_horizon),
		cmocka_unit_test(long_chains_fire_and_are_abandoned),
		cmocka_unit_test(a_model_with_few_events_is_small),
		cmocka_unit_test(the_history_has_exactly_the_latest_ids),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
