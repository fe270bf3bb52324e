/*
 * A filter that makes a whole log out of part of one. It clips records to a window, drops those
 * whose owner is missing, and ends with marked stand-ins for whatever the rest still refers to.
 *
 * Our own model's records can be mended in one pass, tails and all. Any other source is first
 * passed through a survey, file by file, which learns what the files hold between them.
 */
#ifndef LOG_MEND_H
#define LOG_MEND_H

#include "log/sink.h"

struct log_survey;

struct log_mend_options {
	bool window;
	uint64_t from_ns,
		to_ns; /* for a window; `to_ns` is the first time outside it, or LOG_NONE */
	bool ours;     /* as in the source's header */
	/* A transfer reported after the previous piece was closed is in no other, so it stays as it
	 * is. */
	bool keeps_late_transfers;
	/* Records may be missing anywhere. This says which, or is "", for the log's facts; or NULL.
	 */
	const char *missing;
	uint64_t piece;		   /* for the log's facts */
	struct log_survey *survey; /* NULL for one pass */
	size_t file;		   /* its place among the files of the survey */
};

/* Takes over `next`, also on failure. Returns 0 or -ENOMEM, reported. */
int log_mend_open(struct log_sink **sink, struct log_sink *next,
		  const struct log_mend_options *options);

/* The next tail is the last. What it cuts short goes on elsewhere, and is marked as clipped. */
void log_mend_last_tail(struct log_sink *sink);

/* What mending has done to the files of a survey. */
struct log_survey_totals {
	uint64_t items,
		last_ns;  /* tasks, transfers and instances that are kept; the source's end */
	uint64_t dropped; /* records in the window that had nothing left to belong to */
	uint64_t invented_tasks, invented_instances, invented_names;
	bool lacks_arrivals; /* more were needed than may be invented */
};

/* NULL if memory ran out. */
struct log_survey *log_survey_new(void);
void log_survey_free(struct log_survey *survey);
/* A sink that takes one file into options->survey. */
int log_survey_open(struct log_sink **sink, const struct log_mend_options *options);
/* Call after all files. While it returns true, pass them through once more. */
bool log_survey_again(struct log_survey *survey, size_t files);
const struct log_survey_totals *log_survey_totals(const struct log_survey *survey);

#endif
