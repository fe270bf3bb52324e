/* A shared library with probes, built once for each NUMBER. Its constructor runs one task. */
#include "transport.h"

#define TEXT(number) #number
#define NAME(prefix, number) prefix TEXT(number)

void library_run(uint64_t count);

static void run(uint64_t count, uint32_t kind, const char *name)
{
	static uint64_t id = (uint64_t)NUMBER << 48;

	proftrace_task_kind(kind, name);
	while (count--) {
		proftrace_task_begin(++id, kind, 0);
		proftrace_task_end(id);
	}
}

__attribute__((constructor)) static void construct(void)
{
	run(1, 100 + NUMBER, NAME("constructor", NUMBER));
}

void library_run(uint64_t count)
{
	run(count, 200 + NUMBER, NAME("library", NUMBER));
}
