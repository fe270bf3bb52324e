/* `top` and `status` on this process's own block, which the tests write as they please. */
#include <json-c/json.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/text.h"
#include "live/status.h"
#include "live/top.h"
#include "proftrace.h"

static void shares_are_those_of_the_samples(void **state)
{
	struct live_meter meter = { 0 };

	(void)state;
	proftrace_processor(1, PROFTRACE_PROCESSOR_CPU);
	proftrace_processor(2, PROFTRACE_PROCESSOR_CPU);
	proftrace_task_begin(9, 1, 2), proftrace_task_end(9);
	assert_int_equal(live_target_open(&meter.target, getpid()), 0);
	assert_int_equal(live_meter_start(&meter), 0);
	for (int i = 0; i < 4; i++) {
		proftrace_task_begin(9, i ? 1 : 2, 1);
		live_meter_sample(&meter);
		proftrace_task_end(9);
	}
	for (int i = 0; i < 3; i++)
		live_meter_sample(&meter);
	assert_int_equal(live_meter_read(&meter), 0);
	assert_int_equal(meter.samples, 8);
	assert_float_equal(meter.rows.items[0].utilisation, 0.5, 0);
	assert_float_equal(meter.utilisation, 0.25, 0);
	assert_float_equal(meter.tasks_per_second * (double)meter.interval_ns / 1e9, 4, 1e-6);
	assert_float_equal(meter.rows.items[1].tasks_per_second, 0, 0);
	assert_int_equal(meter.kinds.items[0].kind, 1);
	assert_float_equal(meter.kinds.items[0].share, 0.75, 0);
	assert_float_equal(meter.kinds.items[1].threads, 0.125, 0);
	live_meter_close(&meter);
}

static void new_processes_are_looked_for_at_any_interval(void **state)
{
	struct live_watch watch = { .everything = true, .interval_ns = 3600 * NS_PER_S };

	(void)state;
	watch.sample_due_ns = watch.read_due_ns = clock_ns(CLOCK_MONOTONIC) + watch.interval_ns;
	assert_int_equal(live_watch_pause(&watch).tv_sec, 0);
	/* With a short interval or a slow machine, every step finds the interval over. */
	for (int step = 0; step < 2; step++) {
		watch.read_due_ns = 0;
		assert_int_equal(live_watch_step(&watch), !step);
	}
	assert_non_null(idmap_find(&watch.ages, (uint64_t)getpid()));
	live_watch_close(&watch);
}

static size_t cycles_across(void (*change)(void))
{
	struct live_target target;
	struct live_status status = { .target = &target };
	size_t cycles;

	assert_int_equal(live_target_open(&target, getpid()), 0);
	assert_int_equal(live_snapshot_take(&status.before, &target), 0);
	if (change)
		change();
	assert_int_equal(live_snapshot_take(&status.now, &target), 0);
	assert_int_equal(live_status_explain(&status), 0);
	cycles = status.cycles;
	live_status_free(&status);
	live_target_close(&target);
	return cycles;
}

static void close_two_cycles(void)
{
	proftrace_wait_begin(2, 1);
	proftrace_wait_begin(3, 3);
}

static void only_lasting_waits_make_a_cycle(void **state)
{
	(void)state;
	proftrace_wait_begin(1, 2);
	assert_int_equal(cycles_across(close_two_cycles), 0);
	assert_int_equal(cycles_across(NULL), 2);
}

/* Small numbers meet each other as ids, and are plausible as depths and lengths. */
static void scribble(void *start, size_t bytes, unsigned int *seed)
{
	for (int i = 0; i < 40; i++) {
		uint64_t value = proftrace_mix((uint64_t)rand_r(seed));
		const uint64_t choices[] = { value, value % 8, value % 300,
					     UINT64_MAX - value % 2 };

		((uint64_t *)start)[(size_t)rand_r(seed) % (bytes / 8)] = choices[rand_r(seed) % 4];
	}
}

static void scribble_on_block(unsigned int *seed)
{
	struct proftrace_block *block = proftrace_state_v1.block;

	scribble(&block->header, sizeof(block->header), seed);
	block->header.slots_used %= *seed % 8 ? 4 : UINT32_MAX;
	scribble(block->history, sizeof(block->history), seed);
	scribble(block->blocked.keys, 512, seed);
	scribble(block->blocked.values, 2048, seed);
	scribble(block->pending.keys, 128, seed);
	scribble(block->pending.values, 1024, seed);
	scribble(block->instances.keys, 512, seed);
	scribble(block->instances.values, 1024, seed);
	scribble(&proftrace_slots(block)[*seed % 3], 512, seed);
	scribble(&proftrace_slots(block)[*seed % 3], 4096, seed);
	scribble(block->catalog + 16, 4096, seed);
}

static void expect_harmless(FILE *out, char *const *text, bool is_json)
{
	assert_int_equal(fclose(out), 0);
	assert_true(text_is_utf8(*text));
	assert_null(strpbrk(*text, "\033\r\t\a"));
	if (is_json)
		assert_true(json_object_put(json_tokener_parse(*text)));
	free(*text);
}

#define EXPECT_HARMLESS(print, subject, is_json)           \
	do {                                               \
		char *text;                                \
		size_t bytes;                              \
		FILE *out = open_memstream(&text, &bytes); \
		assert_int_equal(print(subject, out), 0);  \
		expect_harmless(out, &text, is_json);      \
	} while (0)

static void a_scribbled_block_gives_harmless_output(void **state)
{
	const uint64_t pid = (uint64_t)getpid();
	struct live_watch watch;

	(void)state;
	for (uint32_t kind = 0; kind < 100; kind++)
		proftrace_task_kind(kind, "a name that is long enough to be hit");
	assert_int_equal(live_watch_open(&watch, &pid, 1, NS_PER_S), 0);
	for (unsigned int round = 0, seed = 1; round < 60; round++) {
		struct live_meter *meter = watch.meters.items[0];
		struct live_status status;

		scribble_on_block(&seed);
		meter->target.blocks.items[0].catalog_at = 0;
		assert_int_equal(live_meter_read(meter), 0);
		assert_int_equal(live_status_take(&status, &meter->target, 1), 0);
		EXPECT_HARMLESS(live_top_print_text, &watch, false);
		EXPECT_HARMLESS(live_top_print_prometheus, &watch, false);
		EXPECT_HARMLESS(live_top_print_json, &watch, true);
		EXPECT_HARMLESS(live_status_print_text, &status, false);
		EXPECT_HARMLESS(live_status_print_json, &status, true);
		live_status_free(&status);
	}
	live_watch_close(&watch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shares_are_those_of_the_samples),
		cmocka_unit_test(new_processes_are_looked_for_at_any_interval),
		cmocka_unit_test(only_lasting_waits_make_a_cycle),
		cmocka_unit_test(a_scribbled_block_gives_harmless_output),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
