/*
 * Preloaded into a launched command whose semaphores can only be raised once the loader is done
 * (see user/attach/usdt.h). It holds the command at that point until the tracer has attached.
 */
#include "proftrace/block.h"

__attribute__((constructor)) static void wait_for_tracer(void)
{
	int saved = errno;

	proftrace_block_announce();
	errno = saved;
}
