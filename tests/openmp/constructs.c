/* One OpenMP construct for each argument. It prints a result that no tool may change. */
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* For those who have checked in to take their last few steps, also on a busy machine. */
#define SLOW_US 250000

static long result;
static int checked_in;

static void count(void)
{
	__atomic_add_fetch(&result, 1, __ATOMIC_RELAXED);
}

/* Whatever must not end up on the critical path does this last, before it ends or waits. */
static void check_in(void)
{
	__atomic_add_fetch(&checked_in, 1, __ATOMIC_RELAXED);
}

static void outlast(int check_ins)
{
	while (__atomic_load_n(&checked_in, __ATOMIC_RELAXED) < check_ins)
		usleep(1000);
	usleep(SLOW_US);
}

static void slow(int check_ins)
{
#pragma omp task
	outlast(check_ins);
}

static void quick(void)
{
#pragma omp task
	count();
}

static void after(int check_ins)
{
#pragma omp task
	{
		outlast(check_ins);
		count();
	}
}

static void forgetful(int check_ins)
{
#pragma omp task
	{
		slow(check_ins);
		check_in();
	}
}

static void taskwait(void)
{
#pragma omp parallel num_threads(3)
	{
		if (omp_get_thread_num() == 0) {
			slow(203);
			for (int i = 0; i < 200; i++) {
#pragma omp task
				check_in();
			}
			check_in();
#pragma omp taskwait
			after(204);
		}
		check_in();
	}
}

static void taskgroup(void)
{
#pragma omp parallel num_threads(3)
	{
		if (omp_get_thread_num() == 0) {
#pragma omp taskgroup
			{
				forgetful(4);
				check_in();
			}
			after(5);
		}
		check_in();
	}
}

static void barrier(void)
{
#pragma omp parallel num_threads(3)
	{
		if (omp_get_thread_num() == 1)
			forgetful(4);
		check_in();
#pragma omp barrier
		if (omp_get_thread_num() == 2)
			after(7);
		check_in();
	}
}

static void regions(void)
{
#pragma omp parallel num_threads(3)
	{
		if (omp_get_thread_num() == 2)
			slow(3);
		check_in();
	}
#pragma omp parallel num_threads(2)
	{
		if (omp_get_thread_num() == 1)
			after(5);
		check_in();
	}
	count();
}

static void taskwait_depend(void)
{
	static int variable;

#pragma omp parallel num_threads(3)
	{
		if (omp_get_thread_num() == 0) {
#pragma omp task depend(in : variable) depend(out : variable)
			{
				slow(4);
				check_in();
#pragma omp taskwait
				variable++;
			}
			check_in();
#pragma omp task depend(in : variable) if (0)
			count();
			after(5);
		}
		check_in();
	}
}

static void loops(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for schedule(dynamic) reduction(+ : result)
		for (int i = 0; i < 100; i++)
			result += i;
#pragma omp single
#pragma omp taskloop num_tasks(8)
		for (int i = 0; i < 64; i++)
			count();
	}
	count();
}

static void untied(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
	for (int i = 0; i < 500; i++) {
#pragma omp task untied
		{
			quick();
#pragma omp taskyield
			quick();
#pragma omp taskwait
		}
	}
}

static void nested(void)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
	quick();
	count();
}

static void teams(void)
{
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
	quick();
	result = result > 0;
}

static void cancel(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
	for (int i = 0; i < 100; i++) {
#pragma omp task
		{
#pragma omp cancel taskgroup
		}
	}
	count();
}

static void *run_nested(void *unused)
{
	nested();
	return unused;
}

static void small_stack(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 << 10);
	if (!pthread_create(&thread, &attributes, run_nested, NULL))
		pthread_join(thread, NULL);
}

/* Long enough for libomp to split it. Its tasks outlive the one that it is in. */
static void long_taskloop(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp task
#pragma omp taskloop grainsize(1) nogroup
	for (int i = 0; i < 240; i++) {
#pragma omp task if (i % 2)
		count();
	}
}

static void cancellable(void)
{
#pragma omp parallel num_threads(3)
	{
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 10; i++) {
#pragma omp cancel for if (i == 5)
		}
#pragma omp cancel parallel if (result < 0)
#pragma omp for schedule(dynamic)
		for (int i = 0; i < 10; i++)
			count();
	}
}

static void forks(void)
{
	int status;

	nested();
	if (fork() == 0) {
		nested();
		exit(result != 10);
	}
	wait(&status);
	result += status;
}

static void forever(void)
{
#pragma omp parallel num_threads(2)
	{
		check_in();
#pragma omp single nowait
		{
			outlast(2);
			dprintf(STDOUT_FILENO, "running\n");
			for (;;) {
				quick();
#pragma omp taskwait
				usleep(1000);
			}
		}
	}
}

static void surroundings(void)
{
	char name[16];

	prctl(PR_GET_NAME, name);
	printf("%s %s %d\n", name, getenv("LD_PRELOAD"), omp_get_num_places());
}

int main(int argc, char **argv)
{
#define CASE(function)              \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { CASE(taskwait),	 CASE(taskgroup),	CASE(barrier),
		      CASE(regions),	 CASE(taskwait_depend), CASE(loops),
		      CASE(untied),	 CASE(nested),		CASE(teams),
		      CASE(cancel),	 CASE(forks),		CASE(forever),
		      CASE(small_stack), CASE(long_taskloop),	CASE(cancellable),
		      CASE(surroundings) };

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(cases[0]); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			printf("%ld\n", result);
			return 0;
		}
	}
	return 2;
}
