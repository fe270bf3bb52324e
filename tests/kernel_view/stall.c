/*
 * One chain of tasks on one CPU, stalled in a chosen way: `stall copy|worker|neighbour|sleep`.
 * With `neighbour`, a child process named "hog" competes for the CPU.
 */
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "proftrace.h"

#define LINKS 10
#define OTHER_IDS 100
#define WORK_NS 2000000
#define STALL_NS 30000000

enum {
	LINK = 1,
	CHORE
};

static uint64_t time_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void work(uint64_t ns)
{
	uint64_t end = time_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (time_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		;
}

static void doze(void)
{
	nanosleep(&(struct timespec){ 0, STALL_NS }, NULL);
}

/* Each byte sent to it makes it take the CPU for a while. It ends when the pipe is closed. */
static int start_hog(void)
{
	int ends[2];
	char byte;

	if (pipe(ends))
		abort();
	if (fork()) {
		close(ends[0]);
		return ends[1];
	}
	close(ends[1]);
	prctl(PR_SET_NAME, "hog");
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	while (read(ends[0], &byte, 1) == 1)
		work(STALL_NS);
	_exit(0);
}

static void create_chain(int with_copies)
{
	uint64_t previous = 0;

	for (uint64_t link = 1; link <= LINKS; link++) {
		proftrace_task_create(link, LINK, previous);
		previous = link;
		if (with_copies && link < LINKS) {
			previous = OTHER_IDS + link;
			proftrace_copy_create(previous, 1, 2, 1 << 20, link);
		}
	}
}

static void stall_after(const char *how, uint64_t link)
{
	if (!strcmp(how, "copy")) {
		proftrace_operation_begin(OTHER_IDS + link);
		doze();
		proftrace_operation_end(OTHER_IDS + link);
	} else if (!strcmp(how, "worker")) {
		proftrace_task_begin(OTHER_IDS + link, CHORE, 1);
		work(STALL_NS);
		proftrace_task_end(OTHER_IDS + link);
	}
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	int hog = -1;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	if (!strcmp(how, "neighbour"))
		hog = start_hog();
	proftrace_task_kind(LINK, "link");
	proftrace_task_kind(CHORE, "chore");
	proftrace_processor(1, PROFTRACE_PROCESSOR_CPU);
	proftrace_memory(1, PROFTRACE_MEMORY_SYSTEM, 1 << 30);
	proftrace_instance_create(1, 1, 1 << 20);
	proftrace_instance_create(2, 1, 1 << 20);
	create_chain(!strcmp(how, "copy"));
	for (uint64_t link = 1; link <= LINKS; link++) {
		proftrace_task_begin(link, LINK, 1);
		if (hog >= 0 && write(hog, "", 1) != 1)
			abort();
		work(WORK_NS);
		if (!strcmp(how, "sleep"))
			doze();
		proftrace_task_end(link);
		if (link < LINKS)
			stall_after(how, link);
	}
	if (hog >= 0 && !close(hog))
		wait(NULL);
	return 0;
}
