/*
 * The flight recorder keeps the body in a ring of compressed segments, which are nameless files
 * beside the output, and the latest tail in memory. A save plays both through the mending filter.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/common.h"
#include "log/catalog.h"
#include "log/marks.h"
#include "log/reader.h"
#include "log/series.h"

/* What is to be kept is split in this many, since only a whole segment can be dropped. */
#define SHARES 8

struct segment {
	int fd;
	uint64_t start_ns, bytes;
};

struct recorder {
	struct log_sink sink;
	struct log_series *series;
	struct log_catalog catalog;
	VEC(struct segment) segments; /* oldest first */
	struct log_sink *writer;      /* on the last segment */
	uint64_t body_records;	      /* in it */
	struct log_tape tail;
	bool in_tail;
	uint64_t now_ns;
};

static int open_segment(struct recorder *recorder)
{
	const struct log_series *series = recorder->series;
	int fd = caller_open_scratch(series->path);
	int copy, err;

	if (fd < 0)
		return log_report_output(series->path, fd);
	if (VEC_PUSH(&recorder->segments, (struct segment){ fd, recorder->now_ns, 0 })) {
		close(fd);
		return log_out_of_memory();
	}
	copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (copy < 0)
		return log_report_output(series->path, -errno);
	recorder->body_records = 0;
	err = log_writer_open_fd(&recorder->writer, copy, series->path,
				 &(struct log_writer_options){ .scribe = series->settings.scribe });
	return err ?: log_catalog_play(&recorder->catalog, recorder->writer);
}

static uint64_t window_start(const struct recorder *recorder)
{
	const uint64_t last_ns = recorder->series->settings.last_ns;

	return last_ns && recorder->now_ns > last_ns ? recorder->now_ns - last_ns : 0;
}

static bool segment_is_full(const struct recorder *recorder)
{
	const struct log_output_settings *settings = &recorder->series->settings;
	const struct segment *last = &recorder->segments.items[recorder->segments.count - 1];

	if (!recorder->body_records)
		return false;
	if (settings->last_bytes)
		return log_writer_bytes(recorder->writer) >= settings->last_bytes / SHARES;
	return recorder->now_ns - last->start_ns > settings->last_ns / SHARES;
}

static bool oldest_is_spare(const struct recorder *recorder)
{
	const uint64_t limit = recorder->series->settings.last_bytes;
	uint64_t bytes = limit / SHARES; /* what the open segment may grow to */

	if (!limit)
		return recorder->segments.count > 1 &&
		       recorder->segments.items[1].start_ns <= window_start(recorder);
	for (size_t i = 0; i < recorder->segments.count; i++)
		bytes += recorder->segments.items[i].bytes;
	return recorder->segments.count > 2 && bytes > limit;
}

static int next_segment(struct recorder *recorder)
{
	struct segment *last = &recorder->segments.items[recorder->segments.count - 1];
	int err = log_close(recorder->writer);

	recorder->writer = NULL;
	last->bytes = lseek(last->fd, 0, SEEK_END);
	return err ?: open_segment(recorder);
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	int err = record->type <= LOG_OPERATION ? log_catalog_add(&recorder->catalog, record) : 0;

	if (err)
		return err;
	if (recorder->in_tail && !log_is_description(record))
		return log_tape_add(&recorder->tail, record);
	if (!recorder->in_tail && recorder->tail.records)
		log_tape_free(&recorder->tail);
	if (record->type > LOG_OPERATION &&
	    ++recorder->body_records % LOG_SIZE_CHECK_RECORDS == 0 &&
	    recorder->series->settings.last_bytes)
		sink->wants_tail = segment_is_full(recorder);
	return log_put(recorder->writer, record);
}

static int begin_tail(struct log_sink *sink)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);

	log_tape_free(&recorder->tail);
	recorder->in_tail = true;
	return 0;
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	int err;

	recorder->in_tail = false;
	recorder->now_ns = max_u64(recorder->now_ns, now_ns);
	if (segment_is_full(recorder))
		err = next_segment(recorder);
	else
		err = log_begin_tail(recorder->writer) ?: log_end_tail(recorder->writer, now_ns);
	while (!err && oldest_is_spare(recorder)) {
		struct segment *segments = recorder->segments.items;

		close(segments[0].fd);
		memmove(segments, segments + 1, --recorder->segments.count * sizeof(*segments));
	}
	sink->horizon_ns = max_u64(recorder->segments.items[0].start_ns, window_start(recorder));
	return err;
}

/* Every segment starts with the catalog, and a saved log needs each description once. */
struct thinner {
	struct log_sink sink, *next;
	struct idmap seen;
};

static int thin(struct log_sink *sink, const struct log_record *record)
{
	struct thinner *thinner = CONTAINER_OF(sink, struct thinner, sink);
	int is_new = record->type <= LOG_OPERATION && log_is_description(record) ?
			     log_first_sight(&thinner->seen, record) :
			     1;

	return is_new > 0 ? log_put(thinner->next, record) : is_new;
}

static int play_segment(const struct recorder *recorder, int fd, struct log_sink *sink)
{
	const char *name = recorder->series->path;
	int copy = lseek(fd, 0, SEEK_SET) ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	struct log_reader *reader;
	int err;

	if (copy < 0)
		return log_report_output(name, -errno);
	err = log_reader_open_fd(&reader, copy, name, 0) ?: log_reader_play(reader, sink, NULL);
	log_reader_close(reader);
	return err;
}

int log_recorder_save(struct log_sink *sink)
{
	static const struct log_sink_ops ops = { .put = thin };
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	struct thinner thinner = { .sink.ops = &ops };
	struct log_mend_options options = { .window = true, .to_ns = LOG_NONE, .ours = true };
	int err = sink->error ?: log_writer_sync(recorder->writer);

	if (err || (err = log_series_next(recorder->series, &thinner.next)))
		return err;
	options.from_ns = sink->horizon_ns;
	options.piece = recorder->series->number;
	err = log_mend_open(&thinner.next, thinner.next, &options);
	if (err)
		return err;
	for (size_t i = 0; i < recorder->segments.count && !thinner.sink.error; i++)
		thinner.sink.error =
			play_segment(recorder, recorder->segments.items[i].fd, &thinner.sink);
	log_mend_last_tail(thinner.next);
	log_tape_play(&recorder->tail, &thinner.sink);
	idmap_free(&thinner.seen);
	return log_close_next(&thinner.sink, thinner.next);
}

static int close_recorder(struct log_sink *sink)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	int err = log_close_next(sink, recorder->writer);

	for (size_t i = 0; i < recorder->segments.count; i++)
		close(recorder->segments.items[i].fd);
	VEC_FREE(&recorder->segments);
	log_tape_free(&recorder->tail);
	log_catalog_free(&recorder->catalog);
	free(recorder);
	return err;
}

int log_recorder_open(struct log_sink **sink, struct log_series *series)
{
	static const struct log_sink_ops ops = { put, begin_tail, end_tail, close_recorder };
	struct recorder *recorder = calloc(1, sizeof(*recorder));

	if (!recorder)
		return log_out_of_memory();
	recorder->sink.ops = &ops;
	recorder->series = series;
	recorder->sink.error = open_segment(recorder);
	if (recorder->sink.error)
		return log_close(&recorder->sink);
	*sink = &recorder->sink;
	return 0;
}
