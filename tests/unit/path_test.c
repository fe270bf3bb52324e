/* The critical path, its causes and the replays, on graphs with known answers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/replay.h"
#include "support/sketch.h"

static struct sketch sketch;
static struct sketch *const s = &sketch;
static const struct report *const report = &sketch.report;

static int begin(void **state)
{
	(void)state;
	sketch_node(s, 0, 0);
	return 0;
}

static int end(void **state)
{
	(void)state;
	sketch_free(s);
	return 0;
}

/* Each step as "type:name:length", in order. */
static void assert_path(const char *expected)
{
	char text[1024] = "";
	path_steps steps;

	sketch_analyse(s);
	assert_int_equal(path_collect(&s->profile, &steps), 0);
	for (size_t i = 0; i < steps.count; i++)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s:%s:%d",
			 i ? " " : "", path_step_type(&s->profile, &steps.items[i]),
			 profile_item_name(&s->profile, steps.items[i].item),
			 (int)(steps.items[i].stop - steps.items[i].start));
	VEC_FREE(&steps);
	assert_string_equal(text, expected);
}

static void assert_finding(size_t rank, enum cause cause, uint64_t ns, const char *subject)
{
	assert_true(rank < report->finding_count);
	assert_string_equal(cause_name(report->findings[rank].cause), cause_name(cause));
	assert_int_equal(report->findings[rank].ns, ns);
	assert_string_equal(report->findings[rank].subject, subject);
}

static uint64_t predict(const char *kind, double factor)
{
	static struct what_if change;

	change = (struct what_if){ kind, factor };
	assert_int_equal(report_predict(&s->report, &change, 1), 0);
	return report->predicted_ns;
}

static void a_diamond_follows_its_longer_side(void **state)
{
	(void)state;
	TASK(s, 1, "top", .stop = 100);
	TASK(s, 2, "long", .ready = 100, .start = 110, .stop = 510, .after = 1);
	TASK(s, 3, "short", .cpu = 1, .ready = 100, .start = 105, .stop = 405, .after = 1);
	LOG_PUT(s->log, LOG_MERGER, .merger = { 9, MAIN(0), 0, 3, 2, 0, 0 });
	TASK(s, 4, "bottom", .cpu = 1, .ready = 510, .start = 530, .stop = 600, .after = 9);
	assert_path("task:top:100 queued:long:10 task:long:400 queued:bottom:20 task:bottom:70");
	assert_int_equal(report->work_ns, 870);
	assert_int_equal(report->span_ns, 570);
	assert_finding(0, CAUSE_SERIAL_CHAIN, 570, "long");
	assert_int_equal(predict("long", 1), 600);
	assert_int_equal(predict("short", 0.5), 600);
	/* The other side takes over, so halving gains only 105 of 200. */
	assert_int_equal(predict("LONG", 0.5), 495);
	assert_int_equal(predict("short", 2), 795);
}

static void a_wait_leads_through_effects_copies_and_triggers(void **state)
{
	(void)state;
	TASK(s, 1, "outer", .stop = 1000);
	LOG_PUT(s->log, LOG_MAKE_VALID, .make_valid = { 2, 1, 0, 50, 300 });
	COPY(s, 4096, 3, .create = 60, .ready = 300, .start = 320, .stop = 500, .after = 2,
	     .creator = 1);
	TASK(s, 4, "inner", .create = 70, .ready = 500, .start = 500, .stop = 950, .after = 3,
	     .creator = 1, .cpu = 1);
	LOG_PUT(s->log, LOG_FETCH_METADATA, .fetch_metadata = { 5, 4, 7, 600, 800 });
	LOG_PUT(s->log, LOG_TRIGGER, .trigger = { 6, 4, 5, 610 });
	sketch_wait(s, 1, 100, 800, 830, 6);
	assert_path("task:outer:50 make_valid:make_valid:250 queued:copy:20 copy:copy:180 "
		    "task:inner:100 "
		    "fetch_metadata:fetch_metadata:200 queued:outer:30 task:outer:170");
	assert_int_equal(report->span_ns, 950);
	assert_int_equal(report->work_ns, 270 + 450);
	assert_int_equal(predict("make_valid", 0), 760);
	assert_int_equal(report->workers[1].idle_ns[IDLE_NOT_CREATED], 70);
	assert_int_equal(report->workers[1].idle_ns[IDLE_EFFECT], 230);
	assert_int_equal(report->workers[1].idle_ns[IDLE_COPY], 200);
	assert_int_equal(report->workers[1].idle_ns[IDLE_FINISHED], 50);
	assert_int_equal(report->workers[0].idle_ns[IDLE_TASK], 100);
	assert_int_equal(report->workers[0].idle_ns[IDLE_STARTING], 30);
}

