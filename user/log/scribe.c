/*
 * Requests go down one stream socket, whose buffer is the queue and gives the back-pressure.
 * Results come back through shared memory, so the scribe never waits for the tracer. The socket's
 * end of file tells the scribe that the tracer is gone, however it went.
 */
#include "log/scribe.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"

#define QUEUE_BYTES (1 << 20) /* the kernel doubles it */
#define OPEN_STEP (LOG_FILE_CLOSE + 1)

struct request {
	uint32_t step, file;
	uint64_t bytes;
};

struct result {
	_Atomic int error;
	_Atomic uint64_t file_bytes, plain_bytes;
};

struct log_scribe {
	pid_t pid;
	int socket;
	struct result *results; /* LOG_MAX_OPEN_LOGS, shared; untouched pages cost nothing */
	VEC(bool) in_use;
	size_t open_files;
};

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static bool is_answered(uint32_t step)
{
	return step == LOG_FILE_SYNC || step == LOG_FILE_CLOSE;
}

/* The scribe's side. */

struct server {
	int socket;
	struct result *results;
	struct log_packer *packer;
	struct log_file **files;
	VEC(uint8_t) plain;
};

/* Sets *fd if a descriptor comes along. False at the end, also in the middle of a request. */
static bool receive(int socket, void *data, size_t bytes, int *fd)
{
	for (struct iovec part = { data, bytes }; part.iov_len;) {
		union control control;
		struct msghdr message = { .msg_iov = &part,
					  .msg_iovlen = 1,
					  .msg_control = &control,
					  .msg_controllen = fd ? sizeof(control) : 0 };
		ssize_t got = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_WAITALL));

		if (got <= 0)
			return false;
		if (fd && message.msg_controllen >= CMSG_LEN(sizeof(*fd)))
			memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
		part = (struct iovec){ (char *)part.iov_base + got, part.iov_len - got };
	}
	return true;
}

static int open_file(struct log_file **file, int fd)
{
	/* The kernel drops a descriptor that does not fit under our limit. */
	if (fd < 0)
		return -EMFILE;
	*file = malloc(sizeof(**file));
	if (!*file) {
		close(fd);
		return -ENOMEM;
	}
	log_file_init(*file, fd);
	return (*file)->error;
}

static void perform(struct server *server, const struct request *request, int fd)
{
	struct log_file **file = &server->files[request->file];
	struct result *result = &server->results[request->file];

	if (request->step == OPEN_STEP) {
		result->error = open_file(file, fd);
	} else if (*file) {
		result->error = log_file_do(*file, server->packer, request->step,
					    server->plain.items, request->bytes);
		result->file_bytes = log_file_bytes(*file);
		result->plain_bytes = (*file)->body_sum.bytes;
	}
	if (request->step == LOG_FILE_CLOSE) {
		free(*file);
		*file = NULL;
	}
}

static void serve(struct server *server)
{
	struct request request;
	uint32_t file_limit = 0;

	for (int fd = -1; receive(server->socket, &request, sizeof(request), &fd); fd = -1) {
		if (VEC_RESERVE(&server->plain, request.bytes) ||
		    !receive(server->socket, server->plain.items, request.bytes, NULL))
			break;
		file_limit = max_u64(file_limit, request.file + 1);
		perform(server, &request, fd);
		if (is_answered(request.step))
			send(server->socket, "", 1, MSG_NOSIGNAL);
	}
	for (uint32_t file = 0; file < file_limit; file++)
		perform(server, &(struct request){ LOG_FILE_CLOSE, file, 0 }, -1);
}

/* Whoever waits for the tracer's pipes, links or locks to close must not be kept waiting by us. */
static int keep_only(int socket)
{
	struct rlimit limit;

	if (dup2(socket, 0) < 0 || getrlimit(RLIMIT_NOFILE, &limit))
		return -errno;
	if (syscall(SYS_close_range, 1, ~0U, 0))
		for (rlim_t fd = 1; fd < limit.rlim_cur; fd++)
			close((int)fd);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return 0;
}

static int become_scribe(int socket, struct result *results)
{
	struct server server = { .socket = 0, .results = results };
	int err;

	/* A session of its own also escapes a signal that is sent to the tracer's process group. */
	setsid();
	prctl(PR_SET_NAME, "proftrace-log");
	err = keep_only(socket) ?: caller_become();
	server.packer = log_packer_new();
	server.files = calloc(LOG_MAX_OPEN_LOGS, sizeof(*server.files));
	if (!err && (!server.packer || !server.files))
		err = -ENOMEM;
	if (send(server.socket, &err, sizeof(err), MSG_NOSIGNAL) == sizeof(err) && !err)
		serve(&server);
	log_packer_free(server.packer);
	free(server.files);
	VEC_FREE(&server.plain);
	return err != 0;
}

/* The tracer's side. */

