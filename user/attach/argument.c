#include "attach/argument.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

#define UNKNOWN_FORM "its form is not one that proftrace knows"
#define UNKNOWN_REGISTER "it is not in a general register"

const char *argument_next(const char *arguments, char argument[ARGUMENT_MAX_BYTES])
{
	bool bracketed = false;
	size_t length = 0;

	arguments += strspn(arguments, " ");
	if (!*arguments)
		return NULL;
	for (; *arguments && (*arguments != ' ' || bracketed); arguments++) {
		if (strchr("[(", *arguments))
			bracketed = true;
		else if (strchr("])", *arguments))
			bracketed = false;
		if (*arguments != ' ' && length < ARGUMENT_MAX_BYTES - 1)
			argument[length++] = *arguments;
	}
	argument[length] = '\0';
	return arguments;
}

static bool skip(const char **at, char expected)
{
	bool found = **at == expected;

	*at += found;
	return found;
}

static bool parse_number(const char **at, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)(*at)[**at == '-']))
		return false;
	*value = strtoull(*at, &end, 0);
	*at = end;
	return true;
}

#ifdef __aarch64__

static bool parse_register(const char **at, uint8_t *number)
{
	const uint8_t stack_pointer = 31;
	uint64_t value;

	if (!strncmp(*at, "sp", 2) || !strncmp(*at, "xzr", 3) || !strncmp(*at, "wzr", 3)) {
		*number = **at == 's' ? stack_pointer : REGISTER_NONE;
		*at += **at == 's' ? 2 : 3;
		return true;
	}
	if ((!skip(at, 'x') && !skip(at, 'w')) || !parse_number(at, &value) ||
	    value >= stack_pointer)
		return false;
	*number = (uint8_t)value;
	return true;
}

/* "x3", "5", "[sp,16]", "[x1,x2]" or "[x1,x2,lsl3]". */
static const char *parse_operand(const char *at, const struct argument_scope *scope,
				 struct site_argument *argument)
{
	uint64_t value = 0;

	(void)scope;
	argument->in_memory = skip(&at, '[');
	skip(&at, '#');
	if ((argument->in_memory || !parse_number(&at, &value)) &&
	    !parse_register(&at, &argument->base))
		return UNKNOWN_REGISTER;
	if (argument->in_memory && skip(&at, ',')) {
		skip(&at, '#');
		if (!parse_number(&at, &value) &&
		    (*at != 'x' || !parse_register(&at, &argument->index)))
			return UNKNOWN_FORM;
		if (!strncmp(at, ",lsl", 4) && at[4] >= '0' && at[4] <= '3') {
			argument->scale = (uint8_t)(at[4] - '0');
			at += 5;
		}
	}
	argument->offset = (int64_t)value;
	return (argument->in_memory && !skip(&at, ']')) || *at ? UNKNOWN_FORM : NULL;
}

#else

#define REGISTER_IP 16

/* By place in pt_regs: the names of 64, 32, 16 and 8 bits, and of the second byte. */
static const char *const register_names[][5] = {
	{ "r15", "r15d", "r15w", "r15b" },    { "r14", "r14d", "r14w", "r14b" },
	{ "r13", "r13d", "r13w", "r13b" },    { "r12", "r12d", "r12w", "r12b" },
	{ "rbp", "ebp", "bp", "bpl" },	      { "rbx", "ebx", "bx", "bl", "bh" },
	{ "r11", "r11d", "r11w", "r11b" },    { "r10", "r10d", "r10w", "r10b" },
	{ "r9", "r9d", "r9w", "r9b" },	      { "r8", "r8d", "r8w", "r8b" },
	{ "rax", "eax", "ax", "al", "ah" },   { "rcx", "ecx", "cx", "cl", "ch" },
	{ "rdx", "edx", "dx", "dl", "dh" },   { "rsi", "esi", "si", "sil" },
	{ "rdi", "edi", "di", "dil" },	      [REGISTER_IP] = { "rip" },
	[19] = { "rsp", "esp", "sp", "spl" },
};

