/* Reads a log of any supported format, gzip or plain, as a stream, in a few MiB. */
#ifndef LOG_READER_H
#define LOG_READER_H

#include "log/sink.h"

/* A string or a header that is longer is refused. */
#define LOG_MAX_RECORD_BYTES (1U << 20)
#define LOG_MAX_DIMENSIONS 64U

struct log_reader;

struct log_header {
	unsigned int version;
	const char *writer; /* line 2; "" in format 1008 */
	bool ours;	    /* proftrace recorded it, so its provenance ids follow marks.h */
};

enum log_read_flag {
	/*
	 * Do not report damage; log_reader_problem describes it. A log that is cut off in its
	 * header opens, and fails at its first record.
	 */
	LOG_READ_QUIETLY = 1,
};

/* Failures are reported, with the path and a remedy. Returns 0 or a negative errno. */
int log_reader_open(struct log_reader **reader, const char *path, unsigned int flags);
/* The same for a descriptor, which it takes over and reads from its current offset. */
int log_reader_open_fd(struct log_reader **reader, int fd, const char *name, unsigned int flags);
void log_reader_close(struct log_reader *reader);

const struct log_header *log_reader_header(const struct log_reader *reader);

/*
 * Returns 1 with a record, 0 at the end, or a negative errno: -EBADMSG if the log is cut off or
 * damaged. Pointers in the record last until the next call. Only the framing is checked: ids,
 * times and enumerations may be any number, and strings any bytes.
 */
int log_reader_next(struct log_reader *reader, struct log_record *record);

/*
 * Puts the remaining records into `sink`. Returns 0, or the reader's or the sink's error. With a
 * label, long work shows a progress bar on a terminal.
 */
int log_reader_play(struct log_reader *reader, struct log_sink *sink, const char *label);

/* Records returned so far. */
uint64_t log_reader_count(const struct log_reader *reader);

/* What was wrong, after -EBADMSG. */
const char *log_reader_problem(const struct log_reader *reader);

/* Whether it has read on into a second gzip member, which Legion Prof would ignore. */
bool log_reader_joined_members(const struct log_reader *reader);

/* Bytes of the file read so far, and its size (0 for a pipe). */
void log_reader_progress(const struct log_reader *reader, uint64_t *done, uint64_t *total);

#endif
