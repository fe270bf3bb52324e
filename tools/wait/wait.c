/*
 * Holds a launched program, once it is loaded, until the tracer has looked at it. It is preloaded
 * for --span and for stacks, and where semaphores cannot be raised earlier (user/attach/usdt.h).
 */
#include "proftrace/block.h"

static void wait_for_tracer(void)
{
	int saved = errno;

	proftrace_block_announce();
	errno = saved;
}

/* A link for one process does not pass to its children, so each of those waits too. */
__attribute__((constructor)) static void start(void)
{
	pthread_atfork(NULL, NULL, wait_for_tracer);
	wait_for_tracer();
}
