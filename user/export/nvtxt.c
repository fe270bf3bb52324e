#include "export/nvtxt.h"

#include <inttypes.h>
#include <string.h>

static const char header[] = "SetFileDisplayName, \"proftrace\"\n"
			     "@NameProcess, ProcessId, Name\n"
			     "@NameOsThread, ProcessId, ThreadId, Name\n"
			     "@RangeStartEnd, Start, End, Color, Message\n"
			     "@Marker, Time, Color, Message\n"
			     "TimeBase = Manual\n"
			     "CategoryId = 1\n";

/*
 * The importer takes either kind of quote and undoes no escape, yet does not end a string at a
 * quote that follows a backslash. `text` has no control characters.
 */
static void write_last_field(const char *text, FILE *out)
{
	char quote = strchr(text, '"') && !strchr(text, '\'') ? '\'' : '"';
	bool escaping = false;

	fputc(quote, out);
	for (; *text; text++) {
		fputc(*text == quote ? '\'' : *text, out);
		escaping = *text == '\\' && !escaping;
	}
	fprintf(out, "%s%c\n", escaping ? " " : "", quote);
}

static void write_item(const struct timeline *timeline, const struct timeline_item *item,
		       uint64_t zero_time_ns, FILE *out)
{
	timeline_report_progress(timeline, item - timeline->items.items);
	/* The importer skips a range of no length. */
	if (item->start == item->stop)
		fprintf(out, "Marker, %" PRIu64, zero_time_ns + item->start);
	else
		fprintf(out, "RangeStartEnd, %" PRIu64 ", %" PRIu64, zero_time_ns + item->start,
			zero_time_ns + item->stop);
	fprintf(out, ", 0xFF%06" PRIX32 ", ", timeline_colour(timeline, item));
	write_last_field(timeline_title(timeline, item).text, out);
}

/* A group is shown as a process, and a row as a thread. */
void nvtxt_write(const struct timeline *timeline, uint64_t zero_time_ns, FILE *out)
{
	uint32_t named_group = TIMELINE_NONE;

	fputs(header, out);
	for (uint32_t i = 0; i < timeline->rows.count; i++) {
		const struct timeline_row *row = &timeline->rows.items[i];
		const struct timeline_group *group = &timeline->groups.items[row->group];

		if (!row->count)
			continue;
		if (row->group != named_group)
			fprintf(out, "NameProcess, %" PRIu32 ", \"%s: %s\"\n", row->group + 1,
				group->node, group->name);
		named_group = row->group;
		fprintf(out, "NameOsThread, %" PRIu32 ", %" PRIu32 ", ", row->group + 1, i + 1);
		write_last_field(timeline_row_path(timeline, i).text, out);
		fprintf(out, "ProcessId = %" PRIu32 "\nThreadId = %" PRIu32 "\n", row->group + 1,
			i + 1);
		for (uint32_t item = row->first; item < row->first + row->count; item++)
			write_item(timeline, &timeline->items.items[item], zero_time_ns, out);
	}
}
