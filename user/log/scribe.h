/* How a writer reaches its file in the scribe process. writer.h starts and stops that process. */
#ifndef LOG_SCRIBE_H
#define LOG_SCRIBE_H

#include "log/gzfile.h"
#include "log/writer.h"

#define LOG_MAX_OPEN_LOGS 65536

/* Takes over `fd`. Returns the file's number or a negative errno; -ECHILD if the scribe is gone. */
int log_scribe_open(struct log_scribe *scribe, int fd);

/*
 * As log_file_do, but it waits only while the scribe's queue is full, and to sync or close. So an
 * error comes back from a later step than the one that failed.
 */
int log_scribe_do(struct log_scribe *scribe, int file, enum log_file_step step,
		  const uint8_t *plain, size_t bytes);

/* How far the scribe has got with a file: its size, and the plain bytes of body behind that. */
void log_scribe_progress(const struct log_scribe *scribe, int file, uint64_t *file_bytes,
			 uint64_t *plain_bytes);
size_t log_scribe_open_files(const struct log_scribe *scribe);

#endif
