#include "log/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"
#include "log/codec.h"
#include "log/marks.h"
#include "log/reader.h"
#include "log/scribe.h"

/* Records are compressed in chunks. Many open logs share one budget, and get smaller ones. */
#define LARGEST_CHUNK_BYTES (256U << 10)
#define SMALLEST_CHUNK_BYTES (8U << 10)
#define ALL_CHUNKS_BYTES (8U << 20)

struct chunk {
	VEC(uint8_t) plain;
	enum log_file_step step;
};

struct writer {
	struct log_sink sink;
	unsigned int version;
	struct chunk body, tail;
	bool in_tail;
	bool uncommitted; /* body was put after the last tail, which is therefore void */
	uint64_t sent_bytes;
	char *name;

	struct log_scribe *scribe;
	int scribe_file;
	/* Without a scribe: */
	struct log_packer *packer;
	struct log_file file;
};

static int perform(struct writer *writer, enum log_file_step step, const uint8_t *plain,
		   size_t bytes)
{
	int err = writer->scribe ?
			  log_scribe_do(writer->scribe, writer->scribe_file, step, plain, bytes) :
			  log_file_do(&writer->file, writer->packer, step, plain, bytes);

	if (step == LOG_FILE_BODY)
		writer->sent_bytes += bytes;
	if (err && !writer->sink.error)
		writer->sink.error = log_report_output(writer->name, err);
	return writer->sink.error;
}

static int send_chunk(struct writer *writer, struct chunk *chunk)
{
	size_t bytes = chunk->plain.count;

	chunk->plain.count = 0;
	return bytes ? perform(writer, chunk->step, chunk->plain.items, bytes) : 0;
}

static size_t chunk_limit(const struct writer *writer)
{
	size_t logs = writer->scribe ? log_scribe_open_files(writer->scribe) : 1;

	return max_u64(SMALLEST_CHUNK_BYTES, min_u64(LARGEST_CHUNK_BYTES, ALL_CHUNKS_BYTES / logs));
}

static size_t encode(const struct writer *writer, struct chunk *chunk,
		     const struct log_record *record)
{
	size_t room = chunk->plain.capacity - chunk->plain.count;
	size_t bytes = log_encode(room ? chunk->plain.items + chunk->plain.count : NULL, room,
				  record, writer->version);

	if (bytes > room)
		return bytes;
	chunk->plain.count += bytes;
	return 0;
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	bool provisional = writer->in_tail && !log_is_description(record);
	struct chunk *chunk = provisional ? &writer->tail : &writer->body;
	size_t needed;

	if (!LOG_IN(log_layouts[record->type].versions, writer->version))
		return DIAG_FAIL(EINVAL, "cannot write %s: format %u has no such %s record",
				 writer->name, writer->version, log_layouts[record->type].name);
	writer->uncommitted = true;
	needed = encode(writer, chunk, record);
	if (!needed)
		return 0;
	if (needed > LOG_MAX_RECORD_BYTES)
		return DIAG_FAIL(E2BIG, "cannot write %s: a %s record is longer than %u bytes",
				 writer->name, log_layouts[record->type].name,
				 LOG_MAX_RECORD_BYTES);
	if (chunk->plain.count + needed > chunk_limit(writer) && send_chunk(writer, chunk))
		return sink->error;
	if (VEC_RESERVE(&chunk->plain, chunk->plain.count + needed))
		return log_report_output(writer->name, -ENOMEM);
	encode(writer, chunk, record);
	return 0;
}

static int begin_tail(struct log_sink *sink)
{
	CONTAINER_OF(sink, struct writer, sink)->in_tail = true;
	return 0;
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	int err = send_chunk(writer, &writer->body) ?: send_chunk(writer, &writer->tail);

	(void)now_ns;
	writer->in_tail = writer->uncommitted = false;
	/* An idle log holds no buffer. */
	VEC_FREE(&writer->body.plain);
	VEC_FREE(&writer->tail.plain);
	return err ?: perform(writer, LOG_FILE_COMMIT, NULL, 0);
}

static void free_writer(struct writer *writer)
{
	VEC_FREE(&writer->body.plain);
	VEC_FREE(&writer->tail.plain);
	log_packer_free(writer->packer);
	free(writer->name);
	free(writer);
}

