/* Choosing each process's log file from the -o pattern. Files are looked at as the caller. */
#ifndef CAPTURE_NAMING_H
#define CAPTURE_NAMING_H

#include <limits.h>
#include <stdbool.h>

#include "base/idmap.h"
#include "log/output.h"

#define NAMING_DEFAULT_PATTERN "prof_%.gz"

struct naming {
	char pattern[PATH_MAX];
	const struct log_output_settings *settings;
	struct idmap numbers, paths; /* used in this run */
	uint32_t next_number;
};

/* A folder gets the default pattern inside it. Reports why log `first` could not be written. */
int naming_open(struct naming *naming, const char *pattern,
		const struct log_output_settings *settings, uint32_t first,
		char first_path[PATH_MAX]);
void naming_close(struct naming *naming);

uint32_t naming_unused_number(struct naming *naming);
/* Warns if it has to add a suffix. Returns whether what is at `path` may be overwritten. */
bool naming_choose(struct naming *naming, uint32_t number, char path[PATH_MAX]);

#endif
