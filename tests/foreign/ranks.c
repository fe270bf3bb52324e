/* An MPI program in which rank R runs 10 * (R + 1) tasks, all after one barrier. */
#include <mpi.h>
#include <unistd.h>

#include "proftrace.h"

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	proftrace_task_kind(1, "before");
	proftrace_task_kind(2, "after");
	proftrace_task_begin(1, 1, 0);
	usleep(20000 * (unsigned int)rank);
	proftrace_task_end(1);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int i = 0; i < 10 * (rank + 1); i++) {
		proftrace_task_begin(2, 2, 0);
		proftrace_task_end(2);
	}
	MPI_Finalize();
	return 0;
}