static void a_barrier_waits_for_its_last_arrival_and_the_generation_before(void **state)
{
	uint64_t first = log_barrier_id(0, 1, 1);

	(void)state;
	TASK(s, 1, "early", .stop = 100);
	TASK(s, 2, "late", .cpu = 1, .stop = 400);
	LOG_PUT(s->log, LOG_BARRIER_ARRIVAL, .trigger = { first + 1, 1, 0, 90 });
	LOG_PUT(s->log, LOG_BARRIER_ARRIVAL, .trigger = { first, 2, 0, 300 });
	LOG_PUT(s->log, LOG_BARRIER_ARRIVAL, .trigger = { first, 1, 0, 80 });
	TASK(s, 3, "next", .ready = 300, .start = 300, .stop = 500, .after = first + 1);
	assert_path("task:late:300 task:next:200");
	assert_int_equal(predict("late", 0.1), 300);
}

static void a_wide_merge_takes_its_last_input_and_a_queue_its_first(void **state)
{
	(void)state;
	for (uint64_t i = 1; i <= 6; i++)
		TASK(s, i, i == 5 ? "slowest" : "part", .cpu = i, .stop = i == 5 ? 200 : 10 * i);
	LOG_PUT(s->log, LOG_MERGER, .merger = { 10, MAIN(0), 0, 1, 2, 3, 4 });
	LOG_PUT(s->log, LOG_MERGER, .merger = { 10, MAIN(0), 0, 5, 6, 0, 0 });
	TASK(s, 7, "loser", .cpu = 7, .stop = 450);
	LOG_PUT(s->log, LOG_COMPLETION_QUEUE, .merger = { 11, MAIN(0), 0, 7, 10, 0, 0 });
	TASK(s, 8, "last", .ready = 200, .start = 200, .stop = 500, .after = 11);
	assert_path("task:slowest:200 task:last:300");
	assert_int_equal(report->span_ns, 500);
}

static void a_missing_edge_is_named_and_not_explained(void **state)
{
	(void)state;
	TASK(s, 1, "first", .stop = 50);
	TASK(s, 2, "orphan", .create = 200, .start = 200, .stop = 300, .orphan = true);
	TASK(s, 3, "stuck", .create = 250, .ready = 700, .start = 710, .stop = 1000, .after = 77,
	     .creator = 2);
	assert_path("unknown:orphan:200 task:orphan:50 unknown:stuck:450 queued:stuck:10 "
		    "task:stuck:290");
	assert_finding(0, CAUSE_UNKNOWN, 650, "stuck");
	assert_int_equal(report->blame.breaks[0].reason, PATH_NO_PRODUCER);
	assert_int_equal(report->blame.breaks[1].reason, PATH_NO_CREATOR);
	assert_false(report_trusts_span(report));
}

static void cycles_end_the_path(void **state)
{
	(void)state;
	LOG_PUT(s->log, LOG_MERGER, .merger = { 8, MAIN(0), 0, 9, 0, 0, 0 });
	LOG_PUT(s->log, LOG_MERGER, .merger = { 9, MAIN(0), 0, 8, 2, 0, 0 });
	TASK(s, 3, "early", .stop = 10);
	TASK(s, 1, "hen", .create = 100, .start = 100, .stop = 100, .after = 9, .creator = 2);
	TASK(s, 2, "egg", .create = 100, .start = 100, .stop = 100, .after = 1, .creator = 1);
	sketch_analyse(s);
	assert_int_equal(s->profile.cyclic_edges, 1);
	assert_int_equal(report->blame.breaks[0].reason, PATH_CYCLE);
	assert_int_equal(report->blame.cause_ns[CAUSE_UNKNOWN], 100);
}

