#include "base/caller.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <limits.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/units.h"

/* Credentials belong to the whole process, so they are not passed around. */
static struct {
	bool other_user;
	uid_t uid;
	gid_t gid;
} caller;

static bool read_id(const char *variable, unsigned int *id)
{
	const char *text = getenv(variable);
	uint64_t value;

	if (!text || units_parse_count(text, &value) || value >= UINT_MAX)
		return false;
	*id = (unsigned int)value;
	return true;
}

int caller_init(void)
{
	const struct passwd *user;

	caller.uid = getuid();
	if (geteuid() != 0 || !getenv("SUDO_UID"))
		return 0;
	if (!read_id("SUDO_UID", &caller.uid) || !read_id("SUDO_GID", &caller.gid))
		return DIAG_FAIL(
			EINVAL,
			"SUDO_UID and SUDO_GID must both be numbers; unset them to act as root");
	if (caller.uid == 0)
		return 0;
	caller.other_user = true;
	user = getpwuid(caller.uid);
	if (user ? initgroups(user->pw_name, caller.gid) : setgroups(1, &caller.gid))
		return DIAG_FAIL(
			errno,
			"cannot take on the groups of user %u: %s; unset SUDO_UID to act as root",
			caller.uid, strerror(errno));
	return 0;
}

uid_t caller_uid(void)
{
	return caller.uid;
}

int caller_become(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (caller.other_user && (setresgid(caller.gid, caller.gid, caller.gid) ||
				  setresuid(caller.uid, caller.uid, caller.uid)))
		return -errno;
	caller.other_user = false;
	/* Capabilities given to a plain user for tracing would survive a fork, ambient ones an
	 * exec. */
	if (geteuid() != 0 && syscall(SYS_capset, &header, none))
		return -errno;
	return 0;
}

static void set_file_ids(uid_t uid, gid_t gid)
{
	int saved = errno;

	setfsgid(gid);
	setfsuid(uid);
	errno = saved;
}

void caller_enter(void)
{
	if (caller.other_user)
		set_file_ids(caller.uid, caller.gid);
}

void caller_leave(void)
{
	if (caller.other_user)
		set_file_ids(geteuid(), getegid());
}

int caller_open(const char *path, int flags, mode_t mode)
{
	int fd;

	caller_enter();
	fd = open(path, flags | O_CLOEXEC, mode);
	caller_leave();
	return fd < 0 ? -errno : fd;
}

int caller_open_scratch(const char *path)
{
	char copy[PATH_MAX];
	char name[PATH_MAX + 32];
	int fd;

	if (snprintf(copy, sizeof(copy), "%s", path) >= (int)sizeof(copy))
		return -ENAMETOOLONG;
	/* Not O_TMPFILE, which NFS and most parallel file systems lack. */
	snprintf(name, sizeof(name), "%s/.proftrace-XXXXXX", dirname(copy));
	caller_enter();
	fd = mkostemp(name, O_CLOEXEC);
	if (fd >= 0)
		unlink(name);
	caller_leave();
	return fd < 0 ? -errno : fd;
}
