/* What /proc says about a process. Functions return 0 or a negative errno, and report nothing. */
#ifndef ATTACH_PROCESS_H
#define ATTACH_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/vec.h"

struct process {
	pid_t pid;
	pid_t reader;  /* a live thread: a leader that has exited shows no mappings or files */
	pid_t own_pid; /* in its own PID namespace */
	pid_t parent;
	uid_t uid;
	uint64_t code_kib; /* changes when a library comes or goes */
	char name[16];
};

struct mapping {
	uint64_t start, end, offset;
	uint64_t device, inode;
	bool writable, executable;
	const char *path; /* as the process sees it */
};

typedef VEC(pid_t) pid_list;

/* `id` may be any thread's. -ESRCH if the process is gone, a zombie or a kernel thread. */
int process_read(struct process *process, pid_t id);
/* The one exception: reports why a process that the user named cannot be read, and returns `err`.
 */
int process_report_error(int err, uint64_t pid);
int process_list_all(pid_list *pids);

/* Calls `visit` for each mapping of a file, until it returns non-zero. */
int process_visit_mappings(const struct process *process,
			   int (*visit)(const struct mapping *mapping, void *context),
			   void *context);
/* Opens the very file that is mapped, even if it was deleted or replaced. Returns a descriptor. */
int process_open_mapping(const struct process *process, const struct mapping *mapping);
/* Opens the file with this inode number that `path` names, for a process or else for us. */
int process_open_path(pid_t pid, const char *path, uint64_t inode);
bool mapping_is_block(const struct mapping *mapping);

/* The command line, with spaces between its words; the process's name if it has none. */
void process_command(const struct process *process, char *out, size_t out_bytes);
/* The environment, as NAME=VALUE strings and a final empty one, to be freed; or NULL. */
char *process_environment(pid_t reader);
/* When it started, on our CLOCK_BOOTTIME, to a clock tick; 0 if unknown. */
uint64_t process_started_ns(pid_t pid);
/* How far its time namespace's CLOCK_MONOTONIC is ahead of the kernel's. */
int64_t process_clock_offset_ns(pid_t reader);
/* Whether it is in this version 2 cgroup, such as "/user.slice", or below it. */
bool process_in_cgroup(const struct process *process, const char *cgroup);

#endif