static void a_cause_after_its_effect_costs_only_its_own_step(void **state)
{
	(void)state;
	TASK(s, 1, "parent", .stop = 1000);
	sketch_wait(s, 1, 600, 900, 900, 2);
	TASK(s, 2, "child", .create = 500, .ready = 700, .start = 700, .stop = 900, .after = 1,
	     .creator = 1);
	assert_path("task:parent:500 unknown:child:200 task:child:200 task:parent:100");
	assert_int_equal(report->blame.breaks[0].reason, PATH_LATE_CAUSE);
}

static void a_task_blocked_to_the_end_does_not_end_the_run(void **state)
{
	(void)state;
	TASK(s, 1, "blocked", .stop = 5000, .marks = LOG_MARK_CUT_SHORT);
	sketch_wait(s, 1, 10, 5000, 5000, 77);
	TASK(s, 2, "work", .create = 5, .start = 10, .stop = 100, .creator = 1);
	assert_path("task:blocked:5 queued:work:5 task:work:90");
	assert_int_equal(predict("work", 1), 100);
}

static void legions_own_tasks_are_not_the_programs(void **state)
{
	(void)state;
	TASK(s, 1, "Legion: Scheduler", .start = 10, .stop = 80);
	TASK(s, 2, "solve", .ready = 80, .start = 80, .stop = 100, .after = 1);
	sketch_analyse(s);
	assert_int_equal(report->task_count, 1);
	assert_finding(0, CAUSE_RUNTIME, 70, "Legion: Scheduler");
}

/* One chain, stalled for 800 in each of three ways. */
static void a_slow_copy_is_the_cause(void **state)
{
	(void)state;
	TASK(s, 1, "link", .stop = 100);
	COPY(s, 1600, 2, .ready = 100, .start = 100, .stop = 900, .after = 1);
	TASK(s, 3, "link", .ready = 900, .start = 900, .stop = 1000, .after = 2);
	sketch_analyse(s);
	assert_finding(0, CAUSE_COPY, 800, "copy");
	assert_finding(1, CAUSE_SERIAL_CHAIN, 200, "link");
	assert_int_equal(tally_bandwidth(&report->stats.channels[s->profile.items.items[2].row]),
			 2 * NS_PER_S);
}

static void a_busy_worker_is_the_cause(void **state)
{
	(void)state;
	TASK(s, 1, "link", .cpu = 1, .stop = 100);
	TASK(s, 2, "hog", .stop = 900);
	TASK(s, 3, "link", .ready = 100, .start = 900, .stop = 1000, .after = 1);
	sketch_analyse(s);
	assert_finding(0, CAUSE_BUSY_PROCESSOR, 800, "hog");
	assert_finding(1, CAUSE_IMBALANCE, 400, "CPU 0");
	assert_int_equal(report->workers[1].idle_ns[IDLE_ELSEWHERE], 800);
	assert_int_equal(report->span_ns, 900);
	assert_int_equal(predict("hog", 0.5), 550);
	assert_int_equal(report->rebalanced_ns, 450);
}

static void a_competing_process_is_the_cause(void **state)
{
	(void)state;
	TASK(s, 1, "link", .stop = 900);
	sketch_call(s, 1, LOG_CLASS_PREEMPTED, LOG_PREEMPTED_PREFIX "cc1", 10, 410);
	sketch_call(s, 1, LOG_CLASS_PREEMPTED, LOG_PREEMPTED_PREFIX "cc1", 450, 850);
	TASK(s, 2, "link", .ready = 900, .start = 900, .stop = 1000, .after = 1);
	sketch_call(s, 2, LOG_CLASS_BLOCKED, LOG_BLOCKED_TEXT, 910, 940);
	sketch_analyse(s);
	assert_finding(0, CAUSE_PREEMPTED, 800, "cc1");
	assert_finding(1, CAUSE_SERIAL_CHAIN, 170, "link");
	assert_finding(2, CAUSE_BLOCKED, 30, LOG_BLOCKED_TEXT);
}

