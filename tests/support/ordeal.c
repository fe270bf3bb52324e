#include "support/ordeal.h"

#include "base/common.h"
#include "base/probe.h"

#define STEPS 6000
#define GARBAGE_EVENTS 1500
#define FLUSHES 4

const char *const ordeal_names[ORDEAL_COUNT] = {
	"none", "equal-times", "loss", "drops", "window", "classes", "tight-limits", "garbage"
};

static uint64_t garbage_number(uint8_t byte)
{
	uint64_t small = byte & 7;

	switch (byte >> 3 & 15) {
	case 0:
		return UINT64_MAX - small;
	case 1:
	case 2:
		return UINT64_C(1) << 63 | (small & 1) << 47 | (small & 2) << 20 | small >> 2;
	case 3:
		return UINT64_C(2) << 60 | small;
	case 4:
		return (UINT64_C(0x1d) + (small & 1)) << 56 | (small & 2) << 39 | small >> 2;
	case 5:
		return byte;
	default:
		return small;
	}
}

struct simulated_event ordeal_garbage(const uint8_t *bytes, uint64_t *time_ns)
{
	static const char *const texts[] = { "a", "", "\xff\xc3", "b [cut short]" };
	static const uint8_t common[] = {
		PROFTRACE_PROBE_TASK_BEGIN,  PROFTRACE_PROBE_TASK_END,
		PROFTRACE_PROBE_WAIT_BEGIN,  PROFTRACE_PROBE_WAIT_END,
		PROFTRACE_PROBE_TASK_CREATE, PROFTRACE_PROBE_RANGE_BEGIN,
		PROFTRACE_PROBE_RANGE_END,   PROFTRACE_PROBE_TASK_BEGIN,
	};
	struct simulated_event out = { .event = { .tid = bytes[1] & 3,
						  .text = texts[bytes[2] & 3] } };
	struct event *event = &out.event;

	if (bytes[0] < 120)
		event->type = bytes[0] % (PROFTRACE_PROBE_LIMIT + 1);
	else if (bytes[0] < 244)
		event->type = common[bytes[0] % ARRAY_SIZE(common)];
	else
		event->type = bytes[0] < 250 ? EVENT_THREAD_EXIT + bytes[0] - 244 :
					       EVENT_LOSS + bytes[0] % 3;
	event->flags = bytes[1] >> 2 & 7 ? 0 : bytes[1] >> 5;
	event->list_length = (bytes[2] >> 2 & 7) % (SIMULATION_MAX_LIST + 1);
	*time_ns += bytes[2] >> 5 < 4 ? 0 : UINT64_C(1) << 4 * (bytes[2] >> 5 & 3);
	event->time_ns = *time_ns;
	for (size_t i = 0; i < PROFTRACE_MAX_ARGUMENTS; i++)
		event->args[i] = garbage_number(bytes[3 + i]);
	for (size_t i = 0; i < SIMULATION_MAX_LIST; i++)
		out.list[i] = garbage_number(bytes[7 - i]);
	if (event->type == EVENT_LOSS || event->type == EVENT_OFF_CPU)
		event->args[0] += *time_ns - 4;
	return out;
}

static void make_garbage(struct simulation *simulation)
{
	uint64_t time_ns = 1000;

	for (size_t i = 0; i < GARBAGE_EVENTS; i++) {
		uint64_t bytes = simulation_random(&simulation->random, UINT64_MAX);

		if (VEC_PUSH(&simulation->events, ordeal_garbage((uint8_t *)&bytes, &time_ns)))
			abort();
	}
}

static void feed(struct model *model, struct simulated_event event)
{
	event.event.list = event.list;
	if (model_event(model, &event.event))
		abort();
}

static bool is_undone(const struct simulation *simulation, size_t from, size_t to, int by)
{
	for (size_t i = from + 1; i < to; i++)
		if (simulation->events.items[i].event.type == by &&
		    simulation->events.items[i].event.args[0] ==
			    simulation->events.items[from].event.args[0])
			return true;
	return false;
}

