#include "capture/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"
#include "capture/items.h"

struct buffer {
	struct buffer *next_free;
	uint64_t spilled_before; /* this many spilled buffers come before this one */
	/* From here on, it is also the layout in the scratch file. */
	uint64_t used;
	char bytes[BACKLOG_BUFFER_BYTES];
};

/* One writer and one reader. It has room for every buffer, so it is never full. */
struct queue {
	struct buffer **entries;
	size_t capacity;
	_Atomic size_t pushed, popped;
	sem_t ready;
};

struct backlog {
	struct backlog_settings settings;
	size_t buffer_limit, buffer_count;
	/* A stack, so that few buffers are ever touched. Only the drain pops, which rules out ABA.
	 */
	struct buffer *_Atomic free_buffers;
	sem_t freed;
	struct buffer *filling;
	struct queue to_spiller, to_reader;
	pthread_t spiller;
	bool spiller_runs, spill_failed;
	int spill_fd;
	_Atomic uint64_t spill_written, spill_read; /* offsets */
	_Atomic uint64_t spilled_count;
	uint64_t unspilled_count;
	struct buffer *taken;
	struct buffer unspilled;
};

void backlog_hurry_this_thread(void)
{
	const int niceness = -10;

	/* Without the right to do so, it only runs as any other. */
	setpriority(PRIO_PROCESS, (id_t)gettid(), niceness);
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) && errno == EINTR)
		;
}

static void queue_push(struct queue *queue, struct buffer *buffer)
{
	queue->entries[queue->pushed % queue->capacity] = buffer;
	queue->pushed++;
	sem_post(&queue->ready);
}

static struct buffer *queue_peek(const struct queue *queue)
{
	return queue->pushed == queue->popped ? NULL :
						queue->entries[queue->popped % queue->capacity];
}

static void give_back(struct backlog *backlog, struct buffer *buffer)
{
	buffer->next_free = backlog->free_buffers;
	while (!atomic_compare_exchange_weak(&backlog->free_buffers, &buffer->next_free, buffer))
		;
	sem_post(&backlog->freed);
}

static struct buffer *get_buffer(struct backlog *backlog)
{
	struct buffer *buffer;

	if (sem_trywait(&backlog->freed)) {
		buffer = backlog->buffer_count < backlog->buffer_limit ? malloc(sizeof(*buffer)) :
									 NULL;
		if (buffer) {
			backlog->buffer_count++;
			return buffer;
		}
		wait_for(&backlog->freed);
	}
	buffer = backlog->free_buffers;
	while (!atomic_compare_exchange_weak(&backlog->free_buffers, &buffer, buffer->next_free))
		;
	return buffer;
}

void backlog_flush(struct backlog *backlog)
{
	if (!backlog->filling || !backlog->filling->used)
		return;
	queue_push(&backlog->to_spiller, backlog->filling);
	backlog->filling = NULL;
}

void backlog_put(struct backlog *backlog, const struct item *item, const void *payload)
{
	struct buffer *buffer = backlog->filling;

	if (!buffer || buffer->used + item_bytes(item) > sizeof(buffer->bytes)) {
		backlog_flush(backlog);
		buffer = backlog->filling = get_buffer(backlog);
		buffer->used = 0;
	}
	memcpy(buffer->bytes + buffer->used, item, sizeof(*item));
	memcpy(buffer->bytes + buffer->used + sizeof(*item), payload, item->bytes);
	buffer->used += item_bytes(item);
}

/* A wake-up with nothing behind it is the end. */
void backlog_end(struct backlog *backlog)
{
	backlog_flush(backlog);
	sem_post(&backlog->to_spiller.ready);
}

uint64_t backlog_spilled_bytes(const struct backlog *backlog)
{
	uint64_t read = backlog->spill_read;

	return backlog->spill_written - read;
}

static int open_spill(struct backlog *backlog)
{
	struct statvfs disk;

	backlog->spill_fd = caller_open_scratch(backlog->settings.spill_path);
	/* The log itself must still fit. */
	if (backlog->spill_fd >= 0 && !fstatvfs(backlog->spill_fd, &disk))
		backlog->settings.spill_bytes =
			min_u64(backlog->settings.spill_bytes, disk.f_bavail * disk.f_frsize / 2);
	return backlog->spill_fd < 0 ? backlog->spill_fd : 0;
}

static bool spill(struct backlog *backlog, const struct buffer *buffer)
{
	size_t bytes = sizeof(buffer->used) + buffer->used;
	int err = 0;

	if (backlog->spill_failed || !backlog->settings.spill_bytes)
		return false;
	if (backlog->spill_fd < 0)
		err = open_spill(backlog);
	if (!err && backlog_spilled_bytes(backlog) + bytes > backlog->settings.spill_bytes)
		return false;
	errno = ENOSPC;
	if (!err && pwrite(backlog->spill_fd, &buffer->used, bytes,
			   (off_t)backlog->spill_written) != (ssize_t)bytes)
		err = -errno;
	if (err) {
		diag_warn("cannot spill a burst of events beside %s: %s; raise --footprint if "
			  "events are lost",
			  backlog->settings.spill_path, strerror(-err));
		backlog->spill_failed = true;
		return false;
	}
	backlog->spill_written += bytes;
	backlog->spilled_count++;
	return true;
}

