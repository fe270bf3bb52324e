/* The command that runs when none is named: its options, and what they mean together. */
#include "cli/trace.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attach/adapter.h"
#include "base/diag.h"
#include "base/probe.h"
#include "base/text.h"
#include "base/units.h"

#define UNSET UINT64_MAX
/* A ring must hold a whole stage segment. */
#define MIN_RING_BYTES (UINT64_C(16) << 10)
#define MIN_STACKS_RING_BYTES (UINT64_C(64) << 10)
#define MAX_RING_BYTES (UINT64_C(1) << 30)
#define USUAL_RING_BYTES (UINT64_C(4) << 20)
#define USUAL_ALL_RINGS_BYTES (UINT64_C(256) << 20)
#define MAX_FOOTPRINT_BYTES (UINT64_C(1) << 40)
#define ALL_CLASSES ((1U << PROFTRACE_CLASS_COUNT) - 1)

struct settings {
	cli_texts pids, binaries, variables, adapters, measures, spans;
	const char *output, *comm, *user, *cgroup, *last;
	uint64_t duration_ns, ring_bytes, footprint_bytes, spill_bytes;
	uint64_t rotate_bytes, keep, slow_task_ns, origin_ns;
	bool all, wait, force, strict, quiet;
};

#define AT(field) offsetof(struct settings, field)
static const struct cli_option options[] = {
	{ "pid", 'p', CLI_TEXTS, AT(pids), "PID,...", "attach to running processes" },
	{ "all", 'a', CLI_FLAG, AT(all), NULL,
	  "trace every process that has probes, also later ones" },
	{ "output", 'o', CLI_TEXT, AT(output), "PATTERN",
	  "name of the logs; % is the node (prof_%.gz)" },
	{ "force", 'f', CLI_FLAG, AT(force), NULL, "overwrite logs that exist" },
	{ "duration", 'd', CLI_DURATION, AT(duration_ns), "TIME", "stop tracing after this long" },
	{ "measure", 'm', CLI_TEXTS, AT(measures), "LIST",
	  "tasks,deps,effects,data,ranges (default); sched, stacks" },
	{ "span", 's', CLI_TEXTS, AT(spans), "SPAN",
	  "P:BEGIN,P:END[,NAME], a file of them, python or postgresql" },
	{ "adapter", 0, CLI_TEXTS, AT(adapters), "LIST",
	  "preload realm, openmp or none into the command" },
	{ "env", 'e', CLI_TEXTS, AT(variables), "NAME=VALUE", "set a variable for the command" },
	{ "wait", 0, CLI_FLAG, AT(wait), NULL, "with -p, wait for probes that are loaded later" },
	{ "binary", 0, CLI_TEXTS, AT(binaries), "FILE",
	  "attach to this file before any process runs it" },
	{ "comm", 0, CLI_TEXT, AT(comm), "NAME", "with -a, only processes of this name" },
	{ "user", 0, CLI_TEXT, AT(user), "USER", "with -a, only this user's processes" },
	{ "cgroup", 0, CLI_TEXT, AT(cgroup), "PATH",
	  "with -a, only this cgroup and those below it" },
	{ "strict", 0, CLI_FLAG, AT(strict), NULL, "end with an error at the first lost event" },
	{ "ring-size", 0, CLI_BYTES, AT(ring_bytes), "SIZE", "size of each CPU's ring (4M)" },
	{ "footprint", 0, CLI_BYTES, AT(footprint_bytes), "SIZE",
	  "memory for a burst, before it spills to disk (16M)" },
	{ "spill", 0, CLI_BYTES, AT(spill_bytes), "SIZE",
	  "disk for a burst, before events are lost (4G)" },
	{ "rotate", 0, CLI_BYTES, AT(rotate_bytes), "SIZE", "start a new log at this size" },
	{ "keep", 0, CLI_COUNT, AT(keep), "N", "with --rotate, keep only the newest N logs" },
	{ "last", 0, CLI_TEXT, AT(last), "TIME|SIZE",
	  "flight recorder: keep this much, save on SIGUSR1" },
	{ "slow-task", 0, CLI_DURATION, AT(slow_task_ns), "TIME",
	  "with --last, also save when a task lasts this long" },
	{ "origin", 0, CLI_DURATION, AT(origin_ns), "SECONDS",
	  "the logs' time 0, as from `date +%s`" },
	{ "quiet", 'q', CLI_FLAG, AT(quiet), NULL, "print no findings at the end" },
	{ 0 },
};

