/* Statistics, the clocks of several nodes, and comparisons, on logs with known answers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/compare.h"
#include "support/sketch.h"

#define US NS_PER_US
#define MS NS_PER_MS

static const struct kind_stats *stats_of(const struct sketch *s, const char *name)
{
	size_t i = 0;

	while (i < s->profile.kinds.count && strcmp(s->profile.kinds.items[i].name, name))
		i++;
	assert_true(i < s->profile.kinds.count);
	return &s->report.stats.kinds[i];
}

static char *page_of(const struct sketch *s)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(report_print_page(&s->report, out, false), 0);
	fclose(out);
	return text;
}

static int compare_values(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void percentiles_equal_those_of_a_sort(void **state)
{
	(void)state;
	srandom(1);
	for (size_t count = 1; count < 300; count++) {
		uint64_t values[300];
		struct percentiles found;

		for (size_t i = 0; i < count; i++)
			values[i] = random() % (count % 3 ? 1000 : 3);
		found = percentiles_of(values, count);
		qsort(values, count, sizeof(*values), compare_values);
		assert_int_equal(found.min, values[0]);
		assert_int_equal(found.p25, values[(count + 3) / 4 - 1]);
		assert_int_equal(found.p50, values[(count + 1) / 2 - 1]);
		assert_int_equal(found.p90, values[count - count / 10 - 1]);
		assert_int_equal(found.p99, values[count - count / 100 - 1]);
		assert_int_equal(found.max, values[count - 1]);
	}
}

static void loss_and_clipping_are_never_shown_as_measured(void **state)
{
	struct sketch s = { 0 };
	char *page;

	(void)state;
	sketch_node(&s, 0, 0);
	TASK(&s, 1, "work", .ready = 5, .start = 20, .stop = 120);
	sketch_wait(&s, 1, 30, 60, 70, 9);
	TASK(&s, 2, "work", .start = 200, .stop = 5200, .marks = LOG_MARK_END_LOST);
	sketch_call(&s, MAIN(0), LOG_CLASS_LOSS, LOG_LOSS_TEXT, 300, 5200);
	log_put_facts(s.log, &(struct log_facts){
				     .has_events = true, .fired = 10, .written = 7, .lost = 3 });
	sketch_analyse(&s);
	assert_int_equal(stats_of(&s, "work")->count, 2);
	assert_int_equal(stats_of(&s, "work")->running_ns, 5060);
	assert_int_equal(stats_of(&s, "work")->waiting_ns, 40);
	assert_int_equal(stats_of(&s, "work")->clipped_ns, 5000);
	assert_int_equal(stats_of(&s, "work")->running.max, 60);
	assert_int_equal(stats_of(&s, "work")->queued.max, 15);
	assert_int_equal(s.report.blame.clipped_ns, 5000);
	assert_int_equal(s.profile.losses.count, 1);
	page = page_of(&s);
	assert_true(strstr(page, "LOST  3 of 10 events (30%)") < strstr(page, "Findings"));
	assert_non_null(strstr(page, "LOST  3 of 10 events (30%)"));
	assert_non_null(strstr(page, "(clipped)"));
	free(page);
	sketch_free(&s);
}

static void memories_calls_and_wait_sites_are_counted(void **state)
{
	struct sketch s = { 0 };
	uint64_t memory = log_mem_id(0, 0);
	uint64_t live;
	char *page;

	(void)state;
	sketch_node(&s, 0, 0);
	live = log_mark_operation(&s.marker, LOG_MARK_CUT_SHORT);
	TASK(&s, 1, "work", .stop = 1000);
	LOG_PUT(s.log, LOG_INSTANCE, .instance = { 11, 1, memory, 100, 1, 0, 0, 500, 1 });
	LOG_PUT(s.log, LOG_INSTANCE, .instance = { 12, 2, memory, 30, live, 100, 100, 1000, 1 });
	/* It takes the place of the first, at the same moment. */
	LOG_PUT(s.log, LOG_INSTANCE, .instance = { 13, 3, memory, 90, 1, 200, 500, 900, 1 });
	sketch_call(&s, 1, LOG_CLASS_RANGE, "inner", 20, 50);
	sketch_call(&s, 1, LOG_CLASS_RANGE, "outer", 10, 110);
	LOG_PUT(s.log, LOG_BACKTRACE,
		.backtrace = { 5, "\033[32mfetch\033[0m at halo.c:12\nmain" });
	for (uint64_t i = 1; i <= 3; i++) {
		sketch_wait(&s, 1, 200 * i, 210 * i, 210 * i, 20 + i);
		if (i != 2)
			LOG_PUT(s.log, LOG_EVENT_WAIT, .event_wait = { 0, 1, 20 + i, 0, 5 });
	}
	sketch_analyse(&s);
	assert_int_equal(s.report.stats.memories[0].peak_bytes, 130);
	assert_int_equal(s.report.stats.memories[0].peak_at, 100);
	assert_int_equal(s.report.stats.memories[0].live_bytes, 30);
	assert_int_equal(stats_of(&s, "outer")->self_ns, 70);
	assert_int_equal(stats_of(&s, "work")->self_ns, 1000 - 100 - 60);
	page = page_of(&s);
	assert_non_null(strstr(page, "40 ns in 2 waits; the longest, 30 ns, in 'work'\n"
				     "      fetch at halo.c:12\n      main\n"));
	free(page);
	sketch_free(&s);
}

