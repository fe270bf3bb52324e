/*
 * Writes named tables as one JSON object, or one of them as CSV, so that both have the same keys.
 * It streams, because a critical path can have millions of steps.
 */
#ifndef ANALYSIS_SHEET_H
#define ANALYSIS_SHEET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum sheet_shape {
	SHEET_TABLE,  /* in JSON, an array of objects */
	SHEET_RECORD, /* one row: an object, or null without a row. Tables may follow its values. */
};

struct sheet_level {
	const char *const *columns;
	enum sheet_shape shape;
	bool wanted;
	size_t rows, column;
};

struct sheet {
	FILE *out;
	const char *csv_table;
	struct sheet_level levels[3];
	size_t depth;
	bool found;
	char names[512]; /* of the tables so far, for a message */
};

#define SHEET_COLUMNS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* With `csv_table` NULL it writes JSON. */
void sheet_open(struct sheet *sheet, FILE *out, const char *csv_table);
/* Returns -ENOENT, reported, if the CSV table never came. */
int sheet_close(struct sheet *sheet);

/* Returns whether the values will be written. `columns` must last until sheet_end. */
bool sheet_begin(struct sheet *sheet, const char *name, enum sheet_shape shape,
		 const char *const *columns);
void sheet_end(struct sheet *sheet);

/* Each fills the next column; a row ends with its last. */
void sheet_text(struct sheet *sheet, const char *text); /* NULL is null */
void sheet_count(struct sheet *sheet, uint64_t value);
void sheet_signed(struct sheet *sheet, int64_t value);
void sheet_real(struct sheet *sheet, double value);
void sheet_flag(struct sheet *sheet, bool value);
/* The value, or null unless `known`. */
void sheet_count_if(struct sheet *sheet, bool known, uint64_t value);
void sheet_ratio(struct sheet *sheet, uint64_t part, uint64_t whole); /* null if whole is 0 */

#endif
