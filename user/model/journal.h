/*
 * The waits and calls of an open task. They must follow the task's own record, which is written
 * at its end, so those of a long task go to a scratch file.
 */
#ifndef MODEL_JOURNAL_H
#define MODEL_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

struct journal_entry {
	uint64_t start_ns, stop_ns;
	uint64_t event; /* what a wait was for; 0 in a call */
	uint64_t name;	/* a wait's backtrace or 0; a call's provenance */
	uint64_t ready_ns;
};

/* Shared by the journals of a model. Set `path`, `fd` to -1 and `page_entries`; zero the rest. */
struct spool {
	char *path;
	int fd;
	uint32_t page_entries;
	uint64_t pages, first_unused; /* pages count from 1 */
	uint64_t entries_in_memory;
};

/* All zero is empty. */
struct journal {
	struct journal_entry *entries; /* those after the spooled ones */
	uint32_t count, capacity;
	uint64_t first_page, next_page;
};

#define JOURNAL_PAGE_ENTRIES 256

typedef void journal_visitor(void *context, const struct journal_entry *entry);

/* Whether the next entry would send those in memory to the file. */
bool journal_is_full(const struct spool *spool, const struct journal *journal);
/* These return 0 or a negative errno. */
int journal_add(struct spool *spool, struct journal *journal, const struct journal_entry *entry);
/* In order, which is that of their stops. */
int journal_visit(const struct spool *spool, const struct journal *journal, journal_visitor *visit,
		  void *context);
/* Drops the spooled pages whose entries had all stopped by `time_ns`. */
int journal_trim(struct spool *spool, struct journal *journal, uint64_t time_ns);
/* Visits every entry, and empties the journal. */
int journal_drain(struct spool *spool, struct journal *journal, journal_visitor *visit,
		  void *context);
void spool_close(struct spool *spool);

#endif
