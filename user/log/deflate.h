/* The little that logs need from ISA-L or zlib, behind one interface. */
#ifndef LOG_DEFLATE_H
#define LOG_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

/* "ISA-L" or "zlib". */
extern const char log_deflate_library[];

/* A run of whole deflate blocks that refers to nothing before it and is not the last. */
struct log_packed {
	const uint8_t *data;
	size_t bytes;
	uint64_t plain_bytes;
	uint32_t crc; /* of the plain bytes */
};

/* It keeps nothing between calls, so one serves any number of logs. NULL if memory ran out. */
struct log_packer *log_packer_new(void);
void log_packer_free(struct log_packer *packer);
/* The result lasts until the next call. Returns 0 or -ENOMEM. */
int log_pack(struct log_packer *packer, const uint8_t *plain, size_t bytes,
	     struct log_packed *packed);

struct log_window {
	uint8_t *next;
	size_t bytes;
};

/* For one gzip member. NULL if memory ran out. */
struct log_unpacker *log_unpacker_new(void);
void log_unpacker_free(struct log_unpacker *unpacker);
/* Advances both windows. Returns 1 after the trailer, 0 for more input or room, or -EBADMSG. */
int log_unpack(struct log_unpacker *unpacker, struct log_window *in, struct log_window *out);

#endif
