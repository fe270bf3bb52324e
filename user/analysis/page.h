/* Headings, wrapped paragraphs and aligned tables for a terminal. */
#ifndef ANALYSIS_PAGE_H
#define ANALYSIS_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/common.h"
#include "base/vec.h"

enum page_tone {
	PAGE_PLAIN,
	PAGE_STRONG,
	PAGE_FAINT,
	PAGE_ALARM,
};

struct page {
	FILE *out;
	bool colour;
	size_t width, max_rows;
	int error;

	/* The table being filled. */
	const char *const *headings;
	size_t columns, cells_seen;
	VEC(char *) rows; /* as base/columns.h takes them; the first holds the headings */
};

/* Without `all`, a table shows only its first rows. */
void page_open(struct page *page, FILE *out, bool all);
/* Returns 0, or -ENOMEM, reported. */
int page_close(struct page *page);

void page_heading(struct page *page, const char *text);
/* Wraps the text beside `label`, which takes the tone. Control bytes are escaped. */
PRINTF_LIKE(4)
void page_say(struct page *page, enum page_tone tone, const char *label, const char *format, ...);

/*
 * A table is printed at page_end_table, under `title` if there is one, and only if it has rows. A
 * heading that starts with '<' aligns left, and one with '?' goes if the page is too narrow. A
 * column with only empty cells is left out.
 */
#define PAGE_TABLE(page, ...) page_table(page, (const char *const[]){ __VA_ARGS__, NULL })
void page_table(struct page *page, const char *const *headings);
void page_cell(struct page *page, const char *text);
void page_end_table(struct page *page, const char *title);

#endif
