/* Counts, totals and percentiles: what can be said without following a dependency. */
#ifndef ANALYSIS_STATS_H
#define ANALYSIS_STATS_H

#include "analysis/percentiles.h"
#include "analysis/profile.h"
#include "base/arith.h"

struct kind_stats {
	uint64_t count, running_ns, waiting_ns;
	/* Those that were not measured whole. Totals include them; percentiles do not. */
	uint64_t clipped, clipped_ns;
	uint64_t queued_ns, preempted_ns, blocked_ns;
	uint64_t self_ns; /* without the calls inside; for an item, also without waits and stalls */
	uint64_t bytes;
	struct percentiles running, queued;
};

struct memory_stats {
	uint64_t instances, peak_bytes, peak_at, live_bytes;
};

/* The copies or fills of a row, or the waits that came from one backtrace. */
struct tally {
	uint64_t count, total_ns, max_ns;
	uint64_t bytes, timed_bytes, timed_ns; /* timed: of those that were measured whole */
	uint32_t longest_item;
};

/* In bytes a second; 0 if no copy or fill was timed. */
static inline uint64_t tally_bandwidth(const struct tally *tally)
{
	double rate = 1e9 * ratio(tally->timed_bytes, tally->timed_ns);

	return rate < 0x1p63 ? (uint64_t)rate : INT64_MAX;
}

/* Each array has the same indices as its counterpart in the profile. */
struct stats {
	struct kind_stats *kinds;
	struct memory_stats *memories;
	struct tally *channels, *backtraces;
};

enum stats_flag {
	STATS_WITHOUT_PREEMPTION = 1, /* take time preempted out of running times */
};

/* Returns 0 or -ENOMEM. Call stats_free either way. */
int stats_compute(struct stats *stats, const struct profile *profile, unsigned int flags);
void stats_free(struct stats *stats);

/* Calls `visit` for each part of an item's time off the CPU that lies between two times. */
typedef void stall_visitor(void *context, uint32_t kind, uint64_t ns);
void stats_visit_stalls(const struct profile *profile, uint32_t item, uint64_t from, uint64_t to,
			stall_visitor *visit, void *context);

#endif
