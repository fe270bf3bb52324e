/* Built by gcc, this needs an entry point that libomp has only in part. */
#include <stdio.h>

int main(void)
{
	int sums[10], sum = 0;

#pragma omp parallel for reduction(inscan, + : sum)
	for (int i = 0; i < 10; i++) {
		sum += i;
#pragma omp scan inclusive(sum)
		sums[i] = sum;
	}
	printf("%d\n", sums[9]);
	return 0;
}
