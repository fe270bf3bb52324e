/* Where the trace of one process goes: one log, a series of pieces, or a flight recorder. */
#ifndef LOG_OUTPUT_H
#define LOG_OUTPUT_H

#include <limits.h>

#include "log/writer.h"

/* At most one of `rotate_bytes`, `last_ns` and `last_bytes` is set. Sizes are compressed sizes. */
struct log_output_settings {
	struct log_scribe *scribe;
	bool force;
	uint64_t rotate_bytes; /* prof_0.gz becomes prof_0.0001.gz, prof_0.0002.gz and so on */
	uint64_t last_ns, last_bytes; /* saves go to prof_0.gz, then prof_0.0002.gz and so on */
	uint64_t keep;		      /* older pieces or saves are deleted; 0 keeps all */
};

struct log_output;

/* The first file that `path` leads to, to be checked beforehand. Returns 0 or -ENAMETOOLONG. */
int log_output_first_path(char out[PATH_MAX], const char *path,
			  const struct log_output_settings *settings);

/* These return 0 or a negative errno, reported. */
int log_output_open(struct log_output **output, const char *path,
		    const struct log_output_settings *settings);
/*
 * Has a flight recorder write what it holds, and otherwise does nothing. Call it right after a
 * tail for which the sink's `wants_detail` was set. Recording goes on, also after a failure.
 */
int log_output_save(struct log_output *output);
/* Closes the sink. A flight recorder saves nothing by itself. */
int log_output_close(struct log_output *output);
/* Closes it first if need be. Accepts NULL. */
void log_output_free(struct log_output *output);

/* It belongs to the output. */
struct log_sink *log_output_sink(struct log_output *output);
/* The files that it has written and not deleted, oldest first. */
const char *const *log_output_paths(const struct log_output *output, size_t *count);

#endif
