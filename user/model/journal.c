#include "model/journal.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/common.h"

#define FIRST_CAPACITY 2
/* Past this, journals go to the file rather than grow. */
#define MAX_ENTRIES_IN_MEMORY 131072
#define ALWAYS_ALLOWED_ENTRIES 8

/* A journal's pages form a list, and so do the unused ones. */
struct page_header {
	uint64_t next, count;
};

static int transfer(const struct spool *spool, bool writing, uint64_t page,
		    struct page_header *header, struct journal_entry *entries)
{
	uint64_t page_bytes = sizeof(*header) + spool->page_entries * sizeof(*entries);
	uint64_t count = writing ? header->count : spool->page_entries;
	struct iovec parts[] = { { header, sizeof(*header) },
				 { entries, entries ? count * sizeof(*entries) : 0 } };
	off_t offset = (off_t)((page - 1) * page_bytes);
	ssize_t done = (writing ? pwritev : preadv)(spool->fd, parts, 2, offset);

	if (done < 0)
		return -errno;
	if ((size_t)done < sizeof(*header) + (entries ? header->count * sizeof(*entries) : 0))
		return writing ? -ENOSPC : -EIO;
	return 0;
}

/* The file belongs to the caller, who could change it. */
static int read_page(const struct spool *spool, uint64_t page, struct page_header *header,
		     struct journal_entry *entries)
{
	int err;

	*header = (struct page_header){ 0 };
	err = transfer(spool, false, page, header, entries);
	return !err && (!header->count || header->count > spool->page_entries) ? -EIO : err;
}

static int take_page(struct spool *spool, uint64_t *page)
{
	struct page_header header = { 0 };
	int err;

	if (!spool->first_unused) {
		*page = ++spool->pages;
		return 0;
	}
	*page = spool->first_unused;
	err = transfer(spool, false, *page, &header, NULL);
	spool->first_unused = header.next;
	return err;
}

static int spill(struct spool *spool, struct journal *journal)
{
	struct page_header header = { .count = journal->count };
	int err = 0;

	if (spool->fd < 0)
		spool->fd = caller_open_scratch(spool->path);
	if (spool->fd < 0)
		return spool->fd;
	if (!journal->first_page) {
		err = take_page(spool, &journal->first_page);
		journal->next_page = journal->first_page;
	}
	if (!err)
		err = take_page(spool, &header.next);
	if (!err)
		err = transfer(spool, true, journal->next_page, &header, journal->entries);
	journal->next_page = header.next;
	journal->count = 0;
	return err;
}

bool journal_is_full(const struct spool *spool, const struct journal *journal)
{
	return journal->count == journal->capacity &&
	       (journal->count >= spool->page_entries ||
		(journal->count >= ALWAYS_ALLOWED_ENTRIES &&
		 spool->entries_in_memory >= MAX_ENTRIES_IN_MEMORY));
}

static int grow(struct spool *spool, struct journal *journal)
{
	uint32_t capacity = min_u64(max_u64(FIRST_CAPACITY, 2 * (uint64_t)journal->capacity),
				    spool->page_entries);
	void *entries = reallocarray(journal->entries, capacity, sizeof(*journal->entries));

	if (!entries)
		return -ENOMEM;
	spool->entries_in_memory += capacity - journal->capacity;
	journal->entries = entries;
	journal->capacity = capacity;
	return 0;
}

int journal_add(struct spool *spool, struct journal *journal, const struct journal_entry *entry)
{
	if (journal->count == journal->capacity) {
		int err = journal_is_full(spool, journal) ? spill(spool, journal) :
							    grow(spool, journal);

		if (err)
			return err;
	}
	journal->entries[journal->count++] = *entry;
	return 0;
}

int journal_visit(const struct spool *spool, const struct journal *journal, journal_visitor *visit,
		  void *context)
{
	struct journal_entry entries[JOURNAL_PAGE_ENTRIES];
	struct page_header header;

	for (uint64_t page = journal->first_page; page != journal->next_page; page = header.next) {
		int err = read_page(spool, page, &header, entries);

		if (err)
			return err;
		for (uint64_t i = 0; i < header.count; i++)
			visit(context, &entries[i]);
	}
	for (uint32_t i = 0; i < journal->count; i++)
		visit(context, &journal->entries[i]);
	return 0;
}

/* The pages from `first` to `last` are linked already. */
static int give_pages(struct spool *spool, uint64_t first, uint64_t last)
{
	struct page_header header = { .next = spool->first_unused };

	spool->first_unused = first;
	return transfer(spool, true, last, &header, NULL);
}

int journal_trim(struct spool *spool, struct journal *journal, uint64_t time_ns)
{
	struct journal_entry entries[JOURNAL_PAGE_ENTRIES];
	struct page_header header;
	int err = 0;

	while (!err && journal->first_page != journal->next_page) {
		uint64_t page = journal->first_page;

		err = read_page(spool, page, &header, entries);
		if (err || entries[header.count - 1].stop_ns > time_ns)
			break;
		journal->first_page = header.next;
		err = give_pages(spool, page, page);
	}
	return err;
}

int journal_drain(struct spool *spool, struct journal *journal, journal_visitor *visit,
		  void *context)
{
	int err = journal_visit(spool, journal, visit, context);

	if (!err && journal->first_page)
		err = give_pages(spool, journal->first_page, journal->next_page);
	spool->entries_in_memory -= journal->capacity;
	free(journal->entries);
	*journal = (struct journal){ 0 };
	return err;
}

void spool_close(struct spool *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
	free(spool->path);
}