static void only_instances_that_outlast_the_log_are_live(void **state)
{
	static const struct {
		unsigned int marks;
		uint64_t bytes, ready, destroy;
	} instances[] = {
		{ LOG_MARK_CLIPPED, 100, 0, 200 },
		{ LOG_MARK_END_LOST, 200, 300, 400 },
		{ LOG_MARK_CLIPPED, 7, 500, 1000 },
	};
	struct sketch s = { 0 };

	(void)state;
	sketch_node(&s, 0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(instances); i++) {
		uint64_t op = log_mark_operation(&s.marker, instances[i].marks);

		LOG_PUT(s.log, LOG_INSTANCE,
			.instance = { 11 + i, 1 + i, log_mem_id(0, 0), instances[i].bytes, op, 0,
				      instances[i].ready, instances[i].destroy, MAIN(0) });
	}
	log_put_facts(s.log, &(struct log_facts){ .window = true, .stop_ns = 1000 });
	sketch_analyse(&s);
	assert_int_equal(s.report.stats.memories[0].peak_bytes, 200);
	assert_int_equal(s.report.stats.memories[0].live_bytes, 7);
	sketch_free(&s);
}

static void deps_are_asked_for_only_where_they_are_missing(void **state)
{
	(void)state;
	for (int has_deps = 0; has_deps < 2; has_deps++) {
		struct sketch s = { 0 };

		sketch_node(&s, 0, 0);
		TASK(&s, 1, "work", .stop = 10, .orphan = !has_deps);
		TASK(&s, 2, "work", .create = 990, .start = 990, .stop = 1000, .orphan = true);
		log_put_facts(s.log, &(struct log_facts){ .has_events = true });
		sketch_analyse(&s);
		assert_int_equal(s.report.findings[0].cause, CAUSE_UNKNOWN);
		assert_int_equal(!strstr(s.report.findings[0].text, "`deps`"), has_deps);
		sketch_free(&s);
	}
}

static void a_log_that_begins_late_is_questioned(void **state)
{
	struct sketch s = { 0 };

	(void)state;
	for (uint64_t node = 0; node < 2; node++) {
		sketch_node(&s, (int64_t)(node * NS_PER_S), 0);
		TASK(&s, node + 1, "work", .stop = MS);
		log_put_facts(s.log, &(struct log_facts){ .has_events = true });
	}
	sketch_analyse(&s);
	assert_string_equal(s.report.findings[0].text,
			    "The logs do not explain 1.00 s: 'main' has no recorded creator. It "
			    "began later than the run; check that these logs belong together.");
	sketch_free(&s);
}

static void a_cut_table_keeps_its_largest_rows(void **state)
{
	struct sketch s = { 0 };
	char *page;

	(void)state;
	sketch_node(&s, 0, 0);
	for (uint64_t i = 1; i <= 12; i++) {
		uint64_t memory = log_mem_id(0, i);

		LOG_PUT(s.log, LOG_MEM, .mem = { memory, LOG_MEM_SYSTEM, 0 });
		LOG_PUT(s.log, LOG_INSTANCE, .instance = { 100 + i, i, memory, i, 1, 0, 0, 9, 1 });
		LOG_PUT(s.log, LOG_FILL, .fill = { .size = 8, .stop = i, .fevent = i });
		LOG_PUT(s.log, LOG_FILL_INST, .fill_inst = { .dst_mem = memory, .fevent = i });
	}
	sketch_analyse(&s);
	page = page_of(&s);
	assert_non_null(strstr(page, "live at the end\n  System 12 "));
	assert_non_null(strstr(page, "per second\n  Fills to System 12 "));
	assert_null(strstr(page, "System 2 "));
	free(page);
	sketch_free(&s);
}

