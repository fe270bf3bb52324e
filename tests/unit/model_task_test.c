/* The exact records for tasks, waits and calls. A task's fields are its kind, processor, create,
 * ready, start, stop, creator, precondition and own event. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/script.h"

#define KINDS "0 1 task_kind 1 a\n0 1 task_kind 2 b\n"

static void waits_and_resumes_on_another_thread(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "12 1 range_begin solve\n"
				   "20 1 wait_begin 7 9\n"
				   "20 1 stack main\n"
				   "30 2 event_trigger 9 0\n"
				   "40 2 wait_end 7 9\n"
				   "45 2 range_end\n"
				   "50 2 task_end 7\n"
				   "60 close\n";
	const char *log = "trigger e1 e2 - 30\n"
			  "task 'a' p1 10 10 10 50 - - e3\n"
			  " wait 20 30 40 e1\n"
			  " stack e1 'main'\n"
			  " call 'solve' 12 45 p1 e3\n"
			  "implicit 'thread' p801 30 60 e2\n";

	(void)state;
	script_expect(script, log);
}

static void nesting_suspends_the_outer_task(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 1 task_begin 8 2 1\n"
				   "30 1 task_end 8\n"
				   "40 1 task_end 7\n"
				   "50 close\n";
	const char *log = "task 'b' p1 19 20 20 30 e1 - e2\n"
			  "task 'a' p1 10 10 10 40 - - e1\n"
			  " wait 20 30 30 e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_thread_row_is_reused_after_its_exit(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 0\n"
				   "11 2 task_begin 8 1 0\n"
				   "20 1 task_end 7\n"
				   "21 1 thread_exit\n"
				   "30 3 task_begin 9 2 0\n"
				   "35 3 task_end 9\n"
				   "40 2 thread_exit\n"
				   "50 close\n";
	const char *log = "task 'a' p801 10 10 10 20 - - e1\n"
			  "task 'b' p801 30 30 30 35 - - e2\n"
			  "task 'a' p802 11 11 11 40 - - e3 [cut short]\n";

	(void)state;
	script_expect(script, log);
}

static void an_overlapping_task_moves(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 2 task_begin 8 2 1\n"
				   "30 1 task_end 7\n"
				   "40 2 task_end 8\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 30 - - e1\n"
			  "task 'b' p801 20 20 20 40 - - e2 [moved from its processor]\n";

	(void)state;
	script_expect(script, log);
}

static void a_migrant_gives_way_on_its_old_processor(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "15 1 wait_begin 7 0\n"
				   "20 2 wait_end 7 0\n"
				   "25 1 task_begin 8 2 1\n"
				   "30 1 task_end 8\n"
				   "40 2 task_end 7\n"
				   "50 close\n";
	const char *log = "external e1 tracer 20 20 'source that has no id'\n"
			  "task 'b' p1 25 25 25 30 - - e2\n"
			  "task 'a' p801 10 10 10 40 - - e3 [moved from its processor]\n"
			  " wait 15 20 20 e1\n";

	(void)state;
	script_expect(script, log);
}

static void tasks_overlap_on_an_io_processor(void **state)
{
	const char *script = KINDS "0 1 processor 1 4\n"
				   "10 1 task_begin 7 1 1\n"
				   "20 2 task_begin 8 2 1\n"
				   "30 1 task_end 7\n"
				   "40 2 task_end 8\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 30 - - e1\n"
			  "task 'b' p1 20 20 20 40 - - e2\n";

	(void)state;
	script_expect(script, log);
}

static void a_thread_outside_tasks_waits(void **state)
{
	const char *script = KINDS "5 1 task_create 7 1 0\n"
				   "8 1 wait_begin 0 7\n"
				   "10 2 task_begin 7 1 1\n"
				   "20 2 task_end 7\n"
				   "25 1 wait_end 0 7\n"
				   "30 close\n";
	const char *log = "task 'a' p1 5 5 10 20 e1 - e2\n"
			  "implicit 'thread' p801 5 30 e1\n"
			  " wait 8 20 25 e2\n";

	(void)state;
	script_expect(script, log);
}

static void ready_is_stated_or_derived(void **state)
{
	const char *script = KINDS "1 1 task_create 7 1 0\n"
				   "2 1 task_create 8 1 7\n"
				   "3 1 task_create 9 2 7\n"
				   "10 2 task_begin 7 1 1\n"
				   "20 2 task_end 7\n"
				   "22 2 task_ready 9\n"
				   "30 2 task_begin 8 1 1\n"
				   "40 2 task_end 8\n"
				   "50 2 task_begin 9 2 1\n"
				   "60 2 task_end 9\n"
				   "70 close\n";
	const char *log = "task 'a' p1 1 1 10 20 e1 - e2\n"
			  "task 'a' p1 2 20 30 40 e1 e2 e3\n"
			  "task 'b' p1 3 22 50 60 e1 e2 e4\n"
			  "implicit 'thread' p801 1 70 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_create_may_follow_the_begin_or_the_end(void **state)
{
	const char *script = KINDS "10 2 task_begin 7 1 1\n"
				   "12 1 task_create 7 1 0\n"
				   "20 2 task_end 7\n"
				   "30 2 task_begin 8 2 1\n"
				   "40 2 task_end 8\n"
				   "45 1 task_create 8 2 7\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 20 e1 - e2\n"
			  "task 'b' p1 30 30 30 40 e1 e2 e3\n"
			  "implicit 'thread' p801 10 50 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_create_after_the_end_may_be_the_next_owners(void **state)
{
	const char *script = KINDS "10 2 task_begin 7 1 1\n"
				   "20 2 task_end 7\n"
				   "25 1 task_create 7 1 0\n"
				   "26 1 task_create 8 2 7\n"
				   "30 2 task_begin 7 1 1\n"
				   "40 2 task_end 7\n"
				   "50 2 task_begin 8 2 1\n"
				   "60 2 task_end 8\n"
				   "70 close\n";
	const char *log = "task 'a' p1 25 25 30 40 e1 - e2\n"
			  "task 'b' p1 26 40 50 60 e1 e2 e3\n"
			  "task 'a' p1 10 10 10 20 - - e4\n"
			  "implicit 'thread' p801 25 70 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_task_of_no_length_stays_so_unless_it_acts(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "10 1 task_end 7\n"
				   "20 1 task_begin 8 1 1\n"
				   "20 1 event_trigger 5 0\n"
				   "20 1 task_end 8\n"
				   "20 1 task_begin 9 2 1\n"
				   "30 1 task_end 9\n"
				   "40 close\n";
	const char *log = "trigger e1 e2 - 20\n"
			  "task 'a' p1 10 10 10 10 - - e3\n"
			  "task 'a' p1 20 20 20 21 - - e2 [time adjusted]\n"
			  "task 'b' p1 21 21 21 30 - - e4\n";

	(void)state;
	script_expect(script, log);
}

static void kinds_are_named_late_never_or_in_other_bytes(void **state)
{
	const char *script = "10 1 task_begin 7 1 1\n"
			     "20 1 task_end 7\n"
			     "2000000000 flush\n"
			     "2000000001 1 task_kind 1 caf\xe9\n"
			     "2000000002 1 task_begin 8 99 1\n"
			     "2000000003 1 task_end 8\n"
			     "2000000004 close\n";
	const char *log = "task 'caf\\xe9' p1 10 10 10 20 - - e1\n"
			  "task 'kind 99' p1 2000000002 2000000002 2000000002 2000000003 - - e2\n";

	(void)state;
	script_expect(script, log);
}

static void open_tasks_and_ranges_are_cut_short(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "15 1 range_begin r\n"
				   "20 1 wait_begin 7 8\n"
				   "30 1 task_begin 8 2 1\n"
				   "50 close\n";
	const char *log = "task 'b' p1 30 30 30 50 - - e1 [cut short]\n"
			  "task 'a' p1 10 10 10 50 - - e2 [cut short]\n"
			  " wait 20 50 50 e1\n"
			  " call 'r [cut short]' 15 50 p1 e2\n";

	(void)state;
	assert_int_equal(script_expect(script, log).cut_short, 3);
}

static void a_tail_closes_what_is_open(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "12 1 wait_begin 7 5\n"
				   "14 1 wait_end 7 5\n"
				   "15 1 range_begin r\n"
				   "20 1 wait_begin 7 9\n"
				   "50 flush\n";
	const char *log = "task 'a' p1 10 10 10 50 - - e1 [cut short]\n"
			  " wait 12 14 14 e2\n"
			  "external e3 tracer 50 50 'source that was not seen to fire'\n"
			  " wait 20 50 50 e3\n"
			  " call 'r [cut short]' 15 50 p1 e1\n"
			  "external e2 tracer 14 14 'source that was not traced'\n";

	(void)state;
	script_expect(script, log);
}

static void a_tail_sums_up_spooled_waits(void **state)
{
	const char *script = KINDS "1 1 event_trigger 5 0\n"
				   "10 1 task_begin 7 1 1\n"
				   "11 1 wait_begin 7 5\n"
				   "12 1 wait_end 7 5\n"
				   "13 1 wait_begin 7 5\n"
				   "14 1 wait_end 7 5\n"
				   "15 1 wait_begin 7 5\n"
				   "16 1 wait_end 7 5\n"
				   "50 flush\n";
	const char *log = "trigger e1 e2 - 1\n"
			  "task 'a' p1 10 10 10 50 - - e3 [cut short, waits summarised]\n"
			  "external e4 tracer 16 16 'summary of many waits'\n"
			  " wait 11 16 16 e4\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect_with(&(struct model_settings){ .limit = 2 }, script, log);
}

static void spooled_waits_come_back_in_order(void **state)
{
	const char *script = KINDS "1 1 event_trigger 5 0\n"
				   "10 1 task_begin 7 1 1\n"
				   "11 1 wait_begin 7 5\n"
				   "12 1 wait_end 7 5\n"
				   "13 1 wait_begin 7 5\n"
				   "14 1 wait_end 7 5\n"
				   "15 1 wait_begin 7 5\n"
				   "16 1 wait_end 7 5\n"
				   "17 flush\n"
				   "20 1 task_end 7\n"
				   "50 close\n";
	const char *log = "trigger e1 e2 - 1\n"
			  "task 'a' p1 10 10 10 20 - - e3\n"
			  " wait 11 11 12 e1\n"
			  " wait 13 13 14 e1\n"
			  " wait 15 15 16 e1\n"
			  "implicit 'thread' p801 1 50 e2\n";

	(void)state;
	script_expect_with(&(struct model_settings){ .limit = 2 }, script, log);
}

static void a_loss_ends_the_tasks_whose_end_it_may_hold(void **state)
{
	const char *script = KINDS "5 2 task_begin 6 2 2\n"
				   "8 2 wait_begin 6 9\n"
				   "10 1 task_begin 7 1 1\n"
				   "15 1 loss 30 4 2\n"
				   "35 1 task_end 7\n"
				   "50 close\n";
	const char *log = " call 'events lost' 15 30 p801 e1\n"
			  "implicit 'events lost' p801 15 30 e1\n"
			  "task 'a' p1 10 10 10 15 - - e2 [end lost]\n"
			  "task 'b' p2 5 5 5 8 - - e3 [end lost]\n";

	(void)state;
	script_expect(script, log);
}

static void a_wait_cannot_end_while_another_task_runs(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 1 wait_begin 7 9\n"
				   "30 1 task_begin 8 2 1\n"
				   "40 2 task_begin 7 1 2\n"
				   "45 2 task_end 7\n"
				   "50 1 task_end 8\n"
				   "60 close\n";
	const char *log = "task 'a' p1 10 10 10 20 - - e1 [end lost]\n"
			  "task 'a' p2 40 40 40 45 - - e2\n"
			  "task 'b' p1 30 30 30 50 - - e3\n";

	(void)state;
	script_expect(script, log);
}

static void found_tasks_began_earlier(void **state)
{
	const char *script = KINDS "0 1 found task_begin 7 1 1\n"
				   "0 0 found task_begin 8 2 1\n"
				   "0 0 found wait_begin 8 7\n"
				   "20 1 task_end 7\n"
				   "30 1 wait_end 8 7\n"
				   "40 1 task_end 8\n"
				   "50 close\n";
	const char *log = "task 'a' p1 0 0 0 20 - - e1 [began before the trace]\n"
			  "task 'b' p1 0 0 0 40 - - e2 [began before the trace]\n"
			  " wait 0 20 30 e1\n";

	(void)state;
	script_expect(script, log);
}

static void the_real_begin_counts_over_the_found_one(void **state)
{
	const char *script = KINDS "0 1 found task_begin 7 1 1\n"
				   "10 1 task_begin 7 1 1\n"
				   "20 1 task_end 7\n"
				   "30 1 task_begin 8 2 1\n"
				   "35 1 found task_begin 8 2 1\n"
				   "40 1 task_end 8\n"
				   "45 1 found task_begin 8 2 1\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 20 - - e1\n"
			  "task 'b' p1 30 30 30 40 - - e2\n";

	(void)state;
	script_expect(script, log);
}

static void an_exec_starts_afresh(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 1 exec\n"
				   "25 1 task_kind 1 c\n"
				   "30 1 task_begin 7 1 1\n"
				   "40 1 task_end 7\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 20 - - e1 [cut short]\n"
			  "task 'c' p1 30 30 30 40 - - e2\n";

	(void)state;
	script_expect(script, log);
}

static void frames_and_time_off_the_cpu_are_calls(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 1 off_cpu 12 0 cc1\n"
				   "22 1 frame\n"
				   "30 1 off_cpu 5 1\n"
				   "40 1 task_end 7\n"
				   "42 1 off_cpu 41 1\n"
				   "45 1 frame\n"
				   "50 close\n";
	const char *log = " call 'frame [began before the trace]' 0 22 p800 e1\n"
			  " call 'frame' 22 45 p800 e1\n"
			  "task 'a' p1 10 10 10 40 - - e2\n"
			  " call 'preempted by cc1' 12 20 p1 e2\n"
			  " call 'blocked in the kernel [clipped]' 20 30 p1 e2\n"
			  "implicit 'frames' p800 0 50 e1\n";

	(void)state;
	script_expect(script, log);
}

static void a_late_event_is_marked(void **state)
{
	const char *script = KINDS "10 1 late task_begin 7 1 1\n"
				   "20 1 task_end 7\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 20 - - e1 [time adjusted]\n";

	(void)state;
	script_expect(script, log);
}

static void the_oldest_task_is_evicted(void **state)
{
	const char *script = KINDS "10 1 task_begin 7 1 1\n"
				   "20 2 task_begin 8 1 2\n"
				   "30 1 task_begin 9 2 0\n"
				   "40 1 task_end 9\n"
				   "45 2 task_end 8\n"
				   "50 close\n";
	const char *log = "task 'a' p1 10 10 10 30 - - e1 [cut short]\n"
			  " wait 30 30 30 e2\n"
			  "task 'b' p801 29 30 30 40 e1 - e2\n"
			  "task 'a' p2 20 20 20 45 - - e3\n";

	(void)state;
	assert_int_equal(
		script_expect_with(&(struct model_settings){ .limit = 2 }, script, log).evicted, 1);
}

static void nonsense_is_counted(void **state)
{
	const char *script = "1 1 processor 1 99\n"
			     "2 1 memory 1 0 5\n"
			     "3 1 range_end\n"
			     "4 1 wait_end 7 9\n"
			     "5 1 task_begin 0 1 1\n"
			     "6 1 instance_destroy 4\n"
			     "50 close\n";
	const char *log = "";

	(void)state;
	assert_int_equal(script_expect(script, log).ignored, 6);
}

static void a_thread_that_acts_after_tasks_waited_for_them(void **state)
{
	const char *script = KINDS "10 1 event_trigger 5 0\n"
				   "1000 1 task_begin 7 1 1\n"
				   "2000 1 task_end 7\n"
				   "2100 1 task_begin 8 2 1\n"
				   "3000 1 task_end 8\n"
				   "3100 1 event_trigger 6 0\n"
				   "4000 close\n";
	const char *log = "trigger e1 e2 - 10\n"
			  "trigger e3 e2 - 3100\n"
			  "task 'a' p1 1000 1000 1000 2000 - - e4\n"
			  "task 'b' p1 2100 2100 2100 3000 - - e5\n"
			  "implicit 'thread' p801 10 4000 e2\n"
			  " wait 1000 3000 3000 e5\n";

	(void)state;
	script_expect(script, log);
}

static void a_found_task_takes_the_row_of_the_thread_that_resumes_it(void **state)
{
	const char *script = KINDS "0 0 found task_begin 8 2 0\n"
				   "0 0 found wait_begin 8 7\n"
				   "10 1 task_begin 7 1 0\n"
				   "20 1 task_end 7\n"
				   "30 1 wait_end 8 7\n"
				   "40 1 task_end 8\n"
				   "50 close\n";
	const char *log = "task 'a' p802 10 10 10 20 - - e1\n"
			  "task 'b' p802 0 0 0 40 - - e2 [began before the trace]\n"
			  " wait 0 20 30 e1\n";

	(void)state;
	script_expect(script, log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_and_resumes_on_another_thread),
		cmocka_unit_test(nesting_suspends_the_outer_task),
		cmocka_unit_test(a_thread_row_is_reused_after_its_exit),
		cmocka_unit_test(an_overlapping_task_moves),
		cmocka_unit_test(a_migrant_gives_way_on_its_old_processor),
		cmocka_unit_test(tasks_overlap_on_an_io_processor),
		cmocka_unit_test(a_thread_outside_tasks_waits),
		cmocka_unit_test(ready_is_stated_or_derived),
		cmocka_unit_test(a_create_may_follow_the_begin_or_the_end),
		cmocka_unit_test(a_create_after_the_end_may_be_the_next_owners),
		cmocka_unit_test(a_task_of_no_length_stays_so_unless_it_acts),
		cmocka_unit_test(kinds_are_named_late_never_or_in_other_bytes),
		cmocka_unit_test(open_tasks_and_ranges_are_cut_short),
		cmocka_unit_test(a_tail_closes_what_is_open),
		cmocka_unit_test(a_tail_sums_up_spooled_waits),
		cmocka_unit_test(spooled_waits_come_back_in_order),
		cmocka_unit_test(a_loss_ends_the_tasks_whose_end_it_may_hold),
		cmocka_unit_test(a_wait_cannot_end_while_another_task_runs),
		cmocka_unit_test(found_tasks_began_earlier),
		cmocka_unit_test(the_real_begin_counts_over_the_found_one),
		cmocka_unit_test(an_exec_starts_afresh),
		cmocka_unit_test(frames_and_time_off_the_cpu_are_calls),
		cmocka_unit_test(a_late_event_is_marked),
		cmocka_unit_test(the_oldest_task_is_evicted),
		cmocka_unit_test(nonsense_is_counted),
		cmocka_unit_test(a_thread_that_acts_after_tasks_waited_for_them),
		cmocka_unit_test(a_found_task_takes_the_row_of_the_thread_that_resumes_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
