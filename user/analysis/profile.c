/* Look-ups in a loaded profile. */
#include "analysis/profile.h"

#include "base/arith.h"
#include "base/common.h"

const char *profile_type_name(enum profile_type type)
{
	static const char *const names[PROFILE_TYPE_COUNT] = {
		[PROFILE_TASK] = "task",
		[PROFILE_IMPLICIT] = "implicit",
		[PROFILE_META] = "meta",
		[PROFILE_KERNEL] = "kernel",
		[PROFILE_COPY] = "copy",
		[PROFILE_FILL] = "fill",
		[PROFILE_PARTITION] = "partition",
		[PROFILE_MAKE_VALID] = "make_valid",
		[PROFILE_FETCH_METADATA] = "fetch_metadata",
		[PROFILE_ASYNC] = "async",
		[PROFILE_RANGE] = "range",
		[PROFILE_RUNTIME_CALL] = "runtime_call",
		[PROFILE_MAPPER_CALL] = "mapper_call",
		[PROFILE_PREEMPTED] = "preempted",
		[PROFILE_BLOCKED] = "blocked",
	};

	return names[type];
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->strings.count; i++)
		free(profile->strings.items[i]);
	free(profile->strings.items);
	free(profile->nodes.items);
	free(profile->rows.items);
	free(profile->memories.items);
	free(profile->kinds.items);
	free(profile->items.items);
	free(profile->item_ids.items);
	free(profile->waits.items);
	free(profile->wait_index);
	free(profile->calls.items);
	free(profile->stalls.items);
	free(profile->transfers.items);
	free(profile->instances.items);
	free(profile->losses.items);
	free(profile->events.items);
	free(profile->inputs.items);
	free(profile->backtraces.items);
	free(profile->notes.items);
	*profile = (struct profile){ .last_item = PROFILE_NONE };
}

const struct profile_wait *profile_waits(const struct profile *profile, uint32_t item,
					 size_t *count)
{
	const struct profile_wait *waits = profile->waits.items;
	const uint32_t *index;
	size_t nearby;
	size_t skipped;

	*count = 0;
	if (!(profile->items.items[item].flags & PROFILE_HAS_WAITS))
		return waits;
	index = &profile->wait_index[item / PROFILE_WAIT_STRIDE];
	waits += index[0];
	nearby = index[1] - index[0];
	skipped = COUNT_WHILE(i, nearby, waits[i].item < item);
	*count = COUNT_WHILE(i, nearby - skipped, waits[skipped + i].item == item);
	return waits + skipped;
}

const struct profile_call *profile_stalls(const struct profile *profile, uint32_t item,
					  size_t *count)
{
	const struct profile_call *stalls = profile->stalls.items;
	size_t first;

	*count = 0;
	if (!(profile->items.items[item].flags & PROFILE_HAS_STALLS))
		return stalls;
	first = COUNT_WHILE(i, profile->stalls.count, stalls[i].item < item);
	*count = COUNT_FEW_WHILE(i, profile->stalls.count - first, stalls[first + i].item == item);
	return stalls + first;
}

const profile_ref *profile_inputs(const struct profile *profile, uint32_t event, size_t *count)
{
	const struct profile_event *entry = &profile->events.items[event];
	size_t end =
		event + 1 < profile->events.count ? entry[1].first_input : profile->inputs.count;

	*count = end - entry->first_input;
	return *count ? &profile->inputs.items[entry->first_input] : NULL;
}

uint64_t profile_bytes(const struct profile *profile, uint32_t item)
{
	const struct profile_transfer *transfers = profile->transfers.items;
	size_t at = COUNT_WHILE(i, profile->transfers.count, transfers[i].item < item);

	return at < profile->transfers.count && transfers[at].item == item ? transfers[at].bytes :
									     0;
}

uint32_t profile_node_of(const struct profile *profile, uint32_t item)
{
	const struct profile_node *nodes = profile->nodes.items;

	return (uint32_t)COUNT_WHILE(i, profile->nodes.count, nodes[i].first_item <= item) - 1;
}

static size_t add_once(uint32_t *items, size_t count, uint32_t item)
{
	if (item == PROFILE_NONE)
		return count;
	for (size_t i = 0; i < count; i++)
		if (items[i] == item)
			return count;
	items[count] = item;
	return count + 1;
}

size_t profile_dependencies(const struct profile *profile, profile_ref ref, uint32_t *items,
			    size_t capacity)
{
	profile_ref pending[1024] = { ref };
	size_t pending_count = 1;
	size_t count;

	if (!capacity)
		return 0;
	count = add_once(items, 0, profile_cause(profile, ref).item);
	for (size_t budget = 8 * capacity; pending_count && count < capacity && budget; budget--) {
		const struct profile_event *event;
		const profile_ref *inputs;
		size_t input_count;

		ref = pending[--pending_count];
		if (!profile_is_event(ref)) {
			count = add_once(items, count, ref);
			continue;
		}
		event = &profile->events.items[ref & ~PROFILE_EVENT];
		inputs = profile_inputs(profile, ref & ~PROFILE_EVENT, &input_count);
		/* Whoever merges events is not waited for; whoever triggers one is. */
		if (event->type != PROFILE_MERGE && event->type != PROFILE_FIRST_OF)
			count = add_once(items, count, event->actor);
		for (size_t i = min_u64(min_u64(input_count, 8 * capacity),
					ARRAY_SIZE(pending) - pending_count);
		     i--;)
			pending[pending_count++] = inputs[i];
	}
	return count;
}
