#include "stack.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

/* libdw takes over 100 KiB in one frame. Only the pages that are touched cost memory. */
#define STACK_BYTES (4UL << 20)
#define GUARD_BYTES (256UL << 10)

static struct {
	void (*function)(void *argument);
	void *argument;
	ucontext_t caller, callee;
} call;

static void enter(void)
{
	call.function(call.argument);
}

static char *map_stack(void)
{
	char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);

	if (guard == MAP_FAILED)
		return NULL;
	mprotect(guard, GUARD_BYTES, PROT_NONE);
	return guard + GUARD_BYTES;
}

bool stack_call(void (*function)(void *argument), void *argument)
{
	static char *stack;

	if (!stack)
		stack = map_stack();
	if (!stack || getcontext(&call.callee))
		return false;
	call.function = function;
	call.argument = argument;
	call.callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	call.callee.uc_link = &call.caller;
	/* A handler, such as a garbage collector's, may expect the thread's own stack. */
	sigfillset(&call.callee.uc_sigmask);
	makecontext(&call.callee, enter, 0);
	return !swapcontext(&call.caller, &call.callee);
}
