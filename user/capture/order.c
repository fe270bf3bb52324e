#include "capture/order.h"

#include "base/diag.h"

/* A thread may be preempted between reading the clock and publishing its record. */
#define MARGIN_NS (100 * NS_PER_MS)
/* At high rates the margin shrinks, rather than memory growing. */
#define MARGIN_BYTES (UINT64_C(4) << 20)
/* Twice a second, so that with the margin a killed tracer's log lacks less than a second. */
#define FLUSH_NS (500 * NS_PER_MS)
/* How long a process's events wait for its facts, and how long stragglers follow its end. */
#define PATIENCE_NS (2 * NS_PER_S)
#define PATIENCE_BYTES (UINT64_C(64) << 20)

struct traced {
	struct target_facts facts;
	struct merge merge;
	struct output output;
	uint64_t first_ns; /* of its first item */
	uint64_t cut_ns;   /* items up to here belong to its trace; 0 while that goes on */
	bool has_facts, closed;
};

static void out_of_memory(const struct order *order)
{
	if (!order->outputs->failure)
		diag_error("out of memory while putting events in order; lower --footprint, or "
			   "raise the limit");
	outputs_fail(order->outputs, "the tracer ran out of memory");
}

static struct traced *add_process(struct order *order, const struct item *item)
{
	struct traced *traced = calloc(1, sizeof(*traced));
	struct idmap_entry *entry = traced ? idmap_insert(&order->processes, item->process) : NULL;

	if (!entry) {
		free(traced);
		out_of_memory(order);
		return NULL;
	}
	traced->facts = (struct target_facts){ .key = item->process, .status = -1 };
	traced->first_ns = item->time_ns;
	traced->merge.context = (struct stream_context){ .clock = &order->clock,
							 .origin_ns = order->outputs->origin_ns,
							 .started_ns = order->started_ns,
							 .classes = order->classes };
	traced->merge.started_wall_ns = order->started_wall_ns;
	traced->output = (struct output){ .all = order->outputs,
					  .facts = &traced->facts,
					  .merge = &traced->merge };
	entry->pointer = traced;
	return traced;
}

static void take_facts(struct traced *traced, const struct item *item)
{
	if (item->bytes != sizeof(traced->facts))
		return;
	memcpy(&traced->facts, item + 1, sizeof(traced->facts));
	traced->facts.command[sizeof(traced->facts.command) - 1] = '\0';
	traced->merge.context.clock_offset_ns = traced->facts.clock_offset_ns;
	traced->has_facts = true;
	if (traced->facts.ended_ns)
		traced->cut_ns = item->time_ns;
}

static uint64_t log_time(const struct order *order, uint64_t time_ns)
{
	return time_ns - min_u64(time_ns, order->outputs->origin_ns);
}

static void release(const struct order *order, struct traced *traced, uint64_t complete_ns,
		    uint64_t horizon_ns)
{
	const struct merge_sink sink = { output_events, &traced->output };
	const struct stream_counts *counts = &traced->merge.context.counts;

	merge_release(&traced->merge, complete_ns, horizon_ns, &sink);
	if (order->outputs->strict &&
	    (counts->lost || counts->descriptions_lost || counts->damaged) &&
	    !order->outputs->failure) {
		diag_error("process %u has lost events, and --strict ends the trace; raise "
			   "--ring-size or --footprint, or measure less",
			   KEY_PID(traced->facts.key));
		outputs_fail(order->outputs, "events were lost under --strict");
	}
}

static void close_process(const struct order *order, struct traced *traced)
{
	release(order, traced, traced->cut_ns + 1, UINT64_MAX);
	output_close(&traced->output,
		     max_u64(log_time(order, traced->facts.ended_ns), traced->merge.floor_ns));
	merge_free(&traced->merge);
	traced->closed = true;
}

struct marker {
	uint64_t time_ns;
	bool flush, save;
};

