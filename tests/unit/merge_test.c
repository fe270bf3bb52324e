/* Each call here is a task_end whose task is its own number, and whose time follows from that. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/common.h"
#include "capture/merge.h"

#define BLOCK_ID 4
#define STARTED_WALL_NS 1000
#define TIME(number) (UINT64_C(1000) * (number))
#define FOREVER UINT64_MAX
#define TASKS PROFTRACE_CLASS_TASKS
#define MAX_CALLS 200

struct fixture {
	struct merge merge;
	uint64_t block_created_ns;
	VEC(struct event) events;
	char text[512];
};

static void reset(struct fixture *fixture)
{
	merge_free(&fixture->merge);
	VEC_FREE(&fixture->events);
	*fixture = (struct fixture){ .merge = { .context.classes = 1 | 1 << TASKS,
						.started_wall_ns = STARTED_WALL_NS },
				     .block_created_ns = STARTED_WALL_NS };
}

static int set_up(void **state)
{
	*state = calloc(1, sizeof(struct fixture));
	reset(*state);
	return 0;
}

static int tear_down(void **state)
{
	reset(*state);
	free(*state);
	return 0;
}

static void add(struct fixture *fixture, struct item item, const void *payload, size_t bytes)
{
	struct {
		struct item item;
		char payload[PROFTRACE_SEGMENT_BYTES];
	} whole = { .item = item };

	whole.item.bytes = (uint16_t)bytes;
	memcpy(whole.payload, payload, bytes);
	assert_int_equal(merge_add(&fixture->merge, &whole.item), 0);
}

static void fill_call(uint64_t record[3], uint32_t type, uint32_t cls, uint64_t number)
{
	record[0] = PROFTRACE_RECORD_HEADER(type, 3, cls, 0, number);
	record[1] = TIME(number);
	record[2] = number;
}

/* A copy of the segment that starts with call `first`, taken just after call `last`. */
static void add_segment(struct fixture *fixture, uint16_t slot, uint64_t first, uint64_t last)
{
	struct {
		struct proftrace_segment header;
		uint64_t records[MAX_CALLS][3];
	} copy = { .header = { .block_id = BLOCK_ID,
			       .block_created_ns = fixture->block_created_ns,
			       .position = (first - 1) * PROFTRACE_SEGMENT_BYTES,
			       .tid = 100 + slot,
			       .slot = slot,
			       .header_words = sizeof(copy.header) / 8,
			       .fired[TASKS] = first - 1 } };

	for (uint64_t number = first; number <= last; number++)
		fill_call(copy.records[number - first], PROFTRACE_PROBE_TASK_END, TASKS, number);
	add(fixture, (struct item){ .kind = ITEM_SEGMENT, .time_ns = TIME(last) + 1 }, &copy,
	    sizeof(copy.header) + (last + 1 - first) * sizeof(*copy.records));
}

static void add_counts(struct fixture *fixture, uint16_t kind, uint16_t slot, uint64_t last)
{
	struct slot_counts counts = { .block_id = BLOCK_ID, .slot = slot, .fired[TASKS] = last };

	add(fixture, (struct item){ .kind = kind, .time_ns = TIME(last) + 2 }, &counts,
	    sizeof(counts));
}

static void add_direct(struct fixture *fixture, uint32_t tid, uint32_t type, uint64_t number)
{
	uint64_t record[3];

	fill_call(record, type, TASKS, number);
	add(fixture, (struct item){ .kind = ITEM_DIRECT, .tid = tid, .time_ns = TIME(number) },
	    record, sizeof(record));
}

static void collect(void *context, const struct event *events, size_t count)
{
	struct fixture *fixture = context;

	for (size_t i = 0; i < count; i++)
		assert_int_equal(VEC_PUSH(&fixture->events, events[i]), 0);
}

static void release(struct fixture *fixture, uint64_t complete_ns, uint64_t horizon_ns)
{
	merge_release(&fixture->merge, complete_ns, horizon_ns,
		      &(struct merge_sink){ collect, fixture });
}

