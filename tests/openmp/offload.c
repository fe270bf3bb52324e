/* Built by gcc, this needs an entry point that only libgomp has. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
	int threads = 0;

#pragma omp target map(tofrom : threads)
#pragma omp parallel num_threads(2) reduction(+ : threads)
	threads += omp_get_num_threads();
	printf("%d\n", threads);
	return 0;
}
