#include "attach/kernel.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/layout.h"
#include "attach/link.h"
#include "base/diag.h"

#define INITIAL_USER_NAMESPACE 0xeffffffdU

static bool has_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static const char *check_rights(void)
{
	bool admin = has_capability(CAP_SYS_ADMIN);
	bool bpf = admin || has_capability(CAP_BPF);
	bool perfmon = admin || has_capability(CAP_PERFMON);
	struct stat namespace;

	if (!bpf && !perfmon)
		return "tracing needs root, or CAP_BPF and CAP_PERFMON; run it with sudo";
	if (!bpf)
		return "CAP_BPF is missing; grant it as well as CAP_PERFMON, or run it with sudo";
	if (!perfmon)
		return "CAP_PERFMON is missing; grant it as well as CAP_BPF, or run it with sudo";
	if (!stat("/proc/self/ns/user", &namespace) && namespace.st_ino != INITIAL_USER_NAMESPACE)
		return "root inside a user namespace cannot load BPF programs; run proftrace on "
		       "the host, with sudo and -p PID";
	return NULL;
}

static const char *check_lockdown(void)
{
	FILE *file = fopen("/sys/kernel/security/lockdown", "re");
	char modes[128] = "";

	if (file) {
		if (!fgets(modes, sizeof(modes), file))
			modes[0] = '\0';
		fclose(file);
	}
	if (strstr(modes, "[confidentiality]"))
		return "kernel lockdown is in confidentiality mode, which forbids tracing; boot "
		       "with lockdown=integrity";
	return NULL;
}

static const char *check_btf(void)
{
	if (access(KERNEL_BTF_PATH, R_OK))
		return "this kernel has no BTF in /sys/kernel/btf/vmlinux; mount /sys, or use a "
		       "kernel built with CONFIG_DEBUG_INFO_BTF=y";
	return NULL;
}

static const char *check_uprobes(void)
{
	if (access(UPROBE_TYPE_PATH, R_OK))
		return "this kernel has no uprobes; use one built with CONFIG_UPROBE_EVENTS=y";
	return NULL;
}

int kernel_load_empty_program(unsigned int flags, int attach_type)
{
	static const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .prog_flags = flags,
		    .expected_attach_type = attach_type);

	return bpf_prog_load(BPF_PROG_TYPE_KPROBE, NULL, "Dual BSD/GPL", return_zero, 2, &options);
}

static const char *check_bpf(void)
{
	int fd = kernel_load_empty_program(BPF_F_SLEEPABLE, 0);

	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if (fd == -EINVAL)
		return "this kernel has no sleepable uprobes; proftrace needs Linux 6.1 or later";
	return "the bpf system call is refused, most likely by a seccomp filter or a security "
	       "module; allow it in the container's profile, or run proftrace on the host";
}

const struct kernel_requirement kernel_requirements[] = {
	{ "rights", check_rights },   { "lockdown", check_lockdown }, { "BTF", check_btf },
	{ "uprobes", check_uprobes }, { "BPF programs", check_bpf },  { 0 },
};

int kernel_check(void)
{
	for (const struct kernel_requirement *needed = kernel_requirements; needed->name;
	     needed++) {
		const char *problem = needed->check();

		if (problem)
			return DIAG_FAIL(EPERM, "%s", problem);
	}
	return 0;
}

/*
 * The system call behind the fast path refuses a direct caller. EPROTO marks the kernels that
 * optimise the 10-byte nop; ENXIO those whose path for the 5-byte nop overwrites the red zone.
 */
static bool call_says_nop10(void)
{
#ifdef __x86_64__
	const long sys_uprobe = 336;

	return syscall(sys_uprobe) < 0 && errno == EPROTO;
#else
	return false;
#endif
}

static bool has_fast_nop10(void)
{
	pid_t child;
	int status;

	if (prctl(PR_GET_SECCOMP) == 0)
		return call_says_nop10();
	/* A filter may kill whoever makes a call that it does not know. */
	child = fork();
	if (!child)
		_exit(call_says_nop10());
	return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
	       WEXITSTATUS(status);
}

void kernel_detect(struct kernel_features *features)
{
	const char *forced = getenv("PROFTRACE_ATTACH");
	int program = kernel_load_empty_program(0, BPF_ATTACH_UPROBE_MULTI);
	uint64_t zero = 0;
	struct link_sites sites = { &zero, &zero, &zero, 1 };

	*features = (struct kernel_features){ 0 };
	if (program < 0)
		return;
	/* A folder is no file to attach to: only a kernel that knows the link gets that far. */
	features->multi_uprobes = link_create_multi(program, "/", &sites, 0) == -EBADF;
	/* The fix that made the filter match all of a process's threads also refuses PID -1. */
	features->pid_filter =
		features->multi_uprobes && link_create_multi(program, "/", &sites, -1) == -EINVAL;
	features->fast_nop10 = has_fast_nop10();
	close(program);
	if (forced && !strcmp(forced, "perf"))
		*features = (struct kernel_features){ 0 };
}
