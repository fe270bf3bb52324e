#include "attach/launch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/adapter.h"
#include "base/caller.h"
#include "base/diag.h"
#include "proftrace/abi.h"

static int cannot_run(const char *name, int code)
{
	if (code == ENOENT && !strchr(name, '/'))
		diag_error("cannot find the command '%s'; give its path, or pass --env "
			   "PATH=\"$PATH\", since sudo resets it",
			   name);
	else
		diag_error(
			"cannot run '%s': %s; check its path, its permissions and its interpreter",
			name, strerror(code));
	return code == ENOENT ? LAUNCH_NOT_FOUND : LAUNCH_CANNOT_RUN;
}

/* A message per path, and then one that is only a NUL. */
static void send_files(int channel, const path_list *files)
{
	for (size_t i = 0; i < files->count; i++)
		send(channel, files->items[i], strlen(files->items[i]) + 1, MSG_NOSIGNAL);
	send(channel, "", 1, MSG_NOSIGNAL);
}

/* Returns only if the command did not start. */
static int run_child(const struct launch_settings *settings, int channel, const char *socket_name)
{
	path_list files = { 0 };
	char path[PATH_MAX];
	int err = caller_become();
	char go;

	if (err) {
		diag_error("cannot give up root's rights: %s; run it without sudo", strerror(-err));
		return LAUNCH_TRACER_FAILED;
	}
	command_restore_identity();
	for (size_t i = 0; i < settings->variable_count; i++)
		putenv((char *)settings->variables[i]);
	err = command_find(settings->argv[0], path);
	if (err)
		return cannot_run(settings->argv[0], -err);
	command_list_files(path, &files);
	err = adapters_preload(
		settings->adapters,
		settings->hold || adapters_must_hold(settings->binaries, settings->binary_count),
		&files);
	if (!err)
		send_files(channel, &files);
	path_list_free(&files);
	if (err || setenv(PROFTRACE_SOCKET_VARIABLE, socket_name, 1) ||
	    recv(channel, &go, 1, 0) != 1)
		return LAUNCH_TRACER_FAILED;
	execvp(path, settings->argv);
	return cannot_run(path, errno);
}

/* Binds to an abstract name of the kernel's choosing, which leaves no file behind. */
static int listen_anywhere(struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	socklen_t length = sizeof(*address);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (fd >= 0 &&
	    (bind(fd, (struct sockaddr *)address, sizeof(sa_family_t)) || listen(fd, SOMAXCONN) ||
	     getsockname(fd, (struct sockaddr *)address, &length))) {
		close(fd);
		return -1;
	}
	return fd;
}

int launch_prepare(struct launch *launch, const struct launch_settings *settings)
{
	struct sockaddr_un address;
	int ends[2];
	pid_t child;

	*launch = (struct launch){ .status = LAUNCH_TRACER_FAILED,
				   .channel = -1,
				   .listener = listen_anywhere(&address) };
	if (launch->listener < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return DIAG_FAIL(errno,
				 "cannot make a socket for the command: %s; raise `ulimit -n`",
				 strerror(errno));
	launch->channel = ends[0];
	child = fork();
	if (!child) {
		launch_hang_up(launch);
		_exit(run_child(settings, ends[1], address.sun_path + 1));
	}
	close(ends[1]);
	if (child < 0)
		return DIAG_FAIL(errno, "cannot start the command: %s; raise `ulimit -u`",
				 strerror(errno));
	launch->pid = child;
	return 0;
}

int launch_read_files(struct launch *launch, path_list *files)
{
	char path[2 * PATH_MAX];
	ssize_t got;

	while ((got = recv(launch->channel, path, sizeof(path), 0)) > 1) {
		char *copy = strndup(path, (size_t)got);

		if (copy && VEC_PUSH(files, copy))
			free(copy);
	}
	return got == 1 ? 0 : -ECHILD;
}

static void close_once(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void launch_release(struct launch *launch)
{
	send(launch->channel, "", 1, MSG_NOSIGNAL);
	close_once(&launch->channel);
}

int launch_accept(const struct launch *launch, pid_t *pid)
{
	int connection = accept4(launch->listener, NULL, NULL, SOCK_CLOEXEC);
	struct ucred peer = { 0 };
	socklen_t length = sizeof(peer);

	if (connection >= 0)
		getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length);
	*pid = peer.pid;
	return connection;
}

void launch_hang_up(struct launch *launch)
{
	close_once(&launch->channel);
	close_once(&launch->listener);
}

bool launch_has_ended(struct launch *launch)
{
	int status;
	pid_t ended = launch->pid ? waitpid(launch->pid, &status, WNOHANG) : 0;

	if (ended > 0)
		launch->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	if (ended)
		launch->pid = 0;
	return !launch->pid;
}
