/* The least that a user's program does with the installed header. */
#include <proftrace.h>

int main(void)
{
	proftrace_task_kind(1, "installed");
	proftrace_task_begin(1, 1, 0);
	proftrace_task_end(1);
	return 0;
}
