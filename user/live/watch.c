#include "live/watch.h"

#include <errno.h>
#include <string.h>

#include "base/arith.h"
#include "base/common.h"
#include "base/diag.h"

#define SAMPLES_PER_INTERVAL 100U
#define SHORTEST_SAMPLE_NS NS_PER_MS
#define LONGEST_SAMPLE_NS (10 * NS_PER_MS)
#define SEARCH_PERIOD_NS NS_PER_S
#define SEARCHES_PER_LOOK 32U
#define INTERVALS_SHOWN_AFTER_EXIT 5U

static void drop_meter(struct live_meter *meter)
{
	live_meter_close(meter);
	free(meter);
}

static bool is_watched(const struct live_watch *watch, pid_t pid)
{
	for (size_t i = 0; i < watch->meters.count; i++)
		if (watch->meters.items[i]->target.process.pid == pid)
			return true;
	return false;
}

/* Takes over the target. */
static int add_meter(struct live_watch *watch, struct live_target *target)
{
	struct live_meter *meter = calloc(1, sizeof(*meter));

	if (!meter) {
		live_target_close(target);
		return -ENOMEM;
	}
	meter->target = *target;
	if (!live_meter_start(meter) && !VEC_PUSH(&watch->meters, meter))
		return 0;
	drop_meter(meter);
	return -ENOMEM;
}

static int compare_meters(const void *a, const void *b)
{
	return (*(struct live_meter *const *)a)->target.process.pid -
	       (*(struct live_meter *const *)b)->target.process.pid;
}

static int look_at(struct live_watch *watch, pid_t pid)
{
	struct live_target target;
	int refusal;

	if (is_watched(watch, pid))
		return 0;
	refusal = live_target_open(&target, pid);
	watch->refused |= refusal == -EACCES || refusal == -EPERM;
	if (!refusal)
		return add_meter(watch, &target);
	live_target_close(&target);
	return 0;
}

/* Reading mappings takes time, and a first probe mostly comes early, so old ones take turns. */
static bool is_due(pid_t pid, uint64_t age)
{
	return age <= SEARCHES_PER_LOOK ? !(age & (age - 1)) :
					  (age + (uint64_t)pid) % SEARCHES_PER_LOOK == 0;
}

static int search(struct live_watch *watch)
{
	struct idmap ages = { 0 };
	pid_list pids = { 0 };
	int err = process_list_all(&pids);

	for (size_t i = 0; !err && i < pids.count; i++) {
		const struct idmap_entry *known = idmap_find(&watch->ages, (uint64_t)pids.items[i]);
		struct idmap_entry *age = idmap_insert(&ages, (uint64_t)pids.items[i]);

		if (!age) {
			err = -ENOMEM;
			break;
		}
		age->value = known ? known->value + 1 : 1;
		if (is_due(pids.items[i], age->value))
			err = look_at(watch, pids.items[i]);
		if (!watch->ages.count)
			age->value +=
				(clock_ns(CLOCK_BOOTTIME) - process_started_ns(pids.items[i])) /
				SEARCH_PERIOD_NS;
	}
	VEC_FREE(&pids);
	idmap_free(&watch->ages);
	watch->ages = ages;
	VEC_SORT(&watch->meters, compare_meters);
	watch->search_due_ns = clock_ns(CLOCK_MONOTONIC) + SEARCH_PERIOD_NS;
	return err;
}

static int report(int err)
{
	return err < 0 ? DIAG_FAIL(-err, "cannot watch the processes: %s", strerror(-err)) : err;
}

int live_watch_open(struct live_watch *watch, const uint64_t *pids, size_t count,
		    uint64_t interval_ns)
{
	int err = 0;

	*watch = (struct live_watch){ .everything = !count, .interval_ns = interval_ns };
	for (size_t i = 0; !err && i < count; i++) {
		struct live_target target;

		err = live_target_open_or_explain(&target, pids[i]);
		if (err || is_watched(watch, target.process.pid))
			live_target_close(&target);
		else
			err = report(add_meter(watch, &target));
	}
	if (!count)
		err = report(search(watch));
	VEC_SORT(&watch->meters, compare_meters);
	watch->dice = watch->sample_due_ns = clock_ns(CLOCK_MONOTONIC);
	watch->read_due_ns = watch->sample_due_ns + interval_ns;
	return err;
}

/* Uneven, or samples would fall in step with a program that has a period of its own. */
static uint64_t next_gap_ns(struct live_watch *watch)
{
	uint64_t mean_ns =
		min_u64(max_u64(watch->interval_ns / SAMPLES_PER_INTERVAL, SHORTEST_SAMPLE_NS),
			LONGEST_SAMPLE_NS);

	watch->dice = watch->dice * UINT64_C(6364136223846793005) + 1;
	return watch->meters.count ? mean_ns / 2 + (watch->dice >> 32) % mean_ns :
				     watch->interval_ns;
}

static int read_meters(struct live_watch *watch)
{
	size_t kept = 0;
	int err = 0;

	for (size_t i = 0; i < watch->meters.count; i++) {
		struct live_meter *meter = watch->meters.items[i];

		err = err ?: live_meter_read(meter);
		if (watch->everything && (!meter->target.blocks.count ||
					  meter->intervals_since_exit > INTERVALS_SHOWN_AFTER_EXIT))
			drop_meter(meter);
		else
			watch->meters.items[kept++] = meter;
	}
	watch->meters.count = kept;
	return err;
}

int live_watch_step(struct live_watch *watch)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	bool ended = now_ns >= watch->read_due_ns;
	bool search_is_due = watch->everything && now_ns >= watch->search_due_ns;
	int err = 0;

	/* Not as an interval ends, so that what is reported has been measured; but put off once. */
	if (search_is_due && (!ended || watch->search_put_off)) {
		watch->search_put_off = false;
		watch->sample_due_ns = now_ns;
		return report(search(watch));
	}
	watch->search_put_off = search_is_due;
	if (!ended && now_ns < watch->sample_due_ns)
		return 0;
	if (ended) {
		watch->read_due_ns += watch->interval_ns;
		if (watch->read_due_ns < now_ns + watch->interval_ns / 2)
			watch->read_due_ns = now_ns + watch->interval_ns;
		err = read_meters(watch);
		watch->sample_due_ns = now_ns + next_gap_ns(watch);
		return report(err ?: 1);
	}
	for (size_t i = 0; !err && i < watch->meters.count; i++)
		err = live_meter_sample(watch->meters.items[i]);
	watch->sample_due_ns = now_ns + next_gap_ns(watch);
	return report(err);
}

void live_watch_hurry(struct live_watch *watch, uint64_t ns)
{
	watch->read_due_ns = min_u64(watch->read_due_ns, clock_ns(CLOCK_MONOTONIC) + ns);
}

struct timespec live_watch_pause(const struct live_watch *watch)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t due_ns = min_u64(watch->sample_due_ns, watch->read_due_ns);
	uint64_t ns =
		excess(watch->everything ? min_u64(due_ns, watch->search_due_ns) : due_ns, now_ns);

	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

bool live_watch_is_over(const struct live_watch *watch)
{
	for (size_t i = 0; i < watch->meters.count; i++)
		if (!watch->meters.items[i]->target.exited)
			return false;
	return !watch->everything;
}

void live_watch_close(struct live_watch *watch)
{
	for (size_t i = 0; i < watch->meters.count; i++)
		drop_meter(watch->meters.items[i]);
	VEC_FREE(&watch->meters);
	idmap_free(&watch->ages);
}
