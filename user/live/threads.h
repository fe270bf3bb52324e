/* What the kernel knows of a process's threads. It bounds how long a task has been running. */
#ifndef LIVE_THREADS_H
#define LIVE_THREADS_H

#include "attach/process.h"
#include "base/idmap.h"

struct live_thread {
	pid_t tid;	   /* as we know it */
	const char *state; /* "active", "asleep", "in I/O" or "stopped" */
	uint64_t age_ns;
	uint64_t off_cpu_ns; /* it has not run for at least this long; 0 if that is not known */
};

/* Maps the tids that the process uses, in its own PID namespace, to ours. 0 or -ENOMEM. */
int live_threads_list(const struct process *process, struct idmap *tids);
/* False if the thread is gone. It moves the calling thread to another CPU for a moment. */
bool live_thread_read(struct live_thread *thread, pid_t pid, pid_t tid);

#endif
