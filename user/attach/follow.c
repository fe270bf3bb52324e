#include "attach/follow.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"

/* Programs load most libraries early, so a process is checked less often as it ages. */
#define MIN_CHECK_NS (2 * NS_PER_MS)
#define MAX_CHECK_NS (50 * NS_PER_MS)
#define SURVEY_NS NS_PER_S

static struct target *add_target(struct follow *follow, uint64_t key, uint64_t born_ns)
{
	struct target *target = idmap_pointer(&follow->targets, key);
	struct idmap_entry *entry;

	if (target)
		return target;
	target = malloc(sizeof(*target));
	entry = target ? idmap_insert(&follow->targets, key) : NULL;
	if (!entry) {
		free(target);
		diag_error("out of memory while following process %u", KEY_PID(key));
		follow->failed = true;
		return NULL;
	}
	*target = (struct target){
		.facts = { .key = key, .rank = follow->settings.rank, .status = -1 },
		.born_ns = born_ns,
		.checked_ns = born_ns,
		.needs_scan = true
	};
	entry->pointer = target;
	return target;
}

static void end_target(struct follow *follow, struct target *target, uint64_t time_ns, int status)
{
	const struct target_listener *listener = &follow->rules.listener;

	target->facts.ended_ns = time_ns;
	target->facts.status = status;
	listener->on_facts(listener->context, &target->facts);
	idmap_remove(&follow->targets, target->facts.key);
	target_free(target, &follow->stale_links);
}

static int check(struct follow *follow, struct target *target, bool waiting)
{
	int err = target_check(target, &follow->rules, waiting);
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t longest = follow->settings.mode == FOLLOW_MATCHES ? SURVEY_NS : MAX_CHECK_NS;
	uint64_t age_ns = now_ns - min_u64(target->born_ns, now_ns);

	target->next_check_ns =
		now_ns + (target->needs_scan && !err ? MIN_CHECK_NS :
						       min_u64(MIN_CHECK_NS + age_ns / 8, longest));
	follow->found_probes |= target->binaries.count > 0;
	follow->failed |= err && err != -ESRCH && err != -EACCES;
	return err;
}

static void check_quietly(struct follow *follow, struct target *target, bool waiting)
{
	if (check(follow, target, waiting) != -EACCES || follow->warned_hidden || !geteuid())
		return;
	diag_warn("process %u, and perhaps others, cannot be searched for probes without "
		  "CAP_SYS_PTRACE; run it with sudo to include them",
		  KEY_PID(target->facts.key));
	follow->warned_hidden = true;
}

static int on_notice(void *context, void *data, size_t bytes)
{
	struct follow *follow = context;
	const struct notice *notice = data;
	struct target *target = bytes < sizeof(*notice) ?
					NULL :
					add_target(follow, notice->process, notice->time_ns);

	if (!target)
		return 0;
	if (notice->kind != NOTICE_PROCESS)
		follow->failed |= target_end_program(target, &follow->rules, notice->time_ns) != 0;
	if (bytes >= sizeof(struct exec_notice))
		target_exec(target, &follow->rules, data, &follow->stale_links);
	/* It may be gone before we can read its command line. */
	if (!target->announced)
		snprintf(target->facts.command, sizeof(target->facts.command), "%.15s",
			 notice->comm);
	target->needs_scan = true;
	target->next_check_ns = 0;
	if (notice->kind == NOTICE_EXIT)
		end_target(follow, target, notice->time_ns, notice->status);
	return 0;
}

int follow_open(struct follow *follow, struct programs *programs,
		const struct follow_settings *settings, const struct target_listener *listener)
{
	*follow = (struct follow){ .settings = *settings, .programs = programs };
	follow->rules.binaries.request =
		(struct plan_request){ programs, &follow->settings.spans, settings->classes };
	follow->rules.listener = *listener;
	/* A launched header waits for us. Plain sites cannot, so they must be attached beforehand.
	 */
	follow->rules.everywhere[GROUP_STAGED] = settings->mode == FOLLOW_MATCHES;
	follow->rules.everywhere[GROUP_DIRECT] = settings->mode != FOLLOW_NOTHING;
	/* Another provider's file, such as Python, may serve many processes that are none of ours.
	 */
	follow->rules.everywhere[GROUP_SPANS] = settings->mode == FOLLOW_MATCHES;
	follow->notices = ring_buffer__new(programs->notice_ring, on_notice, follow, NULL);
	if (!follow->notices)
		return DIAG_FAIL(
			errno,
			"cannot map a BPF ring: %s; raise the limits on memory and open files",
			strerror(errno));
	return 0;
}

