/* Records and headers to bytes and back, all from the table in records.h. */
#ifndef LOG_CODEC_H
#define LOG_CODEC_H

#include <stdio.h>

#include "log/records.h"

#define LOG_FILE_TYPE "FileType: BinaryLegionProf v: "
/* What format 1008 and those before it have in place of a version. */
#define LOG_UNNUMBERED "1.0"

/* log_decode may read this far past `end`, and ignores what it finds there. */
#define LOG_DECODE_SLACK 256

/* What the layout of a record depends on, besides its type. */
struct log_dialect {
	unsigned int version;
	uint64_t max_dim;
};

/* Everything before the first record. Errors are left in `out`. */
void log_print_header(FILE *out, unsigned int version, const char *writer);

/* Returns the record's size with its id, and writes it only if that is at most `room`. */
size_t log_encode(uint8_t *out, size_t room, const struct log_record *record, unsigned int version);

/* Fills in the fields for record->type. Returns their end, which is past `end` if they are cut. */
const uint8_t *log_decode(struct log_record *record, const uint8_t *in, const uint8_t *end,
			  const struct log_dialect *dialect);

#endif