/* A token goes round the nodes: 1 ms of work, then 100 us to the next node and 20 us back to 0. */
static void write_ring(struct sketch *s, size_t nodes, uint64_t hops, const int64_t *skews)
{
	for (size_t node = 0; node < nodes; node++) {
		/* Each log starts at another moment, and knows that from its own, wrong, clock. */
		sketch_node(s, 1000 * MS + node * MS, skews[node] - (int64_t)(node * MS));
		for (uint64_t hop = node; hop < hops; hop += nodes) {
			uint64_t start = 20 * MS + hop * (MS + 100 * US) - hop / nodes * 80 * US;

			TASK(s, hop + 1, "pass", .create = 20 * MS, .start = start,
			     .stop = start + MS, .after = hop);
		}
	}
	sketch_analyse(s);
	assert_int_equal(s->profile.backward_edges, 0);
	for (uint32_t i = 0; i < s->profile.items.count; i++)
		assert_true(
			profile_cause(&s->profile, s->profile.items.items[i].precondition).time <=
			s->profile.items.items[i].start);
}

static void rows_of_threads_are_numbered_from_one(void **state)
{
	const uint64_t proc = log_proc_id(0, LOG_FIRST_THREAD_INDEX + 1);
	struct sketch s = { 0 };
	char *page;

	(void)state;
	sketch_node(&s, 0, 0);
	TASK(&s, .id = 1, .name = "solve", .cpu = LOG_FIRST_THREAD_INDEX + 2, .start = MS,
	     .stop = 2 * MS);
	LOG_PUT(s.log, LOG_PROC, .proc = { .proc_id = proc, .kind = LOG_PROC_EXTERNAL });
	LOG_PUT(s.log, LOG_TASK,
		.task = { .op_id = 2, .proc_id = proc, .start = MS, .stop = 2 * MS, .fevent = 2 });
	sketch_analyse(&s);
	page = page_of(&s);
	assert_non_null(strstr(page, "Thread 1 "));
	assert_non_null(strstr(page, "CPU 2050 "));
	free(page);
	sketch_free(&s);
}

