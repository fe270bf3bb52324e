/* Puts the logs on one clock: by their zero times first, and then by the edges between them. */
#include "analysis/events.h"
#include "analysis/loader.h"
#include "analysis/skew.h"
#include "base/common.h"

/* Moving a clock can change which input decides a merge, and so bring new edges to light. */
#define MAX_ROUNDS 8

struct aligner {
	struct loader *loader;
	VEC(struct skew_edge) edges; /* the tightest for each pair of nodes */
	struct idmap edge_of_pair;
	struct skew_clock *clocks;
	int64_t earliest_zero_ns;
	uint32_t reference;
};

static void shift_calls(struct profile_call *calls, size_t first, size_t end, uint64_t by)
{
	for (size_t i = first; i < end; i++) {
		calls[i].start += by;
		calls[i].stop += by;
	}
}

static void shift_node(const struct aligner *aligner, size_t index, uint64_t by)
{
	struct profile *profile = aligner->loader->profile;
	const struct load_extent *extent = &aligner->loader->extents.items[index];

	for (size_t i = extent->first_item; i < extent[1].first_item; i++) {
		struct profile_item *item = &profile->items.items[i];

		item->create += by;
		item->ready += by;
		item->start += by;
		item->stop += by;
	}
	for (size_t i = extent->first_event; i < extent[1].first_event; i++)
		if (profile->events.items[i].type != PROFILE_BARRIER)
			profile->events.items[i].performed += by;
	for (size_t i = extent->first_wait; i < extent[1].first_wait; i++) {
		profile->waits.items[i].start += by;
		profile->waits.items[i].ready += by;
		profile->waits.items[i].stop += by;
	}
	shift_calls(profile->calls.items, extent->first_call, extent[1].first_call, by);
	shift_calls(profile->stalls.items, extent->first_stall, extent[1].first_stall, by);
}

static int64_t wanted_shift(const struct aligner *aligner, size_t index)
{
	const struct profile_node *node = &aligner->loader->profile->nodes.items[index];
	uint64_t late = (uint64_t)node->zero_time_ns - (uint64_t)aligner->earliest_zero_ns;

	return (int64_t)min_u64(late, LOAD_TIME_LIMIT) + aligner->clocks[index].correction_ns;
}

static void apply_clocks(const struct aligner *aligner)
{
	struct profile *profile = aligner->loader->profile;
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < profile->nodes.count; i++)
		if (wanted_shift(aligner, i) < least)
			least = wanted_shift(aligner, i);
	profile->zero_time_ns = (int64_t)((uint64_t)aligner->earliest_zero_ns + (uint64_t)least);
	for (size_t i = 0; i < profile->nodes.count; i++) {
		struct profile_node *node = &profile->nodes.items[i];
		int64_t shift = (int64_t)min_u64(wanted_shift(aligner, i) - least, LOAD_TIME_LIMIT);

		if (shift != node->shift_ns)
			shift_node(aligner, i, (uint64_t)(shift - node->shift_ns));
		node->shift_ns = shift;
		node->correction_ns = aligner->clocks[i].correction_ns;
		node->correction_error_ns = aligner->clocks[i].error_ns;
	}
	load_fail(aligner->loader, events_resolve(profile));
}

static void add_edge(struct aligner *aligner, uint32_t cause, uint64_t cause_time, uint32_t effect,
		     uint64_t effect_time)
{
	struct profile *profile = aligner->loader->profile;
	struct skew_edge edge;
	struct idmap_entry *entry;

	if (cause == PROFILE_NONE)
		return;
	edge.from = profile_node_of(profile, cause);
	edge.to = profile_node_of(profile, effect);
	if (edge.from == edge.to)
		return;
	profile->backward_edges += cause_time > effect_time;
	edge.lead_ns = (int64_t)cause_time - profile->nodes.items[edge.from].correction_ns -
		       ((int64_t)effect_time - profile->nodes.items[edge.to].correction_ns);
	entry = idmap_insert(&aligner->edge_of_pair, (uint64_t)edge.from << 32 | edge.to);
	if (!entry || (!entry->value && VEC_PUSH(&aligner->edges, edge)))
		load_fail(aligner->loader, -ENOMEM);
	else if (!entry->value)
		entry->value = aligner->edges.count;
	else if (edge.lead_ns > aligner->edges.items[entry->value - 1].lead_ns)
		aligner->edges.items[entry->value - 1] = edge;
}

static uint64_t sent_at(const struct profile *profile, const struct load_spawn *spawn)
{
	uint32_t creator = profile->items.items[spawn->item].creator;

	return spawn->time + profile->nodes.items[profile_node_of(profile, creator)].shift_ns;
}

