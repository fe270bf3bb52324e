/* A sink that keeps a log in memory, so that tests can look at it after any tail. */
#ifndef SUPPORT_TAPE_H
#define SUPPORT_TAPE_H

#include "base/vec.h"
#include "log/sink.h"

struct tape {
	struct log_sink sink;
	VEC(struct log_record) body, tail;
	VEC(char *) strings;
	bool in_tail;
};

/* These abort if memory runs out. */
void tape_init(struct tape *tape);
void tape_free(struct tape *tape);

/* The body's records and then the tail's; NULL past the end. */
const struct log_record *tape_record(const struct tape *tape, size_t index);
size_t tape_count(const struct tape *tape, enum log_type type);
/* Checks the tapes as the logs of one run, and prints their faults. Returns how many. */
int64_t tape_faults(const struct tape *tapes, size_t count);
int tape_save(const struct tape *tape, const char *path);

#endif
