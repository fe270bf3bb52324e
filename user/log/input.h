/* The plain bytes of a log, whether or not its file is compressed. */
#ifndef LOG_INPUT_H
#define LOG_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

#include "log/deflate.h"

struct log_position {
	uint64_t file_bytes;
	unsigned int members; /* gzip members begun */
};

struct log_input {
	int fd;
	bool started, is_gzip;
	struct log_position position;
	struct log_unpacker *unpacker; /* NULL between members */
	int error;
	struct log_window unread; /* in `buffer` */
	uint8_t buffer[64 << 10];
};

/*
 * Set `fd` and zero the rest. Returns the bytes read, 0 at the end, -ENODATA if the compressed data
 * is cut off, -EBADMSG if it is damaged, or another errno. An error comes after all that preceded
 * it.
 */
ssize_t log_input_read(struct log_input *input, uint8_t *out, size_t room);
void log_input_close(struct log_input *input);

#endif
