#include "analysis/sheet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/diag.h"
#include "base/jsonout.h"
#include "base/text.h"

void sheet_open(struct sheet *sheet, FILE *out, const char *csv_table)
{
	*sheet = (struct sheet){ .out = out, .csv_table = csv_table };
	if (!csv_table)
		putc('{', out);
}

int sheet_close(struct sheet *sheet)
{
	if (!sheet->csv_table)
		fputs("\n}\n", sheet->out);
	else if (!sheet->found)
		return DIAG_FAIL(ENOENT, "there is no table '%s'; choose from %s", sheet->csv_table,
				 sheet->names);
	return 0;
}

bool sheet_begin(struct sheet *sheet, const char *name, enum sheet_shape shape,
		 const char *const *columns)
{
	struct sheet_level *level = &sheet->levels[++sheet->depth];
	size_t length = strlen(sheet->names);

	*level = (struct sheet_level){ .columns = columns, .shape = shape };
	level->wanted = !sheet->csv_table || !strcasecmp(sheet->csv_table, name);
	sheet->found |= level->wanted;
	snprintf(sheet->names + length, sizeof(sheet->names) - length, "%s%s", length ? ", " : "",
		 name);
	if (!sheet->csv_table)
		fprintf(sheet->out, "%s\n%*s\"%s\": %s", length ? "," : "", 2 * (int)sheet->depth,
			"", name, shape == SHEET_TABLE ? "[" : "");
	else if (level->wanted)
		for (; *columns; columns++)
			fprintf(sheet->out, "%s%c", *columns, columns[1] ? ',' : '\n');
	return level->wanted;
}

void sheet_end(struct sheet *sheet)
{
	const struct sheet_level *level = &sheet->levels[sheet->depth--];

	if (sheet->csv_table)
		return;
	if (level->shape == SHEET_RECORD)
		fputs(level->rows ? "}" : "null", sheet->out);
	else if (level->rows)
		fprintf(sheet->out, "\n%*s]", 2 * (int)sheet->depth + 2, "");
	else
		putc(']', sheet->out);
}

static bool begin_value(struct sheet *sheet)
{
	struct sheet_level *level = &sheet->levels[sheet->depth];
	FILE *out = sheet->out;

	if (!level->wanted || sheet->csv_table)
		return level->wanted;
	if (!level->column && level->shape == SHEET_TABLE)
		fprintf(out, "%s\n%*s", level->rows ? "," : "", 2 * (int)sheet->depth + 2, "");
	fputs_unlocked(level->column ? ", \"" : "{\"", out);
	fputs_unlocked(level->columns[level->column], out);
	fputs_unlocked("\": ", out);
	return true;
}

static void end_value(struct sheet *sheet)
{
	struct sheet_level *level = &sheet->levels[sheet->depth];
	bool last = !level->columns[++level->column];

	if (sheet->csv_table)
		putc_unlocked(last ? '\n' : ',', sheet->out);
	else if (last && level->shape == SHEET_TABLE)
		putc_unlocked('}', sheet->out);
	if (last) {
		level->column = 0;
		level->rows++;
	}
}

PRINTF_LIKE(2) static void put(struct sheet *sheet, const char *format, ...)
{
	va_list arguments;

	if (!begin_value(sheet))
		return;
	va_start(arguments, format);
	vfprintf(sheet->out, format, arguments);
	va_end(arguments);
	end_value(sheet);
}

static void put_csv_text(FILE *out, const char *text)
{
	bool quoted = strpbrk(text, ",\"\n");

	if (quoted)
		putc('"', out);
	/* A spreadsheet would run these as a formula. */
	if (*text && strchr("=+-@", *text))
		putc('\'', out);
	while (*text) {
		size_t bytes = text_character_bytes(text);
		char character[5] = "";
		char safe[20];

		text += strlen(memcpy(character, text, bytes ? bytes : 1));
		fputs(*character == '"'	 ? "\"\"" :
		      *character == '\n' ? "\n" :
					   text_for_terminal(safe, sizeof(safe), character),
		      out);
	}
	if (quoted)
		putc('"', out);
}

void sheet_text(struct sheet *sheet, const char *text)
{
	if (!begin_value(sheet))
		return;
	if (sheet->csv_table)
		put_csv_text(sheet->out, text ? text : "");
	else if (text)
		jsonout_print_string(sheet->out, text);
	else
		fputs_unlocked("null", sheet->out);
	end_value(sheet);
}

void sheet_count(struct sheet *sheet, uint64_t value)
{
	put(sheet, "%" PRIu64, value);
}

void sheet_signed(struct sheet *sheet, int64_t value)
{
	put(sheet, "%" PRId64, value);
}

void sheet_real(struct sheet *sheet, double value)
{
	put(sheet, "%.6g", value);
}

void sheet_flag(struct sheet *sheet, bool value)
{
	put(sheet, "%s", value ? "true" : "false");
}

void sheet_count_if(struct sheet *sheet, bool known, uint64_t value)
{
	if (known)
		sheet_count(sheet, value);
	else
		sheet_text(sheet, NULL);
}

void sheet_ratio(struct sheet *sheet, uint64_t part, uint64_t whole)
{
	if (whole)
		sheet_real(sheet, ratio(part, whole));
	else
		sheet_text(sheet, NULL);
}
