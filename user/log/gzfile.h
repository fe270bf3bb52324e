/*
 * A file of one gzip member that grows, and is whole after every commit:
 *
 *   header | body | tail, last block, trailer | staged body
 *
 * Readers ignore what follows the trailer, so new body is staged there. A commit writes the new
 * tail after it, and only then removes the old one, in space that the file already has. A full
 * disk therefore leaves the previous commit intact.
 */
#ifndef LOG_GZFILE_H
#define LOG_GZFILE_H

#include <stdbool.h>

#include "base/vec.h"
#include "log/deflate.h"

enum log_file_step {
	LOG_FILE_BODY,	 /* with bytes */
	LOG_FILE_TAIL,	 /* with bytes, kept in memory until the commit */
	LOG_FILE_COMMIT, /* body and tail so far replace the previous tail */
	LOG_FILE_SYNC,	 /* nothing, but the scribe answers it */
	LOG_FILE_CLOSE,	 /* drops what was not committed, and frees the file, even after an error */
};

struct log_checksum {
	uint64_t bytes;
	uint32_t crc;
};

struct log_file {
	int fd, error;
	bool is_stream; /* it cannot be rewritten, so the last commit's tail waits in `held` */
	uint64_t body_end, end, staged_bytes;
	struct log_checksum body_sum, tail_sum;
	VEC(uint8_t) tail, held;
};

/* Takes over `fd`. A failure is returned by the first step. */
void log_file_init(struct log_file *file, int fd);
/* Returns 0 or the file's first error, a negative errno that nobody has reported. */
int log_file_do(struct log_file *file, struct log_packer *packer, enum log_file_step step,
		const uint8_t *plain, size_t bytes);
uint64_t log_file_bytes(const struct log_file *file);

#endif