static int close_writer(struct log_sink *sink)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	int err;

	/* After a failure, or in half a tail, the previous commit is the best log there is. */
	if (writer->uncommitted && !writer->in_tail && !sink->error)
		end_tail(sink, 0);
	err = perform(writer, LOG_FILE_CLOSE, NULL, 0);
	free_writer(writer);
	return err;
}

static const struct log_sink_ops writer_ops = { put, begin_tail, end_tail, close_writer };

int log_writer_sync(struct log_sink *sink)
{
	return perform(CONTAINER_OF(sink, struct writer, sink), LOG_FILE_SYNC, NULL, 0);
}

uint64_t log_writer_bytes(const struct log_sink *sink)
{
	const struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	const uint64_t usual_ratio = 4;
	uint64_t file_bytes = log_file_bytes(&writer->file);
	uint64_t packed_bytes = writer->sent_bytes;

	if (writer->scribe)
		log_scribe_progress(writer->scribe, writer->scribe_file, &file_bytes,
				    &packed_bytes);
	return file_bytes +
	       (writer->sent_bytes - packed_bytes + writer->body.plain.count) / usual_ratio;
}

static int write_header(struct writer *writer, const char *line)
{
	char *text = NULL;
	size_t bytes = 0;
	FILE *out = open_memstream(&text, &bytes);
	int err;

	if (out)
		log_print_header(out, writer->version, line ?: LOG_WRITER_PREFIX PROFTRACE_VERSION);
	if (!out || fclose(out))
		err = writer->sink.error = log_report_output(writer->name, -ENOMEM);
	else
		err = perform(writer, LOG_FILE_BODY, (const uint8_t *)text, bytes);
	free(text);
	/* Waiting finds a full disk at once, and keeps descriptors from piling up in the socket. */
	return err ?: perform(writer, LOG_FILE_COMMIT, NULL, 0) ?: log_writer_sync(&writer->sink);
}

static int attach_file(struct writer *writer, int fd)
{
	if (writer->scribe) {
		writer->scribe_file = log_scribe_open(writer->scribe, fd);
		return writer->scribe_file < 0 ? writer->scribe_file : 0;
	}
	writer->packer = log_packer_new();
	if (!writer->packer) {
		close(fd);
		return -ENOMEM;
	}
	log_file_init(&writer->file, fd);
	return 0;
}

int log_writer_open_fd(struct log_sink **sink, int fd, const char *name,
		       const struct log_writer_options *options)
{
	const struct log_writer_options chosen =
		options ? *options : (struct log_writer_options){ 0 };
	struct writer *writer = calloc(1, sizeof(*writer));
	int err;

	*sink = NULL;
	if (!writer || !(writer->name = strdup(name))) {
		free(writer);
		close(fd);
		return log_report_output(name, -ENOMEM);
	}
	writer->sink.ops = &writer_ops;
	writer->version = chosen.version ?: LOG_NEWEST_VERSION;
	writer->scribe = chosen.scribe;
	writer->body.step = LOG_FILE_BODY;
	writer->tail.step = LOG_FILE_TAIL;
	err = attach_file(writer, fd);
	if (err) {
		free_writer(writer);
		return log_report_output(name, err);
	}
	if (write_header(writer, chosen.writer))
		return log_close(&writer->sink);
	*sink = &writer->sink;
	return 0;
}

/* A running trace must be in its file at every moment, so an old one is overwritten in place. */
static int create_file(const char *path, bool force)
{
	struct stat status;
	bool is_stream;
	int fd;

	/* Nothing is overwritten in a pipe, and one that we could read would never break. */
	caller_enter();
	is_stream = !stat(path, &status) && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
	caller_leave();
	fd = caller_open(path, is_stream ? O_WRONLY : O_RDWR | O_CREAT | (force ? O_TRUNC : O_EXCL),
			 0666);

	return fd < 0 ? log_report_output(path, fd) : fd;
}

int log_writer_open(struct log_sink **sink, const char *path, bool force,
		    const struct log_writer_options *options)
{
	int fd = create_file(path, force);

	*sink = NULL;
	return fd < 0 ? fd : log_writer_open_fd(sink, fd, path, options);
}
