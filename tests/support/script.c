#include "support/script.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/probe.h"
#include "log/marks.h"

#define MAX_LIST 16
#define INVENTED_EVENT_BIT (UINT64_C(1) << 46)
#define INVENTED_BARRIER_BIT (UINT64_C(1) << 43)

static bool take_word(char **line, const char *word)
{
	size_t length = strlen(word);

	*line += strspn(*line, " ");
	if (strncmp(*line, word, length) != 0 || ((*line)[length] && (*line)[length] != ' '))
		return false;
	*line += length;
	return true;
}

static uint16_t take_type(char **line)
{
	static const char *const others[] = { "thread_exit", "exec", "loss", "off_cpu", "stack" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (take_word(line, others[i]))
			return EVENT_THREAD_EXIT + i;
	for (size_t type = 0; type < ARRAY_SIZE(probe_table); type++)
		if (probe_table[type].name && take_word(line, probe_table[type].name))
			return type;
	fail_msg("no such probe: %s", *line);
	return 0;
}

static void feed(struct model *model, uint64_t time_ns, char *line)
{
	struct event event = { time_ns, .tid = strtoul(line, &line, 0) };
	uint64_t numbers[MAX_LIST] = { 0 };
	size_t count = 0;

	event.flags = take_word(&line, "found") ? EVENT_FOUND : 0;
	event.flags |= take_word(&line, "late") ? EVENT_LATE : 0;
	event.type = take_type(&line);
	for (line += strspn(line, " "); *line >= '0' && *line <= '9' && count < MAX_LIST;
	     line += strspn(line, " "))
		numbers[count++] = strtoull(line, &line, 0);
	memcpy(event.args, numbers, sizeof(event.args));
	event.list = &numbers[1];
	event.list_length = count ? count - 1 : 0;
	event.text = line;
	assert_int_equal(model_event(model, &event), 0);
}

struct model_repairs script_run(struct tape *tape, const struct model_settings *settings,
				const char *script)
{
	const struct model_settings usual = { .node_count = 1 };
	const struct model_totals totals = { 0 };
	struct model_repairs repairs = { 0 };
	char *copy = strdup(script), *rest = copy;
	struct model *model;

	tape_init(tape);
	assert_int_equal(model_open(&model, &tape->sink, settings ? settings : &usual), 0);
	for (char *line; model && (line = strsep(&rest, "\n")) && *line;) {
		uint64_t time_ns = strtoull(line, &line, 0);

		if (take_word(&line, "flush")) {
			assert_int_equal(model_flush(model, time_ns, &totals), 0);
		} else if (take_word(&line, "close")) {
			assert_int_equal(model_close(model, time_ns, &totals, &repairs), 0);
			model = NULL;
		} else {
			feed(model, time_ns, line);
		}
	}
	model_discard(model);
	free(copy);
	return repairs;
}

struct view {
	const struct tape *tape;
	FILE *out;
	struct idmap numbers;
	uint64_t anchor;
};

/* The last description with this id counts. */
static const char *text_of(const struct view *view, enum log_type type, uint64_t id)
{
	const struct log_record *record;
	const char *text = "?";

	for (size_t i = 0; (record = tape_record(view->tape, i)); i++)
		if (record->type == type && record->provenance.id == id)
			text = record->provenance.text;
	return text;
}

static void show_event(struct view *view, uint64_t id)
{
	bool barrier = log_is_barrier(id);
	struct idmap_entry *entry;

	if (!id || id == view->anchor) {
		fputs(id ? "tracer" : "-", view->out);
		return;
	}
	if (!(id & (barrier ? INVENTED_BARRIER_BIT : INVENTED_EVENT_BIT))) {
		fprintf(view->out, "%#" PRIx64, id);
		return;
	}
	entry = idmap_insert(&view->numbers, barrier ? id - log_generation(id) : id);
	assert_non_null(entry);
	if (!entry->value)
		entry->value = view->numbers.count;
	fprintf(view->out, "e%" PRIu64, entry->value);
	if (barrier)
		fprintf(view->out, ".%" PRIu64, log_generation(id));
}

static void show_marks(const struct view *view, unsigned int marks)
{
	if (marks)
		fprintf(view->out, " [%s]", log_marks_text(marks).text);
}

static void show_field(struct view *view, char letter, uint64_t value)
{
	if (letter == 'e')
		show_event(view, value);
	else if (letter == 'n')
		fprintf(view->out, "%" PRIu64, value);
	else if (letter == 'p' || letter == 'm')
		fprintf(view->out, "%c%" PRIx64, letter, value & 0xffff);
	else
		fprintf(view->out, "'%s'",
			text_of(view,
				letter == 'k' ? LOG_TASK_KIND :
				letter == 't' ? LOG_PROVENANCE :
						LOG_BACKTRACE,
				value));
}

/*
 * A word and a letter per field, in the log's order: event, number, processor, memory, kind, text,
 * backtrace, the marks in a variant or an operation, or a dot to leave it out.
 */
static const char *const forms[LOG_TYPE_COUNT][2] = {
	[LOG_TASK] = { "task", ".kvpnnnneee" },
	[LOG_IMPLICIT_TASK] = { "implicit", ".kvp..nn..e" },
	[LOG_TASK_WAIT] = { " wait", "...nnne" },
	[LOG_EVENT_WAIT] = { " stack", "..e.b" },
	[LOG_APPLICATION_CALL] = { " call", "tnnpe" },
	[LOG_COPY] = { "copy", "onnnnneee" },
	[LOG_COPY_INST] = { " row", "mm..ee" },
	[LOG_FILL] = { "fill", "onnnnneee" },
	[LOG_FILL_INST] = { " row", "m.e" },
	[LOG_PARTITION] = { "partition", "onnnnneee" },
	[LOG_PARTITION_INST] = { " row", "m.e" },
	[LOG_INSTANCE] = { "instance", "enmnonnne" },
	[LOG_MERGER] = { "merge", "eeneeee" },
	[LOG_COMPLETION_QUEUE] = { "queue", "eeneeee" },
	[LOG_TRIGGER] = { "trigger", "eeen" },
	[LOG_BARRIER_ARRIVAL] = { "arrival", "eeen" },
	[LOG_POISON] = { "poison", "een" },
	[LOG_RESERVATION] = { "reservation", "eeenn" },
	[LOG_EXTERNAL_EVENT] = { "external", "eennt" },
	[LOG_INST_READY] = { "ready", "eeen" },
	[LOG_MAKE_VALID] = { "make_valid", "eennn" },
	[LOG_FETCH_METADATA] = { "fetch_metadata", "eeenn" },
};

static void show_record(struct view *view, const struct log_record *record)
{
	const char *field = (const char *)&record->machine;
	unsigned int marks = 0;

	fputs(forms[record->type][0], view->out);
	for (const char *letter = forms[record->type][1]; *letter;
	     letter++, field += sizeof(uint64_t)) {
		uint64_t value;

		memcpy(&value, field, sizeof(value));
		if (*letter == 'v' || *letter == 'o') {
			marks = *letter == 'v' ? log_variant_marks(value) : log_op_marks(value);
		} else if (*letter != '.') {
			fputc(' ', view->out);
			show_field(view, *letter, value);
		}
	}
	show_marks(view, marks);
	fputc('\n', view->out);
}

char *script_show(const struct tape *tape)
{
	struct view view = { .tape = tape };
	const struct log_record *record;
	size_t bytes, at = 0;
	char *text;

	view.out = open_memstream(&text, &bytes);
	assert_non_null(view.out);
	while (tape_record(tape, at)->type != LOG_MERGER)
		at++;
	view.anchor = tape_record(tape, at)->merger.fevent;
	while ((record = tape_record(tape, ++at))) {
		if (forms[record->type][0])
			show_record(&view, record);
		else if (log_event_marks(record))
			fprintf(view.out, "[%s] ", log_marks_text(log_event_marks(record)).text);
	}
	fclose(view.out);
	idmap_free(&view.numbers);
	return text;
}

struct model_repairs script_expect_with(const struct model_settings *settings, const char *script,
					const char *expected)
{
	struct tape tape;
	struct model_repairs repairs = script_run(&tape, settings, script);
	char *shown = script_show(&tape);

	if (strcmp(shown, expected) != 0) {
		fprintf(stderr, "--- expected\n%s--- got\n%s--- end\n", expected, shown);
		fail();
	}
	assert_int_equal(tape_faults(&tape, 1), 0);
	free(shown);
	tape_free(&tape);
	return repairs;
}

struct model_repairs script_expect(const char *script, const char *expected)
{
	return script_expect_with(NULL, script, expected);
}
