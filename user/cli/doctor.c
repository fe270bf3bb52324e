/* `proftrace doctor`: what this kernel and these rights allow. */
#include <sys/utsname.h>

#include "attach/adapter.h"
#include "attach/programs.h"
#include "cli/command.h"
#include "proftrace/block.h"

#define TRIAL_RING_BYTES 65536

/* `problem` is NULL if all is well. */
static void print_line(const char *name, const char *problem, const char *severity)
{
	printf("%-7s %s%s%s\n", problem ? severity : "ok", name, problem ? ": " : "",
	       problem ? problem : "");
}

static void print_feature(const char *name, bool present, const char *without)
{
	print_line(name, present ? NULL : without, "limited");
}

static bool check_requirements(void)
{
	bool met = true;

	/* Once one fails, the bpf call fails too, and would only be blamed wrongly. */
	for (const struct kernel_requirement *needed = kernel_requirements;
	     needed->name && (met || needed[1].name); needed++) {
		const char *problem = needed->check();

		print_line(needed->name, problem, "FAILED");
		met &= !problem;
	}
	return met;
}

static bool check_programs(void)
{
	const struct bpf_settings settings = { .uid = ANY_USER };
	struct programs programs;
	bool loaded = !programs_open(&programs, &settings, TRIAL_RING_BYTES);

	print_line("proftrace's own programs", loaded ? NULL : "the kernel refuses them", "FAILED");
	if (!loaded)
		return false;
	print_feature("one link for many sites", programs.features.multi_uprobes,
		      "each site takes a descriptor, and about 0.1 s to detach; Linux 6.6 has it");
	print_feature("attaching to one process", programs.features.pid_filter,
		      "other processes that run the same file also pay for its probes; Linux 6.10 "
		      "has it");
	print_feature("fast path for probe sites", programs.features.fast_nop10,
		      "each hit takes a trap, which matters little to staged events; Linux 7.3 has "
		      "it on x86-64");
	programs_close(&programs);
	return true;
}

static int run(const void *settings, int argc, char **argv)
{
	char path[PATH_MAX];
	struct utsname system;
	bool works;

	(void)settings;
	if (argc)
		return cli_usage_error("unexpected argument '%s'", argv[0]);
	uname(&system);
	printf("proftrace " PROFTRACE_VERSION " on Linux %s, %s\n", system.release, system.machine);
	works = check_requirements() && check_programs();
	print_feature("cycle counter", proftrace_choose_clock() == PROFTRACE_CLOCK_CYCLES,
		      "it is not the kernel's clock source, so staged events read the slower "
		      "CLOCK_MONOTONIC");
	for (const struct adapter *adapter = adapters; adapter->name; adapter++) {
		char name[64];

		snprintf(name, sizeof(name), "%s adapter", adapter->name);
		print_line(name, adapter_find(adapter->name, path) ? NULL : adapter->remedy,
			   "missing");
	}
	puts(works ? "Tracing works here." :
		     "Tracing does not work like this. Reading logs, `top` and `status` do.");
	return works ? CLI_OK : CLI_FAILURE;
}

static const struct cli_command command = {
	.name = "doctor",
	.arguments = "",
	.summary = "Say what this kernel and these rights allow, with remedies.",
	.rank = 110,
	.keeps_rights = true,
	.run = run,
};
CLI_COMMAND(command);