/* Ready times are left out: a tracer that cannot see the other node may have derived them. */
static void gather_edges(struct aligner *aligner)
{
	struct loader *loader = aligner->loader;
	struct profile *profile = loader->profile;
	const struct profile_item *items = profile->items.items;

	profile->backward_edges = 0;
	for (uint32_t i = 0; i < profile->items.count; i++) {
		struct profile_cause cause = profile_cause(profile, items[i].precondition);

		add_edge(aligner, cause.item, cause.time, i, items[i].start);
		if (items[i].creator != PROFILE_NONE)
			add_edge(aligner, items[i].creator, items[items[i].creator].start, i,
				 items[i].start);
	}
	for (size_t i = 0; i < profile->waits.count; i++) {
		const struct profile_wait *wait = &profile->waits.items[i];
		struct profile_cause cause = profile_cause(profile, wait->event);

		/* The wait of a task that was cut short may never have ended. */
		if (!(items[wait->item].flags & PROFILE_NOT_MEASURED))
			add_edge(aligner, cause.item, cause.time, wait->item, wait->stop);
	}
	for (size_t i = 0; i < loader->spawns.count; i++) {
		const struct load_spawn *spawn = &loader->spawns.items[i];

		if (items[spawn->item].creator != PROFILE_NONE)
			add_edge(aligner, items[spawn->item].creator, sent_at(profile, spawn),
				 spawn->item, items[spawn->item].create);
	}
}

static void correct_skew(struct aligner *aligner)
{
	struct loader *loader = aligner->loader;

	gather_edges(aligner);
	for (int round = 0; round < MAX_ROUNDS && !loader->error; round++) {
		int err = skew_solve(aligner->edges.items, aligner->edges.count, aligner->clocks,
				     loader->profile->nodes.count, aligner->reference);

		if (err) {
			load_fail(loader, err == -EDOM ? 0 : err);
			return;
		}
		apply_clocks(aligner);
		gather_edges(aligner);
		if (round && !loader->profile->backward_edges)
			return;
	}
}

/* A tracer cannot see when an event fires on another node, so its ready times may be too early. */
static void delay_ready_times(struct profile *profile)
{
	for (size_t i = 0; i < profile->items.count; i++) {
		struct profile_item *item = &profile->items.items[i];

		item->ready = min_u64(
			max_u64(item->ready, profile_cause(profile, item->precondition).time),
			item->start);
	}
	for (size_t i = 0; i < profile->waits.count; i++) {
		struct profile_wait *wait = &profile->waits.items[i];

		wait->ready = max_u64(wait->ready, profile_cause(profile, wait->event).time);
	}
}

/* These take no part in finding the clocks, so they move once. */
static void shift_the_rest(struct loader *loader)
{
	struct profile *profile = loader->profile;

	for (size_t i = 0; i < profile->instances.count; i++) {
		struct profile_instance *instance = &profile->instances.items[i];
		int64_t by = profile->nodes.items[instance->node].shift_ns;

		instance->create += by;
		instance->ready += by;
		instance->destroy += by;
	}
	for (size_t i = 0; i < profile->losses.count; i++) {
		struct profile_loss *loss = &profile->losses.items[i];

		loss->start += profile->nodes.items[loss->node].shift_ns;
		loss->stop += profile->nodes.items[loss->node].shift_ns;
	}
	/* A message is made when it is sent. */
	for (size_t i = 0; i < loader->spawns.count; i++) {
		const struct load_spawn *spawn = &loader->spawns.items[i];
		struct profile_item *item = &profile->items.items[spawn->item];

		if (item->creator == PROFILE_NONE || sent_at(profile, spawn) >= item->create)
			continue;
		if (item->precondition == PROFILE_NONE)
			item->ready = sent_at(profile, spawn);
		item->create = sent_at(profile, spawn);
	}
}

void load_align(struct loader *loader)
{
	const struct profile_node *nodes = loader->profile->nodes.items;
	size_t count = loader->profile->nodes.count;
	struct aligner aligner = { .loader = loader,
				   .clocks = calloc(count, sizeof(*aligner.clocks)),
				   .earliest_zero_ns = INT64_MAX };

	if (!aligner.clocks) {
		load_fail(loader, -ENOMEM);
		return;
	}
	for (uint32_t i = 0; i < count; i++) {
		aligner.clocks[i].error_ns = count > 1 ? UINT64_MAX : 0;
		if (nodes[i].zero_time_ns < aligner.earliest_zero_ns)
			aligner.earliest_zero_ns = nodes[i].zero_time_ns;
		if (nodes[i].id < nodes[aligner.reference].id)
			aligner.reference = i;
	}
	apply_clocks(&aligner);
	if (count > 1 && !loader->error)
		correct_skew(&aligner);
	shift_the_rest(loader);
	if (count > 1)
		delay_ready_times(loader->profile);
	free(aligner.clocks);
	idmap_free(&aligner.edge_of_pair);
	VEC_FREE(&aligner.edges);
}
