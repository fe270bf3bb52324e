#include "proftrace.h"

void library_run_tasks(int count)
{
	for (int i = 0; i < count; i++) {
		proftrace_task_begin(5000, 1, 1);
		proftrace_task_end(5000);
	}
}