static const struct settings defaults = {
	.output = NAMING_DEFAULT_PATTERN,
	.duration_ns = UNSET,
	.ring_bytes = UNSET,
	.footprint_bytes = UINT64_C(16) << 20,
	.spill_bytes = UINT64_C(4) << 30,
	.rotate_bytes = UNSET,
	.keep = UNSET,
};

/* Calls `take` for each word of lists such as "a,b" and "a, b", until it fails. */
static int take_words(const cli_texts *lists,
		      int (*take)(struct trace_plan *plan, const char *word),
		      struct trace_plan *plan)
{
	int status = CLI_OK;

	for (size_t i = 0; !status && i < lists->count; i++) {
		char *copy = strdup(lists->items[i]);
		char *rest = copy ? text_trim(copy) : NULL;
		size_t taken = 0;

		for (const char *word; !status && (word = strsep(&rest, ", \t\r\n"));) {
			taken += *word != '\0';
			status = *word ? take(plan, word) : CLI_OK;
		}
		if (!taken)
			status = take(plan, "");
		free(copy);
	}
	return status;
}

static int take_pid(struct trace_plan *plan, const char *word)
{
	uint64_t pid;

	if (units_parse_count(word, &pid) || !pid || pid > INT32_MAX)
		return cli_usage_error("-p needs the number of a process, not '%s'", word);
	return VEC_PUSH(&plan->pids, (pid_t)pid) ? CLI_FAILURE : CLI_OK;
}

static int take_adapter(struct trace_plan *plan, const char *word)
{
	if (!adapter_choose(word, &plan->launch.adapters))
		return cli_usage_error(
			"there is no adapter '%s'; choose from realm, openmp and none", word);
	return CLI_OK;
}

#define MEASURE_CLASS(constant, name) { #name, 1U << PROFTRACE_CLASS_##constant },
/* The first is always on. */
static const struct {
	const char *name;
	uint32_t bit;
} measures[] = { PROFTRACE_CLASSES(MEASURE_CLASS){ "sched", MEASURE_SCHED },
		 { "stacks", MEASURE_STACKS } };

static int take_measure(struct trace_plan *plan, const char *word)
{
	uint32_t bits = strcasecmp(word, "default") ? 0 : ALL_CLASSES;

	for (size_t i = 1; i < ARRAY_SIZE(measures); i++)
		bits |= strcasecmp(word, measures[i].name) ? 0 : measures[i].bit;
	if (!bits)
		return cli_usage_error("cannot measure '%s'; choose from tasks, deps, effects, "
				       "data, ranges, sched, stacks and default",
				       word);
	plan->follow.classes |= bits;
	return CLI_OK;
}

static int plan_measures(struct trace_plan *plan, const struct settings *settings)
{
	uint32_t *classes = &plan->follow.classes;
	char *end = plan->measured;
	int status = take_words(&settings->measures, take_measure, plan);

	for (size_t i = 0; !status && i < settings->spans.count; i++)
		status = span_add(&plan->follow.spans, settings->spans.items[i]) ? CLI_USAGE :
										   CLI_OK;
	/* sched and stacks only add to what probes show. */
	*classes |= *classes & ALL_CLASSES ? measures[0].bit : ALL_CLASSES;
	*classes |= *classes & MEASURE_STACKS ? 1U << PROFTRACE_CLASS_TASKS : 0;
	*classes |= settings->spans.count ? 1U << PROFTRACE_CLASS_RANGES : 0;
	plan->bpf.has_spans = settings->spans.count > 0;
	plan->launch.hold = settings->spans.count || *classes & MEASURE_STACKS;
	for (size_t i = 1; i < ARRAY_SIZE(measures); i++)
		if (*classes & measures[i].bit)
			end = stpcpy(stpcpy(end, end == plan->measured ? "" : ","),
				     measures[i].name);
	return status;
}

