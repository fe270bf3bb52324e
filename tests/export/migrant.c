/* Tasks that begin on one thread, wait while others run on their processor, and end on another. */
#include <pthread.h>

#include "proftrace.h"

#define TASKS 20
#define GATE 1000
#define CPU_KIND 2

static void *resume_all(void *unused)
{
	for (uint64_t task = 1; task <= TASKS; task++) {
		proftrace_wait_end(task, GATE);
		proftrace_task_end(task);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	proftrace_processor(1, CPU_KIND);
	proftrace_task_kind(1, "migrant");
	proftrace_task_kind(2, "opener");
	for (uint64_t task = 1; task <= TASKS; task++) {
		proftrace_task_begin(task, 1, 1);
		proftrace_wait_begin(task, GATE);
	}
	proftrace_task_begin(GATE, 2, 1);
	proftrace_task_end(GATE);
	return pthread_create(&thread, NULL, resume_all, NULL) || pthread_join(thread, NULL);
}
