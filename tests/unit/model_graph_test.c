/* The exact records for events, effects, instances and operations; fields are in the log's order.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/script.h"

#define KINDS "0 1 task_kind 1 a\n0 1 task_kind 2 b\n"

static void ready_comes_through_merges_and_later_triggers(void **state)
{
	const char *script = KINDS "1 1 task_create 7 1 0\n"
				   "2 1 event_merge 20 7 0 21\n"
				   "3 1 task_create 8 2 20\n"
				   "4 1 event_trigger 21 22\n"
				   "10 2 task_begin 7 1 1\n"
				   "20 2 task_end 7\n"
				   "30 1 event_trigger 22 0\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "task 'a' p1 1 1 10 20 e1 - e2\n"
			  "trigger e3 e1 - 30\n"
			  "trigger e4 e1 e3 4\n"
			  "merge e5 e1 2 e2 e4 - -\n"
			  "task 'b' p1 3 30 90 95 e1 e5 e6\n"
			  "implicit 'thread' p801 1 100 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_trigger_may_arrive_after_its_dependent_ended(void **state)
{
	const char *script = KINDS "3 1 task_create 8 2 20\n"
				   "10 2 task_begin 8 2 1\n"
				   "20 2 task_end 8\n"
				   "30 1 event_trigger 20 0\n"
				   "50 close\n";
	const char *log = "trigger e1 e2 - 30\n"
			  "task 'b' p1 3 10 10 20 e2 e1 e3\n"
			  "implicit 'thread' p801 3 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_long_merge_takes_several_records(void **state)
{
	const char *script = "1 1 event_poison 2\n"
			     "2 1 event_trigger 3 0\n"
			     "5 1 event_merge 9 2 3 2 3 2\n"
			     "50 close\n";
	const char *log = "poison e1 e2 1\n"
			  "trigger e3 e2 - 2\n"
			  "merge e4 e2 5 e1 e3 e1 e3\n"
			  "merge e4 e2 5 e1 - - -\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_merge_that_returns_an_input_is_no_record(void **state)
{
	const char *script = KINDS "1 1 task_create 8 2 8\n"
				   "2 1 event_merge 8 8 5\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "task 'b' p1 1 1 90 95 e1 - e2\n"
			  "implicit 'thread' p801 1 100 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_wait_that_gives_up_does_not_complete_a_barrier(void **state)
{
	const char *script = "1 1 barrier_arrive 9 5 1 0\n"
			     "2 1 wait_begin 0 9\n"
			     "5 1 wait_end 0 0\n"
			     "6 1 wait_begin 0 9\n"
			     "8 2 barrier_arrive 9 5 1 0\n"
			     "9 1 wait_end 0 9\n"
			     "50 close\n";
	const char *log = "external e1 tracer 5 5 'source that has no id'\n"
			  "arrival e2.1 e3 - 1\n"
			  "arrival e2.1 e4 - 8\n"
			  "implicit 'thread' p801 1 50 e3\n"
			  " wait 2 5 5 e1\n"
			  " wait 6 8 9 e2.1\n"
			  "implicit 'thread' p802 8 50 e4\n";

	(void)state;
	script_expect(script, log);
}

static void a_barrier_that_nobody_waits_for_is_no_eviction(void **state)
{
	const struct model_settings settings = { .limit = 2 };
	const char *script = "1 1 barrier_arrive 11 5 1 0\n"
			     "2 1 barrier_arrive 12 5 2 0\n"
			     "3 1 barrier_arrive 13 5 3 0\n"
			     "50 close\n";
	const char *log = "arrival e1.1 e2 - 1\n"
			  "implicit 'thread' p801 1 50 e2\n"
			  "arrival e1.2 e2 - 2\n"
			  "arrival e1.3 e2 - 3\n";

	(void)state;
	assert_int_equal(script_expect_with(&settings, script, log).evicted, 0);
}

static void a_cycle_is_broken(void **state)
{
	const char *script = "1 1 event_trigger 2 3\n"
			     "2 1 event_trigger 3 2\n"
			     "50 close\n";
	const char *log = "implicit 'thread' p801 1 50 e1\n"
			  "[incomplete] trigger e2 e1 - 2\n"
			  "trigger e3 e1 e2 1\n";

	(void)state;
	script_expect(script, log);
}

static void an_unknown_event_fired_long_ago(void **state)
{
	const char *script = KINDS "3 1 task_create 8 2 20\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log =
		"external e1 tracer 0 0 'source before the trace, long ago or not traced'\n"
		"task 'b' p1 3 3 90 95 e2 e1 e3\n"
		"implicit 'thread' p801 3 100 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_forgotten_event_fired_long_ago(void **state)
{
	const char *script = KINDS "1 1 event_trigger 20 0\n"
				   "2 1 event_trigger 21 0\n"
				   "3 1 event_trigger 22 0\n"
				   "4 1 task_create 8 2 20\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log =
		"trigger e1 e2 - 1\n"
		"trigger e3 e2 - 2\n"
		"trigger e4 e2 - 3\n"
		"external e5 tracer 0 0 'source before the trace, long ago or not traced'\n"
		"task 'b' p1 4 4 90 95 e2 e5 e6\n"
		"implicit 'thread' p801 1 100 e2\n";

	(void)state;
	script_expect_with(&(struct model_settings){ .limit = 2 }, script, log);
}

static void an_id_means_its_latest_definition(void **state)
{
	const char *script = KINDS "1 1 event_trigger 20 0\n"
				   "2 1 event_poison 20\n"
				   "3 1 task_create 8 2 20\n"
				   "4 1 event_trigger 20 0\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "trigger e1 e2 - 1\n"
			  "poison e3 e2 2\n"
			  "trigger e4 e2 - 4\n"
			  "task 'b' p1 3 3 90 95 e2 e3 e5\n"
			  "implicit 'thread' p801 1 100 e2\n";

	(void)state;
	script_expect(script, log);
}

static void barriers_are_numbered_from_one(void **state)
{
	const char *script = KINDS "1 1 task_create 8 2 31\n"
				   "10 1 barrier_arrive 30 5 700 0\n"
				   "20 1 barrier_arrive 31 5 900 0\n"
				   "30 1 barrier_arrive 31 5 900 0\n"
				   "40 1 barrier_arrive 30 5 700 0\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "arrival e1.1 e2 - 10\n"
			  "arrival e1.1 e2 - 40\n"
			  "arrival e1.2 e2 - 20\n"
			  "arrival e1.2 e2 - 30\n"
			  "task 'b' p1 1 40 90 95 e2 e1.2 e3\n"
			  "implicit 'thread' p801 1 100 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_queue_fires_with_its_first_input(void **state)
{
	const char *script = KINDS "1 1 async_effect 20 x\n"
				   "2 1 async_effect 21 y\n"
				   "3 1 completion_queue 22 20 21\n"
				   "4 1 reservation_acquire 23 77 22\n"
				   "5 1 task_create 8 2 23\n"
				   "30 1 effect_done 21\n"
				   "40 1 effect_done 20\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "external e1 e2 2 30 'y'\n"
			  "queue e3 e2 3 e4 e1 - -\n"
			  "reservation e5 e2 e3 4 77\n"
			  "external e4 e2 1 40 'x'\n"
			  "task 'b' p1 5 30 90 95 e2 e5 e6\n"
			  "implicit 'thread' p801 1 100 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_queue_gets_members_later(void **state)
{
	const char *script = KINDS "1 1 completion_queue 22\n"
				   "2 1 task_create 8 2 22\n"
				   "3 1 async_effect 20 x\n"
				   "4 1 completion_queue 22 20\n"
				   "30 1 effect_done 20\n"
				   "40 1 event_trigger 25 0\n"
				   "41 1 completion_queue 23\n"
				   "42 3 completion_queue 23 25\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "external e1 e2 3 30 'x'\n"
			  "queue e3 e2 1 e1 - - -\n"
			  "trigger e4 e2 - 40\n"
			  "queue e5 e6 42 e4 - - -\n"
			  "task 'b' p1 2 30 90 95 e2 e3 e7\n"
			  "implicit 'thread' p801 1 100 e2\n"
			  "implicit 'thread' p802 42 100 e6\n";

	(void)state;
	script_expect(script, log);
}

static void a_queue_names_no_member_that_fired_too_late(void **state)
{
	const char *script = KINDS "1 1 async_effect 20 x\n"
				   "2 1 completion_queue 22 20\n"
				   "3 1 task_create 8 2 22\n"
				   "10 2 task_begin 8 2 1\n"
				   "20 2 task_end 8\n"
				   "30 1 effect_done 20\n"
				   "50 close\n";
	const char *log = "external e1 e2 1 30 'x'\n"
			  "[incomplete] queue e3 e2 2 - - - -\n"
			  "task 'b' p1 3 3 10 20 e2 e3 e4\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void cancelled_work_fires_as_poison(void **state)
{
	const char *script = KINDS "1 1 task_create 7 1 0\n"
				   "2 1 fill_create 6 0 64 7\n"
				   "10 1 operation_cancel 7\n"
				   "11 1 operation_cancel 6\n"
				   "12 1 operation_cancel 99\n"
				   "50 close\n";
	const char *log = "poison e1 e2 10\n"
			  "poison e3 e2 11\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void three_effects(void **state)
{
	const char *script = "1 1 instance_create 4 1 64\n"
			     "10 1 make_valid 20 33\n"
			     "11 1 fetch_metadata 21 4\n"
			     "12 1 async_effect 22 read\n"
			     "20 2 effect_done 22\n"
			     "21 2 effect_done 21\n"
			     "22 2 effect_done 20\n"
			     "30 1 instance_destroy 4\n"
			     "50 close\n";
	const char *log = "external e1 e2 12 20 'read'\n"
			  "fetch_metadata e3 e2 e4 11 21\n"
			  "make_valid e5 e2 33 10 22\n"
			  "instance e4 4 m1 64 1 1 30 e2\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void an_effect_may_be_asked_for_again(void **state)
{
	const char *script = "10 1 make_valid 20 33\n"
			     "11 1 make_valid 20 33\n"
			     "12 1 async_effect 20 x\n"
			     "20 2 effect_done 20\n"
			     "21 2 effect_done 20\n"
			     "30 1 make_valid 20 33\n"
			     "30 1 effect_done 20\n"
			     "50 close\n";
	const char *log = "make_valid e1 e2 33 10 20\n"
			  "make_valid e1 e2 33 11 20\n"
			  "external e3 e2 12 20 'x'\n"
			  "make_valid e4 e2 33 30 30\n"
			  "implicit 'thread' p801 10 50 e2\n";

	(void)state;
	assert_int_equal(script_expect(script, log).ignored, 0);
}

static void an_effect_may_share_a_partitions_event(void **state)
{
	const char *script = KINDS "5 1 partition_create 20 9 0\n"
				   "10 1 make_valid 20 33\n"
				   "11 1 task_create 8 2 20\n"
				   "20 2 operation_begin 20\n"
				   "30 2 operation_end 20\n"
				   "35 2 effect_done 20\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "partition 9 5 5 20 30 e1 - e2\n"
			  "make_valid e3 e1 33 10 35\n"
			  "task 'b' p1 11 35 90 95 e1 e3 e4\n"
			  "implicit 'thread' p801 5 100 e1\n";

	(void)state;
	script_expect(script, log);
}

static void effects_may_be_found_or_pending(void **state)
{
	const char *script = "0 0 found async_effect 20 old\n"
			     "10 1 make_valid 21 33\n"
			     "20 2 effect_done 20\n"
			     "50 close\n";
	const char *log = "external e1 tracer 0 20 'old [began before the trace]'\n"
			  "[cut short] make_valid e2 e3 33 10 50\n"
			  "implicit 'thread' p801 10 50 e3\n";

	(void)state;
	script_expect(script, log);
}

static void a_deferred_instance_is_ready_after_its_precondition(void **state)
{
	const char *script = "5 1 instance_create 4 1 64\n"
			     "6 1 instance_ready 4 20 21\n"
			     "30 1 event_trigger 21 0\n"
			     "40 1 instance_destroy 4\n"
			     "50 close\n";
	const char *log = "trigger e1 e2 - 30\n"
			  "ready e3 e1 e4 6\n"
			  "instance e4 4 m1 64 5 30 40 e2\n"
			  "implicit 'thread' p801 5 50 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_timeline_may_come_after_dependents_and_destroys(void **state)
{
	const char *script = KINDS "1 1 instance_create 4 1 64\n"
				   "2 1 instance_create 5 2 64\n"
				   "10 1 copy_create 20 4 5 0 0\n"
				   "11 1 task_create 8 2 20\n"
				   "12 1 operation_size 20 64\n"
				   "40 2 task_begin 8 2 1\n"
				   "45 2 task_end 8\n"
				   "50 1 instance_destroy 4\n"
				   "51 1 instance_destroy 5\n"
				   "60 3 operation_timeline 20 45 40 30\n"
				   "70 close\n";
	const char *log = "instance e1 4 m1 64 1 1 50 e2\n"
			  "instance e3 5 m2 64 2 2 51 e2\n"
			  "copy 64 10 15 20 30 e2 - e4\n"
			  " row m1 m2 e1 e3\n"
			  "task 'b' p1 11 30 40 45 e2 e4 e5\n"
			  "implicit 'thread' p801 1 70 e2\n";

	(void)state;
	script_expect(script, log);
}

static void unknown_instances_are_invented(void **state)
{
	const char *script = "0 0 found instance_create 4 1 64\n"
			     "10 1 copy_create 20 4 9 64 0\n"
			     "11 1 fill_create 21 4 64 20\n"
			     "20 1 operation_begin 20\n"
			     "20 1 operation_end 20\n"
			     "30 1 operation_begin 21\n"
			     "50 close\n";
	const char *log = "copy 64 10 10 20 21 e1 - e2 [time adjusted]\n"
			  " row m1 m80 e3 e4\n"
			  "fill 64 11 21 30 50 e1 e2 e5 [cut short]\n"
			  " row m1 e3\n"
			  "implicit 'thread' p801 10 50 e1\n"
			  "instance e3 4 m1 64 0 0 50 tracer [began before the trace, cut short]\n"
			  "instance e4 9 m80 0 0 0 50 tracer [cut short, invented]\n";

	(void)state;
	script_expect(script, log);
}

static void realm_ids_are_kept_once(void **state)
{
	const char *script = KINDS "0 1 node 0 1 1\n"
				   "1 1 event_trigger 0x8000000000100001 0\n"
				   "2 1 event_trigger 0x8000000000100001 0\n"
				   "10 2 task_begin 0x8000000000200001 1 0x1d00000000000003\n"
				   "20 2 task_end 0x8000000000200001\n"
				   "21 1 task_create 0x8000000000200001 1 0\n"
				   "50 close\n";
	const char *log = "trigger 0x8000000000100001 e1 - 1\n"
			  "trigger e2 e1 - 2\n"
			  "task 'a' p3 10 10 10 20 e1 - 0x8000000000200001\n"
			  "implicit 'thread' p801 1 50 e1\n";

	(void)state;
	script_expect(script, log);
}

static void another_nodes_events_are_left_to_it(void **state)
{
	const char *script = KINDS "0 1 node 0 2 1\n"
				   "1 1 barrier_arrive 0x2000100000000003 0x2000100000000000 3 0\n"
				   "3 1 task_create 8 2 0x8000800000100001\n"
				   "90 2 task_begin 8 2 1\n"
				   "95 2 task_end 8\n"
				   "100 close\n";
	const char *log = "task 'b' p1 3 90 90 95 e1 0x8000800000100001 e2\n"
			  "implicit 'thread' p801 1 100 e1\n"
			  "arrival 0x2000100000000001 tracer - 0\n"
			  "arrival 0x2000100000000002 tracer - 0\n"
			  "arrival 0x2000100000000003 e1 - 1\n";

	(void)state;
	script_expect_with(&(struct model_settings){ .node_count = 2 }, script, log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ready_comes_through_merges_and_later_triggers),
		cmocka_unit_test(a_trigger_may_arrive_after_its_dependent_ended),
		cmocka_unit_test(a_long_merge_takes_several_records),
		cmocka_unit_test(a_merge_that_returns_an_input_is_no_record),
		cmocka_unit_test(a_wait_that_gives_up_does_not_complete_a_barrier),
		cmocka_unit_test(a_barrier_that_nobody_waits_for_is_no_eviction),
		cmocka_unit_test(a_cycle_is_broken),
		cmocka_unit_test(an_unknown_event_fired_long_ago),
		cmocka_unit_test(a_forgotten_event_fired_long_ago),
		cmocka_unit_test(an_id_means_its_latest_definition),
		cmocka_unit_test(barriers_are_numbered_from_one),
		cmocka_unit_test(a_queue_fires_with_its_first_input),
		cmocka_unit_test(a_queue_gets_members_later),
		cmocka_unit_test(a_queue_names_no_member_that_fired_too_late),
		cmocka_unit_test(cancelled_work_fires_as_poison),
		cmocka_unit_test(three_effects),
		cmocka_unit_test(an_effect_may_be_asked_for_again),
		cmocka_unit_test(an_effect_may_share_a_partitions_event),
		cmocka_unit_test(effects_may_be_found_or_pending),
		cmocka_unit_test(a_deferred_instance_is_ready_after_its_precondition),
		cmocka_unit_test(a_timeline_may_come_after_dependents_and_destroys),
		cmocka_unit_test(unknown_instances_are_invented),
		cmocka_unit_test(realm_ids_are_kept_once),
		cmocka_unit_test(another_nodes_events_are_left_to_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
