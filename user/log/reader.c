#include "log/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"
#include "base/idmap.h"
#include "base/progress.h"
#include "base/text.h"
#include "log/ahead.h"
#include "log/codec.h"
#include "log/marks.h"

/* Small enough to be parsed while it is still in the core's own cache. */
#define STEP_BYTES (128U << 10)
/* A log that is shorter is not worth a thread. */
#define STEPS_ALONE 16
#define QUICK_IDS 256
#define GZIP_FIRST_BYTE 0x1f

struct log_reader {
	const uint8_t *next, *end; /* in `buffer` */
	struct log_dialect dialect;
	/* From the file's record ids to our types plus 1. The map's keys are the ids plus 1. */
	uint8_t quick_types[QUICK_IDS];
	struct idmap types;

	struct log_header header;
	char *name;
	unsigned int flags;
	int error;
	char writer[1024], problem[160];
	uint64_t records, file_bytes;
	struct log_input input;
	struct log_position position;
	struct log_ahead *ahead;
	uint64_t steps;
	uint8_t buffer[LOG_MAX_RECORD_BYTES + STEP_BYTES + LOG_DECODE_SLACK];
};

PRINTF_LIKE(2) static int damaged(struct log_reader *reader, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reader->problem, sizeof(reader->problem), format, arguments);
	va_end(arguments);
	reader->next = reader->end;
	return reader->error = -EBADMSG;
}

static ssize_t read_step(struct log_reader *reader, uint8_t *out)
{
	ssize_t got;

	/* A thread that reads a pipe could not be stopped. */
	if (++reader->steps == STEPS_ALONE && reader->input.is_gzip && reader->file_bytes)
		reader->ahead = log_ahead_start(&reader->input);
	if (reader->ahead)
		return log_ahead_read(reader->ahead, out, STEP_BYTES, &reader->position);
	got = log_input_read(&reader->input, out, STEP_BYTES);
	reader->position = reader->input.position;
	return got;
}

/* Keeps the unparsed bytes and adds more. Returns 1, 0 at the end, or a negative errno. */
static int refill(struct log_reader *reader)
{
	size_t kept = reader->end - reader->next;
	ssize_t got;

	if (kept >= LOG_MAX_RECORD_BYTES)
		return damaged(reader, "a record is longer than %u bytes", LOG_MAX_RECORD_BYTES);
	memmove(reader->buffer, reader->next, kept);
	got = read_step(reader, reader->buffer + kept);
	reader->next = reader->buffer;
	reader->end = reader->buffer + kept + (got > 0 ? got : 0);
	if (got == -ENODATA)
		return damaged(reader, "it is cut off");
	if (got == -EBADMSG)
		return damaged(reader, "its compressed data is damaged");
	if (got < 0)
		return reader->error = DIAG_FAIL((int)-got, "cannot read %s: %s", reader->name,
						 strerror((int)-got));
	return got > 0;
}

static int read_line(struct log_reader *reader, char **line, size_t *budget)
{
	char *newline;

	while (!(newline = memchr(reader->next, '\n', reader->end - reader->next))) {
		int status = refill(reader);

		if (status <= 0)
			return status ?: damaged(reader, "it is cut off");
	}
	*line = (char *)reader->next;
	*newline = '\0';
	reader->next = (const uint8_t *)newline + 1;
	if ((size_t)(newline - *line) >= *budget)
		return damaged(reader, "it is longer than %u bytes", LOG_MAX_RECORD_BYTES);
	*budget -= newline + 1 - *line;
	return 0;
}

static int unsupported(struct log_reader *reader, const char *version)
{
	return reader->error = DIAG_FAIL(
		       ENOTSUP,
		       "%s has log format %.20s, and this proftrace reads formats %u to %u; use "
		       "the legion_prof of the Legion that wrote it",
		       reader->name, version, LOG_OLDEST_VERSION, LOG_NEWEST_VERSION);
}

