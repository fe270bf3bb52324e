#include "capture/drain.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/common.h"
#include "capture/clock.h"
#include "capture/ring.h"

/* A sweep reads every stage, so busy rings are drained more often than they are swept. */
#define IDLE_SWEEP_MS 20
#define BUSY_SWEEP_NS (4 * NS_PER_MS)

struct request {
	uint64_t forgotten; /* a process, or 0 */
	struct watched_block *watched;
	item_list items;
};

typedef VEC(struct request) request_list;

struct drain {
	const struct programs *programs;
	struct backlog *backlog;
	VEC(struct ring) rings;
	VEC(struct watched_block *) blocks;
	uint64_t direct_failures; /* when the threads' counters were last read */
	int poller, doorbell;
	pthread_t thread;

	pthread_mutex_t lock; /* for these two; never held while waiting */
	request_list requests;
	bool stopping;
};

/* With `wait`, until every item that was begun before this call has been moved. */
static void drain_rings(struct drain *drain, bool wait)
{
	const struct timespec pause = { .tv_nsec = 50 * NS_PER_US };

	for (size_t i = 0; i < drain->rings.count; i++)
		ring_note_end(&drain->rings.items[i]);
	for (;;) {
		bool done = true;

		for (size_t i = 0; i < drain->rings.count; i++)
			done &= ring_drain(&drain->rings.items[i], drain->backlog);
		if (done || !wait)
			return;
		nanosleep(&pause, NULL);
	}
}

/* A thread whose last events were lost sends no later number that would show the gap. */
static void read_direct_counts(struct drain *drain)
{
	uint64_t failures = __atomic_load_n(&drain->programs->failures->direct, __ATOMIC_ACQUIRE);
	struct direct_thread threads[256];
	uint64_t keys[ARRAY_SIZE(threads)];
	uint32_t batch;
	int err = 0;

	if (failures == drain->direct_failures)
		return;
	drain->direct_failures = failures;
	for (bool first = true; !err; first = false) {
		uint32_t count = ARRAY_SIZE(threads);
		struct item item = { .kind = ITEM_COUNTS, .bytes = sizeof(threads->fired) };

		err = bpf_map_lookup_batch(drain->programs->direct_threads, first ? NULL : &batch,
					   &batch, keys, threads, &count, NULL);
		item.time_ns = clock_ns(CLOCK_MONOTONIC);
		for (uint32_t i = 0; (!err || err == -ENOENT) && i < count; i++) {
			item.tid = threads[i].tid;
			item.process = threads[i].process;
			backlog_put(drain->backlog, &item, threads[i].fired);
		}
	}
}

static void sweep(struct drain *drain)
{
	struct clock_pair now = clock_read_pair();
	struct item marker = { .kind = ITEM_MARKER,
			       .bytes = sizeof(now.cycles),
			       .time_ns = now.ns };

	drain_rings(drain, true);
	for (size_t i = 0; i < drain->blocks.count; i++)
		snapshot_take(drain->blocks.items[i], false, drain->backlog);
	read_direct_counts(drain);
	backlog_put(drain->backlog, &marker, &now.cycles);
	backlog_flush(drain->backlog);
}

static void forget(struct drain *drain, uint64_t process)
{
	size_t kept = 0;

	for (size_t i = 0; i < drain->blocks.count; i++) {
		struct watched_block *watched = drain->blocks.items[i];

		if (watched->process == process) {
			snapshot_take(watched, true, drain->backlog);
			snapshot_forget(watched);
		} else {
			drain->blocks.items[kept++] = watched;
		}
	}
	drain->blocks.count = kept;
	read_direct_counts(drain);
}

static void carry_out(struct drain *drain, struct request *request)
{
	if (request->forgotten) {
		forget(drain, request->forgotten);
		/* The end of a trace is timed here: what is older belongs to it, and the rest not.
		 */
		if (request->items.count)
			((struct item *)request->items.items)->time_ns = clock_ns(CLOCK_MONOTONIC);
	}
	if (request->watched && VEC_PUSH(&drain->blocks, request->watched)) {
		/* Without its items, the order stage knows that this block's end is unknown. */
		snapshot_forget(request->watched);
		VEC_FREE(&request->items);
	}
	snapshot_put_items(&request->items, drain->backlog);
}

