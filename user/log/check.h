/* Tests the logs of one run against every rule that Legion Prof relies on; see docs/log-format.md.
 */
#ifndef LOG_CHECK_H
#define LOG_CHECK_H

#include <stdio.h>

#include "log/sink.h"

/* Rules 1 to 29 go by their numbers. */
enum log_rule {
	LOG_RULE_FORMAT, /* a value that cannot be parsed, or is not in its enumeration */
	LOG_RULE_NO_EDGE = 30,
	LOG_RULE_CYCLE,
	LOG_RULE_COUNT,
};

struct log_checker;

/* The first few faults against each rule go to `out`, which may be NULL. NULL if memory ran out. */
struct log_checker *log_checker_new(FILE *out);
void log_checker_free(struct log_checker *checker);

/*
 * A sink for the next file, which must be closed before another is asked for. It checks the body
 * with the last tail. NULL, reported, on failure.
 */
struct log_sink *log_checker_sink(struct log_checker *checker, const char *name);

/* Applies the rules that span all files. Returns the number of faults, or a negative errno. */
int64_t log_checker_finish(struct log_checker *checker);

/* Hears of every fault that is one record's. Files count from 0 and records from 1. */
struct log_fault_listener {
	void (*fault)(struct log_fault_listener *listener, size_t file, uint64_t record,
		      unsigned int rule);
	uint64_t record; /* kept by the listener: the number to use for records that are put now */
};

void log_checker_listen(struct log_checker *checker, struct log_fault_listener *listener);

#endif