static int check_file_type(struct log_reader *reader)
{
	const size_t length = sizeof(LOG_FILE_TYPE) - 1;
	size_t have;
	int status = 1;

	while ((have = reader->end - reader->next) < length && status > 0)
		status = refill(reader);
	if (status < 0)
		return status;
	if (!have)
		return damaged(reader, "it is empty");
	if (have == 1 && *reader->next == GZIP_FIRST_BYTE)
		return damaged(reader, "it is cut off");
	if (memcmp(reader->next, LOG_FILE_TYPE, min_u64(have, length)) != 0)
		return DIAG_FAIL(
			EINVAL, "%s is not a binary Legion Prof log; name a file such as prof_0.gz",
			reader->name);
	return 0;
}

static int parse_version(struct log_reader *reader, const char *text)
{
	char *end;
	unsigned long version = strtoul(text, &end, 10);

	if (!strcmp(text, LOG_UNNUMBERED))
		version = LOG_OLDEST_VERSION;
	else if (*end || version <= LOG_OLDEST_VERSION || version > LOG_NEWEST_VERSION)
		return unsupported(reader, text);
	reader->header.version = reader->dialect.version = version;
	return 0;
}

/* Only the name and the id count. Writers' field lists do not always match their bytes. */
static int declare(struct log_reader *reader, char *line)
{
	char *brace = strstr(line, " {id:"), *end = NULL;
	uint64_t id = brace ? strtoull(brace + 5, &end, 10) : 0;
	struct idmap_entry *entry;

	if (!brace || end == brace + 5 || *end != ',' || id > UINT32_MAX)
		return damaged(reader, "a line does not declare a record");
	*brace = '\0';
	for (unsigned int type = 0; type < LOG_TYPE_COUNT; type++) {
		if (strcmp(line, log_layouts[type].name) != 0 ||
		    !LOG_IN(log_layouts[type].versions, reader->header.version))
			continue;
		entry = idmap_insert(&reader->types, id + 1);
		if (!entry)
			return log_out_of_memory();
		entry->value = type + 1;
		if (id < QUICK_IDS)
			reader->quick_types[id] = type + 1;
	}
	return 0;
}

static int read_header(struct log_reader *reader)
{
	size_t budget = LOG_MAX_RECORD_BYTES;
	char *line = "";
	int err = check_file_type(reader) ?: read_line(reader, &line, &budget);

	if (err || (err = parse_version(reader, line + sizeof(LOG_FILE_TYPE) - 1)))
		return err;
	line = "";
	if (reader->header.version >= 1009 && (err = read_line(reader, &line, &budget)))
		return err;
	reader->header.ours = !strncmp(line, LOG_WRITER_PREFIX, sizeof(LOG_WRITER_PREFIX) - 1);
	reader->header.writer = text_to_utf8(reader->writer, sizeof(reader->writer), line);
	while (!err && !(err = read_line(reader, &line, &budget)) && *line)
		err = declare(reader, line);
	return err;
}

int log_reader_open_fd(struct log_reader **out, int fd, const char *name, unsigned int flags)
{
	struct log_reader *reader = calloc(1, sizeof(*reader));
	struct stat status;
	int err;

	*out = NULL;
	if (!reader || !(reader->name = strdup(name))) {
		free(reader);
		close(fd);
		return log_out_of_memory();
	}
	reader->next = reader->end = reader->buffer;
	reader->flags = flags;
	reader->header = (struct log_header){ LOG_NEWEST_VERSION, "", false };
	reader->input.fd = fd;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		reader->file_bytes = status.st_size;
	err = read_header(reader);
	if (err == -EBADMSG && flags & LOG_READ_QUIETLY)
		err = 0;
	if (err == -EBADMSG)
		diag_error("cannot read the header of %s: %s, so no record can be recovered", name,
			   reader->problem);
	if (err)
		log_reader_close(reader);
	else
		*out = reader;
	return err;
}

