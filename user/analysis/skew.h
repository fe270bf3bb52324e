/* Corrections to the nodes' clocks under which no effect comes before its cause. */
#ifndef ANALYSIS_SKEW_H
#define ANALYSIS_SKEW_H

#include <stddef.h>
#include <stdint.h>

/* The clock of `to` needs a correction at least `lead_ns` larger than that of `from`. */
struct skew_edge {
	uint32_t from, to;
	int64_t lead_ns;
};

struct skew_clock {
	int64_t correction_ns;
	uint64_t error_ns; /* how far the true correction can be; UINT64_MAX if there is no bound */
};

/*
 * Fills one clock for each node, measured against node `reference`. Leads must be smaller than
 * 2^58 either way. Returns 0, -ENOMEM, or -EDOM if no constant corrections satisfy all edges.
 */
int skew_solve(const struct skew_edge *edges, size_t edge_count, struct skew_clock *clocks,
	       size_t node_count, uint32_t reference);

#endif
