/* Everything that `report` says about a profile, before it is put into words or keys. */
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include <stdio.h>

#include "analysis/blame.h"
#include "analysis/idle.h"
#include "analysis/stats.h"

struct finding {
	enum cause cause;
	uint64_t ns;
	const char *subject; /* the kind, process or processor most to blame, or "" */
	char text[512];	     /* safe for a terminal */
};

struct what_if {
	const char *kind; /* as the profile spells it */
	double factor;
};

struct report {
	const struct profile *profile;
	uint64_t length_ns, work_ns, span_ns;
	bool has_counts;
	uint64_t fired, written, lost;
	uint64_t task_count, task_ns, clipped;

	struct stats stats;
	struct schedule schedule;
	struct worker_time *workers; /* as schedule.workers */
	struct blame blame;
	/* Indices of kinds, backtraces and rows, the most time first; of memories, by peak. */
	uint32_t *kind_order, *backtrace_order, *channel_order, *memory_order;

	struct finding findings[CAUSE_COUNT]; /* largest first */
	size_t finding_count;

	const struct what_if *what_ifs;
	size_t what_if_count;
	uint64_t predicted_ns, rebalanced_ns;
};

/* These report their own errors. Call report_free either way. */
int report_build(struct report *report, const struct profile *profile, bool progress);
/* Respells each kind as the profile has it, and keeps a pointer to `changes`. */
int report_predict(struct report *report, struct what_if *changes, size_t count);
void report_free(struct report *report);

/* Whether enough of the critical path is known for the span to mean something. */
bool report_trusts_span(const struct report *report);

/* findings.c */
void report_find(struct report *report);

/* report_page.c. Without `all`, long tables show their largest rows. */
int report_print_page(const struct report *report, FILE *out, bool all);

/* report_data.c. Returns -ENOENT, reported, if there is no such table. NULL means JSON. */
int report_print_data(const struct report *report, FILE *out, const char *csv_table);

#endif
