/*
 * For every compiler and linker, in C and C++: one probe inlined at 300 sites, with its value in
 * each kind of place. It prints the values. With an argument, it first waits for a file of that
 * name. Built twice, once with -DSECOND_HALF, and linked together. -DTHOUSANDS makes it 2,100
 * sites.
 */
#include <stdio.h>
#include <unistd.h>

#include "transport.h"

extern uint64_t table[64];
extern uint32_t narrow;
extern uint64_t next_event;
void second_half(const uint64_t *through, uint64_t index);

#define SITE(value)                                            \
	do {                                                   \
		proftrace_make_valid(++next_event, value);     \
		printf("%llu\n", (unsigned long long)(value)); \
		proftrace_effect_done(next_event);             \
	} while (0)
#define SITES_6(n)               \
	SITE(1000 + (n));        \
	SITE(index + (n));       \
	SITE(through[(n) % 64]); \
	SITE(through[index]);    \
	SITE(table[(n) % 64]);   \
	SITE(narrow + UINT64_C(0xfedcba9876543210));
#define SITES_30(n) SITES_6(n) SITES_6(n + 1) SITES_6(n + 2) SITES_6(n + 3) SITES_6(n + 4)
#define SITES_150(n) SITES_30(n) SITES_30(n + 5) SITES_30(n + 10) SITES_30(n + 15) SITES_30(n + 20)

#ifdef SECOND_HALF

#ifndef NO_DEAD_CODE
/* --gc-sections drops it, but perhaps not its notes. */
void never_called(uint64_t task)
{
	proftrace_task_begin(task, 1, 0);
	proftrace_make_valid(task, table[1]);
}
#endif

void second_half(const uint64_t *through, uint64_t index){
	SITES_150(25)
#ifdef THOUSANDS
		SITES_150(50) SITES_150(75) SITES_150(100) SITES_150(125) SITES_150(150)
#endif
}

#else

uint64_t table[64];
uint32_t narrow;
uint64_t next_event = 1;

int main(int argc, char **argv)
{
	const uint64_t *volatile hidden = table;
	const uint64_t *through = hidden;
	uint64_t index = (uint64_t)argc + 6;

	for (uint64_t i = 0; i < 64; i++)
		table[i] = (i + index) * UINT64_C(0x9e3779b97f4a7c15);
	narrow = (uint32_t)table[9];
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc > 1)
		fputs("waiting\n", stderr);
	while (argc > 1 && access(argv[1], F_OK))
		usleep(1000);
	proftrace_task_kind(1, "values");
	proftrace_task_begin(1, 1, 0);
	SITES_150(0)
	second_half(through, index);
	proftrace_task_end(1);
	while (argc > 2 && access(argv[2], F_OK))
		usleep(1000);
	return 0;
}

#endif
