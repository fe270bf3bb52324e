#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/user.h>

#include <cmocka.h>

#include "attach/argument.h"
#include "base/common.h"

#define SITE 0x1000
#define SYMBOL 0x5000
#define NONE REGISTER_NONE

static const char *find_symbol(void *context, const char *name, uint64_t *address)
{
	(void)context;
	*address = SYMBOL;
	return strcmp(name, "table") && strcmp(name, "count.0") ? "no such symbol" : NULL;
}

static const struct argument_scope scope = { SITE, find_symbol, NULL };

static const struct {
	const char *text;
	int bytes; /* negative if signed */
	bool in_memory;
	int base, index, scale;
	int64_t offset;
	int shift;
	bool per_thread;
} forms[] = {
#ifdef __aarch64__
	{ "8@x3", 8, false, 3, NONE, 0, 0, 0, false },
	{ "-4@w30", -4, false, 30, NONE, 0, 0, 0, false },
	{ "8@xzr", 8, false, NONE, NONE, 0, 0, 0, false },
	{ "-4@-5", -4, false, NONE, NONE, 0, -5, 0, false },
	{ "8@[sp,16]", 8, true, 31, NONE, 0, 16, 0, false },
	{ "8@[x1,x2,lsl3]", 8, true, 1, 2, 3, 0, 0, false },
#else
#define AT(name) (offsetof(struct user_regs_struct, name) / 8)
	{ "8@%rax", 8, false, AT(rax), NONE, 0, 0, 0, false },
	{ "%r15", 8, false, AT(r15), NONE, 0, 0, 0, false },
	{ "-4@%r10d", -4, false, AT(r10), NONE, 0, 0, 0, false },
	{ "2@%si", 2, false, AT(rsi), NONE, 0, 0, 0, false },
	{ "1@%dil", 1, false, AT(rdi), NONE, 0, 0, 0, false },
	{ "1@%ch", 1, false, AT(rcx), NONE, 0, 0, 8, false },
	{ "-4@$-5", -4, false, NONE, NONE, 0, -5, 0, false },
	{ "8@$18446744073709551615", 8, false, NONE, NONE, 0, -1, 0, false },
	{ "8@$0x10", 8, false, NONE, NONE, 0, 16, 0, false },
	{ "8@$table+8", 8, false, NONE, NONE, 0, SYMBOL + 8, 0, false },
	{ "8@(%rsp)", 8, true, AT(rsp), NONE, 0, 0, 0, false },
	{ "-8@-24(%rbp)", -8, true, AT(rbp), NONE, 0, -24, 0, false },
	{ "4@8(%r12,%r9)", 4, true, AT(r12), AT(r9), 0, 8, 0, false },
	{ "4@(%rbx,%rdx,4)", 4, true, AT(rbx), AT(rdx), 2, 0, 0, false },
	{ "8@table(,%r8,8)", 8, true, NONE, AT(r8), 3, SYMBOL, 0, false },
	{ "8@table", 8, true, NONE, NONE, 0, SYMBOL, 0, false },
	{ "8@count.0(%rip)", 8, true, AT(rip), NONE, 0, SYMBOL - SITE, 0, false },
	{ "8@16+table(%rip)", 8, true, AT(rip), NONE, 0, SYMBOL + 16 - SITE, 0, false },
	{ "8@table-8(%rip)", 8, true, AT(rip), NONE, 0, SYMBOL - 8 - SITE, 0, false },
	{ "8@%fs:table@tpoff+8", 8, true, NONE, NONE, 0, SYMBOL + 8, 0, true },
	{ "8@%fs:(%r11)", 8, true, AT(r11), NONE, 0, 0, 0, true },
#endif
};

static void each_form_is_decoded(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct site_argument got;
		const char *problem = argument_parse(forms[i].text, &scope, &got);

		if (problem)
			fail_msg("%s: %s", forms[i].text, problem);
		if ((got.is_signed ? -got.bytes : got.bytes) != forms[i].bytes ||
		    got.in_memory != forms[i].in_memory || got.base != forms[i].base ||
		    got.index != forms[i].index || got.scale != forms[i].scale ||
		    got.offset != forms[i].offset || got.shift != forms[i].shift ||
		    got.per_thread != forms[i].per_thread)
			fail_msg("%s is decoded wrongly", forms[i].text);
	}
}

static void what_cannot_be_read_is_refused_with_its_reason(void **state)
{
	static const char *const cases[][2] = {
		{ "8f@%xmm0", "floating-point" },
		{ "16@%rax", "1, 2, 4 or 8" },
		{ "3@%rax", "1, 2, 4 or 8" },
		{ "@%rax", "1, 2, 4 or 8" },
		{ "8@%xmm0", "general register" },
#ifdef __x86_64__
		{ "8@%gs:8", "general register" },
		{ "8@", "form" },
		{ "8@$", "form" },
		{ "8@(%rax", "form" },
		{ "8@(%eax)", "form" },
		{ "8@(%rax,%rbx,3)", "form" },
		{ "8@(%rax)x", "form" },
		{ "8@16(%rip)", "form" },
		{ "8@table+table", "form" },
		{ "8@table@GOTPCREL(%rip)", "form" },
		{ "8@.LC0(%rip)", "no such symbol" },
#endif
	};
	char too_long[ARGUMENT_MAX_BYTES] = "";
	struct site_argument got;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *problem = argument_parse(cases[i][0], &scope, &got);

		if (!problem || !strstr(problem, cases[i][1]))
			fail_msg("%s: %s", cases[i][0], problem ? problem : "accepted");
	}
	memset(too_long, '1', sizeof(too_long) - 1);
	assert_string_equal(argument_parse(too_long, &scope, &got), "it is too long");
}

static void arguments_are_split_at_spaces_outside_brackets(void **state)
{
	static const char *const expected[] = { "8@%rax", "-4@[sp,16]", "8@(%rax,%rbx,2)" };
	const char *rest = "  8@%rax  -4@[sp, 16] 8@(%rax, %rbx, 2) ";
	char argument[ARGUMENT_MAX_BYTES];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		rest = argument_next(rest, argument);
		assert_non_null(rest);
		assert_string_equal(argument, expected[i]);
	}
	assert_null(argument_next(rest, argument));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_is_decoded),
		cmocka_unit_test(what_cannot_be_read_is_refused_with_its_reason),
		cmocka_unit_test(arguments_are_split_at_spaces_outside_brackets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
