/* What the start of a log says about its place among the logs that are named with it. */
#ifndef LOG_IDENTITY_H
#define LOG_IDENTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct log_identity {
	bool has_node;
	bool is_piece; /* of a rotated trace, or a flight recorder's save */
	uint32_t node;
	int64_t zero_time_ns;
};

/*
 * What is not found is 0. That includes whatever follows any damage, and all of a pipe, which can
 * be read only once. Returns 0 or a negative errno, reported.
 */
int log_identify(struct log_identity *identity, const char *path);

/* Finds two logs of one node, which use the same ids for different things. */
bool log_find_twins(const struct log_identity *logs, size_t count, size_t *first, size_t *second);

/* Whether these are pieces that cannot be read as one run, so that each stands alone. */
bool log_are_lone_pieces(const struct log_identity *logs, size_t count);

#endif
