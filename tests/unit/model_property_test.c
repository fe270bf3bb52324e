/* Random runs give valid logs whatever happens to their events, and exact ones if nothing does. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/common.h"
#include "log/marks.h"
#include "support/ordeal.h"

/* MODEL_SEEDS=10000 runs more. */
#define DEFAULT_SEEDS 64

static const struct simulated_task *truth_at(const struct simulation *simulation, uint64_t start_ns)
{
	for (size_t i = 0; i < simulation->tasks.count; i++)
		if (simulation->tasks.items[i].start_ns == start_ns)
			return &simulation->tasks.items[i];
	fail_msg("no task began at %" PRIu64, start_ns);
	abort();
}

static size_t fired(const struct simulation *simulation, int type)
{
	size_t count = 0;

	for (size_t i = 0; i < simulation->events.count; i++)
		count += simulation->events.items[i].event.type == type;
	return count;
}

static void assert_exact_counts(const struct ordeal *ordeal)
{
	static const int pairs[][2] = {
		{ PROFTRACE_PROBE_TASK_BEGIN, LOG_TASK },
		{ PROFTRACE_PROBE_WAIT_BEGIN, LOG_EVENT_WAIT },
		{ PROFTRACE_PROBE_EVENT_TRIGGER, LOG_TRIGGER },
		{ PROFTRACE_PROBE_BARRIER_ARRIVE, LOG_BARRIER_ARRIVAL },
		{ PROFTRACE_PROBE_RESERVATION_ACQUIRE, LOG_RESERVATION },
		{ PROFTRACE_PROBE_MAKE_VALID, LOG_MAKE_VALID },
		{ PROFTRACE_PROBE_FETCH_METADATA, LOG_FETCH_METADATA },
		{ PROFTRACE_PROBE_COPY_CREATE, LOG_COPY },
		{ PROFTRACE_PROBE_FILL_CREATE, LOG_FILL },
		{ PROFTRACE_PROBE_PARTITION_CREATE, LOG_PARTITION },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (tape_count(&ordeal->tape, pairs[i][1]) !=
		    fired(&ordeal->simulation, pairs[i][0]))
			fail_msg("the count of %s differs", log_layouts[pairs[i][1]].name);
	/* The only stand-in is the start of the trace. */
	assert_int_equal(tape_count(&ordeal->tape, LOG_EXTERNAL_EVENT),
			 fired(&ordeal->simulation, PROFTRACE_PROBE_ASYNC_EFFECT) + 1);
	assert_int_equal(
		ordeal->repairs.cut_short + ordeal->repairs.evicted + ordeal->repairs.ignored, 0);
}

static uint64_t waiting_ns(const struct tape *tape, size_t task_at)
{
	const struct log_record *record;
	uint64_t total_ns = 0;

	while ((record = tape_record(tape, ++task_at)) && record->type != LOG_TASK &&
	       record->type != LOG_IMPLICIT_TASK)
		if (record->type == LOG_TASK_WAIT)
			total_ns += record->task_wait.wait_end - record->task_wait.wait_start;
	return total_ns;
}

static void assert_exact_times(const struct ordeal *ordeal)
{
	const struct log_record *record;

	for (size_t i = 0; (record = tape_record(&ordeal->tape, i)); i++) {
		const struct simulated_task *truth;

		if (record->type != LOG_TASK)
			continue;
		truth = truth_at(&ordeal->simulation, record->task.start);
		assert_int_equal(record->task.create, truth->create_ns);
		assert_int_equal(record->task.ready, truth->ready_ns);
		assert_int_equal(record->task.stop, truth->stop_ns);
		assert_int_equal(waiting_ns(&ordeal->tape, i), truth->waiting_ns);
		assert_int_equal(log_variant_marks(record->task.variant_id) & ~LOG_MARK_MOVED, 0);
	}
}

static void assert_no_task_spans_a_lost_end(const struct ordeal *ordeal)
{
	const struct log_record *record;

	for (size_t i = 0; (record = tape_record(&ordeal->tape, i)); i++) {
		uint64_t stop_ns;

		if (record->type != LOG_TASK)
			continue;
		stop_ns = truth_at(&ordeal->simulation, record->task.start)->stop_ns;
		if (log_variant_marks(record->task.variant_id) & LOG_MARK_END_LOST)
			assert_in_range(record->task.stop, record->task.start, stop_ns + 1);
		else
			assert_int_equal(record->task.stop, stop_ns);
	}
}

static const struct ordeal *current;

static void inspect(const struct ordeal *ordeal, bool last)
{
	assert_int_equal(tape_faults(&ordeal->tape, 1), 0);
	if (last && ordeal->kind <= ORDEAL_EQUAL_TIMES)
		assert_exact_counts(ordeal);
	if (last && ordeal->kind == ORDEAL_NONE)
		assert_exact_times(ordeal);
	if (last && ordeal->kind == ORDEAL_LOSS)
		assert_no_task_spans_a_lost_end(ordeal);
}

static void survives(void **state)
{
	static struct ordeal ordeal;
	const char *seeds = getenv("MODEL_SEEDS");
	uint64_t count = seeds ? strtoull(seeds, NULL, 10) : DEFAULT_SEEDS;

	current = &ordeal;
	for (uint64_t seed = 0; seed < count; seed++) {
		ordeal = (struct ordeal){ (const char *const *)*state - ordeal_names, seed,
					  .inspect = inspect };
		ordeal_run(&ordeal);
		ordeal_free(&ordeal);
	}
	current = NULL;
}

static int name_the_failed_seed(void **state)
{
	(void)state;
	if (current)
		fprintf(stderr, "failed with seed %" PRIu64 "\n", current->seed);
	return 0;
}

int main(void)
{
	struct CMUnitTest tests[ORDEAL_COUNT];

	for (size_t i = 0; i < ORDEAL_COUNT; i++)
		tests[i] = (struct CMUnitTest){ ordeal_names[i], survives, NULL,
						name_the_failed_seed, (void *)&ordeal_names[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