/* When it started, on CLOCK_MONOTONIC; the end of the clock tick that the kernel gives. */
static uint64_t birth_ns(pid_t pid)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t boot_ns = clock_ns(CLOCK_BOOTTIME);
	uint64_t age_ns = boot_ns - min_u64(process_started_ns(pid) + 10 * NS_PER_MS, boot_ns);

	return now_ns - min_u64(age_ns, now_ns);
}

static struct target *add_running(struct follow *follow, pid_t pid)
{
	uint64_t key = programs_add_process(follow->programs, pid);
	struct target *known = idmap_pointer(&follow->targets, key);

	if (!key && !follow->failed) {
		diag_error("cannot follow more than %d processes at once; narrow the trace with a "
			   "filter",
			   MAX_PROCESSES);
		follow->failed = true;
	}
	return known || !key ? known : add_target(follow, key, birth_ns(pid));
}

static int attach_one(struct follow *follow, pid_t pid, bool patient)
{
	struct process process;
	struct target *target;
	int err = process_read(&process, pid);

	if (err)
		return process_report_error(err, (uint64_t)pid);
	target = add_running(follow, process.pid);
	if (!target)
		return -ENOMEM;
	/* A file that is still being loaded is attached a moment later. */
	while (!(err = check(follow, target, false)) && target->needs_scan)
		usleep(MIN_CHECK_NS / NS_PER_US);
	if (err == -ESRCH || err == -EACCES)
		return process_report_error(err, (uint64_t)pid);
	target->facts.wants_log = target->binaries.count > 0;
	if (!err && !target->binaries.count && !patient)
		return DIAG_FAIL(
			ENOENT,
			"process %d (%s) has no proftrace probes; build it with "
			"proftrace.h, start it with `proftrace --adapter NAME -- CMD`, choose its "
			"own probes with --span, or pass --wait if it loads them later",
			process.pid, process.name);
	return err;
}

int follow_attach(struct follow *follow, const pid_list *pids, bool patient)
{
	int err = 0;

	for (size_t i = 0; !err && i < pids->count; i++)
		err = attach_one(follow, pids->items[i], patient);
	return err;
}

static int expect_file(struct follow *follow, struct target *target, const char *path)
{
	int fd = caller_open(path, O_RDONLY | O_NONBLOCK, 0);
	struct binary *binary = NULL;
	int err = fd < 0 ? 0 : binaries_get(&follow->rules.binaries, fd, path, &binary);

	follow->found_probes |= binary != NULL;
	return binary && !binary->semaphores_mapped_twice ?
		       target_expect(target, &follow->rules, binary) :
		       err;
}

int follow_child(struct follow *follow, pid_t pid, const path_list *files)
{
	struct target *target = add_running(follow, pid);
	int err = target ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < files->count; i++)
		err = expect_file(follow, target, files->items[i]);
	/* Until its exec, it is only a copy of us. */
	if (target)
		target->next_check_ns = UINT64_MAX;
	return err;
}

int follow_file(struct follow *follow, const char *path)
{
	int fd = caller_open(path, O_RDONLY | O_NONBLOCK, 0);
	struct binary *binary;
	int err;

	if (fd < 0)
		return DIAG_FAIL(
			-fd, "cannot read %s: %s; give --binary the path of a program or library",
			path, strerror(-fd));
	err = binaries_get(&follow->rules.binaries, fd, path, &binary);
	if (err)
		return err;
	if (!binary)
		return DIAG_FAIL(ENOENT,
				 "%s has none of the probes to be traced; see `proftrace list`",
				 path);
	binary->named = true;
	return target_attach_ahead(&follow->rules, binary);
}

void follow_greet(struct follow *follow, pid_t pid, bool still_waits)
{
	uint64_t key = programs_find_process(follow->programs, pid);
	struct target *target;

	/* Its fork and its exec come first. */
	ring_buffer__consume(follow->notices);
	target = key ? idmap_pointer(&follow->targets, key) : NULL;
	if (target)
		check_quietly(follow, target, still_waits);
	if (!still_waits)
		diag_warn("process %d gave up waiting for the tracer, so its first events, or all, "
			  "may be missing; --binary attaches to a file beforehand",
			  pid);
}