static void tiny_tasks_are_the_cause(void **state)
{
	(void)state;
	for (uint64_t i = 0; i < 200; i++)
		TASK(s, i + 1, "tiny", .start = 1000 * i, .stop = 1000 * i + 100);
	sketch_analyse(s);
	assert_finding(0, CAUSE_SMALL_TASKS, 199 * 900, "");
}

static void uneven_load_shows_without_dependencies(void **state)
{
	(void)state;
	for (uint64_t i = 0; i < 10; i++)
		TASK(s, i + 1, "part", .create = 100 * i, .start = 100 * i, .stop = 100 * i + 100,
		     .orphan = true);
	TASK(s, 20, "part", .cpu = 1, .stop = 200, .orphan = true);
	sketch_analyse(s);
	assert_finding(0, CAUSE_UNKNOWN, 900, "part");
	assert_finding(1, CAUSE_IMBALANCE, 400, "CPU 0");
}

static uint64_t below(uint64_t bound)
{
	return (uint64_t)random() % bound;
}

/* The span is worked out alongside, by plain dynamic programming. */
static void random_graphs_have_their_span_and_replay_exactly(void **state)
{
	for (unsigned int seed = 0; seed < 100; seed++) {
		uint64_t stop[65] = { 0 };
		uint64_t depth[65] = { 0 };
		uint64_t free_at[3] = { 0 };
		uint64_t span = 0;

		srandom(seed);
		for (uint64_t id = 1; id < ARRAY_SIZE(stop); id++) {
			uint64_t a = below(id);
			uint64_t b = below(id);
			uint64_t cpu = below(3);
			uint64_t ns = below(4) * below(50);
			uint64_t ready = max_u64(stop[a], stop[b]);
			uint64_t start = max_u64(ready, free_at[cpu]) + below(3);

			free_at[cpu] = stop[id] = start + ns;
			depth[id] = max_u64(depth[a], depth[b]) + ns;
			span = max_u64(span, depth[id]);
			LOG_PUT(s->log, LOG_MERGER, .merger = { 100 + id, MAIN(0), 0, a, b, 0, 0 });
			TASK(s, id, "any", cpu, .create = 0, ready, start, stop[id], 100 + id);
		}
		sketch_analyse(s);
		assert_int_equal(report->span_ns, span);
		assert_int_equal(report->blame.break_count, 0);
		assert_int_equal(predict("any", 1), report->length_ns);
		end(state);
		begin(state);
	}
	sketch_analyse(s);
}

static void scrambled_logs_still_add_up(void **state)
{
	for (unsigned int seed = 0; seed < 300; seed++) {
		uint8_t bytes[1500];

		srandom(seed);
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = below(256);
		if (!seed)
			sketch_analyse(s);
		end(state);
		sketch_scramble(s, bytes, sizeof(bytes));
		sketch_analyse(s);
		assert_true(s->profile.items.count > 0);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_diamond_follows_its_longer_side),
		TEST(a_wait_leads_through_effects_copies_and_triggers),
		TEST(a_barrier_waits_for_its_last_arrival_and_the_generation_before),
		TEST(a_wide_merge_takes_its_last_input_and_a_queue_its_first),
		TEST(a_missing_edge_is_named_and_not_explained),
		TEST(cycles_end_the_path),
		TEST(a_task_blocked_to_the_end_does_not_end_the_run),
		TEST(a_cause_after_its_effect_costs_only_its_own_step),
		TEST(legions_own_tasks_are_not_the_programs),
		TEST(a_slow_copy_is_the_cause),
		TEST(a_busy_worker_is_the_cause),
		TEST(a_competing_process_is_the_cause),
		TEST(tiny_tasks_are_the_cause),
		TEST(uneven_load_shows_without_dependencies),
		TEST(random_graphs_have_their_span_and_replay_exactly),
		TEST(scrambled_logs_still_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
