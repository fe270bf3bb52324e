/* One tracing session, from the checks before it to the command's exit status. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/diag.h"
#include "cli/trace.h"
#include "log/writer.h"

/* After the command, a child that it has just forked gets this long to show probes. */
#define ORPHAN_GRACE_NS (250 * NS_PER_MS)

struct session {
	const struct trace_plan *plan;
	struct launch launch;
	struct outputs outputs;
	struct programs programs;
	struct capture capture;
	struct follow follow;
	char first_path[PATH_MAX];
	int signals;
	uint64_t command_ended_ns;
	bool started, interrupted, waits_for_orphans;
};

/* They arrive through a descriptor, so that no thread is ever interrupted. */
static int catch_signals(struct session *session)
{
	static const int caught[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGCHLD };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		struct sigaction action;

		/* As nohup asked. */
		if (caught[i] != SIGHUP || sigaction(SIGHUP, NULL, &action) ||
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, caught[i]);
	}
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	session->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return session->signals < 0 ?
		       DIAG_FAIL(errno, "cannot catch signals: %s; raise `ulimit -n`",
				 strerror(errno)) :
		       0;
}

static void take_signal(struct session *session, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	bool from_terminal = info->ssi_code == SI_KERNEL;

	if (number == SIGCHLD)
		return;
	if (number == SIGUSR1 && (session->plan->log.last_ns || session->plan->log.last_bytes))
		capture_save(&session->capture);
	else if (session->launch.pid && !from_terminal && number != SIGINT)
		kill(session->launch.pid, number);
	/* A terminal's signal has reached the command too, whose last moments are worth seeing. */
	else if (number != SIGUSR1 && !(session->launch.pid && from_terminal))
		session->interrupted = true;
}

static void take_signals(struct session *session)
{
	struct signalfd_siginfo info;

	while (read(session->signals, &info, sizeof(info)) == sizeof(info))
		take_signal(session, &info);
}

/* There is one for each CPU, each instrumented file and each process. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static int open_outputs(struct session *session)
{
	const struct trace_plan *plan = session->plan;
	struct outputs *outputs = &session->outputs;
	struct rank rank = plan->pids.count ? rank_of(plan->pids.items[0]) : plan->follow.rank;

	outputs->log = plan->log;
	outputs->measured = plan->measured;
	outputs->slow_task_ns = plan->slow_task_ns;
	outputs->strict = plan->strict;
	outputs->spans = &plan->follow.spans;
	pthread_mutex_init(&outputs->modules.lock, NULL);
	return naming_open(&outputs->naming, plan->output, &plan->log, rank.number,
			   session->first_path);
}

static int set_origin(struct outputs *outputs, uint64_t wall_ns)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t now_wall_ns = clock_ns(CLOCK_REALTIME);

	outputs->origin_wall_ns = wall_ns ? min_u64(wall_ns, now_wall_ns) : now_wall_ns;
	if (now_wall_ns - outputs->origin_wall_ns > now_ns)
		return DIAG_FAIL(
			EINVAL,
			"the origin is from before this host was started; give a later --origin");
	outputs->origin_ns = now_ns - (now_wall_ns - outputs->origin_wall_ns);
	return 0;
}

static int start_capture(struct session *session)
{
	const struct trace_plan *plan = session->plan;
	struct backlog_settings backlog = { plan->footprint_bytes, plan->spill_bytes,
					    session->first_path };
	struct target_listener listener = capture_listener(&session->capture);
	int err = log_scribe_start(&session->outputs.log.scribe);

	if (!err)
		err = programs_open(&session->programs, &plan->bpf, plan->ring_bytes);
	if (!err)
		err = set_origin(&session->outputs, plan->origin_wall_ns);
	if (!err)
		err = capture_start(&session->capture, &session->programs, &backlog,
				    &session->outputs, plan->follow.classes);
	return err ? err :
		     follow_open(&session->follow, &session->programs, &plan->follow, &listener);
}

static int attach_command(struct session *session)
{
	path_list files = { 0 };
	int err = launch_read_files(&session->launch, &files);

	if (!err)
		err = follow_child(&session->follow, session->launch.pid, &files);
	path_list_free(&files);
	return err;
}

static int attach(struct session *session)
{
	const struct trace_plan *plan = session->plan;
	int err = 0;

	for (size_t i = 0; !err && i < plan->binaries.count; i++)
		err = follow_file(&session->follow, plan->binaries.items[i]);
	if (!err && plan->pids.count)
		err = follow_attach(&session->follow, &plan->pids, plan->wait);
	if (!err && plan->launch.argv)
		err = attach_command(session);
	if (!err && plan->follow.mode == FOLLOW_MATCHES)
		follow_step(&session->follow);
	return err;
}

static int start(struct session *session)
{
	const struct trace_plan *plan = session->plan;
	int err = kernel_check();

	/* Otherwise the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	if (!err)
		err = open_outputs(session);
	if (!err && plan->launch.argv)
		err = launch_prepare(&session->launch, &plan->launch);
	/* libdw would send the build ids of traced programs to these servers. */
	unsetenv("DEBUGINFOD_URLS");
	allow_more_files();
	if (!err)
		err = catch_signals(session);
	if (!err)
		err = start_capture(session);
	return err ? err : attach(session);
}