int log_reader_open(struct log_reader **reader, const char *path, unsigned int flags)
{
	int fd = caller_open(path, O_RDONLY, 0);

	*reader = NULL;
	if (fd < 0)
		return DIAG_FAIL(-fd, "cannot open %s: %s", path, strerror(-fd));
	return log_reader_open_fd(reader, fd, path, flags);
}

void log_reader_close(struct log_reader *reader)
{
	if (!reader)
		return;
	log_ahead_stop(reader->ahead);
	log_input_close(&reader->input);
	idmap_free(&reader->types);
	free(reader->name);
	free(reader);
}

/* The two records that say how to read others. */
static int apply(struct log_reader *reader, const struct log_record *record)
{
	char version[24];

	if (record->type == LOG_MAX_DIM) {
		if (record->max_dim.max_dim > LOG_MAX_DIMENSIONS)
			return damaged(reader, "it declares more than %u dimensions",
				       LOG_MAX_DIMENSIONS);
		reader->dialect.max_dim = record->max_dim.max_dim;
	} else if (record->type == LOG_MACHINE && reader->header.version < 1009 &&
		   record->machine.version != reader->header.version) {
		snprintf(version, sizeof(version), "%" PRIu64, record->machine.version);
		reader->next = reader->end;
		return unsupported(reader, version);
	}
	return 1;
}

/* Returns 1, 0 if the buffer ends inside the record, or a negative errno. */
static inline int parse(struct log_reader *reader, struct log_record *record)
{
	const struct idmap_entry *entry;
	const uint8_t *after;
	unsigned int type = 0;
	uint32_t id;

	if (reader->end - reader->next < (ptrdiff_t)sizeof(id))
		return 0;
	memcpy(&id, reader->next, sizeof(id));
	if (id < QUICK_IDS)
		type = reader->quick_types[id];
	else if ((entry = idmap_find(&reader->types, (uint64_t)id + 1)))
		type = entry->value;
	if (!type)
		return damaged(reader, "it has a record of the unknown type %" PRIu32, id);
	record->type = type - 1;
	after = log_decode(record, reader->next + sizeof(id), reader->end, &reader->dialect);
	if (after > reader->end)
		return 0;
	reader->next = after;
	reader->records++;
	return record->type <= LOG_MAX_DIM ? apply(reader, record) : 1;
}

int log_reader_next(struct log_reader *reader, struct log_record *record)
{
	int status;

	while (!(status = parse(reader, record))) {
		if (reader->error)
			return reader->error;
		status = refill(reader);
		if (!status && reader->next < reader->end)
			status = damaged(reader, "it is cut off");
		if (status <= 0)
			break;
	}
	if (status == -EBADMSG && !(reader->flags & LOG_READ_QUIETLY))
		diag_error("cannot read %s past record %" PRIu64
			   ": %s; `proftrace repair` makes a log of the records before",
			   reader->name, reader->records, reader->problem);
	return status;
}

int log_reader_play(struct log_reader *reader, struct log_sink *sink, const char *label)
{
	struct log_record record;
	struct progress progress;
	int status;

	progress_start(&progress, label && reader->file_bytes);
	while ((status = log_reader_next(reader, &record)) > 0 &&
	       !(status = log_put(sink, &record)))
		if (reader->records % 8192 == 0 && reader->file_bytes)
			progress_show(&progress, label,
				      (double)reader->position.file_bytes /
					      (double)reader->file_bytes);
	progress_stop(&progress);
	return status;
}

uint64_t log_reader_count(const struct log_reader *reader)
{
	return reader->records;
}

const struct log_header *log_reader_header(const struct log_reader *reader)
{
	return &reader->header;
}

const char *log_reader_problem(const struct log_reader *reader)
{
	return reader->problem;
}

bool log_reader_joined_members(const struct log_reader *reader)
{
	return reader->position.members > 1;
}

void log_reader_progress(const struct log_reader *reader, uint64_t *done, uint64_t *total)
{
	*done = reader->position.file_bytes;
	*total = reader->file_bytes;
}
