#include "analysis/stats.h"

#include <errno.h>

#include "base/arith.h"
#include "base/common.h"
#include "base/huge.h"

void stats_visit_stalls(const struct profile *profile, uint32_t item, uint64_t from, uint64_t to,
			stall_visitor *visit, void *context)
{
	size_t count;
	const struct profile_call *stalls = profile_stalls(profile, item, &count);

	for (size_t i = COUNT_WHILE(k, count, stalls[k].stop <= from);
	     i < count && stalls[i].start < to; i++)
		visit(context, stalls[i].kind,
		      min_u64(stalls[i].stop, to) - max_u64(stalls[i].start, from));
}

struct item_times {
	const struct profile *profile;
	struct stats *stats;
	uint64_t waiting_ns, preempted_ns, blocked_ns;
};

static void count_stall(void *context, uint32_t kind, uint64_t ns)
{
	struct item_times *times = context;

	times->stats->kinds[kind].count++;
	add_capped(&times->stats->kinds[kind].running_ns, ns);
	if (times->profile->kinds.items[kind].type == PROFILE_PREEMPTED)
		times->preempted_ns += ns;
	else
		times->blocked_ns += ns;
}

static void count_in(struct tally *tally, uint32_t item, uint64_t ns)
{
	add_capped(&tally->total_ns, ns);
	if (!tally->count++ || ns > tally->max_ns) {
		tally->max_ns = ns;
		tally->longest_item = item;
	}
}

/* A thread sleeps during its task's wait as well, so only stalls between the waits count. */
static void count_pauses(struct item_times *times, uint32_t item)
{
	const struct profile *profile = times->profile;
	uint64_t from = profile->items.items[item].start;
	size_t count;
	const struct profile_wait *waits = profile_waits(profile, item, &count);

	for (size_t i = 0; i < count; i++) {
		stats_visit_stalls(profile, item, from, waits[i].start, count_stall, times);
		from = waits[i].stop;
		times->waiting_ns += waits[i].stop - waits[i].start;
		if (waits[i].backtrace != PROFILE_NONE)
			count_in(&times->stats->backtraces[waits[i].backtrace], item,
				 waits[i].stop - waits[i].start);
	}
	stats_visit_stalls(profile, item, from, profile->items.items[item].stop, count_stall,
			   times);
}

/* The time in which an item was in a wait, a stall or one of `calls`, which may all overlap. */
static uint64_t covered_ns(const struct profile *profile, uint32_t item,
			   const struct profile_call *calls, size_t call_count)
{
	size_t wait_count;
	size_t stall_count;
	const struct profile_wait *waits = profile_waits(profile, item, &wait_count);
	const struct profile_call *stalls = profile_stalls(profile, item, &stall_count);
	uint64_t until = profile->items.items[item].start;
	uint64_t sum = 0;

	for (size_t w = 0, s = 0, c = 0; w < wait_count || s < stall_count || c < call_count;) {
		uint64_t wait_start = w < wait_count ? waits[w].start : UINT64_MAX;
		uint64_t stall_start = s < stall_count ? stalls[s].start : UINT64_MAX;
		uint64_t start = min_u64(min_u64(wait_start, stall_start),
					 c < call_count ? calls[c].start : UINT64_MAX);
		uint64_t stop = start == wait_start  ? waits[w++].stop :
				start == stall_start ? stalls[s++].stop :
						       calls[c++].stop;

		stop = min_u64(stop, profile->items.items[item].stop);
		sum += excess(stop, max_u64(start, until));
		until = max_u64(until, stop);
	}
	return sum;
}

/* One value for each measured item or call, grouped by kind. */
struct samples {
	uint64_t *values;
	size_t *first, *next;
};

static void count_one(struct stats *stats, struct samples *samples, uint32_t kind,
		      unsigned int flags, uint64_t ns)
{
	stats->kinds[kind].count++;
	add_capped(&stats->kinds[kind].running_ns, ns);
	if (flags & PROFILE_NOT_MEASURED) {
		stats->kinds[kind].clipped++;
		add_capped(&stats->kinds[kind].clipped_ns, ns);
	} else {
		samples->values[samples->next[kind]++] = ns;
	}
}

