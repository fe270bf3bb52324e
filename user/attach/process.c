#include "attach/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/diag.h"
#include "proftrace/abi.h"

#define MAX_FILE_BYTES (4U << 20)

struct proc_path {
	char text[96];
};

static struct proc_path proc_path(pid_t id, const char *name)
{
	struct proc_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", id, name);
	return path;
}

/* The start of a file, followed by two NULs. NULL, with errno set, if it cannot be read. */
static char *read_file(pid_t id, const char *name, size_t *length)
{
	VEC(char) text = { 0 };
	int fd = open(proc_path(id, name).text, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : 1;
	int saved;

	while (got > 0 && text.count < MAX_FILE_BYTES) {
		got = VEC_RESERVE(&text, text.count + 4098) ?
			      -1 :
			      read(fd, text.items + text.count, 4096);
		text.count += got > 0 ? (size_t)got : 0;
	}
	saved = errno == ENOENT ? ESRCH : errno;
	if (fd >= 0)
		close(fd);
	if (got < 0)
		VEC_FREE(&text);
	else
		memset(text.items + text.count, 0, 2);
	if (length)
		*length = text.count;
	errno = saved;
	return text.items;
}

/* The last number on the line that starts with `label`, or the first one. */
static uint64_t status_number(const char *status, const char *label, bool last)
{
	const char *at = strstr(status, label);
	uint64_t value = 0;
	char *end;

	if (!at)
		return 0;
	for (at += strlen(label); *at == '\t'; at = end) {
		value = strtoull(at, &end, 10);
		if (!last || end == at)
			break;
	}
	return value;
}

/* -ENODATA for a thread with no address space. */
static int read_status(struct process *process, pid_t id)
{
	char *status = read_file(id, "status", NULL);
	bool alive;

	if (!status)
		return -errno;
	alive = strstr(status, "\nVmExe:");
	process->pid = (pid_t)status_number(status, "\nTgid:", false);
	process->reader = id;
	process->own_pid = (pid_t)status_number(status, "\nNStgid:", true);
	process->parent = (pid_t)status_number(status, "\nPPid:", false);
	process->uid = (uid_t)status_number(status, "\nUid:", false);
	process->code_kib =
		status_number(status, "\nVmExe:", false) + status_number(status, "\nVmLib:", false);
	if (!process->own_pid)
		process->own_pid = process->pid;
	if (id == process->pid)
		sscanf(status, "Name:\t%15[^\n]", process->name);
	free(status);
	return alive ? 0 : -ENODATA;
}

static int list_numbers(const char *path, pid_list *numbers)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	int err = 0;

	if (!folder)
		return -errno;
	while (!err && (entry = readdir(folder)))
		if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
			err = VEC_PUSH(numbers, (pid_t)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return err;
}

int process_read(struct process *process, pid_t id)
{
	pid_list threads = { 0 };
	int err;

	*process = (struct process){ 0 };
	err = read_status(process, id);
	if (!err && process->pid != id)
		err = read_status(process, process->pid);
	if (err != -ENODATA)
		return err;
	list_numbers(proc_path(process->pid, "task").text, &threads);
	for (size_t i = 0; err && i < threads.count; i++)
		err = read_status(process, threads.items[i]);
	VEC_FREE(&threads);
	return err ? -ESRCH : 0;
}

int process_report_error(int err, uint64_t pid)
{
	unsigned long long number = pid;

	if (err == -ESRCH)
		diag_error("there is no running process %llu; check the PID with `ps`", number);
	else if ((err == -EACCES || err == -EPERM) && !geteuid())
		diag_error("even root may not look into process %llu here; grant CAP_SYS_PTRACE, "
			   "as with a container's --cap-add, or allow it in the security module",
			   number);
	else if (err == -EACCES || err == -EPERM)
		diag_error("looking into process %llu needs CAP_SYS_PTRACE, since it is not yours; "
			   "run it with sudo",
			   number);
	else
		diag_error("cannot look into process %llu: %s; check that /proc is mounted", number,
			   strerror(-err));
	return err;
}

int process_list_all(pid_list *pids)
{
	return list_numbers("/proc", pids);
}

static bool parse_mapping(char *line, struct mapping *mapping)
{
	char *at;
	unsigned int major;

	mapping->start = strtoull(line, &at, 16);
	mapping->end = strtoull(at + (*at == '-'), &at, 16);
	if (strlen(at) < 6)
		return false;
	mapping->writable = at[2] == 'w';
	mapping->executable = at[3] == 'x';
	mapping->offset = strtoull(at + 5, &at, 16);
	major = (unsigned int)strtoul(at, &at, 16);
	mapping->device = makedev(major, strtoul(at + (*at == ':'), &at, 16));
	mapping->inode = strtoull(at, &at, 10);
	at[strcspn(at, "\n")] = '\0';
	mapping->path = at + strspn(at, " ");
	return mapping->inode && mapping->path[0] == '/';
}

int process_visit_mappings(const struct process *process,
			   int (*visit)(const struct mapping *mapping, void *context),
			   void *context)
{
	FILE *maps = fopen(proc_path(process->reader, "maps").text, "re");
	struct mapping mapping;
	char *line = NULL;
	size_t capacity = 0;
	int result = 0;

	if (!maps)
		return errno == ENOENT ? -ESRCH : -errno;
	while (!result && getline(&line, &capacity, maps) > 0)
		if (parse_mapping(line, &mapping))
			result = visit(&mapping, context);
	free(line);
	fclose(maps);
	return result;
}

/* Looks before it opens, since opening a device or a FIFO has effects. Inode 0 accepts any file. */
static int open_regular(const char *path, uint64_t inode)
{
	int handle = open(path, O_PATH | O_CLOEXEC);
	struct stat status;
	char again[40];
	int fd = -ESTALE;

	if (handle < 0)
		return -errno;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) &&
	    (!inode || status.st_ino == inode)) {
		snprintf(again, sizeof(again), "/proc/self/fd/%d", handle);
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		fd = fd < 0 ? -errno : fd;
	}
	close(handle);
	return fd;
}

