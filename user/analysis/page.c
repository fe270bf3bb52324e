#include "analysis/page.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/text.h"

#define MAX_WIDTH 100
#define MIN_WIDTH 40
#define MAX_ROWS 10
#define MAX_COLUMNS 16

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
	VEC_FREE(&page->cells);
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

void page_table(struct page *page, const char *const *headings)
{
	page->headings = headings;
	page->cells_seen = 0;
	for (page->columns = 0; headings[page->columns] && page->columns < MAX_COLUMNS;)
		page->columns++;
}

void page_cell(struct page *page, const char *text)
{
	char *copy;

	if (page->cells_seen++ / page->columns >= page->max_rows)
		return;
	copy = strdup(text);
	if (!copy || VEC_PUSH(&page->cells, copy)) {
		free(copy);
		page->error = -ENOMEM;
	}
}

static const char *unmarked(const char *heading)
{
	return heading + strspn(heading, "<?");
}

static void print_row(const struct page *page, const char *const *cells, const size_t *widths)
{
	size_t owed = 0; /* spaces, held back so that no line ends in them */

	for (size_t i = 0; i < page->columns; i++) {
		bool left = page->headings[i][0] == '<';
		const char *text = cells == page->headings ? unmarked(cells[i]) : cells[i];
		size_t padding;

		if (!widths[i])
			continue;
		padding = widths[i] - text_columns(text, strlen(text));
		owed += 2 + (left ? 0 : padding);
		if (*text) {
			fprintf(page->out, "%*s%s", (int)owed, "", text);
			owed = 0;
		}
		owed += left ? padding : 0;
	}
}

static void print_table(struct page *page)
{
	const char *const *cells = (const char *const *)page->cells.items;
	size_t hidden = (page->cells_seen - page->cells.count) / page->columns;
	size_t widths[MAX_COLUMNS] = { 0 };
	size_t total = 0;

	for (size_t i = 0; i < page->cells.count; i++) {
		size_t *width = &widths[i % page->columns];

		*width = max_u64(*width, text_columns(cells[i], strlen(cells[i])));
	}
	for (size_t i = 0; i < page->columns; i++) {
		widths[i] = widths[i] ? max_u64(widths[i], strlen(unmarked(page->headings[i]))) : 0;
		total += widths[i] ? widths[i] + 2 : 0;
	}
	for (size_t i = page->columns; i-- && total > page->width && page->max_rows != SIZE_MAX;) {
		if (widths[i] && page->headings[i][0] == '?') {
			total -= widths[i] + 2;
			widths[i] = 0;
		}
	}
	set_tone(page, PAGE_FAINT);
	print_row(page, page->headings, widths);
	set_tone(page, PAGE_PLAIN);
	putc('\n', page->out);
	for (size_t i = 0; i + page->columns <= page->cells.count; i += page->columns) {
		print_row(page, &cells[i], widths);
		putc('\n', page->out);
	}
	if (hidden)
		page_say(page, PAGE_FAINT, "  ", "... and %zu more; --all shows them", hidden);
}

bool page_end_table(struct page *page, const char *title)
{
	bool shown = page->cells.count && !page->error;

	if (shown && title)
		page_heading(page, title);
	if (shown)
		print_table(page);
	while (page->cells.count)
		free(page->cells.items[--page->cells.count]);
	return shown;
}
