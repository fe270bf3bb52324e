/*
 * A tiled Cholesky factorisation with OpenMP task dependences. It knows nothing of proftrace.
 *
 * Usage: cholesky [TILES [TILE_SIZE [REPEATS]]]
 *
 * For T tiles a side, each repeat runs T factor tasks, T(T-1)/2 solves, as many diagonal updates,
 * and T(T-1)(T-2)/6 other updates. The longest chain is factor, solve, diagonal update, factor and
 * so on: 3T-2 tasks.
 */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int tiles = 8, size = 64;
static double *matrix;
/* With CHAIN_SLEEP_US set, the tasks of the longest chain sleep, so that it is the critical path.
 */
static int chain_sleep_us;

static double *tile(int row, int column)
{
	return matrix + ((size_t)row * tiles + column) * size * size;
}

static double dot(const double *a, const double *b, int length)
{
	double sum = 0;

	for (int i = 0; i < length; i++)
		sum += a[i] * b[i];
	return sum;
}

static void pause_if(int on_chain)
{
	if (on_chain && chain_sleep_us)
		usleep(chain_sleep_us);
}

static void factor(double *a)
{
#pragma omp task depend(inout : a[0])
	{
		for (int i = 0; i < size; i++)
			for (int j = 0; j <= i; j++) {
				double rest = a[i * size + j] - dot(&a[i * size], &a[j * size], j);

				a[i * size + j] = i == j ? sqrt(rest) : rest / a[j * size + j];
			}
		pause_if(1);
	}
}

static void solve(const double *l, double *a, int on_chain)
{
#pragma omp task depend(in : l[0]) depend(inout : a[0])
	{
		for (int i = 0; i < size; i++)
			for (int j = 0; j < size; j++)
				a[i * size + j] =
					(a[i * size + j] - dot(&a[i * size], &l[j * size], j)) /
					l[j * size + j];
		pause_if(on_chain);
	}
}

static void update_diagonal(const double *a, double *c, int on_chain)
{
#pragma omp task depend(in : a[0]) depend(inout : c[0])
	{
		for (int i = 0; i < size; i++)
			for (int j = 0; j <= i; j++)
				c[i * size + j] -= dot(&a[i * size], &a[j * size], size);
		pause_if(on_chain);
	}
}

static void update(const double *a, const double *b, double *c)
{
#pragma omp task depend(in : a[0], b[0]) depend(inout : c[0])
	for (int i = 0; i < size; i++)
		for (int j = 0; j < size; j++)
			c[i * size + j] -= dot(&a[i * size], &b[j * size], size);
}

static void cholesky(void)
{
#pragma omp parallel
#pragma omp single
	for (int k = 0; k < tiles; k++) {
		factor(tile(k, k));
		for (int i = k + 1; i < tiles; i++)
			solve(tile(k, k), tile(i, k), i == k + 1);
		for (int i = k + 1; i < tiles; i++) {
			update_diagonal(tile(i, k), tile(i, i), i == k + 1);
			for (int j = k + 1; j < i; j++)
				update(tile(i, k), tile(j, k), tile(i, j));
		}
	}
}

static double *element(int i, int j)
{
	return &tile(i / size, j / size)[i % size * size + j % size];
}

/* The factor of the matrix min(i, j) + 1 is all ones. */
static void fill(void)
{
#pragma omp parallel for schedule(dynamic, 16)
	for (int i = 0; i < tiles * size; i++)
		for (int j = 0; j <= i; j++)
			*element(i, j) = j + 1;
}

static int is_right(void)
{
	for (int i = 0; i < tiles * size; i++)
		for (int j = 0; j <= i; j++)
			if (*element(i, j) != 1)
				return 0;
	return 1;
}

int main(int argc, char **argv)
{
	const char *sleep_us = getenv("CHAIN_SLEEP_US");
	int repeats = argc > 3 ? atoi(argv[3]) : 1;
	double start = 0;

	tiles = argc > 1 ? atoi(argv[1]) : tiles;
	size = argc > 2 ? atoi(argv[2]) : size;
	chain_sleep_us = sleep_us ? atoi(sleep_us) : 0;
	if (tiles < 1 || size < 1 || repeats < 1 || (long)tiles * size > 32768 ||
	    !(matrix = calloc((size_t)tiles * tiles * size * size, sizeof(*matrix)))) {
		fprintf(stderr, "usage: %s [TILES [TILE_SIZE [REPEATS]]], at most 32768 rows\n",
			argv[0]);
		return 2;
	}
	/* The first repeat starts the threads and touches the pages, and is not timed. */
	for (int i = 0; i < repeats; i++) {
		if (i <= 1)
			start = omp_get_wtime();
		fill();
		cholesky();
	}
	printf("%.6f s\n", omp_get_wtime() - start);
	return !is_right();
}