static void announce(const struct session *session)
{
	const struct trace_plan *plan = session->plan;
	size_t instrumented;

	follow_count(&session->follow, &instrumented);
	if (plan->launch.argv)
		diag_info("tracing %s, as process %d", plan->launch.argv[0], session->launch.pid);
	else if (plan->pids.count == 1)
		diag_info("tracing process %d%s; press Ctrl-C to stop", plan->pids.items[0],
			  instrumented ? "" : " as soon as it has probes");
	else
		diag_info("tracing %zu processes%s; press Ctrl-C to stop", instrumented,
			  plan->pids.count ? "" : " and those that start later");
}

static bool nothing_is_left(struct session *session, uint64_t now_ns)
{
	size_t instrumented;
	size_t followed = follow_count(&session->follow, &instrumented);

	if (session->plan->follow.mode != FOLLOW_CHILDREN)
		return session->plan->follow.mode == FOLLOW_NOTHING && !followed;
	if (!launch_has_ended(&session->launch))
		return false;
	if (!session->command_ended_ns)
		session->command_ended_ns = now_ns;
	if (followed && now_ns < session->command_ended_ns + ORPHAN_GRACE_NS)
		return false;
	if (instrumented && !session->waits_for_orphans)
		diag_info("the command has ended, but %zu of its processes still run; press Ctrl-C "
			  "to stop",
			  instrumented);
	session->waits_for_orphans = true;
	return !instrumented;
}

static bool has_failed(struct session *session)
{
	const struct bpf_failures *failures = session->programs.failures;

	/* One odd program is no reason to stop watching a whole machine. */
	if (session->follow.failed && session->plan->follow.mode != FOLLOW_MATCHES)
		outputs_fail(&session->outputs, "some probes could not be attached");
	if (session->plan->strict && (failures->unowned || failures->measurements) &&
	    !session->outputs.failure) {
		diag_error("a measurement was lost, and --strict ends the trace; raise "
			   "--ring-size, or trace fewer threads");
		outputs_fail(&session->outputs, "events were lost under --strict");
	}
	return session->outputs.failure;
}

static void greet_newcomers(struct session *session)
{
	int connection;
	pid_t pid;

	while (session->launch.listener >= 0 &&
	       (connection = launch_accept(&session->launch, &pid)) >= 0) {
		/* It never writes, so there is something to read only once it has hung up. */
		struct pollfd hung_up = { .fd = connection, .events = POLLIN };

		follow_greet(&session->follow, pid, poll(&hung_up, 1, 0) == 0);
		close(connection);
	}
}

static void trace(struct session *session)
{
	uint64_t duration_ns = session->plan->duration_ns;
	uint64_t deadline_ns = duration_ns ? clock_ns(CLOCK_MONOTONIC) + duration_ns : UINT64_MAX;
	struct pollfd sources[] = {
		{ .fd = session->signals, .events = POLLIN },
		{ .fd = session->programs.notice_ring, .events = POLLIN },
		{ .fd = session->launch.listener, .events = POLLIN },
	};

	for (;;) {
		uint64_t next_ns;
		uint64_t now_ns;

		take_signals(session);
		greet_newcomers(session);
		next_ns = min_u64(follow_step(&session->follow), deadline_ns);
		now_ns = clock_ns(CLOCK_MONOTONIC);
		if (session->interrupted || now_ns >= deadline_ns || has_failed(session) ||
		    nothing_is_left(session, now_ns))
			return;
		poll(sources, ARRAY_SIZE(sources),
		     (int)((next_ns - min_u64(next_ns, now_ns) + NS_PER_MS - 1) / NS_PER_MS));
	}
}

/* The logs are finished while the kernel is still taking the probes out. */
static void finish(struct session *session)
{
	struct trace_outcome outcome = { .outputs = &session->outputs,
					 .found_probes = session->follow.found_probes };

	launch_hang_up(&session->launch);
	follow_stop(&session->follow, session->started);
	capture_stop(&session->capture);
	if (session->programs.failures)
		outcome.failures = *session->programs.failures;
	follow_close(&session->follow);
	programs_close(&session->programs);
	capture_wait(&session->capture);
	log_scribe_stop(session->outputs.log.scribe);
	if (session->started)
		trace_print_summary(session->plan, &outcome);
}

static void wait_for_command(struct session *session)
{
	struct pollfd signals = { .fd = session->signals, .events = POLLIN };

	if (session->started && !launch_has_ended(&session->launch))
		diag_info("the trace has ended, and the command goes on as process %d",
			  session->launch.pid);
	while (!launch_has_ended(&session->launch)) {
		poll(&signals, 1, 100);
		take_signals(session);
	}
}

static int exit_status(const struct session *session, int err)
{
	bool failed = err || session->follow.failed || session->outputs.failure;

	if (!session->plan->launch.argv)
		return failed || (session->plan->pids.count && !session->outputs.results.count) ?
			       CLI_FAILURE :
			       CLI_OK;
	/* A command that could not be run has its own status for that. */
	return failed && err != -ECHILD ? LAUNCH_TRACER_FAILED : session->launch.status;
}

int trace_run_session(const struct trace_plan *plan)
{
	struct session session = { .plan = plan,
				   .launch = { .channel = -1, .listener = -1 },
				   .signals = -1 };
	int err = start(&session);
	int status;

	if (!err) {
		session.started = true;
		announce(&session);
		if (plan->launch.argv)
			launch_release(&session.launch);
		trace(&session);
	}
	finish(&session);
	wait_for_command(&session);
	status = exit_status(&session, err);
	outputs_free(&session.outputs);
	if (session.signals >= 0)
		close(session.signals);
	return status;
}