/* Returns the column of its name, or -1. */
static int parse_register(const char **at, uint8_t *number)
{
	size_t length = skip(at, '%') ? strcspn(*at, ",):") : 0;

	for (size_t row = 0; row < ARRAY_SIZE(register_names); row++) {
		for (int column = 0; column < 5 && register_names[row][column]; column++) {
			if (strlen(register_names[row][column]) == length &&
			    !strncmp(*at, register_names[row][column], length)) {
				*number = (uint8_t)row;
				*at += length;
				return column;
			}
		}
	}
	return -1;
}

static bool skip_word(const char **at, const char *word)
{
	bool found = !strncmp(*at, word, strlen(word));

	*at += found ? strlen(word) : 0;
	return found;
}

/* A sum of numbers and at most one symbol, which may be empty. */
static const char *parse_sum(const char **at, const struct argument_scope *scope, uint64_t *sum,
			     bool *has_symbol)
{
	while (**at && **at != '(') {
		uint64_t term;

		skip(at, '+');
		if (!parse_number(at, &term)) {
			char name[ARGUMENT_MAX_BYTES];
			size_t length = strcspn(*at, "+-(@");
			const char *problem;

			if (!length || *has_symbol)
				return UNKNOWN_FORM;
			snprintf(name, sizeof(name), "%.*s", (int)length, *at);
			problem = scope->find_symbol(scope->context, name, &term);
			if (problem)
				return problem;
			*has_symbol = true;
			*at += length;
		}
		skip_word(at, "@tpoff");
		skip_word(at, "@TPOFF");
		*sum += term;
	}
	return NULL;
}

/* "(base)", "(base,index)", "(base,index,scale)" or "(,index,scale)". */
static bool parse_address(const char **at, struct site_argument *argument)
{
	uint64_t scale = 1;

	if (**at != ',' && parse_register(at, &argument->base) != 0)
		return false;
	if (skip(at, ',') && (parse_register(at, &argument->index) != 0 ||
			      (skip(at, ',') && !parse_number(at, &scale))))
		return false;
	if (scale != 1 && scale != 2 && scale != 4 && scale != 8)
		return false;
	argument->scale = (uint8_t)__builtin_ctzll(scale);
	return skip(at, ')');
}

static const char *parse_operand(const char *at, const struct argument_scope *scope,
				 struct site_argument *argument)
{
	bool has_symbol = false;
	uint64_t offset = 0;
	const char *problem;

	argument->per_thread = skip_word(&at, "%fs:");
	if (*at == '%' && !argument->per_thread) {
		int column = parse_register(&at, &argument->base);

		argument->shift = column == 4 ? 8 : 0;
		return column < 0 || *at ? UNKNOWN_REGISTER : NULL;
	}
	argument->in_memory = !skip(&at, '$');
	if (!*at)
		return UNKNOWN_FORM;
	problem = parse_sum(&at, scope, &offset, &has_symbol);
	if (problem)
		return problem;
	if ((argument->in_memory && skip(&at, '(') && !parse_address(&at, argument)) || *at)
		return UNKNOWN_FORM;
	/* At a hit, the instruction pointer is the site's address, wherever the file was loaded. */
	if (argument->base == REGISTER_IP) {
		if (!has_symbol)
			return UNKNOWN_FORM;
		offset -= scope->site_address;
	}
	argument->offset = (int64_t)offset;
	return NULL;
}

#endif

const char *argument_parse(const char *text, const struct argument_scope *scope,
			   struct site_argument *argument)
{
	const char *at = text;

	*argument =
		(struct site_argument){ .base = REGISTER_NONE, .index = REGISTER_NONE, .bytes = 8 };
	if (strlen(text) >= ARGUMENT_MAX_BYTES - 1)
		return "it is too long";
	if (!strchr(text, '@') || strcspn(text, "@") > 3)
		return parse_operand(text, scope, argument);
	argument->is_signed = skip(&at, '-');
	if (at[0] && at[1] == 'f')
		return "it is a floating-point number";
	if (!at[0] || !strchr("1248", at[0]) || at[1] != '@')
		return "it is not 1, 2, 4 or 8 bytes long";
	argument->bytes = (uint8_t)(at[0] - '0');
	return parse_operand(at + 2, scope, argument);
}
