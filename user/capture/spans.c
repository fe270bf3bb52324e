#include "capture/spans.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"

/* Past the model's own limit, so that it is the one that counts what it drops. */
#define MAX_DEPTH 8192

struct thread_spans {
	uint32_t open_count[SPAN_MAX_COUNT];
	uint64_t too_deep;
	VEC(uint8_t) stack;
};

struct name {
	char text[2 * PROFTRACE_MAX_NAME_BYTES];
	size_t length;
};

static void append(struct name *name, const char *text, size_t length)
{
	length = min_u64(length, sizeof(name->text) - 1 - name->length);
	memcpy(name->text + name->length, text, length);
	name->length += length;
	name->text[name->length] = '\0';
}

static void append_text(struct name *name, const char *text)
{
	append(name, text, strlen(text));
}

static void append_number(struct name *name, const struct span_record *record, int argument,
			  bool hex)
{
	uint64_t value = record->values[argument];
	char text[24];

	if (hex)
		snprintf(text, sizeof(text), "0x%" PRIx64, value);
	else if (record->is_signed >> argument & 1)
		snprintf(text, sizeof(text), "%" PRId64, (int64_t)value);
	else
		snprintf(text, sizeof(text), "%" PRIu64, value);
	append_text(name, text);
}

/* Sets those that were read. They follow the record, each with its NUL. */
static void find_texts(const struct span_record *record, size_t bytes, const char **texts)
{
	const char *at = (const char *)(record + 1);
	const char *end = (const char *)record + bytes;

	for (int i = 0; i < MAX_SITE_ARGUMENTS; i++) {
		const char *nul =
			record->texts >> i & 1 ? memchr(at, '\0', (size_t)(end - at)) : NULL;

		texts[i] = nul ? at : NULL;
		at = nul ? nul + 1 : at;
	}
}

static void fill_template(struct name *name, const struct span *span,
			  const struct span_record *record, const char *const *texts)
{
	for (const struct span_part *part = span->parts; part < span->parts + span->part_count;
	     part++) {
		const char *text = texts[part->argument];

		if (part->format == SPAN_LITERAL)
			append(name, span->template + part->start, part->length);
		else if (part->format < SPAN_TEXT)
			append_number(name, record, part->argument, part->format == SPAN_HEX);
		else if (!text)
			append_text(name,
				    record->values[part->argument] ? "(unreadable)" : "(null)");
		else
			append_text(name, part->format == SPAN_FILE ? basename(text) : text);
	}
}

static bool reads_as_text(const char *text)
{
	/* A text that was cut at the limit may end inside a character. */
	for (const char *at = text; at && *at && at < text + PROFTRACE_MAX_NAME_BYTES - 3;
	     at += text_character_bytes(at))
		if (!text_character_bytes(at) ||
		    ((unsigned char)*at < ' ' && !strchr("\t\r\n", *at)))
			return false;
	return text && *text;
}

/* The arguments that are text; without any, the probe with its numbers. */
static void guess_name(struct name *name, const struct span *span, const struct span_record *record,
		       const char *const *texts)
{
	for (int i = 0; i < MAX_SITE_ARGUMENTS; i++) {
		if (reads_as_text(texts[i])) {
			append_text(name, name->length ? " " : "");
			append_text(name, texts[i]);
		}
	}
	if (name->length)
		return;
	append_text(name, span->begin.name);
	for (int i = 0; i < record->count && i < MAX_SITE_ARGUMENTS; i++) {
		append_text(name, i ? ", " : "(");
		append_number(name, record, i, false);
	}
	append_text(name, record->count ? ")" : "");
}

static void cut_name(struct name *name)
{
	size_t length = min_u64(name->length, PROFTRACE_MAX_NAME_BYTES);

	while (length > PROFTRACE_MAX_NAME_BYTES - 3 && (name->text[length] & 0xc0) == 0x80)
		length--;
	name->text[length] = '\0';
}

/* Ends the innermost call of a span, and those inside it, whose ends never came. */
static int end_span(struct thread_spans *thread, uint8_t span, const struct event *event, bool seen,
		    struct model *model)
{
	int err = 0;

	for (bool found = !thread->open_count[span]; !found && !err && thread->stack.count;) {
		uint8_t top = thread->stack.items[--thread->stack.count];
		struct event end = { .time_ns = event->time_ns,
				     .tid = event->tid,
				     .type = PROFTRACE_PROBE_RANGE_END };

		found = top == span;
		thread->open_count[top]--;
		end.flags = found && seen ? event->flags : EVENT_LATE;
		err = model_event(model, &end);
	}
	return err;
}

static int begin_span(struct thread_spans *thread, const span_list *spans,
		      const struct event *event, struct model *model)
{
	const struct span_record *record = (const void *)event->list;
	const char *texts[MAX_SITE_ARGUMENTS];
	struct name name;
	struct event begin = { .time_ns = event->time_ns,
			       .tid = event->tid,
			       .type = PROFTRACE_PROBE_RANGE_BEGIN,
			       .flags = event->flags,
			       .text = name.text };
	const struct span *span = &spans->items[record->span];
	int err = span->flat ? end_span(thread, record->span, event, false, model) : 0;

	if (thread->stack.count == MAX_DEPTH || VEC_PUSH(&thread->stack, record->span)) {
		thread->too_deep++;
		return err;
	}
	thread->open_count[record->span]++;
	name.length = 0;
	name.text[0] = '\0';
	find_texts(record, sizeof(uint64_t) * event->list_length, texts);
	if (span->part_count)
		fill_template(&name, span, record, texts);
	else
		guess_name(&name, span, record, texts);
	cut_name(&name);
	return err ? err : model_event(model, &begin);
}

int spans_take(struct open_spans *open, const span_list *spans, const struct event *event,
	       struct model *model)
{
	struct idmap_entry *entry = event->args[0] < spans->count ?
					    idmap_insert(&open->threads, event->tid + UINT64_C(1)) :
					    NULL;
	struct thread_spans *thread;

	if (entry && !entry->pointer)
		entry->pointer = calloc(1, sizeof(*thread));
	thread = entry ? entry->pointer : NULL;
	if (!thread)
		return 0;
	if (event->type == RECORD_SPAN_BEGIN)
		return begin_span(thread, spans, event, model);
	if (!thread->too_deep)
		return end_span(thread, (uint8_t)event->args[0], event, true, model);
	thread->too_deep--;
	return 0;
}

static void free_thread(struct thread_spans *thread)
{
	if (thread)
		VEC_FREE(&thread->stack);
	free(thread);
}

void spans_forget_thread(struct open_spans *open, uint32_t tid)
{
	free_thread(idmap_pointer(&open->threads, tid + UINT64_C(1)));
	idmap_remove(&open->threads, tid + UINT64_C(1));
}

void spans_free(struct open_spans *open)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&open->threads, entry));)
		free_thread(entry->pointer);
	idmap_free(&open->threads);
}