static int fork_scribe(struct log_scribe *scribe)
{
	const int queue_bytes = QUEUE_BYTES;
	sigset_t all, before;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	scribe->socket = ends[0];
	if (setsockopt(ends[0], SOL_SOCKET, SO_SNDBUFFORCE, &queue_bytes, sizeof(queue_bytes)))
		setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &queue_bytes, sizeof(queue_bytes));
	/* The scribe keeps every signal blocked, from its first instruction on. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	scribe->pid = fork();
	if (scribe->pid == 0)
		_exit(become_scribe(ends[1], scribe->results));
	err = scribe->pid < 0 ? -errno : 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	if (!err && !receive(scribe->socket, &err, sizeof(err), NULL))
		err = -ECHILD;
	return err;
}

int log_scribe_start(struct log_scribe **out)
{
	struct log_scribe *scribe = calloc(1, sizeof(*scribe));
	int err = -ENOMEM;

	if (scribe) {
		scribe->socket = -1;
		scribe->results = mmap(NULL, LOG_MAX_OPEN_LOGS * sizeof(struct result),
				       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		if (scribe->results != MAP_FAILED)
			err = fork_scribe(scribe);
	}
	*out = err ? NULL : scribe;
	if (!err)
		return 0;
	log_scribe_stop(scribe);
	return DIAG_FAIL(-err,
			 "cannot start the process that writes logs: %s; check the limits on "
			 "processes, files and memory (ulimit -a)",
			 strerror(-err));
}

void log_scribe_stop(struct log_scribe *scribe)
{
	if (!scribe)
		return;
	if (scribe->socket >= 0) {
		/* A child of the tracer that has not yet called exec holds the socket too. */
		shutdown(scribe->socket, SHUT_WR);
		close(scribe->socket);
	}
	if (scribe->pid > 0)
		TEMP_FAILURE_RETRY(waitpid(scribe->pid, NULL, 0));
	if (scribe->results != MAP_FAILED)
		munmap(scribe->results, LOG_MAX_OPEN_LOGS * sizeof(struct result));
	VEC_FREE(&scribe->in_use);
	free(scribe);
}

static int submit(struct log_scribe *scribe, struct request request, const uint8_t *data, int fd)
{
	struct iovec parts[] = { { &request, sizeof(request) }, { (void *)data, request.bytes } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };
	union control control = { .bytes = { 0 } };

	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	while (parts[0].iov_len || parts[1].iov_len) {
		ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(scribe->socket, &message, MSG_NOSIGNAL));

		if (sent < 0)
			return errno == EPIPE || errno == ECONNRESET ? -ECHILD : -errno;
		message.msg_controllen = 0;
		for (size_t i = 0; i < ARRAY_SIZE(parts) && sent; i++) {
			size_t taken = min_u64(sent, parts[i].iov_len);

			parts[i] = (struct iovec){ (char *)parts[i].iov_base + taken,
						   parts[i].iov_len - taken };
			sent -= (ssize_t)taken;
		}
	}
	return 0;
}

static int free_number(struct log_scribe *scribe)
{
	size_t file = 0;

	while (file < scribe->in_use.count && scribe->in_use.items[file])
		file++;
	if (file == LOG_MAX_OPEN_LOGS)
		return -EMFILE;
	if (file == scribe->in_use.count && VEC_PUSH(&scribe->in_use, false))
		return -ENOMEM;
	return (int)file;
}

int log_scribe_open(struct log_scribe *scribe, int fd)
{
	int file = free_number(scribe);
	int err = file;

	if (file >= 0) {
		scribe->results[file].error = 0;
		scribe->results[file].file_bytes = scribe->results[file].plain_bytes = 0;
		err = submit(scribe, (struct request){ OPEN_STEP, file, 0 }, NULL, fd);
	}
	close(fd);
	if (err)
		return err;
	scribe->in_use.items[file] = true;
	scribe->open_files++;
	return file;
}

int log_scribe_do(struct log_scribe *scribe, int file, enum log_file_step step,
		  const uint8_t *plain, size_t bytes)
{
	int err = submit(scribe, (struct request){ step, file, bytes }, plain, -1);
	char done;

	if (!err && is_answered(step) && !receive(scribe->socket, &done, 1, NULL))
		err = -ECHILD;
	if (step == LOG_FILE_CLOSE) {
		scribe->in_use.items[file] = false;
		scribe->open_files--;
	}
	return err ?: scribe->results[file].error;
}

void log_scribe_progress(const struct log_scribe *scribe, int file, uint64_t *file_bytes,
			 uint64_t *plain_bytes)
{
	/* In this order, a race makes the file seem larger rather than smaller. */
	*plain_bytes = scribe->results[file].plain_bytes;
	*file_bytes = scribe->results[file].file_bytes;
}

size_t log_scribe_open_files(const struct log_scribe *scribe)
{
	return scribe->open_files;
}