static int open_among_descriptors(const struct process *process, const struct mapping *mapping)
{
	pid_list descriptors = { 0 };
	int err = list_numbers(proc_path(process->reader, "fd").text, &descriptors);
	int fd = err ? err : -ESTALE;

	for (size_t i = 0; fd < 0 && i < descriptors.count; i++) {
		char path[64];
		char target[PATH_MAX] = "";

		snprintf(path, sizeof(path), "/proc/%d/fd/%d", process->reader,
			 descriptors.items[i]);
		if (readlink(path, target, sizeof(target) - 1) > 0 &&
		    !strcmp(target, mapping->path))
			fd = open_regular(path, mapping->inode);
	}
	VEC_FREE(&descriptors);
	return fd;
}

int process_open_mapping(const struct process *process, const struct mapping *mapping)
{
	char path[PATH_MAX + 64];
	int held;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", process->reader,
		 (unsigned long long)mapping->start, (unsigned long long)mapping->end);
	fd = open_regular(path, 0);
	if (fd >= 0 || fd == -ESTALE)
		return fd;
	/* That way needs CAP_SYS_ADMIN. These need only the right to look at the process. */
	snprintf(path, sizeof(path), "/proc/%d/root%s", process->reader, mapping->path);
	fd = open_regular(path, mapping->inode);
	if (fd < 0)
		fd = open_regular(proc_path(process->reader, "exe").text, mapping->inode);
	if (fd >= 0)
		return fd;
	held = open_among_descriptors(process, mapping);
	return held == -ESTALE && fd == -EACCES ? fd : held;
}

int process_open_path(pid_t pid, const char *path, uint64_t inode)
{
	char within[PATH_MAX + 64];
	int fd;

	snprintf(within, sizeof(within), "/proc/%d/%s/%s", pid, path[0] == '/' ? "root" : "cwd",
		 path);
	fd = open_regular(within, inode);
	return fd >= 0 ? fd : open_regular(path, inode);
}

bool mapping_is_block(const struct mapping *mapping)
{
	return !mapping->offset &&
	       !strcmp(mapping->path, "/memfd:" PROFTRACE_BLOCK_NAME " (deleted)");
}

void process_command(const struct process *process, char *out, size_t out_bytes)
{
	size_t length;
	char *words = read_file(process->reader, "cmdline", &length);

	while (length && !words[length - 1])
		length--;
	for (size_t i = 0; i < length; i++)
		if (!words[i])
			words[i] = ' ';
	snprintf(out, out_bytes, "%s", length ? words : process->name);
	free(words);
}

char *process_environment(pid_t reader)
{
	return read_file(reader, "environ", NULL);
}

uint64_t process_started_ns(pid_t pid)
{
	const int fields_after_name = 20;
	char *stat = read_file(pid, "stat", NULL);
	const char *at = stat ? strrchr(stat, ')') : NULL;
	uint64_t ticks;

	for (int i = 0; at && i < fields_after_name; i++)
		at = strchr(at + 1, ' ');
	ticks = at ? strtoull(at, NULL, 10) : 0;
	free(stat);
	return ticks * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
}

int64_t process_clock_offset_ns(pid_t reader)
{
	char *offsets = read_file(reader, "timens_offsets", NULL);
	char *at = offsets ? strstr(offsets, "monotonic") : NULL;
	int64_t offset = 0;

	if (at) {
		offset = strtoll(at + strlen("monotonic"), &at, 10) * (int64_t)NS_PER_S;
		offset += strtoll(at, NULL, 10);
	}
	free(offsets);
	return offset;
}

bool process_in_cgroup(const struct process *process, const char *cgroup)
{
	char *lines = read_file(process->reader, "cgroup", NULL);
	size_t length = strcmp(cgroup, "/") ? strlen(cgroup) : 0;
	bool inside = false;
	char *rest = lines;

	for (const char *line; (line = strsep(&rest, "\n"));)
		if (!strncmp(line, "0::", 3) && !strncmp(line + 3, cgroup, length))
			inside |= !line[3 + length] || line[3 + length] == '/';
	free(lines);
	return inside;
}
