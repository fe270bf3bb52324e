/* Exact percentiles, by nearest rank, in linear time. */
#ifndef ANALYSIS_PERCENTILES_H
#define ANALYSIS_PERCENTILES_H

#include <stddef.h>
#include <stdint.h>

struct percentiles {
	uint64_t min, p25, p50, p75, p90, p99, max;
};

/* Reorders the values, which must be below UINT64_MAX. All zero if there are none. */
struct percentiles percentiles_of(uint64_t *values, size_t count);

#endif
