#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"
#include "base/text.h"

struct unit {
	const char *shown; /* NULL for one that is only read */
	const char *spellings[6];
	uint64_t factor;
};

static const struct unit byte_units[] = {
	{ "B", { "", "b" }, 1 },
	{ "KiB", { "k", "kb", "kib" }, UINT64_C(1) << 10 },
	{ "MiB", { "m", "mb", "mib" }, UINT64_C(1) << 20 },
	{ "GiB", { "g", "gb", "gib" }, UINT64_C(1) << 30 },
	{ "TiB", { "t", "tb", "tib" }, UINT64_C(1) << 40 },
	{ 0 },
};

static const struct unit time_units[] = {
	{ "ns", { "ns" }, 1 },
	{ "us", { "us", "\xc2\xb5s", "\xce\xbcs" }, NS_PER_US },
	{ "ms", { "ms" }, NS_PER_MS },
	{ "s", { "", "s", "sec", "second", "seconds" }, NS_PER_S },
	{ NULL, { "min", "minute", "minutes" }, 60 * NS_PER_S },
	{ NULL, { "h", "hour", "hours" }, 3600 * NS_PER_S },
	{ 0 },
};

static const struct unit no_unit[] = { { NULL, { "" }, 1 }, { 0 } };

static uint64_t find_factor(const struct unit *unit, const char *spelling)
{
	for (; unit->factor; unit++)
		for (const char *const *known = unit->spellings; *known; known++)
			if (!strcasecmp(*known, spelling))
				return unit->factor;
	return 0;
}

static int parse(const char *text, const struct unit *units, bool fractions, uint64_t *result)
{
	char copy[64];
	char *number;
	char *rest;
	size_t length;
	long double value;
	uint64_t factor;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return -EINVAL;
	number = text_trim(copy);
	length = strspn(number, fractions ? "0123456789." : "0123456789");
	factor = find_factor(units, text_trim(number + length));
	number[length] = '\0';
	value = strtold(number, &rest);
	if (!length || *rest || !factor)
		return -EINVAL;
	value = value * (long double)factor + 0.5L;
	if (value >= 0x1p63L)
		return -ERANGE;
	*result = (uint64_t)value;
	return 0;
}

int units_parse_count(const char *text, uint64_t *count)
{
	return parse(text, no_unit, false, count);
}

int units_parse_bytes(const char *text, uint64_t *bytes)
{
	return parse(text, byte_units, true, bytes);
}

int units_parse_duration(const char *text, uint64_t *ns)
{
	return parse(text, time_units, true, ns);
}

static struct units_text show(uint64_t amount, const struct unit *unit)
{
	struct units_text out;
	double value;
	int decimals;

	while (unit[1].shown && amount >= unit[1].factor)
		unit++;
	value = (double)amount / (double)unit->factor;
	decimals = unit->factor == 1 ? 0 : (value < 9.995) + (value < 99.95);
	snprintf(out.text, sizeof(out.text), "%.*f %s", decimals, value, unit->shown);
	return out;
}

struct units_text units_duration(uint64_t ns)
{
	return show(ns, time_units);
}

struct units_text units_bytes(uint64_t bytes)
{
	return show(bytes, byte_units);
}
