#include "attach/command.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/usdt.h"

static int check_runnable(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno == ENOTDIR ? -ENOENT : -errno;
	if (S_ISDIR(status.st_mode))
		return -EISDIR;
	return access(path, X_OK) ? -errno : 0;
}

int command_find(const char *name, char path[PATH_MAX])
{
	const char *folder = getenv("PATH");
	int result = -ENOENT;

	if (strchr(name, '/') || !*name)
		return snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX ? -ENAMETOOLONG :
									  check_runnable(path);
	for (folder = folder ? folder : "/usr/local/bin:/usr/bin:/bin";; folder++) {
		int length = (int)strcspn(folder, ":");
		int err = -ENOENT;

		if (snprintf(path, PATH_MAX, "%.*s/%s", length ? length : 1, length ? folder : ".",
			     name) < PATH_MAX)
			err = check_runnable(path);
		if (!err)
			return 0;
		if (err == -EACCES && !access(path, F_OK))
			result = err;
		folder += length;
		if (!*folder)
			return result;
	}
}

static void add_path(path_list *paths, const char *path, size_t length)
{
	char *copy = strndup(path, length);

	if (copy && VEC_PUSH(paths, copy))
		free(copy);
}

/* Lines are "name => /path (0x...)", or "/path (0x...)". */
static void read_libraries(FILE *listing, path_list *files)
{
	char line[2 * PATH_MAX];

	while (fgets(line, sizeof(line), listing)) {
		const char *arrow = strstr(line, " => ");
		const char *start = arrow ? arrow + 4 : line + strspn(line, "\t ");
		const char *end = strrchr(start, '(');

		if (end && end > start && strchr(start, '/'))
			add_path(files, start, (size_t)(end - start - 1));
	}
}

/* Only the program's own loader knows where it would find each library. This runs none of them. */
static void list_libraries(char *loader, const char *path, path_list *files)
{
	char real[PATH_MAX];
	char *arguments[] = { loader, "--list", real, NULL };
	posix_spawn_file_actions_t actions;
	FILE *listing;
	pid_t child = 0;
	int ends[2];

	if (!realpath(path, real) || pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn(&child, loader, &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	listing = fdopen(ends[0], "r");
	if (listing) {
		read_libraries(listing, files);
		fclose(listing);
	} else {
		close(ends[0]);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
}

/* Replaces a script's path by that of its interpreter. */
static void follow_script(char path[PATH_MAX])
{
	FILE *script = fopen(path, "re");
	char line[256];
	char first[256];
	char second[256];
	int words = 0;

	if (!script)
		return;
	if (fgets(line, sizeof(line), script))
		words = sscanf(line, "#! %255s %255s", first, second);
	fclose(script);
	if (words > 0)
		command_find(words == 2 && !strcmp(basename(first), "env") ? second : first, path);
}

void command_list_files(const char *path, path_list *files)
{
	char program[PATH_MAX];
	struct usdt_file file;
	int fd;

	snprintf(program, sizeof(program), "%s", path);
	follow_script(program);
	fd = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	add_path(files, program, strlen(program));
	if (!usdt_open(&file, fd)) {
		if (file.interpreter[0])
			list_libraries(file.interpreter, program, files);
		usdt_close(&file);
	}
	close(fd);
}

void path_list_free(path_list *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->items[i]);
	VEC_FREE(paths);
}

void command_restore_identity(void)
{
	const struct passwd *user = getenv("SUDO_UID") && getuid() ? getpwuid(getuid()) : NULL;
	const char *name = getenv("USER");

	if (!user || !name || strcmp(name, "root") != 0)
		return;
	setenv("HOME", user->pw_dir, 1);
	setenv("USER", user->pw_name, 1);
	setenv("LOGNAME", user->pw_name, 1);
}
