#include "support/tape.h"

#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "log/check.h"
#include "log/marks.h"
#include "log/writer.h"

static void copy_strings(struct tape *tape, struct log_record *record)
{
	const struct log_layout *layout = &log_layouts[record->type];
	char *member = (char *)&record->machine;

	for (size_t i = 0; i < layout->field_count; member += layout->fields[i++].bytes) {
		char *text;

		if (layout->fields[i].wire != LOG_WIRE_STRING)
			continue;
		memcpy(&text, member, sizeof(text));
		text = strdup(text ? text : "");
		if (!text || VEC_PUSH(&tape->strings, text))
			abort();
		memcpy(member, &text, sizeof(text));
	}
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct tape *tape = CONTAINER_OF(sink, struct tape, sink);
	struct log_record copy = *record;

	copy_strings(tape, &copy);
	if (!tape->in_tail)
		tape->tail.count = 0;
	if (VEC_PUSH(tape->in_tail && !log_is_description(record) ? &tape->tail : &tape->body,
		     copy))
		abort();
	return 0;
}

static int begin_tail(struct log_sink *sink)
{
	struct tape *tape = CONTAINER_OF(sink, struct tape, sink);

	tape->tail.count = 0;
	tape->in_tail = true;
	return 0;
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	(void)now_ns;
	CONTAINER_OF(sink, struct tape, sink)->in_tail = false;
	return 0;
}

void tape_init(struct tape *tape)
{
	static const struct log_sink_ops ops = { .put = put,
						 .begin_tail = begin_tail,
						 .end_tail = end_tail };

	*tape = (struct tape){ .sink.ops = &ops };
}

void tape_free(struct tape *tape)
{
	for (size_t i = 0; i < tape->strings.count; i++)
		free(tape->strings.items[i]);
	VEC_FREE(&tape->strings);
	VEC_FREE(&tape->body);
	VEC_FREE(&tape->tail);
}

const struct log_record *tape_record(const struct tape *tape, size_t index)
{
	if (index < tape->body.count)
		return &tape->body.items[index];
	index -= tape->body.count;
	return index < tape->tail.count ? &tape->tail.items[index] : NULL;
}

size_t tape_count(const struct tape *tape, enum log_type type)
{
	const struct log_record *record;
	size_t count = 0;

	for (size_t i = 0; (record = tape_record(tape, i)); i++)
		count += record->type == type;
	return count;
}

static int play(const struct tape *tape, struct log_sink *sink)
{
	const struct log_record *record;

	if (!sink)
		return -ENOMEM;
	for (size_t i = 0; (record = tape_record(tape, i)); i++)
		log_put(sink, record);
	return log_close(sink);
}

int64_t tape_faults(const struct tape *tapes, size_t count)
{
	struct log_checker *checker = log_checker_new(stderr);
	int64_t faults = checker ? 0 : -ENOMEM;

	for (size_t i = 0; i < count && !faults; i++)
		faults = play(&tapes[i], log_checker_sink(checker, "tape"));
	if (!faults)
		faults = log_checker_finish(checker);
	log_checker_free(checker);
	return faults;
}

int tape_save(const struct tape *tape, const char *path)
{
	struct log_sink *sink;
	int err = log_writer_open(&sink, path, true, NULL);

	return err ? err : play(tape, sink);
}