static int plan_targets(struct trace_plan *plan, const struct settings *settings, int argc,
			char **argv)
{
	int status = take_words(&settings->pids, take_pid, plan);
	uint64_t number;

	/* As in `-p $(pidof app)`. */
	for (; !status && plan->pids.count && argc && !units_parse_count(*argv, &number); argc--)
		status = take_pid(plan, *argv++);
	if (status)
		return status;
	if ((plan->pids.count > 0) + settings->all + (argc > 0) != 1)
		return cli_usage_error("say what to trace with one of -p PID, -a and -- COMMAND");
	if (!argc && (settings->variables.count || settings->adapters.count))
		return cli_usage_error(
			"--env and --adapter are for a command that proftrace starts");
	if (!settings->all && (settings->comm || settings->user || settings->cgroup))
		return cli_usage_error("--comm, --user and --cgroup go with -a");
	if (plan->pids.count && settings->binaries.count)
		return cli_usage_error("--binary goes with -a or a command");
	for (size_t i = 0; i < settings->variables.count; i++)
		if (!strchr(settings->variables.items[i], '=') ||
		    settings->variables.items[i][0] == '=')
			return cli_usage_error("--env needs NAME=VALUE, not '%s'",
					       settings->variables.items[i]);
	plan->follow.mode = settings->all ? FOLLOW_MATCHES : FOLLOW_NOTHING;
	if (argc) {
		plan->follow.mode = FOLLOW_CHILDREN;
		plan->follow.rank = rank_own();
		plan->launch =
			(struct launch_settings){ argv,
						  settings->variables.items,
						  settings->variables.count,
						  settings->binaries.items,
						  settings->binaries.count,
						  settings->adapters.count ? 0 : ADAPTERS_AUTOMATIC,
						  false };
	}
	return take_words(&settings->adapters, take_adapter, plan);
}

static int plan_cgroup(struct trace_plan *plan, const char *given)
{
	static const char *const mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup" };
	char *cgroup = plan->follow.cgroup;
	char path[2 * PATH_MAX];
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		const char *within =
			given +
			(strncmp(given, mounts[i], strlen(mounts[i])) ? 0 : strlen(mounts[i]));
		size_t length;

		snprintf(cgroup, sizeof(plan->follow.cgroup), "/%s", within + strspn(within, "/"));
		for (length = strlen(cgroup); length > 1 && cgroup[length - 1] == '/';)
			cgroup[--length] = '\0';
		snprintf(path, sizeof(path), "%s%s/cgroup.controllers", mounts[i], cgroup);
		if (access(path, F_OK))
			continue;
		*strrchr(path, '/') = '\0';
		if (!stat(path, &status)) {
			plan->bpf.cgroup = status.st_ino;
			return CLI_OK;
		}
	}
	return cli_usage_error("'%s' is no version 2 cgroup; give a path as in /proc/PID/cgroup",
			       given);
}

static int plan_filters(struct trace_plan *plan, const struct settings *settings)
{
	const struct passwd *user = settings->user ? getpwnam(settings->user) : NULL;
	uint64_t uid = user ? user->pw_uid : ANY_USER;

	if (settings->user && !user && (units_parse_count(settings->user, &uid) || uid >= ANY_USER))
		return cli_usage_error("there is no user '%s'", settings->user);
	if (settings->comm && !*settings->comm)
		return cli_usage_error("--comm needs a name");
	plan->bpf.uid = plan->follow.uid = (uint32_t)uid;
	plan->bpf.follow = plan->follow.mode;
	plan->bpf.classes = plan->follow.classes;
	plan->follow.comm = settings->comm;
	/* The kernel keeps only this much of a name. */
	if (settings->comm)
		snprintf(plan->bpf.comm, sizeof(plan->bpf.comm), "%s", settings->comm);
	return settings->cgroup ? plan_cgroup(plan, settings->cgroup) : CLI_OK;
}

