/* Written by hand, since a tree of json-c objects for each record would be ten times slower. */
#include "log/json.h"

#include <string.h>

#include "base/jsonout.h"

static void print_number(FILE *out, uint64_t value, bool is_signed)
{
	char digits[24], *first = digits + sizeof(digits);
	const bool negative = is_signed && (int64_t)value < 0;

	if (negative)
		value = -value;
	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	if (negative)
		*--first = '-';
	fwrite_unlocked(first, 1, digits + sizeof(digits) - first, out);
}

static void print_list(FILE *out, const struct log_bytes *list, size_t item_bytes)
{
	putc_unlocked('[', out);
	for (size_t at = 0; at + item_bytes <= list->size; at += item_bytes) {
		uint64_t value = 0;

		memcpy(&value, list->data + at, item_bytes);
		if (at)
			putc_unlocked(',', out);
		print_number(out, value, true);
	}
	putc_unlocked(']', out);
}

static void print_value(FILE *out, enum log_wire wire, const void *member)
{
	const uint64_t *number = member;

	if (wire == LOG_WIRE_STRING)
		jsonout_print_string(out, *(const char *const *)member);
	else if (wire == LOG_WIRE_UUID || wire == LOG_WIRE_POINT || wire == LOG_WIRE_RECT)
		print_list(out, member, wire == LOG_WIRE_UUID ? 1 : 8);
	else if (wire == LOG_WIRE_BOOL)
		fputs_unlocked(*number ? "true" : "false", out);
	else if ((wire == LOG_WIRE_OP_OR_NONE || wire == LOG_WIRE_TIME_OR_NONE) &&
		 *number == LOG_NONE)
		fputs_unlocked("null", out);
	else
		print_number(out, *number, wire == LOG_WIRE_I32 || wire == LOG_WIRE_I64);
}

void log_print_json(FILE *out, const struct log_record *record, unsigned int version)
{
	const struct log_layout *layout = &log_layouts[record->type];

	fputs_unlocked("{\"record\":\"", out);
	fputs_unlocked(layout->name, out);
	putc_unlocked('"', out);
	LOG_EACH_FIELD (field, member, record) {
		if (!LOG_IN(field->versions, version))
			continue;
		fputs_unlocked(",\"", out);
		fputs_unlocked(field->name, out);
		fputs_unlocked("\":", out);
		print_value(out, field->wire, member);
	}
	putc_unlocked('}', out);
}
