/* Aligns the rows of a table. A row is text for a terminal, with a tab after each cell. */
#ifndef BASE_COLUMNS_H
#define BASE_COLUMNS_H

#include <stddef.h>

#define COLUMNS_MAX 16
#define COLUMNS_GAP 2

struct columns {
	const char *alignments;	    /* 'l' or 'r' for each of at most COLUMNS_MAX */
	size_t widths[COLUMNS_MAX]; /* a column of width 0 is left out */
};

/* Makes room for the row's cells. */
void columns_widen(struct columns *columns, const char *row);
/* The row padded with spaces, but with none at its end, for the caller to free; or NULL. */
char *columns_align(const struct columns *columns, const char *row);

#endif
