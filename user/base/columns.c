#include "base/columns.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/common.h"
#include "base/text.h"

struct cell {
	const char *text;
	size_t bytes, width;
};

static struct cell next_cell(const char **rest)
{
	struct cell cell = { .text = *rest, .bytes = strcspn(*rest, "\t") };

	cell.width = text_columns(cell.text, cell.bytes);
	*rest += cell.bytes + (cell.text[cell.bytes] == '\t');
	return cell;
}

void columns_widen(struct columns *columns, const char *row)
{
	for (size_t i = 0; columns->alignments[i]; i++) {
		struct cell cell = next_cell(&row);

		columns->widths[i] = max_u64(columns->widths[i], cell.width);
	}
}

char *columns_align(const struct columns *columns, const char *row)
{
	size_t room = strlen(row) + 1;
	size_t length = 0;
	char *aligned;

	for (size_t i = 0; columns->alignments[i]; i++)
		room += columns->widths[i] + COLUMNS_GAP;
	aligned = malloc(room);
	if (!aligned)
		return NULL;
	memset(aligned, ' ', room);
	for (size_t i = 0; columns->alignments[i]; i++) {
		struct cell cell = next_cell(&row);
		size_t spare = excess(columns->widths[i], cell.width);

		if (!columns->widths[i])
			continue;
		memcpy(aligned + length + (columns->alignments[i] == 'r' ? spare : 0), cell.text,
		       cell.bytes);
		length += cell.bytes + spare + COLUMNS_GAP;
	}
	while (length && aligned[length - 1] == ' ')
		length--;
	aligned[length] = '\0';
	return aligned;
}
