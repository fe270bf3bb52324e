/* The programs and libraries that a session has seen. Each is read once, and attached as needed. */
#ifndef ATTACH_BINARY_H
#define ATTACH_BINARY_H

#include <sys/stat.h>

#include "attach/plan.h"

struct binary {
	struct binary *next; /* with the same inode number */
	struct stat status;
	int fd; /* kept only if it has probes */
	char *path;
	struct plan plan;
	bool semaphores_mapped_twice;
	unsigned int users; /* traced processes that run it */
	bool leased;
	bool named;			     /* with --binary */
	link_list links;		     /* those that reach every process */
	uint64_t everywhere_ns[GROUP_COUNT]; /* since when they do, or 0 */
	uint64_t held_ns[GROUP_COUNT];	     /* see binary_hold() */
};

struct binaries {
	struct plan_request request;
	struct idmap by_inode;
	VEC(struct binary *) instrumented;
};

/* Takes `fd`. `*found` is NULL if the file has no probes. Reports why a file cannot be traced,
 * once. */
int binaries_get(struct binaries *binaries, int fd, const char *path, struct binary **found);

/* These report a failure. A process that has gone is none. */
int binary_attach_everywhere(const struct binaries *binaries, struct binary *binary,
			     enum site_group group);
int binary_attach_to(const struct binaries *binaries, const struct binary *binary,
		     enum site_group group, pid_t pid, link_list *links);
/*
 * Keeps breakpoints in every process, without tracing any. The kernel's PID filter goes by the main
 * thread's address space, so it no longer places or keeps them once that thread has exited.
 */
int binary_hold(const struct binaries *binaries, struct binary *binary, enum site_group group);

/* Lets go of files that somebody is overwriting, whose new code our breakpoints would break. */
void binaries_release_changed(struct binaries *binaries);
/* Moves the links that are left to `links`, for the caller to close. */
void binaries_free(struct binaries *binaries, link_list *links);

#endif
