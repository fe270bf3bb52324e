#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/idmap.h"
#include "base/text.h"
#include "base/units.h"
#include "base/vec.h"

static void numbers_are_read_as_people_type_them(void **state)
{
	static const struct {
		int (*parse)(const char *text, uint64_t *value);
		const char *text;
		int err;
		uint64_t value;
	} cases[] = {
		{ units_parse_count, "0", 0, 0 },
		{ units_parse_count, "\xef\xbb\xbf 42\r\n", 0, 42 },
		{ units_parse_count, "010", 0, 10 },
		{ units_parse_count, "9007199254740993", 0, 9007199254740993 },
		{ units_parse_count, "9223372036854775807", 0, INT64_MAX },
		{ units_parse_count, "9223372036854775808", -ERANGE, 0 },
		{ units_parse_count, "", -EINVAL, 0 },
		{ units_parse_count, "-1", -EINVAL, 0 },
		{ units_parse_count, "1.5", -EINVAL, 0 },
		{ units_parse_count, "0x10", -EINVAL, 0 },
		{ units_parse_count, "1 2", -EINVAL, 0 },
		{ units_parse_bytes, "4096", 0, 4096 },
		{ units_parse_bytes, "64M", 0, 64 << 20 },
		{ units_parse_bytes, "16kb", 0, 16 << 10 },
		{ units_parse_bytes, " 1.5 GiB ", 0, 3 << 29 },
		{ units_parse_bytes, "8388608T", -ERANGE, 0 },
		{ units_parse_bytes, "M", -EINVAL, 0 },
		{ units_parse_bytes, ".", -EINVAL, 0 },
		{ units_parse_bytes, "1.2.3K", -EINVAL, 0 },
		{ units_parse_bytes, "1e3", -EINVAL, 0 },
		{ units_parse_duration, "2.5", 0, 2500 * NS_PER_MS },
		{ units_parse_duration, ".1", 0, 100 * NS_PER_MS },
		{ units_parse_duration, "250 MS", 0, 250 * NS_PER_MS },
		{ units_parse_duration, "10\xc2\xb5s", 0, 10 * NS_PER_US },
		{ units_parse_duration, "5min", 0, 300 * NS_PER_S },
		{ units_parse_duration, "1h", 0, 3600 * NS_PER_S },
		{ units_parse_duration, "5m", -EINVAL, 0 },
		{ units_parse_duration, "inf", -EINVAL, 0 },
		{ units_parse_duration, "9999999h", -ERANGE, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t value = 0;
		int err = cases[i].parse(cases[i].text, &value);

		if (err != cases[i].err || value != cases[i].value)
			fail_msg("'%s' gave %d and %lu", cases[i].text, err, (unsigned long)value);
	}
}

static void amounts_are_shown_with_three_digits(void **state)
{
	(void)state;
	assert_string_equal(units_duration(0).text, "0 ns");
	assert_string_equal(units_duration(999).text, "999 ns");
	assert_string_equal(units_duration(1250000).text, "1.25 ms");
	assert_string_equal(units_duration(9999).text, "10.0 us");
	assert_string_equal(units_duration(99999).text, "100 us");
	assert_string_equal(units_duration(UINT64_MAX).text, "18446744074 s");
	assert_string_equal(units_bytes(1023).text, "1023 B");
	assert_string_equal(units_bytes(64 << 20).text, "64.0 MiB");
}

static void only_well_formed_utf8_passes(void **state)
{
	static const char *const good[] = { "", "plain", "\xc2\x80", "\xef\xbf\xbf",
					    "\xf4\x8f\xbf\xbf" };
	/* Stray, cut, overlong three times, a surrogate, past the last code point. */
	static const char *const bad[] = {
		"\x80",		"\xe2\x82",	   "\xc0\x80", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
		"\xed\xa0\x80", "\xf4\x90\x80\x80"
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		assert_true(text_is_utf8(good[i]));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text_is_utf8(bad[i]));
}

static void text_is_escaped_and_cut_between_characters(void **state)
{
	char out[32];
	char padded[] = "\xef\xbb\xbf\t a b \r\n";

	(void)state;
	assert_string_equal(text_to_utf8(out, sizeof(out), "a\n\xff"), "a\n\\xff");
	assert_string_equal(text_for_terminal(out, sizeof(out), "\033[m\x7f\xc2\x9b\xc3\xa9"),
			    "\\x1b[m\\x7f\\xc2\\x9b\xc3\xa9");
	assert_string_equal(text_to_utf8(out, 4, "a\xe2\x82\xac"), "a");
	assert_string_equal(text_to_utf8(out, 5, "a\xe2\x82\xac"), "a\xe2\x82\xac");
	assert_string_equal(text_to_utf8(out, 4, "\xff"), "");
	assert_string_equal(text_to_utf8(out, 1, "a"), "");
	assert_string_equal(text_trim(padded), "a b");
}

static void any_bytes_become_utf8_that_fits(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		size_t bytes = 1 + rand_r(&seed) % 40;
		char *out = malloc(bytes);
		char text[16] = { 0 };

		for (size_t i = 0; i + 1 < sizeof(text); i++)
			text[i] = (char)(rand_r(&seed) % 2 ? 0x80 | rand_r(&seed) : rand_r(&seed));
		assert_true(text_is_utf8(text_for_terminal(out, bytes, text)));
		assert_in_range(strlen(out), 0, bytes - 1);
		assert_null(strpbrk(out, "\033\r\n\b\x7f"));
		free(out);
	}
}

