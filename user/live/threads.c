#include "live/threads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

/* The fields of `stat` that follow the name, from 0. */
#define STAT_STATE 0
#define STAT_CPU 36

struct thread_file {
	char text[8192]; /* empty if it cannot be read */
};

static void read_thread_file(struct thread_file *file, pid_t pid, pid_t tid, const char *name)
{
	char path[64];
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	got = fd < 0 ? 0 : read(fd, file->text, sizeof(file->text) - 1);
	file->text[got > 0 ? got : 0] = '\0';
	if (fd >= 0)
		close(fd);
}

static uint64_t own_tid(const struct process *process, pid_t tid)
{
	struct thread_file status;
	char *line;

	read_thread_file(&status, process->pid, tid, "status");
	line = strstr(status.text, "\nNSpid:\t");
	if (!line)
		return (uint64_t)tid;
	*strchrnul(line + 1, '\n') = '\0';
	return strtoull(strrchr(line, '\t'), NULL, 10);
}

int live_threads_list(const struct process *process, struct idmap *tids)
{
	const struct dirent *entry;
	char path[32];
	DIR *folder;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", process->pid);
	folder = opendir(path);
	while (folder && !err && (entry = readdir(folder))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
		uint64_t own = tid ? own_tid(process, tid) : 0;
		struct idmap_entry *place = idmap_insert(tids, own);

		if (place)
			place->value = (uint64_t)tid;
		else if (own)
			err = -ENOMEM;
	}
	if (folder)
		closedir(folder);
	return err;
}

static const char *stat_field(const struct thread_file *stat, int index)
{
	const char *at = strrchr(stat->text, ')');

	for (int i = 0; at && i <= index; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

/* When the thread last ran, on its CPU's scheduler clock; 0 if the kernel does not say. */
static uint64_t last_ran_ns(pid_t pid, pid_t tid)
{
	struct thread_file sched;
	const char *at;

	read_thread_file(&sched, pid, tid, "sched");
	at = strstr(sched.text, "\nse.exec_start ");
	at = at ? strchr(at, ':') : NULL;
	return at ? strtoull(at + 1, NULL, 10) * NS_PER_MS : 0;
}

/*
 * Each CPU has its own scheduler clock, which stands still for interrupts and stolen time, and
 * which we can read only by running there.
 */
static uint64_t scheduler_clock_ns(int cpu)
{
	cpu_set_t usual;
	cpu_set_t only;
	uint64_t now_ns;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_getaffinity(0, sizeof(usual), &usual) ||
	    sched_setaffinity(0, sizeof(only), &only))
		return 0;
	sched_yield();
	now_ns = last_ran_ns(getpid(), gettid());
	sched_setaffinity(0, sizeof(usual), &usual);
	return now_ns;
}

static uint64_t off_cpu_ns(pid_t pid, pid_t tid, int cpu)
{
	/* In this order, so that a thread which runs meanwhile is not said to have slept. */
	uint64_t now_ns = scheduler_clock_ns(cpu);
	uint64_t ran_ns = last_ran_ns(pid, tid);
	struct thread_file stat;

	read_thread_file(&stat, pid, tid, "stat");
	if (!ran_ns || now_ns <= ran_ns + NS_PER_MS ||
	    strtol(stat_field(&stat, STAT_CPU), NULL, 10) != cpu)
		return 0;
	return now_ns - ran_ns - NS_PER_MS;
}

bool live_thread_read(struct live_thread *thread, pid_t pid, pid_t tid)
{
	uint64_t started_ns = process_started_ns(tid);
	struct thread_file stat;
	char state;

	read_thread_file(&stat, pid, tid, "stat");
	state = *stat_field(&stat, STAT_STATE);
	if (!state || !strchr("RSDTt", state))
		return false;
	*thread = (struct live_thread){ .tid = tid, .state = "active" };
	if (state != 'R') {
		thread->state = state == 'S' ? "asleep" : state == 'D' ? "in I/O" : "stopped";
		thread->off_cpu_ns =
			off_cpu_ns(pid, tid, (int)strtol(stat_field(&stat, STAT_CPU), NULL, 10));
	}
	thread->age_ns = clock_ns(CLOCK_BOOTTIME) - started_ns;
	thread->off_cpu_ns = min_u64(thread->off_cpu_ns, thread->age_ns);
	return true;
}