static void count_items(struct stats *stats, const struct profile *profile, struct samples *samples,
			unsigned int flags)
{
	const struct profile_call *calls = profile->calls.items;

	for (uint32_t i = 0, next_call = 0; i < profile->items.count; i++) {
		const struct profile_item *item = &profile->items.items[i];
		uint32_t first_call = next_call;
		uint64_t self_ns = item->stop - item->start;
		struct kind_stats *kind = &stats->kinds[item->kind];
		struct item_times times = { .profile = profile, .stats = stats };

		if (item->flags & (PROFILE_HAS_WAITS | PROFILE_HAS_STALLS)) {
			count_pauses(&times, i);
			add_capped(&kind->waiting_ns, times.waiting_ns);
			add_capped(&kind->preempted_ns, times.preempted_ns);
			add_capped(&kind->blocked_ns, times.blocked_ns);
		}
		while (next_call < profile->calls.count && calls[next_call].item == i)
			next_call++;
		self_ns -=
			next_call > first_call ?
				covered_ns(profile, i, &calls[first_call], next_call - first_call) :
				times.waiting_ns + times.preempted_ns + times.blocked_ns;
		add_capped(&kind->self_ns, self_ns);
		count_one(stats, samples, item->kind, item->flags,
			  item->stop - item->start - times.waiting_ns -
				  (flags & STATS_WITHOUT_PREEMPTION ? times.preempted_ns : 0));
	}
}

static int count_calls(struct stats *stats, const struct profile *profile, struct samples *samples)
{
	/* The calls that are open, each with the time that no call inside it has taken yet. */
	struct open_call {
		const struct profile_call *call;
		uint64_t self_ns;
	};
	VEC(struct open_call) open = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i <= profile->calls.count; i++) {
		const struct profile_call *call =
			i < profile->calls.count ? &profile->calls.items[i] : NULL;

		for (; open.count; open.count--) {
			struct open_call *top = &open.items[open.count - 1];

			if (call && call->item == top->call->item && call->item != PROFILE_NONE &&
			    call->stop <= top->call->stop) {
				top->self_ns = excess(top->self_ns, call->stop - call->start);
				break;
			}
			add_capped(&stats->kinds[top->call->kind].self_ns, top->self_ns);
		}
		if (!call)
			break;
		count_one(stats, samples, call->kind, call->flags, call->stop - call->start);
		err = VEC_PUSH(&open, (struct open_call){ call, call->stop - call->start });
	}
	VEC_FREE(&open);
	return err;
}

static struct percentiles take_percentiles(struct samples *samples, size_t kind)
{
	size_t count = samples->next[kind] - samples->first[kind];

	samples->next[kind] = samples->first[kind];
	return percentiles_of(&samples->values[samples->first[kind]], count);
}

static int count_samples(struct stats *stats, const struct profile *profile,
			 struct samples *samples, unsigned int flags)
{
	int err;

	for (size_t i = 0; i < profile->items.count; i++)
		samples->next[profile->items.items[i].kind]++;
	for (size_t i = 0; i < profile->calls.count; i++)
		samples->next[profile->calls.items[i].kind]++;
	for (size_t i = 0, total = 0; i < profile->kinds.count; i++) {
		samples->first[i] = total;
		total += samples->next[i];
		samples->next[i] = samples->first[i];
	}
	count_items(stats, profile, samples, flags);
	err = count_calls(stats, profile, samples);
	for (size_t i = 0; i < profile->kinds.count; i++)
		stats->kinds[i].running = take_percentiles(samples, i);

	for (size_t i = 0; i < profile->items.count; i++) {
		const struct profile_item *item = &profile->items.items[i];

		if (item->flags & PROFILE_NOT_MEASURED)
			continue;
		samples->values[samples->next[item->kind]++] = item->start - item->ready;
		add_capped(&stats->kinds[item->kind].queued_ns, item->start - item->ready);
	}
	for (size_t i = 0; i < profile->kinds.count; i++)
		stats->kinds[i].queued = take_percentiles(samples, i);
	return err;
}