static void text_is_as_wide_as_a_terminal_draws_it(void **state)
{
	static const struct {
		const char *text;
		size_t columns;
	} cases[] = {
		{ "", 0 },	     { "solve", 5 },	    { "\u00b5s", 2 },
		{ "e\u0301", 1 },    { "\u8ba1\u7b97", 4 }, { "\uff76", 1 },
		{ "\U0001d465", 1 }, { "\u26a1", 2 },	    { "\xff", 1 },
	};
	size_t columns;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(text_columns(cases[i].text, strlen(cases[i].text)),
				 cases[i].columns);
	assert_int_equal(text_fit("\u8ba1\u7b97", 6, 3, &columns), 3);
	assert_int_equal(columns, 2);
}

static void idmap_agrees_with_a_plain_array(void **state)
{
	enum {
		KEYS = 700,
		SHIFT = 40
	};
	uint64_t expected[KEYS + 1] = { 0 };
	struct idmap map = { 0 };
	unsigned int seed = 2;
	size_t count = 0;

	(void)state;
	assert_null(idmap_insert(&map, 0));
	assert_false(idmap_remove(&map, 1));
	for (uint64_t round = 1; round < 200000; round++) {
		uint64_t key = 1 + rand_r(&seed) % KEYS;
		struct idmap_entry *entry = idmap_find(&map, key << SHIFT);

		assert_int_equal(entry ? entry->value : 0, expected[key]);
		count -= expected[key] != 0;
		if (rand_r(&seed) % 2) {
			entry = idmap_insert(&map, key << SHIFT);
			assert_int_equal(entry->value, expected[key]);
			entry->value = expected[key] = round;
			count++;
		} else {
			assert_int_equal(idmap_remove(&map, key << SHIFT), expected[key] != 0);
			expected[key] = 0;
		}
		assert_int_equal(map.count, count);
	}
	assert_null(idmap_find(&map, 0));
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&map, entry)); count--)
		assert_int_equal(entry->value, expected[entry->key >> SHIFT]);
	assert_int_equal(count, 0);
	idmap_free(&map);
}

static int compare_items(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void vec_grows_and_sorts(void **state)
{
	VEC(uint64_t) vec = { 0 };

	(void)state;
	VEC_SORT(&vec, compare_items);
	for (uint64_t i = 0; i < 1000; i++)
		assert_int_equal(VEC_PUSH(&vec, i * 7 % 1000), 0);
	VEC_SORT(&vec, compare_items);
	for (size_t i = 0; i < 1000; i++)
		assert_int_equal(vec.items[i], i);
	VEC_FREE(&vec);
	assert_int_equal(vec.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_read_as_people_type_them),
		cmocka_unit_test(amounts_are_shown_with_three_digits),
		cmocka_unit_test(only_well_formed_utf8_passes),
		cmocka_unit_test(text_is_escaped_and_cut_between_characters),
		cmocka_unit_test(any_bytes_become_utf8_that_fits),
		cmocka_unit_test(text_is_as_wide_as_a_terminal_draws_it),
		cmocka_unit_test(idmap_agrees_with_a_plain_array),
		cmocka_unit_test(vec_grows_and_sorts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
