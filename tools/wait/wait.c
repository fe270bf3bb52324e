/*
 * Holds a launched program, once it is loaded, until the tracer has looked at it. It is preloaded
 * for --span and for stacks, and where semaphores cannot be raised earlier (user/attach/usdt.h).
 */
#include "proftrace/block.h"

__attribute__((constructor)) static void wait_for_tracer(void)
{
	int saved = errno;

	proftrace_block_announce();
	errno = saved;
}
