#include "live/panel.h"

#include <errno.h>
#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/columns.h"
#include "base/text.h"

bool panel_is_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

static char *format_text(struct panel *panel, const char *format, va_list arguments)
{
	char *text;

	if (!panel->error && vasprintf(&text, format, arguments) >= 0)
		return text;
	panel->error = -ENOMEM;
	return NULL;
}

void panel_line(struct panel *panel, enum panel_style style, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_text(panel, format, arguments);
	va_end(arguments);
	if (style == PANEL_HEADING)
		panel->table_start = panel->lines.count;
	if (text && (panel->error = VEC_PUSH(&panel->lines, (struct panel_line){ text, style })))
		free(text);
}

void panel_paragraph(struct panel *panel, enum panel_style style, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_text(panel, format, arguments);
	va_end(arguments);
	for (const char *rest = text; rest && *rest; rest += strspn(rest, " ")) {
		size_t columns;
		size_t bytes = text_fit(rest, strlen(rest), max_u64(panel->width, 2), &columns);
		const char *space = rest[bytes] ? memrchr(rest, ' ', bytes + 1) : NULL;

		if (space && space > rest)
			bytes = (size_t)(space - rest);
		panel_line(panel, style, "%.*s", (int)bytes, rest);
		rest += bytes;
	}
	free(text);
}

void panel_gap(struct panel *panel)
{
	panel_line(panel, PANEL_PLAIN, "%s", "");
}

void panel_warn_of_gaps(struct panel *panel, const struct live_snapshot *snapshot)
{
	for (size_t i = 0; i < LIVE_GAP_KINDS; i++)
		if (snapshot->gaps[i])
			panel_paragraph(panel, PANEL_WARNING, "Incomplete: %" PRIu64 " %s.",
					snapshot->gaps[i], live_gaps[i].meaning);
}

void panel_align(struct panel *panel, const char *alignments)
{
	struct panel_line *lines = panel->lines.items;
	struct columns columns = { .alignments = alignments };

	for (size_t i = panel->table_start; i < panel->lines.count; i++)
		columns_widen(&columns, lines[i].text);
	for (size_t i = panel->table_start; i < panel->lines.count; i++) {
		char *aligned = columns_align(&columns, lines[i].text);

		if (!aligned) {
			panel->error = -ENOMEM;
			return;
		}
		free(lines[i].text);
		lines[i].text = aligned;
	}
}

int panel_print(struct panel *panel, FILE *out)
{
	int err = panel->error;

	for (size_t i = 0; !err && i < panel->lines.count; i++)
		fprintf(out, "%s\n", panel->lines.items[i].text);
	panel_free(panel);
	return err;
}

void panel_free(struct panel *panel)
{
	for (size_t i = 0; i < panel->lines.count; i++)
		free(panel->lines.items[i].text);
	VEC_FREE(&panel->lines);
}

struct panel_text panel_safe(const char *text, size_t most)
{
	static const char cut_mark[] = "...";
	struct panel_text safe;
	size_t bytes = strlen(text_for_terminal(safe.text, sizeof(safe.text) - 3, text));
	size_t columns;

	if (text_fit(safe.text, bytes, most, &columns) < bytes)
		memcpy(safe.text + text_fit(safe.text, bytes, max_u64(most, 4) - 3, &columns),
		       cut_mark, sizeof(cut_mark));
	return safe;
}

struct panel_text panel_graph(const float *values, size_t count, size_t columns, double top)
{
	/* No full block, which would run into the graph on the line above. */
	static const char *const bars[2][8] = {
		{ "_", ".", ":", "-", "=", "+", "*", "#" },
		{ "_", "▁", "▂", "▃", "▄", "▅", "▆", "▇" },
	};
	const char *const *bar = bars[panel_is_unicode()];
	size_t shown = min_u64(count, columns = min_u64(columns, PANEL_MAX_GRAPH));
	struct panel_text graph;
	char *end = graph.text;
	double most = top;

	for (size_t i = count - shown; !top && i < count; i++)
		most = fmax(most, values[i]);

	for (size_t i = count - shown; i < count; i++)
		end = stpcpy(end,
			     bar[values[i] > 0 ? (int)ceil(fmin(values[i] / most, 1) * 7) : 0]);
	memset(end, ' ', columns - shown);
	end[columns - shown] = '\0';
	return graph;
}

struct units_text panel_age(const struct live_snapshot *snapshot, uint64_t since_ns)
{
	uint64_t age_ns = live_age_ns(snapshot, since_ns);

	return age_ns == LIVE_UNKNOWN ? (struct units_text){ "unknown" } : units_duration(age_ns);
}

struct panel_text panel_amount(double amount)
{
	const char *prefix = " kMGTPEZ";
	struct panel_text shown;

	for (; amount >= 999.5 && prefix[1]; prefix++)
		amount /= 1000;
	snprintf(shown.text, sizeof(shown.text), "%.*f%.*s",
		 amount > floor(amount) || *prefix != ' ' ? (amount < 9.995) + (amount < 99.95) : 0,
		 amount, *prefix != ' ', prefix);
	return shown;
}
