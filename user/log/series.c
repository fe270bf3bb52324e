#include "log/series.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"
#include "base/text.h"

static int name_file(char out[PATH_MAX], const char *path, uint64_t number,
		     const struct log_output_settings *settings)
{
	size_t stem = text_stem_length(path, ".gz");
	int length;

	if (number == 1 && !settings->rotate_bytes)
		length = snprintf(out, PATH_MAX, "%s", path);
	else
		length = snprintf(out, PATH_MAX, "%.*s.%04" PRIu64 "%s", (int)stem, path, number,
				  path + stem);
	return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

int log_output_first_path(char out[PATH_MAX], const char *path,
			  const struct log_output_settings *settings)
{
	return name_file(out, path, 1, settings);
}

static bool is_taken(const char *path)
{
	struct stat status;
	bool taken;

	caller_enter();
	taken = !lstat(path, &status);
	caller_leave();
	return taken;
}

static void delete_oldest(struct log_series *series)
{
	char **paths = series->paths.items;
	struct stat status;

	caller_enter();
	if (!lstat(paths[0], &status) && S_ISREG(status.st_mode) && unlink(paths[0]))
		diag_warn("cannot delete %s: %s", paths[0], strerror(errno));
	caller_leave();
	free(paths[0]);
	memmove(paths, paths + 1, --series->paths.count * sizeof(*paths));
}

int log_series_next(struct log_series *series, struct log_sink **writer)
{
	const struct log_output_settings *settings = &series->settings;
	const bool alone = !settings->rotate_bytes && !settings->last_ns && !settings->last_bytes;
	char path[PATH_MAX];
	char *copy;
	int err;

	/* A name that is taken must not cost a running trace its data. */
	do
		err = name_file(path, series->path, ++series->number, settings);
	while (!err && !alone && !settings->force && is_taken(path));
	if (err)
		return log_report_output(series->path, err);
	copy = strdup(path);
	if (!copy || VEC_RESERVE(&series->paths, series->paths.count + 1)) {
		free(copy);
		return log_out_of_memory();
	}
	err = log_writer_open(writer, path, settings->force,
			      &(struct log_writer_options){ .scribe = settings->scribe });
	if (err) {
		free(copy);
		return err;
	}
	series->paths.items[series->paths.count++] = copy;
	if (settings->keep && series->paths.count > settings->keep)
		delete_oldest(series);
	return 0;
}
