#include "support/merge_trial.h"

#include "base/probe.h"

void merge_trial_open(struct merge_trial *trial)
{
	*trial = (struct merge_trial){ .merge.context = { .clock = &trial->clock,
							  .classes = (1U << PROFTRACE_CLASS_COUNT) -
								     1 } };
	if (clock_extend(&trial->clock, (struct clock_pair){ 100, 100 }) ||
	    clock_extend(&trial->clock, (struct clock_pair){ 3000000, 1000000 }))
		abort();
}

void merge_trial_add(struct merge_trial *trial, const struct item *item)
{
	if (merge_add(&trial->merge, item))
		abort();
}

static void inspect(void *context, const struct event *events, size_t count)
{
	struct merge_trial *trial = context;

	for (const struct event *event = events; event < events + count; event++) {
		bool has_name = event->type < EVENT_THREAD_EXIT &&
				probe_table[event->type].tail == PROFTRACE_TAIL_NAME;

		if (event->time_ns < trial->last_ns ||
		    event->list_length > PROFTRACE_MAX_LIST_LENGTH ||
		    (has_name && (!event->text || strlen(event->text) > PROFTRACE_MAX_NAME_BYTES)))
			abort();
		for (uint32_t i = 0; i < event->list_length; i++)
			trial->checksum += event->list[i];
		trial->last_ns = event->time_ns;
		trial->counted += event_is_counted(event);
	}
}

void merge_trial_release(struct merge_trial *trial, uint64_t complete_ns, uint64_t horizon_ns)
{
	struct stream_counts counts;

	merge_release(&trial->merge, complete_ns, horizon_ns,
		      &(struct merge_sink){ inspect, trial });
	counts = merge_counts(&trial->merge);
	if (trial->counted != trial->merge.written ||
	    counts.fired != trial->merge.written + counts.lost)
		abort();
}

void merge_trial_close(struct merge_trial *trial)
{
	merge_trial_release(trial, UINT64_MAX, UINT64_MAX);
	merge_free(&trial->merge);
	VEC_FREE(&trial->clock);
}