static void a_skew_is_corrected_within_its_bound(void **state)
{
	const int64_t skews[][3] = { { 0, -5 * MS, 0 }, { 0, 5 * MS, -3 * MS }, { 0, 0, 0 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(skews); i++) {
		struct sketch s = { 0 };

		write_ring(&s, 3, 9, skews[i]);
		for (size_t node = 1; node < 3; node++) {
			const struct profile_node *clock = &s.profile.nodes.items[node];

			assert_in_range(clock->correction_error_ns, 1, 220 * US);
			assert_in_range(llabs(clock->correction_ns + skews[i][node]), 0,
					skews[i][1] ? clock->correction_error_ns : 0);
		}
		assert_int_equal(s.report.blame.cause_ns[CAUSE_SERIAL_CHAIN], 9 * MS);
		sketch_free(&s);
	}
}

static void the_correction_is_printed(void **state)
{
	struct sketch s = { 0 };
	char *page;

	(void)state;
	write_ring(&s, 2, 4, (const int64_t[]){ 0, -5 * MS });
	/* Anything from 100 us less to 20 us more than 5 ms would do. */
	assert_int_equal(s.profile.nodes.items[1].correction_ns, 4960 * US);
	page = page_of(&s);
	assert_non_null(strstr(page, "+4.96 ms      60.0 us"));
	free(page);
	sketch_free(&s);
}

static void edges_in_one_direction_give_no_bound(void **state)
{
	struct sketch s = { 0 };

	(void)state;
	write_ring(&s, 2, 2, (const int64_t[]){ 0, -5 * MS });
	assert_int_equal(s.profile.nodes.items[1].correction_ns, 4900 * US);
	assert_int_equal(s.profile.nodes.items[1].correction_error_ns, UINT64_MAX);
	sketch_free(&s);
}

static void contradictory_edges_are_reported(void **state)
{
	struct sketch s = { 0 };

	(void)state;
	sketch_node(&s, 0, 0);
	TASK(&s, 1, "ping", .start = 100, .stop = 900, .after = 2);
	sketch_node(&s, 0, 0);
	TASK(&s, 2, "pong", .start = 100, .stop = 900, .after = 1);
	sketch_analyse(&s);
	assert_int_equal(s.profile.backward_edges, 2);
	assert_int_equal(s.profile.nodes.items[1].correction_ns, 0);
	assert_int_equal(s.profile.notes.count, 1);
	sketch_free(&s);
}

struct run {
	uint64_t small_percent;	 /* of its usual time */
	unsigned int stragglers; /* in a hundred */
	bool serial;
};

/* 200 tasks of each of two kinds, on a processor each. */
static void digest_run(struct digest *digest, struct run run)
{
	struct sketch s = { 0 };
	uint64_t free_at[2] = { 0 };

	sketch_node(&s, 0, 0);
	for (uint64_t i = 0; i < 400; i++) {
		uint64_t cpu = run.serial ? 0 : i % 2;
		uint64_t start = free_at[cpu];
		uint64_t ns = i % 2 ? 300 * US * run.small_percent / 100 : 500 * US;

		free_at[cpu] +=
			ns + random() % (ns / 20) + (random() % 100 < run.stragglers) * 2 * MS;
		TASK(&s, i + 1, i % 2 ? "small" : "large", cpu, .start = start,
		     .stop = free_at[cpu]);
	}
	sketch_analyse(&s);
	assert_int_equal(digest_load(digest, (const char *[]){ s.paths[0] }, 1), 0);
	sketch_free(&s);
}

static void changes_are_told_from_noise(void **state)
{
	static const struct {
		struct run after;
		enum verdict small, run;
		size_t flags;
	} cases[] = {
		{ { 100, 0, false }, VERDICT_SAME, VERDICT_SAME, 0 },
		{ { 100, 20, false }, VERDICT_NOISY, VERDICT_NOISY, 0 },
		{ { 130, 0, false }, VERDICT_SLOWER, VERDICT_SAME, 1 },
		{ { 130, 20, false }, VERDICT_SLOWER, VERDICT_NOISY, 1 },
		{ { 70, 0, false }, VERDICT_FASTER, VERDICT_SAME, 1 },
		{ { 100, 0, true }, VERDICT_SAME, VERDICT_SLOWER, 1 },
	};
	struct digest before;

	(void)state;
	srandom(2);
	digest_run(&before, (struct run){ .small_percent = 100 });
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct comparison comparison;
		struct digest after;
		size_t rank;

		digest_run(&after, cases[i].after);
		assert_int_equal(compare_runs(&comparison, &before, &after, 0.1), 0);
		rank = !!strcmp(comparison.changes.items[0].name, "small");
		assert_true(!rank || !verdict_is_flag(cases[i].small));
		assert_int_equal(comparison.changes.items[rank].verdict, cases[i].small);
		assert_int_equal(comparison.run_verdict, cases[i].run);
		assert_int_equal(comparison.flags, cases[i].flags);
		comparison_free(&comparison);
		digest_free(&after);
	}
	digest_free(&before);
}

static void a_kind_with_no_median_is_compared_by_its_total(void **state)
{
	struct digest_kind kind = { PROFILE_TASK,
				    (char[]){ "serve" },
				    { .count = 1, .clipped = 1, .running_ns = MS } };
	struct digest with = { .kinds = { &kind, 1, 1 }, .length_ns = MS };
	struct digest without = { .length_ns = MS };
	struct comparison comparison;

	(void)state;
	assert_int_equal(compare_runs(&comparison, &with, &without, 0.1), 0);
	assert_int_equal(comparison.changes.items[0].verdict, VERDICT_GONE);
	assert_int_equal(comparison.changes.items[0].before_ns, MS);
	comparison_free(&comparison);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_equal_those_of_a_sort),
		cmocka_unit_test(loss_and_clipping_are_never_shown_as_measured),
		cmocka_unit_test(memories_calls_and_wait_sites_are_counted),
		cmocka_unit_test(only_instances_that_outlast_the_log_are_live),
		cmocka_unit_test(deps_are_asked_for_only_where_they_are_missing),
		cmocka_unit_test(a_log_that_begins_late_is_questioned),
		cmocka_unit_test(a_cut_table_keeps_its_largest_rows),
		cmocka_unit_test(rows_of_threads_are_numbered_from_one),
		cmocka_unit_test(a_skew_is_corrected_within_its_bound),
		cmocka_unit_test(the_correction_is_printed),
		cmocka_unit_test(edges_in_one_direction_give_no_bound),
		cmocka_unit_test(contradictory_edges_are_reported),
		cmocka_unit_test(changes_are_told_from_noise),
		cmocka_unit_test(a_kind_with_no_median_is_compared_by_its_total),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
