/* The sink that writes one gzip file. After each tail, the file is a whole log. */
#ifndef LOG_WRITER_H
#define LOG_WRITER_H

#include "log/outfile.h"
#include "log/sink.h"

/*
 * The process that compresses and writes every log of a session. It runs as the caller, and
 * finishes the files if the tracer is killed. All its writers belong to one thread at a time.
 */
struct log_scribe;

/* Forks, so call it before any thread starts. Returns 0 or a negative errno, reported. */
int log_scribe_start(struct log_scribe **scribe);
/* After its writers are closed. Accepts NULL. */
void log_scribe_stop(struct log_scribe *scribe);

struct log_writer_options {
	struct log_scribe *scribe; /* NULL compresses and writes in the calling thread */
	unsigned int version; /* 0 for the newest. It refuses a record that the format lacks. */
	const char *writer;   /* header line 2; NULL says that the log is ours */
};

/*
 * Takes over `fd`, an empty file that is open for reading and writing, also on failure. A pipe
 * will do, but gets no tail before the last. `name` is for messages; `options` may be NULL.
 */
int log_writer_open_fd(struct log_sink **sink, int fd, const char *name,
		       const struct log_writer_options *options);

/* Waits until the latest tail is in the file. Returns the sink's error. */
int log_writer_sync(struct log_sink *sink);

/* About how large the file will be once all that was put is compressed. */
uint64_t log_writer_bytes(const struct log_sink *sink);

/* Creates `path` with the caller's rights. Without `force`, an existing file is an error. */
int log_writer_open(struct log_sink **sink, const char *path, bool force,
		    const struct log_writer_options *options);

#endif
