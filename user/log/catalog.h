/* The descriptions so far, with which each piece of a long trace starts. All zero is empty. */
#ifndef LOG_CATALOG_H
#define LOG_CATALOG_H

#include "base/idmap.h"
#include "log/facts.h"
#include "log/tape.h"

struct log_catalog {
	struct log_tape lasting;
	struct idmap contents; /* of `lasting` */
	/* A program may make up names for ever. Those that a marker has forgotten are dropped. */
	struct log_tape old_names, names;
	struct log_facts facts;
	bool has_facts;
};

/* Takes any record, and keeps those that it needs. Returns 0 or -ENOMEM, reported. */
int log_catalog_add(struct log_catalog *catalog, const struct log_record *record);
/* Returns the sink's error. */
int log_catalog_play(const struct log_catalog *catalog, struct log_sink *sink);
void log_catalog_free(struct log_catalog *catalog);

/* Adds a hash of the record to `seen`. Returns 1 if it is new, 0 if not, or -ENOMEM, reported. */
int log_first_sight(struct idmap *seen, const struct log_record *record);

#endif
