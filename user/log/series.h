/* The files of one output, and the two sinks that write more than one. */
#ifndef LOG_SERIES_H
#define LOG_SERIES_H

#include "base/vec.h"
#include "log/mend.h"
#include "log/output.h"

/* Sizes are looked at once in this many records. */
#define LOG_SIZE_CHECK_RECORDS 256

struct log_series {
	struct log_output_settings settings;
	char *path;
	uint64_t number; /* of the latest file */
	VEC(char *) paths;
};

/* All of these return 0 or a negative errno, reported. */

/* Opens a writer on the next file, and deletes the oldest if there are then too many. */
int log_series_next(struct log_series *series, struct log_sink **writer);

int log_rotator_open(struct log_sink **sink, struct log_series *series);
int log_recorder_open(struct log_sink **sink, struct log_series *series);
int log_recorder_save(struct log_sink *sink);

#endif
