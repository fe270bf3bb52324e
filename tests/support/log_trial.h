/* Helpers for the tests of log files. They abort on a failure. */
#ifndef SUPPORT_LOG_TRIAL_H
#define SUPPORT_LOG_TRIAL_H

#include "log/facts.h"
#include "support/tape.h"

/* For cmocka: a test or a group runs in a new folder, which is removed afterwards. */
int log_trial_enter(void **state);
int log_trial_leave(void **state);

struct log_trial {
	uint64_t seed;
	size_t steps;
	void (*flushed)(void *context, uint64_t now_ns); /* may be NULL */
	void *context;
};

/*
 * Puts a simulated run through the model, with a flush now and then and whenever the sink asks. A
 * failure of the sink is left in it.
 */
void log_trial_run(const struct log_trial *trial, struct log_sink *sink);

/* Reads a whole log into a new tape. `facts` may be NULL. */
void log_trial_load(struct tape *tape, const char *path, struct log_facts *facts);

#endif
