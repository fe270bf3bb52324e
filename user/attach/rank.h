/* A process's place in an MPI or Slurm job. */
#ifndef ATTACH_RANK_H
#define ATTACH_RANK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct rank {
	bool known;
	uint32_t number;
	uint32_t count; /* 0 if the launcher does not say */
};

/* From the environment with which it was started. */
struct rank rank_of(pid_t reader);
struct rank rank_own(void);

/*
 * The wall-clock time at which the launcher above this process started, to a millisecond, which
 * every rank on a host finds alike. 0 if this process is no rank.
 */
uint64_t rank_common_origin_ns(void);

#endif
