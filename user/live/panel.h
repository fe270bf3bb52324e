/* Lines of text with aligned tables and small graphs, for a screen or for standard output. */
#ifndef LIVE_PANEL_H
#define LIVE_PANEL_H

#include <stdbool.h>
#include <stdio.h>

#include "base/common.h"
#include "base/units.h"
#include "base/vec.h"
#include "live/snapshot.h"

#define PANEL_MAX_GRAPH 128U

enum panel_style {
	PANEL_PLAIN,
	PANEL_HEADING,
	PANEL_TITLE,
	PANEL_SELECTED,
	PANEL_WARNING,
};

struct panel_line {
	char *text;
	enum panel_style style;
};

/* A failed allocation is kept in `error`, and later lines are dropped. */
struct panel {
	VEC(struct panel_line) lines;
	size_t width; /* for paragraphs and graphs */
	size_t table_start;
	int error;
};

struct panel_text {
	char text[4 * PANEL_MAX_GRAPH + 512];
};

/* A PANEL_HEADING line starts a table. In a table, tabs part the cells. */
PRINTF_LIKE(3)
void panel_line(struct panel *panel, enum panel_style style, const char *format, ...);
/* Ends a table. A letter per column: l or r. */
void panel_align(struct panel *panel, const char *alignments);
/* Breaks the text into lines at spaces. */
PRINTF_LIKE(3)
void panel_paragraph(struct panel *panel, enum panel_style style, const char *format, ...);
void panel_gap(struct panel *panel);
/* A warning for each thing that the snapshot lacks. */
void panel_warn_of_gaps(struct panel *panel, const struct live_snapshot *snapshot);
/* Prints and frees it. Returns its error. */
int panel_print(struct panel *panel, FILE *out);
void panel_free(struct panel *panel);

/* A program's text, made harmless, and cut to `most` columns. */
struct panel_text panel_safe(const char *text, size_t most);
/* The last `columns` values, as bars up to `top`, or up to the largest if that is 0. */
struct panel_text panel_graph(const float *values, size_t count, size_t columns, double top);
/* How long before the snapshot a wall-clock time was. */
struct units_text panel_age(const struct live_snapshot *snapshot, uint64_t since_ns);
/* Three significant digits: "0", "12.5", "1.25M". */
struct panel_text panel_amount(double amount);

/* Whether LC_CTYPE says that the terminal takes UTF-8. */
bool panel_is_unicode(void);

#endif
