/* Once every log is read: turns ids into indices, and makes good the promises of profile.h. */
#include "analysis/loader.h"
#include "base/arith.h"
#include "base/common.h"
#include "log/ids.h"

static profile_ref ref_at(struct loader *loader, uint32_t slot)
{
	profile_ref *ref;

	if (slot == PROFILE_NONE)
		return PROFILE_NONE;
	ref = &loader->ids.slots.items[slot];
	if (*ref == PROFILE_NONE)
		*ref = PROFILE_EVENT | LOAD_ADD(loader, &loader->profile->events,
						(struct profile_event){ .actor = PROFILE_NONE });
	return *ref;
}

static uint32_t item_at(const struct loader *loader, uint32_t slot)
{
	profile_ref ref = slot == PROFILE_NONE ? PROFILE_NONE : loader->ids.slots.items[slot];

	return profile_is_event(ref) ? PROFILE_NONE : ref;
}

static void link_actors(struct loader *loader)
{
	struct profile_event *events = loader->profile->events.items;
	size_t count = loader->profile->events.count;

	/* Records about an instance name it as their actor, which means its creator. */
	for (size_t i = 0; i < count; i++) {
		profile_ref actor;

		if (events[i].type != PROFILE_INSTANCE_READY || events[i].actor == PROFILE_NONE)
			continue;
		actor = loader->ids.slots.items[events[i].actor];
		if (profile_is_event(actor))
			events[i].actor = events[actor & ~PROFILE_EVENT].actor;
	}
	for (size_t i = 0; i < count; i++)
		events[i].actor = item_at(loader, events[i].actor);
}

static void link_items(struct loader *loader)
{
	struct profile *profile = loader->profile;

	for (uint32_t i = 0; i < profile->items.count; i++) {
		struct profile_item *item = &profile->items.items[i];

		item->creator = item_at(loader, item->creator);
		item->precondition = ref_at(loader, item->precondition);
		if (item->row == PROFILE_NONE)
			item->row =
				load_channel(loader, profile_item_type(profile, i),
					     profile->nodes.items[profile_node_of(profile, i)].id,
					     PROFILE_NONE, PROFILE_NONE);
	}
	for (size_t i = 0; i < profile->waits.count; i++)
		profile->waits.items[i].event = ref_at(loader, profile->waits.items[i].event);
	for (size_t i = 0; i < profile->calls.count; i++)
		profile->calls.items[i].item = item_at(loader, profile->calls.items[i].item);
	for (size_t i = 0; i < profile->stalls.count; i++)
		profile->stalls.items[i].item = item_at(loader, profile->stalls.items[i].item);
	for (size_t i = 0; i < profile->instances.count; i++)
		profile->instances.items[i].creator =
			item_at(loader, profile->instances.items[i].creator);
}

/* Gathers each event's inputs into one run, by a counting sort. */
static void link_inputs(struct loader *loader)
{
	struct profile *profile = loader->profile;
	uint32_t end = 0;

	for (size_t i = 0; i < loader->inputs.count; i++)
		loader->inputs.items[i].input = ref_at(loader, loader->inputs.items[i].input);
	for (size_t i = 0; i < loader->arrivals.count; i++)
		LOAD_ADD(loader, &loader->inputs, loader->arrivals.items[i]);
	for (size_t i = 0; i < loader->barriers.count; i++) {
		const struct load_barrier *barrier = &loader->barriers.items[i];
		profile_ref previous = idtable_get(&loader->ids, barrier->id - 1);

		if (log_generation(barrier->id) > 1 && previous != PROFILE_NONE)
			LOAD_ADD(loader, &loader->inputs,
				 (struct load_input){ barrier->event, previous });
	}
	load_fail(loader, VEC_RESERVE(&profile->inputs, loader->inputs.count));
	if (loader->error)
		return;
	profile->inputs.count = loader->inputs.count;
	for (size_t i = 0; i < loader->inputs.count; i++)
		profile->events.items[loader->inputs.items[i].event].first_input++;
	for (size_t i = 0; i < profile->events.count; i++)
		end = profile->events.items[i].first_input += end;
	for (size_t i = loader->inputs.count; i--;) {
		const struct load_input *input = &loader->inputs.items[i];

		profile->inputs.items[--profile->events.items[input->event].first_input] =
			input->input;
	}
}

static int compare_sites(const void *left, const void *right)
{
	const struct load_site *a = left;
	const struct load_site *b = right;

	return compare_u64((uint64_t)a->item << 32 | a->event, (uint64_t)b->item << 32 | b->event);
}

static void link_backtraces(struct loader *loader)
{
	struct load_site *sites = loader->sites.items;

	for (size_t i = 0; i < loader->sites.count; i++) {
		sites[i].item = item_at(loader, sites[i].item);
		sites[i].event = ref_at(loader, sites[i].event);
	}
	VEC_SORT(&loader->sites, compare_sites);
	for (size_t i = 0; sites && i < loader->profile->waits.count; i++) {
		struct profile_wait *wait = &loader->profile->waits.items[i];
		struct load_site key = { .item = wait->item, .event = wait->event };
		const struct load_site *site =
			bsearch(&key, sites, loader->sites.count, sizeof(key), compare_sites);

		if (site)
			wait->backtrace = site->backtrace;
	}
}