static int count_kinds(struct stats *stats, const struct profile *profile, unsigned int flags)
{
	struct samples samples = {
		.values = huge_calloc(profile->items.count + profile->calls.count + 1,
				      sizeof(uint64_t)),
		.first = calloc(profile->kinds.count + 1, sizeof(size_t)),
		.next = calloc(profile->kinds.count + 1, sizeof(size_t)),
	};
	int err = samples.values && samples.first && samples.next ?
			  count_samples(stats, profile, &samples, flags) :
			  -ENOMEM;

	free(samples.values);
	free(samples.first);
	free(samples.next);
	return err;
}

static void count_transfers(struct stats *stats, const struct profile *profile)
{
	for (size_t i = 0; i < profile->transfers.count; i++) {
		const struct profile_transfer *transfer = &profile->transfers.items[i];
		const struct profile_item *item = &profile->items.items[transfer->item];
		struct tally *channel = &stats->channels[item->row];

		count_in(channel, transfer->item, item->stop - item->start);
		add_capped(&channel->bytes, transfer->bytes);
		add_capped(&stats->kinds[item->kind].bytes, transfer->bytes);
		if (item->flags & PROFILE_NOT_MEASURED)
			continue;
		add_capped(&channel->timed_bytes, transfer->bytes);
		add_capped(&channel->timed_ns, item->stop - item->start);
	}
}

struct allocation {
	uint64_t order; /* the time, doubled; releases are even, so that they come first */
	const struct profile_instance *instance;
};

static int compare_allocations(const void *a, const void *b)
{
	return compare_u64(((const struct allocation *)a)->order,
			   ((const struct allocation *)b)->order);
}

static int count_memories(struct stats *stats, const struct profile *profile)
{
	VEC(struct allocation) changes = { 0 };

	changes.items = calloc(2 * profile->instances.count + 1, sizeof(*changes.items));
	if (!changes.items)
		return -ENOMEM;
	for (size_t i = 0; i < profile->instances.count; i++) {
		const struct profile_instance *instance = &profile->instances.items[i];

		stats->memories[instance->memory].instances++;
		changes.items[changes.count++] =
			(struct allocation){ 2 * instance->ready + 1, instance };
		if (!(instance->flags & PROFILE_STILL_LIVE))
			changes.items[changes.count++] = (struct allocation){
				2 * max_u64(instance->destroy, instance->ready + 1), instance
			};
	}
	VEC_SORT(&changes, compare_allocations);
	for (size_t i = 0; i < changes.count; i++) {
		const struct profile_instance *instance = changes.items[i].instance;
		struct memory_stats *memory = &stats->memories[instance->memory];

		if (changes.items[i].order % 2)
			add_capped(&memory->live_bytes, instance->bytes);
		else
			memory->live_bytes = excess(memory->live_bytes, instance->bytes);
		if (memory->live_bytes > memory->peak_bytes) {
			memory->peak_bytes = memory->live_bytes;
			memory->peak_at = instance->ready;
		}
	}
	VEC_FREE(&changes);
	return 0;
}

int stats_compute(struct stats *stats, const struct profile *profile, unsigned int flags)
{
	int err;

	*stats = (struct stats){
		.kinds = calloc(profile->kinds.count + 1, sizeof(*stats->kinds)),
		.memories = calloc(profile->memories.count + 1, sizeof(*stats->memories)),
		.channels = calloc(profile->rows.count + 1, sizeof(*stats->channels)),
		.backtraces = calloc(profile->backtraces.count + 1, sizeof(*stats->backtraces)),
	};
	if (!stats->kinds || !stats->memories || !stats->channels || !stats->backtraces)
		return -ENOMEM;
	count_transfers(stats, profile);
	err = count_kinds(stats, profile, flags);
	return err ? err : count_memories(stats, profile);
}

void stats_free(struct stats *stats)
{
	free(stats->kinds);
	free(stats->memories);
	free(stats->channels);
	free(stats->backtraces);
	*stats = (struct stats){ 0 };
}
