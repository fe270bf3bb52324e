/* Built as C and as C++, together with a second file, with and without probes. */
#include <stdio.h>

#include "proftrace.h"

void library_run_tasks(int count);

static void print(const struct proftrace_response *response)
{
	printf("present %u, kind %u\n", response->present, response->processor.kind);
}

int main(void)
{
	int err = proftrace_request(PROFTRACE_TASK, 5000, PROFTRACE_MEASURE_ALL, print, "x", 1);

	library_run_tasks(2);
	if (err)
		puts(err == -ENOSYS ? "no probes" : "refused");
	while (proftrace_wait_responses(PROFTRACE_FOREVER))
		;
	proftrace_abandon_requests();
	return proftrace_poll_responses() || proftrace_outstanding_requests();
}
