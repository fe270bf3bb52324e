#include "live/tracing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"

static void choose_path(struct live_tracing *tracing)
{
	time_t now = time(NULL);
	char when[20];

	strftime(when, sizeof(when), "%Y%m%d-%H%M%S", localtime(&now));
	snprintf(tracing->path, sizeof(tracing->path), "prof_%d_%s.gz", tracing->target, when);
	for (int n = 2; !access(tracing->path, F_OK); n++)
		snprintf(tracing->path, sizeof(tracing->path), "prof_%d_%s_%d.gz", tracing->target,
			 when, n);
}

/* In the child. It leaves the terminal to us, and ends its trace properly if we are killed. */
static void become_tracer(const struct live_tracing *tracing, pid_t parent)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", tracing->target);
	sigemptyset(&none);
	signal(SIGINT, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGINT);
	dup2(nothing, STDIN_FILENO);
	dup2(tracing->said_fd, STDOUT_FILENO);
	dup2(tracing->said_fd, STDERR_FILENO);
	if (getppid() == parent)
		execl("/proc/self/exe", "proftrace", "-p", pid, "-o", tracing->path, (char *)NULL);
	dprintf(STDERR_FILENO, "cannot run the tracer: %s\n", strerror(errno));
	_exit(1);
}

void live_tracing_start(struct live_tracing *tracing, pid_t target)
{
	pid_t self = getpid();
	pid_t child;

	*tracing = (struct live_tracing){ .state = LIVE_TRACING_STARTING, .target = target };
	choose_path(tracing);
	/* An ignored SIGCHLD, which we may have inherited, would hide the tracer's status. */
	signal(SIGCHLD, SIG_DFL);
	/* Not a pipe, which could fill up or break while the tracer has a log to finish. */
	tracing->said_fd = memfd_create("tracer-messages", MFD_CLOEXEC);
	child = tracing->said_fd < 0 ? -1 : fork();
	if (!child)
		become_tracer(tracing, self);
	if (child > 0) {
		tracing->tracer = child;
		return;
	}
	snprintf(tracing->said, sizeof(tracing->said), "cannot start the tracer: %s\n",
		 strerror(errno));
	tracing->state = LIVE_TRACING_FAILED;
	if (tracing->said_fd >= 0)
		close(tracing->said_fd);
}

void live_tracing_stop(struct live_tracing *tracing)
{
	if (!tracing->tracer || tracing->state == LIVE_TRACING_STOPPING)
		return;
	kill(tracing->tracer, SIGINT);
	tracing->state = LIVE_TRACING_STOPPING;
}

static void follow(struct live_tracing *tracing, int wait_flags)
{
	int status = 0;
	pid_t ended = waitpid(tracing->tracer, &status, wait_flags);
	ssize_t got = pread(tracing->said_fd, tracing->said, sizeof(tracing->said) - 64, 0);
	char *end = tracing->said + (got > 0 ? got : 0);

	*end = '\0';
	if (tracing->state == LIVE_TRACING_STARTING &&
	    strstr(tracing->said, "proftrace: tracing")) {
		tracing->state = LIVE_TRACING_ON;
		tracing->since_ns = clock_ns(CLOCK_MONOTONIC);
	}
	if (!ended || (ended < 0 && errno == EINTR))
		return;
	if (WIFSIGNALED(status))
		snprintf(end, 64, "the tracer was ended by signal %d\n", WTERMSIG(status));
	tracing->state = ended < 0 || status ? LIVE_TRACING_FAILED : LIVE_TRACING_DONE;
	tracing->tracer = 0;
	close(tracing->said_fd);
}

bool live_tracing_poll(struct live_tracing *tracing)
{
	enum live_tracing_state before = tracing->state;

	if (tracing->tracer)
		follow(tracing, WNOHANG);
	return tracing->state != before;
}

void live_tracing_finish(struct live_tracing *tracing)
{
	live_tracing_stop(tracing);
	while (tracing->tracer)
		follow(tracing, 0);
}
