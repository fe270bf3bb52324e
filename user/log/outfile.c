#include "log/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };

/* The files with a `made`. The list changes only while those signals are blocked. */
static struct log_outfile *unfinished;

int log_report_output(const char *name, int err)
{
	const char *remedy = "choose another place with -o";

	if (err == -ECHILD)
		return DIAG_FAIL(ECHILD,
				 "cannot write %s: the process that writes logs was killed; if the "
				 "log does not open, run `proftrace repair` on it",
				 name);
	if (err == -EEXIST)
		return DIAG_FAIL(
			EEXIST,
			"%s exists; pass --force to replace it, or name another file with -o",
			name);
	if (err == -ENOSPC || err == -EDQUOT)
		remedy = "free some space, or choose another place with -o";
	else if (err == -EFBIG)
		remedy = "raise the limit on file size (ulimit -f)";
	else if (err == -EMFILE)
		remedy = "raise the limit on open files (ulimit -Hn)";
	return DIAG_FAIL(-err, "cannot write %s: %s; %s", name, strerror(-err), remedy);
}

static int check_folder(const char *path)
{
	char copy[PATH_MAX];

	if (!*path || path[strlen(path) - 1] == '/')
		return -ENOENT;
	snprintf(copy, sizeof(copy), "%s", path);
	return access(dirname(copy), W_OK | X_OK) ? -errno : 0;
}

static int check_absent(const char *path, bool force)
{
	struct stat link;

	return !force && !lstat(path, &link) ? -EEXIST : check_folder(path);
}

static int check_present(const char *path, bool force, mode_t mode)
{
	char real[PATH_MAX];

	if (S_ISDIR(mode))
		return -EISDIR;
	/* Writing to a pipe or a terminal destroys nothing. */
	if (!force && !S_ISFIFO(mode) && !S_ISCHR(mode))
		return -EEXIST;
	if (access(path, W_OK))
		return -errno;
	return S_ISREG(mode) && realpath(path, real) ? check_folder(real) : 0;
}

int log_outfile_check(const char *path, bool force, const char *const *logs, size_t log_count)
{
	struct stat output, input;
	int err;

	if (stat(path, &output)) {
		err = errno == ENOENT ? check_absent(path, force) : -errno;
		return err ? log_report_output(path, err) : 0;
	}
	for (size_t i = 0; i < log_count; i++)
		if (!stat(logs[i], &input) && input.st_dev == output.st_dev &&
		    input.st_ino == output.st_ino)
			return DIAG_FAIL(EEXIST,
					 "%s is one of the logs to read; name another file with -o",
					 path);
	err = check_present(path, force, output.st_mode);
	return err ? log_report_output(path, err) : 0;
}

static void remove_unfinished(int number)
{
	for (const struct log_outfile *file = unfinished; file; file = file->next)
		unlink(file->made);
	signal(number, SIG_DFL);
	raise(number);
}

static void catch_signals(void)
{
	struct sigaction action;

	/* One that is ignored, as under nohup, stays so. */
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
			signal(fatal_signals[i], remove_unfinished);
}

static void block_signals(sigset_t *before)
{
	sigset_t fatal;

	sigemptyset(&fatal);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaddset(&fatal, fatal_signals[i]);
	pthread_sigmask(SIG_BLOCK, &fatal, before);
}

static int create_new(struct log_outfile *file, bool force)
{
	char target;
	int fd;

	/* A link that leads nowhere. */
	if (force && readlink(file->path, &target, 1) >= 0 && unlink(file->path))
		return -errno;
	file->made = strdup(file->path);
	if (!file->made)
		return -ENOMEM;
	fd = open(file->made, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return fd < 0 ? -errno : fd;
}

static int create_replacement(struct log_outfile *file, const struct stat *old,
			      const char *extension)
{
	const int folder_bytes = (int)(strrchr(file->replaced, '/') - file->replaced);
	char *name;
	int fd;

	if (asprintf(&name, "%.*s/partial-XXXXXX%s", folder_bytes, file->replaced, extension) < 0)
		return -ENOMEM;
	file->made = name;
	fd = mkostemps(name, (int)strlen(extension), O_CLOEXEC);
	if (fd < 0)
		return -errno;
	/* What the old file's group might do is not handed to another group. */
	if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, (uid_t)-1, old->st_gid))
		fchmod(fd, old->st_mode & (S_IRWXU | S_IRWXO));
	else
		fchmod(fd, old->st_mode & ACCESSPERMS);
	return fd;
}

static void forget(struct log_outfile *file)
{
	free(file->made);
	free(file->replaced);
	*file = (struct log_outfile){ 0 };
}

static int create(struct log_outfile *file, bool force, const struct stat *old,
		  const char *extension)
{
	sigset_t before;
	int fd;

	catch_signals();
	block_signals(&before);
	fd = file->replaced ? create_replacement(file, old, extension) : create_new(file, force);
	if (fd < 0) {
		forget(file);
	} else {
		file->next = unfinished;
		unfinished = file;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fd;
}

int log_outfile_open(struct log_outfile *file, const char *path, bool force, const char *extension)
{
	struct stat old;
	const bool exists = !stat(path, &old);
	int fd;

	/* A limit on file size is then an error with a message. */
	signal(SIGXFSZ, SIG_IGN);
	*file = (struct log_outfile){ .path = path };
	if (exists && S_ISREG(old.st_mode)) {
		if (!force)
			return log_report_output(path, -EEXIST);
		file->replaced = realpath(path, NULL);
		/* A nameless file, reached through /proc, can only be written in place. */
		if (!file->replaced && errno != ENOENT)
			return log_report_output(path, -errno);
	}
	if (!exists || file->replaced)
		fd = create(file, force, &old, extension);
	else if ((fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC)) < 0)
		fd = -errno;
	return fd < 0 ? log_report_output(path, fd) : fd;
}

int log_outfile_finish(struct log_outfile *file, int err)
{
	struct log_outfile **link = &unfinished;
	sigset_t before;

	if (!file->made)
		return err;
	block_signals(&before);
	if (!err && file->replaced && rename(file->made, file->replaced))
		err = log_report_output(file->path, -errno);
	if (err)
		unlink(file->made);
	while (*link != file)
		link = &(*link)->next;
	*link = file->next;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	forget(file);
	return err;
}