static int plan_buffers(struct trace_plan *plan, const struct settings *settings)
{
	uint64_t wanted = settings->ring_bytes;
	uint64_t least =
		plan->follow.classes & MEASURE_STACKS ? MIN_STACKS_RING_BYTES : MIN_RING_BYTES;
	uint64_t bytes = least;

	if (wanted == UNSET)
		wanted = min_u64(USUAL_RING_BYTES,
				 USUAL_ALL_RINGS_BYTES /
					 max_u64((uint64_t)sysconf(_SC_NPROCESSORS_CONF), 1));
	if (!wanted || wanted > MAX_RING_BYTES)
		return cli_usage_error("--ring-size must be between 16K and 1G");
	if (!settings->footprint_bytes || settings->footprint_bytes > MAX_FOOTPRINT_BYTES)
		return cli_usage_error("--footprint must be between 512K and 1T");
	while (bytes < wanted)
		bytes *= 2;
	if (bytes != wanted && settings->ring_bytes != UNSET)
		diag_info("each ring is %s, since its size must be a power of two and at least %s",
			  units_bytes(bytes).text, units_bytes(least).text);
	plan->ring_bytes = (uint32_t)bytes;
	plan->footprint_bytes = settings->footprint_bytes;
	plan->spill_bytes = settings->spill_bytes;
	return CLI_OK;
}

static int plan_last(struct log_output_settings *log, const char *last)
{
	bool is_time = !units_parse_duration(last, &log->last_ns);
	bool is_size = !units_parse_bytes(last, &log->last_bytes);

	/* "5m" could as well be minutes. */
	if (is_time == is_size || (!log->last_ns && !log->last_bytes) ||
	    (is_size && strchr(last, 'm') && !strpbrk(last, "bB")))
		return cli_usage_error("--last needs a time or a size with its unit, such as 30s, "
				       "5min or 100M, not '%s'",
				       last);
	return CLI_OK;
}

static int plan_logs(struct trace_plan *plan, const struct settings *settings)
{
	if (!settings->duration_ns || !settings->rotate_bytes || !settings->keep)
		return cli_usage_error("-d, --rotate and --keep must be more than 0");
	if (!strcmp(settings->output, "-"))
		return cli_usage_error(
			"a trace cannot go to standard output; give -o a file or a FIFO");
	if (settings->keep != UNSET && settings->rotate_bytes == UNSET)
		return cli_usage_error("--keep goes with --rotate");
	if (settings->last && settings->rotate_bytes != UNSET)
		return cli_usage_error("choose one of --last and --rotate");
	if (settings->slow_task_ns && !settings->last)
		return cli_usage_error("--slow-task goes with --last");
	if (settings->origin_ns > clock_ns(CLOCK_REALTIME))
		return cli_usage_error("--origin is in this host's future; give an earlier time");
	plan->duration_ns = settings->duration_ns == UNSET ? 0 : settings->duration_ns;
	plan->origin_wall_ns = settings->origin_ns ? settings->origin_ns : rank_common_origin_ns();
	plan->slow_task_ns = settings->slow_task_ns;
	plan->log.force = settings->force;
	plan->log.rotate_bytes = settings->rotate_bytes == UNSET ? 0 : settings->rotate_bytes;
	plan->log.keep = settings->keep == UNSET ? 0 : settings->keep;
	return settings->last ? plan_last(&plan->log, settings->last) : CLI_OK;
}

static int run(const void *untyped, int argc, char **argv)
{
	const struct settings *settings = untyped;
	struct trace_plan plan = { .binaries = settings->binaries,
				   .output = settings->output,
				   .wait = settings->wait,
				   .strict = settings->strict,
				   .quiet = settings->quiet };
	int status = plan_targets(&plan, settings, argc, argv);

	if (!status)
		status = plan_measures(&plan, settings);
	if (!status)
		status = plan_filters(&plan, settings);
	if (!status)
		status = plan_logs(&plan, settings);
	if (!status)
		status = plan_buffers(&plan, settings);
	if (!status)
		status = trace_run_session(&plan);
	VEC_FREE(&plan.pids);
	VEC_FREE(&plan.follow.spans);
	return status;
}

static const struct cli_command command = {
	.name = "trace",
	.arguments = "(-p PID | -a | -- COMMAND...)",
	.summary = "Trace a task-parallel program into logs that Legion Prof opens.",
	.examples = "  sudo proftrace -- ./app --steps 100\n"
		    "  sudo proftrace -p $(pidof app) -d 10\n"
		    "  sudo proftrace -a --comm worker --last 30s\n"
		    "  proftrace report prof_0.gz\n",
	.rank = 0,
	.options = options,
	.defaults = &defaults,
	.settings_bytes = sizeof(defaults),
	.keeps_rights = true,
	.takes_command = true,
	.run = run,
};
CLI_COMMAND(command);
