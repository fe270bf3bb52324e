/* `neighbour ROUNDS WORK_US`: two processes on one CPU take turns to work. Prints the seconds. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"

/* About a microsecond of work at 3 GHz. */
#define STEPS_PER_US 750

int main(int argc, char **argv)
{
	long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	long steps = argc > 2 ? strtol(argv[2], NULL, 10) * STEPS_PER_US : 0;
	int there[2], back[2];
	uint64_t start_ns;
	char token = 0;
	cpu_set_t one;
	pid_t child;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (!rounds || sched_setaffinity(0, sizeof(one), &one) || pipe(there) || pipe(back) ||
	    write(back[1], &token, 1) != 1)
		return 1;
	child = fork();
	start_ns = clock_ns(CLOCK_MONOTONIC);
	for (long round = 0; round < rounds; round++) {
		uint64_t value = 3;

		if (read(child ? back[0] : there[0], &token, 1) != 1)
			return 1;
		for (long i = 0; i < steps; i++) {
			value *= value | 1;
			__asm__ __volatile__("" : "+r"(value));
		}
		if (write(child ? there[1] : back[1], &token, 1) != 1)
			return 1;
	}
	if (child && wait(NULL) > 0)
		printf("%.6f\n", (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / 1e9);
	return 0;
}