static bool matches(const struct follow_settings *settings, const struct process *process)
{
	return (!settings->comm ||
		!strncmp(settings->comm, process->name, sizeof(process->name) - 1)) &&
	       (settings->uid == ANY_USER || settings->uid == process->uid) &&
	       (!settings->cgroup[0] || process_in_cgroup(process, settings->cgroup));
}

/* Finds what no exec announces: processes that ran before us, forked, or changed their name. */
static void survey_machine(struct follow *follow)
{
	pid_list pids = { 0 };
	struct process process;

	process_list_all(&pids);
	for (size_t i = 0; i < pids.count; i++)
		if (!programs_find_process(follow->programs, pids.items[i]) &&
		    !process_read(&process, pids.items[i]) && matches(&follow->settings, &process))
			add_running(follow, pids.items[i]);
	VEC_FREE(&pids);
}

/* Finds the processes whose notices did not fit in the ring. */
static void survey_map(struct follow *follow)
{
	pid_t pid = 0;

	if (!follow->programs->failures->notices)
		return;
	for (int i = 0;
	     i < MAX_PROCESSES && !bpf_map_get_next_key(follow->programs->processes, &pid, &pid);
	     i++) {
		uint64_t key = programs_find_process(follow->programs, pid);

		if (key)
			add_target(follow, key, birth_ns(pid));
	}
}

/* Its exit went unnoticed: it came before we followed it, or the notice did not fit. */
static void end_if_forgotten(struct follow *follow, uint64_t key)
{
	pid_t pid = (pid_t)KEY_PID(key);
	struct target *target = idmap_pointer(&follow->targets, key);

	/* The notice comes late in an exit, after a large address space has been torn down. */
	if (!target || clock_ns(CLOCK_MONOTONIC) < target->checked_ns + SURVEY_NS)
		return;
	if (programs_find_process(follow->programs, pid) == key)
		programs_remove_process(follow->programs, pid);
	end_target(follow, target, clock_ns(CLOCK_MONOTONIC), -1);
}

static uint64_t check_due(struct follow *follow, uint64_t now_ns)
{
	uint64_t next_ns = now_ns + MAX_CHECK_NS;
	VEC(uint64_t) gone = { 0 };

	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&follow->targets, entry));) {
		struct target *target = entry->pointer;

		if (target->next_check_ns <= now_ns) {
			check_quietly(follow, target, false);
			if (!target->process.code_kib)
				(void)VEC_PUSH(&gone, entry->key);
		}
		next_ns = min_u64(next_ns, target->next_check_ns);
	}
	if (ring_buffer__consume(follow->notices) > 0)
		next_ns = now_ns;
	for (size_t i = 0; i < gone.count; i++)
		end_if_forgotten(follow, gone.items[i]);
	VEC_FREE(&gone);
	return next_ns;
}

uint64_t follow_step(struct follow *follow)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	links_close(&follow->stale_links);
	binaries_release_changed(&follow->rules.binaries);
	ring_buffer__consume(follow->notices);
	if (now_ns >= follow->next_survey_ns) {
		if (follow->settings.mode == FOLLOW_MATCHES)
			survey_machine(follow);
		survey_map(follow);
		follow->next_survey_ns = now_ns + SURVEY_NS;
	}
	return check_due(follow, now_ns);
}

size_t follow_count(const struct follow *follow, size_t *instrumented)
{
	*instrumented = 0;
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&follow->targets, entry));)
		*instrumented += ((const struct target *)entry->pointer)->binaries.count > 0;
	return follow->targets.count;
}

void follow_stop(struct follow *follow, bool keep)
{
	const struct target_listener *listener = &follow->rules.listener;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (!follow->notices)
		return;
	ring_buffer__consume(follow->notices);
	survey_map(follow);
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&follow->targets, entry));) {
		struct target *target = entry->pointer;

		target->facts.ended_ns = now_ns;
		target->facts.unwanted = !keep;
		listener->on_facts(listener->context, &target->facts);
		target_free(target, &follow->stale_links);
	}
	idmap_free(&follow->targets);
	ring_buffer__free(follow->notices);
	follow->notices = NULL;
}

void follow_close(struct follow *follow)
{
	binaries_free(&follow->rules.binaries, &follow->stale_links);
	links_close(&follow->stale_links);
}