/* Returns whether to stop. */
static bool serve_requests(struct drain *drain)
{
	request_list requests;
	eventfd_t rung;
	bool stopping;

	pthread_mutex_lock(&drain->lock);
	requests = drain->requests;
	drain->requests = (request_list){ 0 };
	stopping = drain->stopping;
	if (requests.count)
		eventfd_read(drain->doorbell, &rung);
	pthread_mutex_unlock(&drain->lock);
	for (size_t i = 0; i < requests.count; i++)
		carry_out(drain, &requests.items[i]);
	VEC_FREE(&requests);
	return stopping;
}

static void wait_for_work(const struct drain *drain)
{
	struct epoll_event events[16];

	for (size_t i = 0; i < drain->rings.count; i++)
		if (ring_is_filling(&drain->rings.items[i]))
			return;
	epoll_wait(drain->poller, events, ARRAY_SIZE(events), IDLE_SWEEP_MS);
}

static void *run(void *argument)
{
	struct drain *drain = argument;
	uint64_t swept_ns = 0;

	backlog_hurry_this_thread();
	while (!serve_requests(drain)) {
		uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

		if (now_ns - swept_ns >= BUSY_SWEEP_NS) {
			swept_ns = now_ns;
			sweep(drain);
		} else {
			drain_rings(drain, false);
		}
		wait_for_work(drain);
	}
	sweep(drain);
	backlog_end(drain->backlog);
	return NULL;
}

static int submit(struct drain *drain, struct request request)
{
	int err;

	pthread_mutex_lock(&drain->lock);
	err = VEC_PUSH(&drain->requests, request);
	if (!err)
		eventfd_write(drain->doorbell, 1);
	pthread_mutex_unlock(&drain->lock);
	if (err && request.watched)
		snapshot_forget(request.watched);
	if (err)
		VEC_FREE(&request.items);
	return err;
}

int drain_watch(struct drain *drain, struct watched_block *watched, item_list *found)
{
	return submit(drain, (struct request){ .watched = watched, .items = *found });
}

int drain_forget(struct drain *drain, uint64_t process)
{
	return submit(drain, (struct request){ .forgotten = process });
}

int drain_put_facts(struct drain *drain, const struct target_facts *facts)
{
	struct request request = { .forgotten = facts->ended_ns ? facts->key : 0 };
	int err = item_append(&request.items,
			      (struct item){ .kind = ITEM_FACTS, .process = facts->key }, facts,
			      sizeof(*facts));

	return err ? err : submit(drain, request);
}

/* Edge-triggered: a ring counts as readable with one item in it, but we want only its wake-ups. */
static int listen_to(const struct drain *drain, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	return epoll_ctl(drain->poller, EPOLL_CTL_ADD, fd, &event) ? -errno : 0;
}

static int open_sources(struct drain *drain)
{
	const link_list *fds = &drain->programs->rings;
	int err;

	drain->poller = epoll_create1(EPOLL_CLOEXEC);
	drain->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (drain->poller < 0 || drain->doorbell < 0)
		return -errno;
	err = VEC_RESERVE(&drain->rings, fds->count);
	for (size_t i = 0; !err && i < fds->count; i++) {
		err = ring_map(&drain->rings.items[drain->rings.count++], fds->items[i]);
		if (!err)
			err = listen_to(drain, fds->items[i]);
	}
	return err ? err : listen_to(drain, drain->doorbell);
}

static void release(struct drain *drain)
{
	for (size_t i = 0; i < drain->rings.count; i++)
		ring_unmap(&drain->rings.items[i]);
	for (size_t i = 0; i < drain->blocks.count; i++)
		snapshot_forget(drain->blocks.items[i]);
	VEC_FREE(&drain->rings);
	VEC_FREE(&drain->blocks);
	if (drain->poller >= 0)
		close(drain->poller);
	if (drain->doorbell >= 0)
		close(drain->doorbell);
	free(drain);
}

int drain_start(struct drain **started, const struct programs *programs, struct backlog *backlog)
{
	struct drain *drain = malloc(sizeof(*drain));
	int err;

	*started = NULL;
	if (!drain)
		return -ENOMEM;
	*drain = (struct drain){ .programs = programs,
				 .backlog = backlog,
				 .lock = PTHREAD_MUTEX_INITIALIZER };
	err = open_sources(drain);
	if (!err)
		err = -pthread_create(&drain->thread, NULL, run, drain);
	if (err)
		release(drain);
	else
		*started = drain;
	return err;
}

void drain_stop(struct drain *drain)
{
	pthread_mutex_lock(&drain->lock);
	drain->stopping = true;
	eventfd_write(drain->doorbell, 1);
	pthread_mutex_unlock(&drain->lock);
	pthread_join(drain->thread, NULL);
	release(drain);
}