/* What the shared block would show to a tracer that attaches before event `attach`. */
static void feed_found(struct model *model, const struct simulation *simulation, size_t attach)
{
	static const uint8_t undone_by[EVENT_THREAD_EXIT] = {
		[PROFTRACE_PROBE_TASK_BEGIN] = PROFTRACE_PROBE_TASK_END,
		[PROFTRACE_PROBE_WAIT_BEGIN] = PROFTRACE_PROBE_WAIT_END,
		[PROFTRACE_PROBE_MAKE_VALID] = PROFTRACE_PROBE_EFFECT_DONE,
		[PROFTRACE_PROBE_FETCH_METADATA] = PROFTRACE_PROBE_EFFECT_DONE,
		[PROFTRACE_PROBE_ASYNC_EFFECT] = PROFTRACE_PROBE_EFFECT_DONE,
		[PROFTRACE_PROBE_INSTANCE_CREATE] = PROFTRACE_PROBE_INSTANCE_DESTROY,
	};

	for (size_t i = 0; i < attach; i++) {
		struct simulated_event found = simulation->events.items[i];
		int type = found.event.type;

		if (type >= EVENT_THREAD_EXIT ||
		    (undone_by[type] ? is_undone(simulation, i, attach, undone_by[type]) :
				       probe_table[type].cls != PROFTRACE_CLASS_ALWAYS))
			continue;
		if (type == PROFTRACE_PROBE_WAIT_BEGIN ||
		    is_undone(simulation, i, attach, PROFTRACE_PROBE_WAIT_BEGIN))
			found.event.tid = 0;
		found.event.flags = EVENT_FOUND;
		found.event.time_ns = 0;
		feed(model, found);
	}
}

/* Says whether the event is to go missing. */
static bool drop(struct ordeal *ordeal, struct model *model, const struct event *event,
		 uint64_t previous_ns)
{
	int measurement = event->type < EVENT_THREAD_EXIT ? probe_table[event->type].cls :
							    PROFTRACE_CLASS_ALWAYS;
	struct event loss = { previous_ns, event->tid, EVENT_LOSS,
			      .args = { event->time_ns, 1, UINT64_C(1) << measurement } };

	if (ordeal->kind == ORDEAL_CLASSES)
		return !((2 * ordeal->seed + 1) >> measurement & 1);
	if (ordeal->kind != ORDEAL_LOSS && ordeal->kind != ORDEAL_DROPS &&
	    ordeal->kind != ORDEAL_TIGHT_LIMITS)
		return false;
	if (simulation_random(&ordeal->simulation.random, 100))
		return false;
	if (ordeal->kind == ORDEAL_LOSS)
		feed(model, (struct simulated_event){ .event = loss });
	return true;
}

static struct model_settings choose_settings(struct ordeal *ordeal)
{
	struct model_settings settings = { .node_count = 1,
					   .command = "simulation",
					   .start_ns = 500 };

	if (ordeal->kind == ORDEAL_TIGHT_LIMITS ||
	    (ordeal->kind == ORDEAL_GARBAGE && ordeal->seed % 2))
		settings.limit = 1U << simulation_random(&ordeal->simulation.random, 6);
	if (ordeal->kind >= ORDEAL_WINDOW && ordeal->seed % 5 == 0)
		settings.node_count = 2;
	return settings;
}

void ordeal_run(struct ordeal *ordeal)
{
	struct simulation *simulation = &ordeal->simulation;
	struct model_settings settings;
	struct model_totals totals = { 0 };
	size_t first = 0, last;
	uint64_t now_ns = 0;
	struct model *model;

	simulation->random = ordeal->seed * ORDEAL_COUNT + ordeal->kind;
	settings = choose_settings(ordeal);
	simulation->realm_ids = ordeal->seed % 3 == 0;
	simulation->equal_times = ordeal->kind == ORDEAL_EQUAL_TIMES ||
				  ordeal->kind == ORDEAL_DROPS ||
				  (ordeal->kind >= ORDEAL_WINDOW && ordeal->seed % 4 == 1);
	if (ordeal->kind == ORDEAL_GARBAGE)
		make_garbage(simulation);
	else
		simulation_run(simulation, STEPS);
	last = simulation->events.count;
	if (ordeal->kind == ORDEAL_WINDOW) {
		first = simulation_random(&simulation->random, last / 2);
		last -= simulation_random(&simulation->random, last / 2);
		settings.start_ns = simulation->events.items[first].event.time_ns;
	}
	tape_init(&ordeal->tape);
	if (model_open(&model, &ordeal->tape.sink, &settings))
		abort();
	if (ordeal->seed % 4)
		feed_found(model, simulation, first);
	for (size_t i = first; i < last; i++) {
		if (!drop(ordeal, model, &simulation->events.items[i].event, now_ns))
			feed(model, simulation->events.items[i]);
		now_ns = simulation->events.items[i].event.time_ns;
		if (simulation_random(&simulation->random, last / FLUSHES))
			continue;
		ordeal->tape.sink.wants_detail = i % 4 == 0;
		if (model_flush(model, now_ns, &totals))
			abort();
		ordeal->inspect(ordeal, false);
	}
	if (model_close(model, now_ns, &totals, &ordeal->repairs))
		abort();
	ordeal->inspect(ordeal, true);
}

void ordeal_free(struct ordeal *ordeal)
{
	simulation_free(&ordeal->simulation);
	tape_free(&ordeal->tape);
}