static void *run_spiller(void *argument)
{
	struct backlog *backlog = argument;
	struct queue *onward = &backlog->to_reader;
	/* The rest keeps the drain going while a write to the disk stalls. */
	size_t most_waiting = backlog->buffer_limit / 2;

	backlog_hurry_this_thread();
	for (;;) {
		struct buffer *buffer;

		wait_for(&backlog->to_spiller.ready);
		buffer = queue_peek(&backlog->to_spiller);
		if (!buffer)
			break;
		backlog->to_spiller.popped++;
		if (onward->pushed - onward->popped >= most_waiting && spill(backlog, buffer)) {
			give_back(backlog, buffer);
			sem_post(&onward->ready);
		} else {
			buffer->spilled_before = backlog->spilled_count;
			queue_push(onward, buffer);
		}
	}
	sem_post(&onward->ready);
	return NULL;
}

static long unspill(struct backlog *backlog)
{
	struct buffer *buffer = &backlog->unspilled;
	off_t at = (off_t)backlog->spill_read;
	size_t bytes = min_u64(sizeof(buffer->used) + sizeof(buffer->bytes),
			       backlog_spilled_bytes(backlog));
	ssize_t got = pread(backlog->spill_fd, &buffer->used, bytes, at);

	/* The file belongs to the caller, who might have got hold of it. */
	if (got < (ssize_t)sizeof(buffer->used) || !buffer->used || buffer->used % 8 ||
	    buffer->used > (size_t)got - sizeof(buffer->used))
		return got < 0 ? -errno : -EIO;
	bytes = sizeof(buffer->used) + buffer->used;
	backlog->spill_read += bytes;
	/* From an earlier boundary, so that no block survives between two holes. */
	fallocate(backlog->spill_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		  at & ~(off_t)0xfffff, (at & 0xfffff) + (off_t)bytes);
	return (long)buffer->used;
}

long backlog_take(struct backlog *backlog, const void **items)
{
	struct buffer *next;
	uint64_t spilled;

	if (backlog->taken)
		give_back(backlog, backlog->taken);
	backlog->taken = NULL;
	wait_for(&backlog->to_reader.ready);
	/* In this order, or a buffer queued in between could be overtaken. */
	spilled = backlog->spilled_count;
	next = queue_peek(&backlog->to_reader);
	if (backlog->unspilled_count < (next ? next->spilled_before : spilled)) {
		backlog->unspilled_count++;
		*items = backlog->unspilled.bytes;
		return unspill(backlog);
	}
	if (!next)
		return 0;
	backlog->to_reader.popped++;
	backlog->taken = next;
	*items = next->bytes;
	return (long)next->used;
}

static int queue_open(struct queue *queue, size_t capacity)
{
	sem_init(&queue->ready, 0, 0);
	queue->capacity = capacity;
	queue->entries = calloc(capacity, sizeof(void *));
	return queue->entries ? 0 : -ENOMEM;
}

int backlog_open(struct backlog **opened, const struct backlog_settings *settings)
{
	struct backlog *backlog = calloc(1, sizeof(*backlog));
	int err;

	*opened = NULL;
	if (!backlog)
		return -ENOMEM;
	backlog->settings = *settings;
	backlog->spill_fd = -1;
	backlog->buffer_limit =
		max_u64(settings->footprint_bytes, BACKLOG_MIN_FOOTPRINT) / BACKLOG_BUFFER_BYTES;
	sem_init(&backlog->freed, 0, 0);
	/* One buffer from the start, so that running out of memory later only means waiting. */
	backlog->filling = calloc(1, sizeof(*backlog->filling));
	backlog->buffer_count = 1;
	err = backlog->filling ? queue_open(&backlog->to_spiller, backlog->buffer_limit) : -ENOMEM;
	if (!err)
		err = queue_open(&backlog->to_reader, backlog->buffer_limit);
	if (!err)
		err = -pthread_create(&backlog->spiller, NULL, run_spiller, backlog);
	backlog->spiller_runs = !err;
	if (err)
		backlog_close(backlog);
	else
		*opened = backlog;
	return err;
}

void backlog_close(struct backlog *backlog)
{
	if (!backlog)
		return;
	if (backlog->spiller_runs)
		pthread_join(backlog->spiller, NULL);
	while (!sem_trywait(&backlog->freed)) {
		struct buffer *buffer = backlog->free_buffers;

		backlog->free_buffers = buffer->next_free;
		free(buffer);
	}
	if (backlog->spill_fd >= 0)
		close(backlog->spill_fd);
	free(backlog->filling);
	free(backlog->to_spiller.entries);
	free(backlog->to_reader.entries);
	free(backlog);
}
