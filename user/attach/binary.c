#include "attach/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/diag.h"

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool same_content(const struct stat *a, const struct stat *b)
{
	return a->st_size == b->st_size && same_time(a->st_mtim, b->st_mtim);
}

/*
 * Two containers show one file of their image under two devices, but the kernel attaches to the
 * file beneath, and a second link would count each event twice. Its change time gives it away.
 */
static bool is_same_file(const struct binary *binary, const struct stat *status)
{
	struct stat now = binary->status;

	if (binary->fd >= 0 && binary->status.st_dev == status->st_dev)
		return binary->status.st_ino == status->st_ino;
	if (binary->fd >= 0)
		fstat(binary->fd, &now);
	return same_content(&now, status) && same_time(now.st_ctim, status->st_ctim);
}

static int read_plan(struct binaries *binaries, struct binary *binary, int fd, const char *path)
{
	struct usdt_file file;
	int err = usdt_open(&file, fd);

	if (err == -E2BIG)
		diag_warn("%s is not searched for probes: it has more than %u MiB of notes, or too "
			  "many sections",
			  path, USDT_MAX_NOTE_BYTES >> 20);
	if (err)
		return err == -ENOMEM ? err : 0;
	err = plan_make(&binary->plan, &file, path, &binaries->request);
	binary->semaphores_mapped_twice = file.semaphores_mapped_twice;
	usdt_close(&file);
	if (err || !binary->plan.has_probes)
		return err;
	binary->path = strdup(path);
	if (!binary->path || VEC_PUSH(&binaries->instrumented, binary))
		return -ENOMEM;
	binary->fd = fd;
	/* The lease makes a writer wait until we have let go. Its signal is one that does nothing.
	 */
	binary->leased = !fcntl(fd, F_SETSIG, SIGURG) && !fcntl(fd, F_SETLEASE, F_RDLCK);
	return 0;
}

static int add(struct binaries *binaries, struct idmap_entry *entry, int fd,
	       const struct stat *status, const char *path)
{
	struct binary *binary = malloc(sizeof(*binary));
	int err;

	if (!binary) {
		close(fd);
		return -ENOMEM;
	}
	*binary = (struct binary){ .next = entry->pointer, .status = *status, .fd = -1 };
	entry->pointer = binary;
	err = read_plan(binaries, binary, fd, path);
	if (binary->fd < 0)
		close(fd);
	return err;
}

int binaries_get(struct binaries *binaries, int fd, const char *path, struct binary **found)
{
	struct idmap_entry *entry = NULL;
	struct binary *binary;
	struct stat status;

	*found = NULL;
	/* An overlay may put its layer's number in the upper bits. */
	if (!fstat(fd, &status))
		entry = idmap_insert(&binaries->by_inode, (uint32_t)status.st_ino + UINT64_C(1));
	if (!entry) {
		close(fd);
		return DIAG_FAIL(errno, "cannot look at %s: %s", path, strerror(errno));
	}
	for (binary = entry->pointer; binary && !is_same_file(binary, &status);)
		binary = binary->next;
	if (binary) {
		close(fd);
	} else {
		int err = add(binaries, entry, fd, &status, path);

		if (err)
			return err;
		binary = entry->pointer;
	}
	*found = binary->fd >= 0 ? binary : NULL;
	return 0;
}

static int attach(const struct binaries *binaries, const struct binary *binary,
		  const struct link_sites *sites, pid_t pid, link_list *links)
{
	const struct programs *programs = binaries->request.programs;
	int err = links_attach(links, programs->on_site, programs->features.multi_uprobes,
			       binary->fd, sites, pid);
	const char *remedy = "run `proftrace doctor`";

	if (!err || err == -ESRCH)
		return 0;
	/* The kernel's own ENOTSUPP, which the C library has no words for. */
	if (err == -524)
		err = -EOPNOTSUPP;
	if (err == -EMFILE)
		remedy = "raise `ulimit -n`, since before Linux 6.6 each site takes a descriptor";
	else if (err == -EACCES || err == -EPERM)
		remedy = "this kernel wants CAP_SYS_ADMIN for that, so run it with sudo";
	return DIAG_FAIL(-err, "cannot attach to the probes in %s: %s; %s", binary->path,
			 strerror(-err), remedy);
}

int binary_attach_everywhere(const struct binaries *binaries, struct binary *binary,
			     enum site_group group)
{
	struct link_sites sites = plan_sites(&binary->plan, group);
	int err;

	if (binary->everywhere_ns[group])
		return 0;
	err = attach(binaries, binary, &sites, 0, &binary->links);
	binary->everywhere_ns[group] = clock_ns(CLOCK_MONOTONIC);
	return err;
}

int binary_attach_to(const struct binaries *binaries, const struct binary *binary,
		     enum site_group group, pid_t pid, link_list *links)
{
	struct link_sites sites = plan_sites(&binary->plan, group);

	return attach(binaries, binary, &sites, pid, links);
}

int binary_hold(const struct binaries *binaries, struct binary *binary, enum site_group group)
{
	struct link_sites sites = plan_sites(&binary->plan, group);
	uint64_t *idle;
	int err;

	if (!sites.count || binary->held_ns[group])
		return 0;
	idle = calloc(sites.count, sizeof(*idle));
	if (!idle)
		return -ENOMEM;
	sites.cookies = idle;
	err = attach(binaries, binary, &sites, 0, &binary->links);
	binary->held_ns[group] = clock_ns(CLOCK_MONOTONIC);
	free(idle);
	return err;
}

static bool is_changing(const struct binary *binary)
{
	struct stat now;

	if (binary->leased)
		return fcntl(binary->fd, F_GETLEASE) != F_RDLCK;
	return fstat(binary->fd, &now) || !same_content(&binary->status, &now);
}

void binaries_release_changed(struct binaries *binaries)
{
	for (size_t i = 0; i < binaries->instrumented.count; i++) {
		struct binary *binary = binaries->instrumented.items[i];

		if (binary->fd < 0 || !is_changing(binary))
			continue;
		/* Its processes could not survive a real change, so this may be a mere `touch`. */
		if (binary->users) {
			if (binary->leased)
				fcntl(binary->fd, F_SETLEASE, F_UNLCK);
			binary->leased = false;
			continue;
		}
		if (binary->links.count)
			diag_warn("%s has been written to, so its probes are detached until a "
				  "traced process runs it",
				  binary->path);
		links_close(&binary->links);
		close(binary->fd);
		binary->fd = -1;
		binary->status.st_size = -1;
	}
}

void binaries_free(struct binaries *binaries, link_list *links)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&binaries->by_inode, entry));) {
		for (struct binary *binary = entry->pointer, *next; binary; binary = next) {
			next = binary->next;
			links_move(links, &binary->links);
			if (binary->fd >= 0)
				close(binary->fd);
			plan_free(&binary->plan);
			free(binary->path);
			free(binary);
		}
	}
	idmap_free(&binaries->by_inode);
	VEC_FREE(&binaries->instrumented);
}