/* All that was released, such as "1 2 lost:3 6", and then fired, written and lost. */
static const char *story(struct fixture *fixture)
{
	struct stream_counts counts = merge_counts(&fixture->merge);
	FILE *out = fmemopen(fixture->text, sizeof(fixture->text), "w");

	for (size_t i = 0; i < fixture->events.count; i++) {
		const struct event *event = &fixture->events.items[i];

		if (event->type == EVENT_THREAD_EXIT)
			fputs("exit ", out);
		else
			fprintf(out, "%s%d%s ", event->type == EVENT_LOSS ? "lost:" : "",
				(int)event->args[event->type == EVENT_LOSS],
				event->flags & EVENT_LATE ? ":late" : "");
	}
	fprintf(out, "= %d %d %d", (int)counts.fired, (int)fixture->merge.written,
		(int)counts.lost);
	fclose(out);
	return fixture->text;
}

static const char *whole_story(struct fixture *fixture)
{
	release(fixture, FOREVER, FOREVER);
	return story(fixture);
}

static void repeated_copies_of_a_segment_give_each_event_once(void **state)
{
	add_segment(*state, 0, 1, 2);
	add_segment(*state, 0, 1, 2);
	assert_string_equal(whole_story(*state), "1 2 = 2 2 0");
	add_segment(*state, 0, 1, 4);
	add_segment(*state, 0, 5, 5);
	assert_string_equal(whole_story(*state), "1 2 3 4 5 = 5 5 0");
	add_segment(*state, 0, 1, 3);
	assert_string_equal(whole_story(*state), "1 2 3 4 5 = 5 5 0");
}

static void pieces_from_several_rings_are_put_in_order(void **state)
{
	add_segment(*state, 0, 5, 6);
	add_segment(*state, 0, 1, 2);
	release(*state, TIME(3), FOREVER);
	assert_string_equal(story(*state), "1 2 = 2 2 0");
	add_segment(*state, 0, 3, 4);
	assert_string_equal(whole_story(*state), "1 2 3 4 5 6 = 6 6 0");
}

static void gaps_at_the_start_middle_and_end_are_losses(void **state)
{
	struct fixture *fixture = *state;

	add_segment(fixture, 0, 3, 4);
	add_segment(fixture, 0, 8, 8);
	add_counts(fixture, ITEM_SLOT_COUNTS, 0, 12);
	assert_string_equal(whole_story(fixture), "lost:2 3 4 lost:3 8 lost:4 = 12 3 9");
	assert_int_equal(fixture->events.items[3].time_ns, TIME(4));
	assert_int_equal(fixture->events.items[3].args[0], TIME(8));
	assert_int_equal(fixture->events.items[3].args[2], 1 << TASKS);
}

static void calls_up_to_the_baseline_are_not_ours(void **state)
{
	struct fixture *fixture = *state;

	fixture->block_created_ns = STARTED_WALL_NS - 1;
	add_counts(fixture, ITEM_BASELINE, 0, 53);
	add_segment(fixture, 0, 51, 55);
	assert_string_equal(whole_story(fixture), "54 55 = 2 2 0");
	assert_int_equal(merge_counts(&fixture->merge).damaged, 0);
}

static void an_old_block_that_was_never_mapped_starts_at_its_first_segment(void **state)
{
	struct fixture *fixture = *state;
	uint64_t id = BLOCK_ID;

	fixture->block_created_ns = STARTED_WALL_NS - 1;
	add_segment(fixture, 0, 51, 52);
	assert_string_equal(whole_story(fixture), "51 52 = 2 2 0");
	assert_true(merge_end_is_unknown(&fixture->merge));
	add(fixture, (struct item){ .kind = ITEM_BLOCK }, &id, sizeof(id));
	add_counts(fixture, ITEM_SLOT_COUNTS, 0, 52);
	assert_string_equal(whole_story(fixture), "51 52 = 2 2 0");
	assert_false(merge_end_is_unknown(&fixture->merge));
}

static void a_class_that_only_another_tracer_wants_is_not_counted(void **state)
{
	struct fixture *fixture = *state;

	fixture->merge.context.classes = 1 | 1 << PROFTRACE_CLASS_DEPS;
	add_segment(fixture, 0, 3, 4);
	add_counts(fixture, ITEM_SLOT_COUNTS, 0, 9);
	assert_string_equal(whole_story(fixture), "= 0 0 0");
}

static void an_event_behind_what_was_released_is_moved_and_marked(void **state)
{
	struct fixture *fixture = *state;

	add_segment(fixture, 0, 1, 4);
	release(fixture, FOREVER, TIME(4));
	assert_string_equal(story(fixture), "1 2 3 = 3 3 0");
	add_segment(fixture, 1, 1, 1);
	assert_string_equal(whole_story(fixture), "1 2 3 1:late 4 = 5 5 0");
	assert_int_equal(fixture->events.items[3].time_ns, TIME(3));
}