static void advance(const struct order *order, struct traced *traced, const struct marker *marker)
{
	/* The stages are read just after a marker's time, so the previous one is the newest bound.
	 */
	uint64_t horizon_ns = order->previous_marker_ns;

	if (traced->merge.held_bytes < MARGIN_BYTES && !marker->save)
		horizon_ns = min_u64(horizon_ns, marker->time_ns - MARGIN_NS);
	horizon_ns = log_time(order, horizon_ns);
	release(order, traced, marker->time_ns, horizon_ns);
	if (traced->output.model && (marker->flush || marker->save)) {
		traced->output.wants_save |= marker->save;
		traced->merge.floor_ns = max_u64(traced->merge.floor_ns, horizon_ns);
		output_flush(&traced->output, traced->merge.floor_ns);
	}
}

/* Returns whether it can be forgotten. */
static bool pass_marker(const struct order *order, struct traced *traced,
			const struct marker *marker)
{
	if (traced->closed)
		return marker->time_ns > traced->cut_ns + PATIENCE_NS;
	if (traced->cut_ns && traced->cut_ns < marker->time_ns)
		close_process(order, traced);
	else if (traced->has_facts || marker->time_ns > traced->first_ns + PATIENCE_NS ||
		 traced->merge.held_bytes > PATIENCE_BYTES)
		advance(order, traced, marker);
	return false;
}

static void take_marker(struct order *order, const struct item *item)
{
	struct marker marker = { .time_ns = item->time_ns,
				 .flush = item->time_ns >= order->next_flush_ns };
	uint64_t save_ns = order->save_ns;
	VEC(uint64_t) forgotten = { 0 };

	if (item->bytes < sizeof(uint64_t))
		return;
	if (clock_extend(&order->clock,
			 (struct clock_pair){ *(const uint64_t *)(item + 1), item->time_ns })) {
		out_of_memory(order);
		return;
	}
	if (marker.flush)
		order->next_flush_ns = item->time_ns - item->time_ns % FLUSH_NS + FLUSH_NS;
	marker.save = save_ns > order->saved_ns && save_ns <= order->previous_marker_ns;
	if (marker.save)
		order->saved_ns = save_ns;
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&order->processes, entry));)
		if (pass_marker(order, entry->pointer, &marker))
			(void)VEC_PUSH(&forgotten, entry->key);
	for (size_t i = 0; i < forgotten.count; i++) {
		free(idmap_pointer(&order->processes, forgotten.items[i]));
		idmap_remove(&order->processes, forgotten.items[i]);
	}
	VEC_FREE(&forgotten);
	order->previous_marker_ns = item->time_ns;
}

static void take_item(struct order *order, const struct item *item)
{
	struct traced *traced = idmap_pointer(&order->processes, item->process);

	if (!traced && item->process)
		traced = add_process(order, item);
	if (!traced || traced->closed)
		return;
	if (item->kind == ITEM_FACTS)
		take_facts(traced, item);
	else if (merge_add(&traced->merge, item))
		out_of_memory(order);
}

void order_take(struct order *order, const void *items, size_t bytes)
{
	const struct item *item = items;

	while (bytes >= sizeof(*item) && item_bytes(item) <= bytes && item->bytes % 8 == 0) {
		if (item->kind == ITEM_MARKER)
			take_marker(order, item);
		else
			take_item(order, item);
		bytes -= item_bytes(item);
		item = (const struct item *)((const char *)item + item_bytes(item));
	}
}

void order_finish(struct order *order)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&order->processes, entry));) {
		struct traced *traced = entry->pointer;

		/* With no facts and no log, it turned up only after the trace had ended. */
		if (!traced->closed && order->clock.count &&
		    (traced->has_facts || traced->output.log)) {
			traced->cut_ns =
				traced->cut_ns ? traced->cut_ns : order->previous_marker_ns;
			close_process(order, traced);
		}
		merge_free(&traced->merge);
		free(traced);
	}
	idmap_free(&order->processes);
	VEC_FREE(&order->clock);
}
