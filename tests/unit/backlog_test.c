#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "capture/backlog.h"
#include "capture/items.h"

#define MIB (UINT64_C(1) << 20)
/* About 12 MiB, which is 24 times the footprint. */
#define ITEMS 3000
#define MAX_WORDS (PROFTRACE_SEGMENT_BYTES / 8)

static struct backlog *open_small(uint64_t spill_bytes, const char *spill_path)
{
	struct backlog_settings settings = { BACKLOG_MIN_FOOTPRINT, spill_bytes, spill_path };
	struct backlog *backlog;

	assert_int_equal(backlog_open(&backlog, &settings), 0);
	return backlog;
}

static uint16_t words_of(uint64_t number)
{
	return (uint16_t)(number * 7919 % (MAX_WORDS + 1));
}

static void *put_all(void *backlog)
{
	uint64_t payload[MAX_WORDS];

	for (uint64_t number = 0; number < ITEMS; number++) {
		struct item item = { .bytes = 8 * words_of(number), .time_ns = number };

		for (size_t i = 0; i < words_of(number); i++)
			payload[i] = number << 16 | i;
		backlog_put(backlog, &item, payload);
		if (number % 97 == 0)
			backlog_flush(backlog);
	}
	backlog_end(backlog);
	return NULL;
}

/* Returns the most that was seen waiting on disk. */
static uint64_t take_all(struct backlog *backlog, useconds_t pause_us)
{
	uint64_t most_spilled = 0;
	uint64_t number = 0;
	const void *items;

	for (long bytes; (bytes = backlog_take(backlog, &items)); usleep(pause_us)) {
		assert_true(bytes > 0);
		most_spilled = max_u64(most_spilled, backlog_spilled_bytes(backlog));
		for (const char *at = items; at < (const char *)items + bytes; number++) {
			const struct item *item = (const void *)at;
			const uint64_t *payload = (const void *)(item + 1);

			assert_int_equal(item->time_ns, number);
			assert_int_equal(item->bytes, 8 * words_of(number));
			for (size_t i = 0; i < words_of(number); i++)
				assert_int_equal(payload[i], number << 16 | i);
			at += item_bytes(item);
		}
	}
	assert_int_equal(number, ITEMS);
	assert_int_equal(backlog_spilled_bytes(backlog), 0);
	return most_spilled;
}

static uint64_t run_both_sides(struct backlog *backlog, useconds_t pause_us)
{
	uint64_t most_spilled;
	pthread_t writer;

	assert_int_equal(pthread_create(&writer, NULL, put_all, backlog), 0);
	most_spilled = take_all(backlog, pause_us);
	pthread_join(writer, NULL);
	backlog_close(backlog);
	return most_spilled;
}

static void the_writer_never_waits_for_a_stalled_reader(void **state)
{
	struct backlog *backlog = open_small(100 * MIB, "/tmp/log");

	(void)state;
	put_all(backlog);
	assert_true(take_all(backlog, 0) > 10 * MIB);
	backlog_close(backlog);
}

static void order_holds_while_buffers_take_both_ways(void **state)
{
	(void)state;
	for (useconds_t pause_us = 0; pause_us < 400; pause_us += 50)
		run_both_sides(open_small(100 * MIB, "/tmp/log"), pause_us);
}

static void past_the_spill_limit_the_writer_waits(void **state)
{
	(void)state;
	assert_true(run_both_sides(open_small(MIB, "/tmp/log"), 1000) <= MIB);
	assert_int_equal(run_both_sides(open_small(0, "/tmp/log"), 100), 0);
}

static void with_nowhere_to_spill_nothing_is_dropped(void **state)
{
	(void)state;
	assert_int_equal(run_both_sides(open_small(100 * MIB, "/dev/null/log"), 1000), 0);
}

static void an_empty_backlog_ends_at_once(void **state)
{
	struct backlog *backlog = open_small(MIB, "/tmp/log");
	const void *items;

	(void)state;
	backlog_flush(backlog);
	backlog_end(backlog);
	assert_int_equal(backlog_take(backlog, &items), 0);
	backlog_close(backlog);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_writer_never_waits_for_a_stalled_reader),
		cmocka_unit_test(order_holds_while_buffers_take_both_ways),
		cmocka_unit_test(past_the_spill_limit_the_writer_waits),
		cmocka_unit_test(with_nowhere_to_spill_nothing_is_dropped),
		cmocka_unit_test(an_empty_backlog_ends_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
