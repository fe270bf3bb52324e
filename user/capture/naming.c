#include "capture/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/caller.h"
#include "base/diag.h"
#include "base/text.h"

/* Leaves room for numbers and suffixes. */
#define MAX_PATTERN_BYTES (PATH_MAX / 8)

static void expand(const struct naming *naming, uint32_t number, char path[PATH_MAX])
{
	text_fill_pattern(path, PATH_MAX, naming->pattern, number % 1000000);
}

/* The type of what is there, or 0. A link that leads nowhere counts as a file. */
static mode_t file_type(const char *path)
{
	struct stat status = { 0 };

	caller_enter();
	if (stat(path, &status) && lstat(path, &status))
		status.st_mode = 0;
	caller_leave();
	return status.st_mode & S_IFMT;
}

/* Writing to these destroys nothing. */
static bool is_stream(mode_t type)
{
	return type == S_IFCHR || type == S_IFIFO;
}

static int check_writable(const char *path, bool force)
{
	mode_t type = file_type(path);
	int fd;

	if (is_stream(type))
		return 0;
	if (type && !force)
		return DIAG_FAIL(EEXIST,
				 "%s already exists; pass --force to overwrite it, or choose "
				 "another name with -o",
				 path);
	/* A real attempt finds what access() does not: quotas, name limits and server-side rules.
	 */
	fd = type ? caller_open(path, O_WRONLY, 0) : caller_open_scratch(path);
	if (fd >= 0 && !type && strlen(basename(path)) > NAME_MAX) {
		close(fd);
		fd = -ENAMETOOLONG;
	}
	if (fd < 0)
		return DIAG_FAIL(-fd,
				 "cannot write %s as user %u: %s; choose another place with -o",
				 path, caller_uid(), strerror(-fd));
	close(fd);
	return 0;
}

int naming_open(struct naming *naming, const char *pattern,
		const struct log_output_settings *settings, uint32_t first,
		char first_path[PATH_MAX])
{
	char path[PATH_MAX];
	size_t length = strlen(pattern);
	bool slash = length && pattern[length - 1] == '/';

	*naming = (struct naming){ .settings = settings };
	if (!length || length > MAX_PATTERN_BYTES)
		return DIAG_FAIL(EINVAL, "the name after -o must be 1 to %d bytes long",
				 MAX_PATTERN_BYTES);
	if (slash || file_type(pattern) == S_IFDIR)
		snprintf(naming->pattern, sizeof(naming->pattern), "%s%s%s", pattern,
			 slash ? "" : "/", NAMING_DEFAULT_PATTERN);
	else
		memcpy(naming->pattern, pattern, length + 1);
	expand(naming, first, path);
	log_output_first_path(first_path, path, settings);
	return check_writable(first_path, settings->force);
}

void naming_close(struct naming *naming)
{
	idmap_free(&naming->numbers);
	idmap_free(&naming->paths);
}

uint32_t naming_unused_number(struct naming *naming)
{
	while (idmap_find(&naming->numbers, naming->next_number + UINT64_C(1)))
		naming->next_number++;
	return naming->next_number;
}

static uint64_t hash_path(const char *path)
{
	return XXH3_64bits(path, strlen(path)) | 1;
}

bool naming_choose(struct naming *naming, uint32_t number, char path[PATH_MAX])
{
	uint64_t suffix = 0;
	struct idmap_entry *used;
	size_t length;

	idmap_insert(&naming->numbers, number + UINT64_C(1));
	expand(naming, number, path);
	if (file_type(path) == S_IFCHR)
		return true;
	length = strlen(path);
	used = idmap_insert(&naming->paths, hash_path(path));
	/* The entry holds the next suffix to try, where 0 is none. */
	for (suffix = used ? used->value : 0;; suffix++) {
		char first[PATH_MAX];
		mode_t type;

		if (suffix)
			snprintf(path + length, PATH_MAX - length, ".%llu",
				 (unsigned long long)suffix);
		log_output_first_path(first, path, naming->settings);
		type = file_type(first);
		if (!type || is_stream(type) || (naming->settings->force && used))
			break;
	}
	if (used)
		used->value = suffix + 1;
	if (suffix)
		diag_warn("%.*s is taken, so this log is %s; put %% in the name after -o, or give "
			  "each process its own node number",
			  (int)length, path, path);
	return naming->settings->force || is_stream(file_type(path));
}
