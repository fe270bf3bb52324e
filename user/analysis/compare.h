/* What changed between two runs, told apart from what a busy machine does to any run. */
#ifndef ANALYSIS_COMPARE_H
#define ANALYSIS_COMPARE_H

#include <stdio.h>

#include "analysis/stats.h"

/* What a comparison needs of one run, so that its profile can be freed before the next is read. */
struct digest_kind {
	enum profile_type type;
	char *name;
	struct kind_stats stats;
};

struct digest {
	VEC(struct digest_kind) kinds; /* by type, then name */
	uint64_t length_ns, lost;
	uint64_t outside_ns; /* of the critical path, in threads outside tasks */
	uint64_t delayed_ns; /* of the critical path, preempted or slow to start */
};

/* Reports its own errors. Call digest_free either way. */
int digest_load(struct digest *digest, const char *const *paths, size_t path_count);
void digest_free(struct digest *digest);

enum verdict {
	VERDICT_SAME,
	VERDICT_NOISY, /* it differs, but no more than interference could explain */
	/* The rest raise a flag. */
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_MORE,
	VERDICT_FEWER,
	VERDICT_NEW,
	VERDICT_GONE,
};

const char *verdict_name(enum verdict verdict);

static inline bool verdict_is_flag(enum verdict verdict)
{
	return verdict >= VERDICT_SLOWER;
}

/* A new kind is none in itself: it may be an old one renamed. */
static inline bool verdict_is_regression(enum verdict verdict)
{
	return verdict == VERDICT_SLOWER || verdict == VERDICT_MORE;
}

struct change {
	enum profile_type type;
	const char *name;
	const struct kind_stats *before, *after; /* all zero where the kind is absent */
	uint64_t before_ns, after_ns;		 /* the totals that are compared */
	enum verdict verdict;
};

struct comparison {
	const struct digest *before, *after;
	enum verdict run_verdict;
	VEC(struct change) changes; /* flagged ones first, then by the size of the change */
	size_t flags, regressions;  /* both count the run as well */
};

/* `threshold` is the least relative change that counts, such as 0.1. 0 or -ENOMEM, reported. */
int compare_runs(struct comparison *comparison, const struct digest *before,
		 const struct digest *after, double threshold);
void comparison_free(struct comparison *comparison);

/* compare_print.c */
int comparison_print_page(const struct comparison *comparison, FILE *out, bool all);
int comparison_print_data(const struct comparison *comparison, FILE *out, bool csv);

#endif
