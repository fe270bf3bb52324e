/*
 * A file that a command makes from logs. An old one stays until the new one is whole, and a failure
 * or a signal that ends the process leaves no part of the new one.
 */
#ifndef LOG_OUTFILE_H
#define LOG_OUTFILE_H

#include <stdbool.h>
#include <stddef.h>

/* All zero is closed. It must not move while it is open. */
struct log_outfile {
	const char *path;
	char *made;	/* the file that is being written; NULL for a pipe or a device */
	char *replaced; /* the file whose place that will take, or NULL */
	struct log_outfile *next;
};

/* Reports a failure to write `name`, with its remedy, and returns `err`. */
int log_report_output(const char *name, int err);

/* The errors of these three are negative errnos, reported. */

/* Refuses a path that exists without `force`, cannot be written, or is one of the `logs`. */
int log_outfile_check(const char *path, bool force, const char *const *logs, size_t log_count);
/* Returns a descriptor. Where `made` is not `path`, it ends in `extension`. */
int log_outfile_open(struct log_outfile *file, const char *path, bool force, const char *extension);
/* Once the descriptor is closed: keeps the file if `err` is 0. Returns `err`, or its own. */
int log_outfile_finish(struct log_outfile *file, int err);

#endif