static void a_direct_thread_counts_afresh_after_its_exit(void **state)
{
	uint64_t fired[DIRECT_LANES] = { 0, 5 };

	add_direct(*state, 7, PROFTRACE_PROBE_TASK_END, 3);
	add_direct(*state, 7, PROFTRACE_PROBE_TASK_END, 1);
	add(*state, (struct item){ .kind = ITEM_THREAD_EXIT, .tid = 7, .time_ns = TIME(5) }, fired,
	    sizeof(fired));
	assert_string_equal(whole_story(*state), "1 lost:1 3 lost:2 exit = 5 2 3");
	assert_int_equal(((struct fixture *)*state)->merge.streams.count, 0);
	add_direct(*state, 7, PROFTRACE_PROBE_TASK_END, 1);
	assert_string_equal(whole_story(*state), "1 lost:1 3 lost:2 exit 1:late = 6 3 3");
}

static void a_probe_of_a_later_version_is_skipped_and_counted(void **state)
{
	add_direct(*state, 7, 120, 1);
	add_direct(*state, 7, PROFTRACE_PROBE_TASK_END, 2);
	assert_string_equal(whole_story(*state), "2 = 2 1 1");
	assert_int_equal(merge_counts(&((struct fixture *)*state)->merge).unknown, 1);
}

/* Returns how many calls it has dropped. Any segment may be dropped, repeated or copied early. */
static uint64_t add_random_slot(struct fixture *fixture, uint16_t slot, unsigned int *seed)
{
	uint64_t dropped = 0;

	add_counts(fixture, ITEM_SLOT_COUNTS, slot, MAX_CALLS);
	for (uint64_t last = MAX_CALLS, first; last; last = first - 1) {
		uint64_t arrived;

		first = last - (uint64_t)rand_r(seed) % min_u64(last, 20);
		arrived = first - 1;
		for (int copies = rand_r(seed) % 4; copies; copies--) {
			uint64_t upto =
				last - (uint64_t)rand_r(seed) % min_u64(last - first + 1, 2);

			add_segment(fixture, slot, first, upto);
			arrived = max_u64(arrived, upto);
		}
		dropped += last - arrived;
	}
	return dropped;
}

static void any_mix_of_repeats_and_gaps_adds_up_in_time_order(void **state)
{
	struct fixture *fixture = *state;

	for (unsigned int round = 0; round < 200; round++, reset(fixture)) {
		uint64_t seen[5] = { 0 };
		unsigned int seed = round;
		uint64_t dropped = 0;

		for (size_t slot = 0; slot < ARRAY_SIZE(seen); slot++)
			dropped += add_random_slot(fixture, (uint16_t)slot, &seed);
		for (uint64_t now = 30; now < MAX_CALLS; now += 1 + (uint64_t)rand_r(&seed) % 40)
			release(fixture, TIME(now), TIME(now - 25));
		release(fixture, FOREVER, FOREVER);
		assert_int_equal(merge_counts(&fixture->merge).lost, dropped);
		assert_int_equal(fixture->merge.written, ARRAY_SIZE(seen) * MAX_CALLS - dropped);
		assert_int_equal(fixture->merge.late + fixture->merge.held_bytes, 0);
		for (size_t i = 0; i < fixture->events.count; i++) {
			const struct event *event = &fixture->events.items[i];

			assert_true(!i || event[-1].time_ns <= event->time_ns);
			if (event->type == EVENT_LOSS)
				seen[event->tid - 100] += event->args[1];
			else
				assert_int_equal(event->args[0], ++seen[event->tid - 100]);
		}
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(repeated_copies_of_a_segment_give_each_event_once),
		TEST(pieces_from_several_rings_are_put_in_order),
		TEST(gaps_at_the_start_middle_and_end_are_losses),
		TEST(calls_up_to_the_baseline_are_not_ours),
		TEST(an_old_block_that_was_never_mapped_starts_at_its_first_segment),
		TEST(a_class_that_only_another_tracer_wants_is_not_counted),
		TEST(an_event_behind_what_was_released_is_moved_and_marked),
		TEST(a_direct_thread_counts_afresh_after_its_exit),
		TEST(a_probe_of_a_later_version_is_skipped_and_counted),
		TEST(any_mix_of_repeats_and_gaps_adds_up_in_time_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
