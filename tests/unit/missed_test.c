/* The orders in which looks at a process and the notices of its execs can fall. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "attach/missed.h"

static const char program, library;

static void a_program_seen_before_the_notice_of_its_exec_is_excused(void **state)
{
	struct missed missed = { 0 };

	(void)state;
	missed_file(&missed, &program, 579);
	missed_next_program(&missed);
	missed_file(&missed, &program, 0);
	assert_int_equal(missed_ns(&missed), 579);
	missed_excuse(&missed);
	assert_int_equal(missed_ns(&missed), 0);
	missed_free(&missed);
}

static void what_an_earlier_program_missed_stays_missed(void **state)
{
	struct missed missed = { 0 };

	(void)state;
	missed_file(&missed, &library, 30);
	missed_for_certain(&missed, 20);
	missed_next_program(&missed);
	missed_file(&missed, &program, 579);
	missed_excuse(&missed);
	assert_int_equal(missed_ns(&missed), 30);
	missed_file(&missed, &library, 0);
	missed_excuse(&missed);
	assert_int_equal(missed_ns(&missed), 20);
	missed_free(&missed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_seen_before_the_notice_of_its_exec_is_excused),
		cmocka_unit_test(what_an_earlier_program_missed_stays_missed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
