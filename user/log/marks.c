#include "log/marks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/common.h"

#define EVENT_MARK_PREFIX "proftrace marks "
#define MARKED_OP_KIND UINT64_C(0xf7000000)
#define NAME_HASH_MASK ((UINT64_C(1) << 46) - 1)

struct log_marks_text log_marks_text(unsigned int marks)
{
#define WORDS(constant, bit, key, words) [bit] = (words),
	static const char *const words[] = { LOG_MARKS(WORDS) };
	struct log_marks_text out = { "" };
	char *end = out.text;

	for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++)
		if (marks >> bit & 1)
			end = stpcpy(stpcpy(end, end == out.text ? "" : ", "), words[bit]);
	return out;
}

size_t log_unmarked_length(const char *text, unsigned int marks)
{
	const char *bracket = marks ? strrchr(text, '[') : NULL;

	return bracket && bracket > text ? (size_t)(bracket - 1 - text) : strlen(text);
}

unsigned int log_event_marks(const struct log_record *record)
{
	const size_t length = sizeof(EVENT_MARK_PREFIX) - 1;

	if (record->type != LOG_PROVENANCE || record->provenance.id >> 62 == LOG_NAME_TAG ||
	    !record->provenance.text ||
	    strncmp(record->provenance.text, EVENT_MARK_PREFIX, length) != 0)
		return 0;
	return strtoul(record->provenance.text + length, NULL, 10) & LOG_MARK_MASK;
}

bool log_is_description(const struct log_record *record)
{
	if (record->type == LOG_PROVENANCE)
		return record->provenance.id >> 16 != LOG_FACTS_TAG && !log_event_marks(record);
	if (record->type == LOG_OPERATION)
		return log_op_marks(record->operation.op_id);
	return record->type < LOG_OPERATION;
}

static void out_of_memory(struct log_marker *marker)
{
	if (!marker->sink->error)
		marker->sink->error = log_out_of_memory();
}

/* An OperationInstance may not be repeated, so those are the ones never forgotten. */
static void forget_descriptions(struct log_marker *marker)
{
	struct idmap kept = { 0 };

	for (struct idmap_entry *entry = idmap_next(&marker->described, NULL); entry;
	     entry = idmap_next(&marker->described, entry))
		if (log_op_marks(entry->key) && !idmap_insert(&kept, entry->key))
			out_of_memory(marker);
	idmap_free(&marker->described);
	marker->described = kept;
}

static bool first_use(struct log_marker *marker, uint64_t key)
{
	if (idmap_find(&marker->described, key))
		return false;
	if (marker->described.count >= LOG_MARKER_MEMORY)
		forget_descriptions(marker);
	if (!idmap_insert(&marker->described, key))
		out_of_memory(marker);
	return true;
}

uint64_t log_mark_task(struct log_marker *marker, uint64_t task_id, const char *name,
		       unsigned int marks)
{
	uint64_t variant_id = marks ? LOG_MARKED_VARIANT_TAG << 24 | marks : 0;

	if (first_use(marker, UINT64_C(1) << 63 | task_id << 12 | marks)) {
		struct log_marks_text words = log_marks_text(marks);

		LOG_PUT(marker->sink, LOG_TASK_VARIANT,
			.task_variant = { task_id, variant_id, marks ? words.text : name });
	}
	return variant_id;
}

uint64_t log_mark_operation(struct log_marker *marker, unsigned int marks)
{
	uint64_t op_id = LOG_MARKED_OP_TAG << 32 | marker->node << 12 | marks;

	if (first_use(marker, op_id)) {
		struct log_marks_text words = log_marks_text(marks);

		LOG_PUT(marker->sink, LOG_OP_KIND,
			.kind_name = { MARKED_OP_KIND | marks, words.text });
		LOG_PUT(marker->sink, LOG_OPERATION,
			.operation = { op_id, LOG_NONE, MARKED_OP_KIND | marks, 0 });
	}
	return op_id;
}

uint64_t log_mark_name(struct log_marker *marker, enum log_class name_class, const char *text,
		       unsigned int marks)
{
	uint64_t id = LOG_NAME_TAG << 62 | (uint64_t)name_class << 58 | (uint64_t)marks << 46 |
		      (XXH3_64bits(text, strlen(text)) & NAME_HASH_MASK);
	char *marked = NULL;

	if (!first_use(marker, id))
		return id;
	if (marks && asprintf(&marked, "%s [%s]", text, log_marks_text(marks).text) < 0) {
		out_of_memory(marker);
		return id;
	}
	LOG_PUT(marker->sink, LOG_PROVENANCE, .provenance = { id, marked ? marked : text });
	free(marked);
	return id;
}

void log_mark_event(struct log_marker *marker, uint64_t event, unsigned int marks)
{
	char text[sizeof(struct log_marks_text) + 32];

	if (!marks)
		return;
	snprintf(text, sizeof(text), EVENT_MARK_PREFIX "%u: %s", marks, log_marks_text(marks).text);
	LOG_PUT(marker->sink, LOG_PROVENANCE, .provenance = { event, text });
}

void log_mark_stand_in(struct log_marker *marker, uint64_t event, uint64_t actor, uint64_t time_ns,
		       const char *why)
{
	uint64_t provenance = log_mark_name(marker, LOG_CLASS_STAND_IN, why, 0);

	LOG_PUT(marker->sink, LOG_EXTERNAL_EVENT,
		.external = { event, actor, time_ns, time_ns, provenance });
}

void log_marker_free(struct log_marker *marker)
{
	idmap_free(&marker->described);
}
