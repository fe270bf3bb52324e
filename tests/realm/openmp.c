/* Linked with --wrap=puts, this gives a Realm program an OpenMP region after its tasks. */
#include <stdio.h>

int __wrap_puts(const char *text);

int __wrap_puts(const char *text)
{
	int members = 0;

#pragma omp parallel num_threads(2) reduction(+ : members)
	members++;
	return members == 2 ? printf("%s%c", text, '\n') : EOF;
}
