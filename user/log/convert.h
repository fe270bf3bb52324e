/* A filter that turns the records of any format into those of one. */
#ifndef LOG_CONVERT_H
#define LOG_CONVERT_H

#include "log/sink.h"

/*
 * Takes over `next`, also on failure. Records that `version` cannot hold are counted by type in
 * `dropped`. It takes no tails. Returns 0 or -ENOMEM, reported.
 */
int log_convert_open(struct log_sink **sink, struct log_sink *next, unsigned int version,
		     uint64_t dropped[LOG_TYPE_COUNT]);

#endif