void load_link(struct loader *loader)
{
	link_actors(loader);
	link_items(loader);
	link_backtraces(loader);
	link_inputs(loader);
}

static int compare_waits(const void *left, const void *right)
{
	const struct profile_wait *a = left;
	const struct profile_wait *b = right;

	if (a->item != b->item)
		return compare_u64(a->item, b->item);
	return a->start != b->start ? compare_u64(a->start, b->start) :
				      compare_u64(a->stop, b->stop);
}

static int compare_calls(const void *left, const void *right)
{
	const struct profile_call *a = left;
	const struct profile_call *b = right;

	if (a->item != b->item)
		return compare_u64(a->item, b->item);
	return a->start != b->start ? compare_u64(a->start, b->start) :
				      compare_u64(b->stop, a->stop);
}

/* Logs are mostly in order already, and qsort would copy the array. */
#define SORT_IF_NEEDED(vec, compare)                                           \
	for (size_t next = 1; next < (vec)->count; next++)                     \
		if (compare(&(vec)->items[next - 1], &(vec)->items[next]) > 0) \
	VEC_SORT(vec, compare)

/* Keeps an interval inside its item, and after the one before it. */
static void confine(struct profile *profile, const struct profile_item *item, uint64_t after,
		    uint64_t *start, uint64_t *stop)
{
	uint64_t first = min_u64(max_u64(*start, max_u64(after, item->start)), item->stop);
	uint64_t last = min_u64(max_u64(*stop, first), item->stop);

	profile->mended_records += first != *start || last != *stop;
	*start = first;
	*stop = last;
}

static void settle_waits(struct profile *profile)
{
	SORT_IF_NEEDED(&profile->waits, compare_waits);
	for (size_t i = 0; i < profile->waits.count; i++) {
		struct profile_wait *wait = &profile->waits.items[i];
		struct profile_item *item = &profile->items.items[wait->item];

		confine(profile, item, i && wait[-1].item == wait->item ? wait[-1].stop : 0,
			&wait->start, &wait->stop);
		wait->ready = min_u64(max_u64(wait->ready, wait->start), wait->stop);
		item->flags |= PROFILE_HAS_WAITS;
	}
}

static int index_waits(struct profile *profile)
{
	size_t count = profile->items.count / PROFILE_WAIT_STRIDE + 2;
	uint32_t wait = 0;

	profile->wait_index = calloc(count, sizeof(*profile->wait_index));
	if (!profile->wait_index)
		return -ENOMEM;
	for (size_t i = 0; profile->waits.count && i < count; i++) {
		while (wait < profile->waits.count &&
		       profile->waits.items[wait].item < i * PROFILE_WAIT_STRIDE)
			wait++;
		profile->wait_index[i] = wait;
	}
	return 0;
}

static void settle_calls(struct profile *profile)
{
	SORT_IF_NEEDED(&profile->calls, compare_calls);
	SORT_IF_NEEDED(&profile->stalls, compare_calls);
	for (size_t i = 0; i < profile->stalls.count; i++) {
		struct profile_call *stall = &profile->stalls.items[i];

		if (stall->item == PROFILE_NONE) {
			profile->mended_records += profile->stalls.count - i;
			profile->stalls.count = i;
			break;
		}
		confine(profile, &profile->items.items[stall->item],
			i && stall[-1].item == stall->item ? stall[-1].stop : 0, &stall->start,
			&stall->stop);
		profile->items.items[stall->item].flags |= PROFILE_HAS_STALLS;
	}
	for (size_t i = 0; i < profile->calls.count; i++)
		profile->last_time = max_u64(profile->last_time, profile->calls.items[i].stop);
}

/* A task that was still blocked when the trace ended did nothing after it blocked. */
static uint64_t last_activity(const struct profile *profile, uint32_t index)
{
	const struct profile_item *item = &profile->items.items[index];
	const struct profile_wait *waits;
	size_t count;

	if (!(item->flags & PROFILE_CLIPPED_STOP))
		return item->stop;
	waits = profile_waits(profile, index, &count);
	return count && item->stop - waits[count - 1].stop < NS_PER_US ? waits[count - 1].start :
									 item->stop;
}

static void find_run(struct profile *profile, bool own_work_only)
{
	for (uint32_t i = 0; i < profile->items.count; i++) {
		const struct profile_item *item = &profile->items.items[i];
		bool first = profile->last_item == PROFILE_NONE;

		profile->last_time = max_u64(profile->last_time, item->stop);
		if (own_work_only && !profile_is_own_work(profile, i))
			continue;
		profile->begin = first ? item->create : min_u64(profile->begin, item->create);
		if (last_activity(profile, i) >= profile->end) {
			profile->end = last_activity(profile, i);
			profile->last_item = i;
		}
	}
}

void load_settle(struct loader *loader)
{
	struct profile *profile = loader->profile;

	settle_waits(profile);
	load_fail(loader, index_waits(profile));
	settle_calls(profile);
	if (loader->error)
		return;
	find_run(profile, true);
	if (profile->last_item == PROFILE_NONE)
		find_run(profile, false);
	for (size_t i = 0; i < profile->instances.count; i++)
		profile->last_time =
			max_u64(profile->last_time, profile->instances.items[i].destroy);
	for (size_t i = 0; i < profile->losses.count; i++)
		profile->last_time = max_u64(profile->last_time, profile->losses.items[i].stop);
}
