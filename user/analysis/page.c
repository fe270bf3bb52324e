#include "analysis/page.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/columns.h"
#include "base/diag.h"
#include "base/text.h"

#define MAX_WIDTH 100
#define MIN_WIDTH 40
#define MAX_ROWS 10

void page_open(struct page *page, FILE *out, bool all)
{
	const char *terminal = getenv("TERM");
	const char *no_colour = getenv("NO_COLOR");
	struct winsize size;

	*page = (struct page){ .out = out,
			       .width = MAX_WIDTH,
			       .max_rows = all ? SIZE_MAX : MAX_ROWS };
	if (!isatty(fileno(out)))
		return;
	page->colour = terminal && strcmp(terminal, "dumb") && !(no_colour && *no_colour);
	if (!ioctl(fileno(out), TIOCGWINSZ, &size) && size.ws_col >= MIN_WIDTH)
		page->width = min_u64(size.ws_col, MAX_WIDTH);
}

int page_close(struct page *page)
{
	VEC_FREE(&page->rows);
	return page->error ? DIAG_FAIL(ENOMEM, "out of memory while printing") : 0;
}

static void set_tone(const struct page *page, enum page_tone tone)
{
	static const char *const codes[] = { "0", "1", "2", "1;31" };

	if (page->colour)
		fprintf(page->out, "\033[%sm", codes[tone]);
}

void page_heading(struct page *page, const char *text)
{
	putc('\n', page->out);
	set_tone(page, PAGE_STRONG);
	fputs(text, page->out);
	set_tone(page, PAGE_PLAIN);
	putc('\n', page->out);
}

void page_say(struct page *page, enum page_tone tone, const char *label, const char *format, ...)
{
	char raw[2048];
	char safe[sizeof(raw)];
	size_t indent = strlen(label);
	size_t at = indent;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	set_tone(page, tone);
	fputs(label, page->out);
	if (tone != PAGE_FAINT)
		set_tone(page, PAGE_PLAIN);
	for (const char *word = text_for_terminal(safe, sizeof(safe), raw); *word;) {
		size_t bytes = strcspn(word, " ");
		size_t width = text_columns(word, bytes);

		if (at > indent && at + 1 + width > page->width) {
			fprintf(page->out, "\n%*s", (int)indent, "");
			at = indent;
		}
		fprintf(page->out, "%s%.*s", at > indent ? " " : "", (int)bytes, word);
		at += (at > indent) + width;
		word += bytes + strspn(word + bytes, " ");
	}
	set_tone(page, PAGE_PLAIN);
	putc('\n', page->out);
}

/* Appends to the last row, unless the cell begins another. */
static void add_cell(struct page *page, const char *text, bool begins_row)
{
	char **row;
	char *longer;
	size_t length;

	if (begins_row && !page->error)
		page->error = VEC_PUSH(&page->rows, NULL);
	if (page->error)
		return;
	row = &page->rows.items[page->rows.count - 1];
	length = *row ? strlen(*row) : 0;
	longer = realloc(*row, length + strlen(text) + sizeof("\t"));
	if (!longer) {
		page->error = -ENOMEM;
		return;
	}
	stpcpy(stpcpy(longer + length, text), "\t");
	*row = longer;
}

void page_table(struct page *page, const char *const *headings)
{
	page->headings = headings;
	page->cells_seen = 0;
	for (page->columns = 0; *headings && page->columns < COLUMNS_MAX; headings++)
		add_cell(page, *headings + strspn(*headings, "<?"), !page->columns++);
}

void page_cell(struct page *page, const char *text)
{
	if (page->cells_seen / page->columns < page->max_rows)
		add_cell(page, text, page->cells_seen % page->columns == 0);
	page->cells_seen++;
}

static void choose_widths(const struct page *page, struct columns *columns)
{
	struct columns of_cells = *columns;
	size_t *widths = columns->widths;
	size_t total = 0;

	columns_widen(columns, page->rows.items[0]);
	for (size_t i = 1; i < page->rows.count; i++)
		columns_widen(&of_cells, page->rows.items[i]);
	for (size_t i = 0; i < page->columns; i++) {
		widths[i] = of_cells.widths[i] ? max_u64(widths[i], of_cells.widths[i]) : 0;
		total += widths[i] ? widths[i] + COLUMNS_GAP : 0;
	}
	for (size_t i = page->columns; i-- && total > page->width && page->max_rows != SIZE_MAX;) {
		if (widths[i] && page->headings[i][0] == '?') {
			total -= widths[i] + COLUMNS_GAP;
			widths[i] = 0;
		}
	}
}

static void print_table(struct page *page)
{
	size_t hidden = page->cells_seen / page->columns - (page->rows.count - 1);
	char alignments[COLUMNS_MAX + 1] = "";
	struct columns columns = { .alignments = alignments };

	for (size_t i = 0; i < page->columns; i++)
		alignments[i] = page->headings[i][0] == '<' ? 'l' : 'r';
	choose_widths(page, &columns);
	set_tone(page, PAGE_FAINT);
	for (size_t i = 0; i < page->rows.count; i++) {
		char *aligned = columns_align(&columns, page->rows.items[i]);

		if (aligned)
			fprintf(page->out, "  %s", aligned);
		else
			page->error = -ENOMEM;
		free(aligned);
		if (!i)
			set_tone(page, PAGE_PLAIN);
		putc('\n', page->out);
	}
	if (hidden)
		page_say(page, PAGE_FAINT, "  ", "... and %zu more; --all shows them", hidden);
}

void page_end_table(struct page *page, const char *title)
{
	if (page->rows.count > 1 && !page->error) {
		if (title)
			page_heading(page, title);
		print_table(page);
	}
	while (page->rows.count)
		free(page->rows.items[--page->rows.count]);
}
