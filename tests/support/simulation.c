#include "support/simulation.h"

#include <string.h>

#include "base/common.h"

#define WORKERS 4
#define MAIN WORKERS
#define MAX_DEPTH 3
#define ITEMS 48
#define INSTANCES 4
#define KINDS 5

enum sort {
	FREE,
	TASK,
	ALL_OF,
	FIRST_OF,
	USER_EVENT,
	BARRIER,
	EFFECT,
	COPY
};
enum phase {
	WAITING,
	RUNNING,
	BLOCKED,
	FIRED
};

/* Something with an event. A slot is used again once nothing needs it, and mostly its id is too. */
struct item {
	enum sort sort;
	enum phase phase;
	uint64_t id, made_ns, fired_ns;
	struct item *inputs[SIMULATION_MAX_LIST];
	size_t input_count, users;
	bool announced; /* others know its id */
	bool keeps_id;	/* a create after its end would look like the next owner's */
	size_t task, ranges;
	uint64_t stopped_ns;
};

struct world {
	struct simulation *out;
	uint64_t now_ns, ids, generation, barrier_fired_ns;
	struct item items[ITEMS];
	struct item *stacks[WORKERS + 1][MAX_DEPTH];
	size_t depths[WORKERS + 1];
	bool live[INSTANCES], winding_down;
	size_t thread;
	struct item *last_barrier;
};

uint64_t simulation_random(uint64_t *state, uint64_t bound)
{
	uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ value >> 31) * UINT64_C(0xd6e8feb86659fd93);
	return (value ^ value >> 32) % bound;
}

static uint64_t pick(struct world *world, uint64_t bound)
{
	return simulation_random(&world->out->random, bound);
}

static struct simulated_event *fire_now(struct world *world, struct event event)
{
	event.time_ns = world->now_ns;
	event.tid = 100 + world->thread;
	if (VEC_PUSH(&world->out->events, (struct simulated_event){ .event = event }))
		abort();
	return &world->out->events.items[world->out->events.count - 1];
}

static void tick(struct world *world)
{
	world->now_ns += world->out->equal_times ? pick(world, 3) / 2 : 10 + pick(world, 1000);
}

#define FIRE(probe, ...)                                                               \
	(tick(world), fire_now(world, (struct event){ .type = PROFTRACE_PROBE_##probe, \
						      .args = { __VA_ARGS__ } }))

static uint64_t fresh_id(struct world *world)
{
	world->ids++;
	return world->out->realm_ids ? UINT64_C(1) << 63 | world->ids << 20 | 1 : 64 * world->ids;
}

static struct item *new_item(struct world *world, enum sort sort)
{
	struct item *item = &world->items[pick(world, ITEMS)];
	/* The id of a user event is used before its probe, so it cannot be told from an earlier
	 * one. */
	bool reuse = item->id && !item->keeps_id && sort != USER_EVENT && !world->out->realm_ids &&
		     pick(world, 4);

	if (world->winding_down ||
	    (item->sort != FREE && (item->phase != FIRED || item->users || !item->announced)))
		return NULL;
	*item = (struct item){ .sort = sort, .id = reuse ? item->id : fresh_id(world) };
	return item;
}

static uint64_t depend_on(struct item *item, struct item *input)
{
	input->users++;
	item->inputs[item->input_count++] = input;
	return input->id;
}

static uint64_t depend(struct world *world, struct item *item)
{
	struct item *input = &world->items[pick(world, ITEMS)];

	return input->announced ? depend_on(item, input) : 0;
}

/* When its inputs let it go, or 0 if they have not yet. */
static uint64_t inputs_fired_ns(const struct item *item)
{
	uint64_t first_ns = UINT64_MAX, last_ns = 0;

	for (size_t i = 0; i < item->input_count; i++) {
		uint64_t fired_ns =
			item->inputs[i]->phase == FIRED ? item->inputs[i]->fired_ns : UINT64_MAX;

		first_ns = min_u64(first_ns, fired_ns);
		last_ns = max_u64(last_ns, fired_ns);
	}
	if (item->sort == FIRST_OF && item->input_count)
		last_ns = first_ns;
	return last_ns == UINT64_MAX ? 0 : max_u64(last_ns, item->made_ns);
}

static void release_inputs(struct item *item)
{
	while (item->input_count)
		item->inputs[--item->input_count]->users--;
}

static void fired(struct item *item, uint64_t time_ns)
{
	release_inputs(item);
	item->phase = FIRED;
	item->fired_ns = time_ns;
}

static void announce(struct world *world, struct item *item)
{
	item->made_ns = world->now_ns;
	item->announced = true;
}

static void propagate(struct world *world)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (struct item *item = world->items; item < world->items + ITEMS; item++) {
			bool is_gate = item->sort == ALL_OF || item->sort == FIRST_OF ||
				       item->sort == BARRIER;

			if (is_gate && item->phase != FIRED && inputs_fired_ns(item)) {
				fired(item, inputs_fired_ns(item));
				changed = true;
			}
		}
	}
}

static struct item *top(const struct world *world)
{
	size_t depth = world->depths[world->thread];

	return depth ? world->stacks[world->thread][depth - 1] : NULL;
}

static void push(struct world *world, struct item *task)
{
	if (top(world))
		top(world)->stopped_ns = world->now_ns;
	world->stacks[world->thread][world->depths[world->thread]++] = task;
	release_inputs(task);
	task->phase = RUNNING;
}

static void go_on(struct world *world, const struct item *task)
{
	world->out->tasks.items[task->task].waiting_ns += world->now_ns - task->stopped_ns;
}

static void pop(struct world *world)
{
	world->depths[world->thread]--;
	if (top(world))
		go_on(world, top(world));
}

static void end_task(struct world *world, bool at_once)
{
	struct item *task = top(world);

	for (; task->ranges; task->ranges--)
		FIRE(RANGE_END, 0);
	if (!at_once)
		tick(world);
	fire_now(world, (struct event){ .type = PROFTRACE_PROBE_TASK_END, .args = { task->id } });
	world->out->tasks.items[task->task].stop_ns = world->now_ns;
	fired(task, world->now_ns);
	pop(world);
}

static void begin_task(struct world *world, struct item *task)
{
	struct simulated_task truth = { .create_ns = task->made_ns,
					.ready_ns = inputs_fired_ns(task) };

	FIRE(TASK_BEGIN, task->id, pick(world, KINDS), world->thread % 3 ? world->thread : 0);
	truth.start_ns = world->now_ns;
	if (!task->announced)
		truth.create_ns = truth.ready_ns = world->now_ns;
	task->task = world->out->tasks.count;
	if (VEC_PUSH(&world->out->tasks, truth))
		abort();
	push(world, task);
	if (!pick(world, 8))
		end_task(world, true);
}

static void create_task(struct world *world)
{
	struct item *task = new_item(world, TASK);

	if (!task)
		return;
	/* Now and then it starts before its spawn has returned. */
	if (world->thread != MAIN && !top(world) && !pick(world, 3)) {
		begin_task(world, task);
		return;
	}
	FIRE(TASK_CREATE, task->id, 0, depend(world, task));
	announce(world, task);
}

static void create_list(struct world *world, enum sort sort)
{
	struct item *item = new_item(world, sort);
	struct simulated_event *event;

	if (!item)
		return;
	event = sort == ALL_OF ? FIRE(EVENT_MERGE, item->id) : FIRE(COMPLETION_QUEUE, item->id);
	event->event.list_length = 1 + pick(world, SIMULATION_MAX_LIST);
	for (size_t i = 0; i < event->event.list_length; i++) {
		struct item *input = &world->items[pick(world, ITEMS)];

		/* A completion queue does not show which of its inputs were complete. */
		if (input->announced && (sort == ALL_OF || input->sort == EFFECT))
			event->list[i] = depend_on(item, input);
	}
	if (sort == FIRST_OF && !item->input_count)
		event->event.type = PROFTRACE_PROBE_EVENT_MERGE;
	announce(world, item);
}

static void create_barrier(struct world *world)
{
	struct item *item = new_item(world, BARRIER);

	if (!item)
		return;
	world->generation++;
	if (world->out->realm_ids)
		item->id = UINT64_C(2) << 60 | world->generation;
	for (size_t arrivals = 1 + pick(world, 3); arrivals; arrivals--)
		FIRE(BARRIER_ARRIVE, item->id, 7, world->generation, depend(world, item));
	if (world->last_barrier) {
		depend_on(item, world->last_barrier);
		world->last_barrier->users--;
	}
	world->last_barrier = item;
	item->users++;
	announce(world, item);
}

static void create_other(struct world *world, enum sort sort)
{
	struct item *item = new_item(world, sort);
	uint64_t from = 1 + pick(world, INSTANCES), to = 1 + pick(world, INSTANCES);
	uint64_t form = pick(world, 3);

	if (!item)
		return;
	if (sort == EFFECT) {
		FIRE(MAKE_VALID, item->id, from)->event.type += form;
		world->out->events.items[world->out->events.count - 1].event.text = "read";
	} else if (sort == COPY && form == 0) {
		FIRE(COPY_CREATE, item->id, from, to, 4096, depend(world, item));
	} else if (sort == COPY && form == 1) {
		FIRE(FILL_CREATE, item->id, to, 4096, depend(world, item));
	} else if (sort == COPY) {
		FIRE(PARTITION_CREATE, item->id, from, depend(world, item));
	} else if (sort == ALL_OF) {
		FIRE(RESERVATION_ACQUIRE, item->id, 9, depend(world, item));
	}
	announce(world, item);
}

static void advance_task(struct world *world, struct item *task)
{
	bool has_room = world->thread != MAIN && world->depths[world->thread] < MAX_DEPTH;

	if (!task->announced) {
		FIRE(TASK_CREATE, task->id, 0, 0);
		task->announced = true;
		task->keeps_id = task->phase == FIRED;
	} else if (!has_room || !inputs_fired_ns(task)) {
		return;
	} else if (task->phase == WAITING) {
		begin_task(world, task);
	} else if (task->phase == BLOCKED) {
		FIRE(WAIT_END, task->id, task->inputs[0]->id);
		go_on(world, task);
		push(world, task);
	}
}

static void advance(struct world *world, struct item *item)
{
	if (item->sort == TASK) {
		if (item->announced || item != top(world))
			advance_task(world, item);
	} else if (item->phase == FIRED || !inputs_fired_ns(item)) {
		return;
	} else if (item->sort == USER_EVENT || item->sort == EFFECT) {
		FIRE(EFFECT_DONE, item->id)->event.type = item->sort == EFFECT ?
								  PROFTRACE_PROBE_EFFECT_DONE :
								  PROFTRACE_PROBE_EVENT_TRIGGER;
		fired(item, world->now_ns);
	} else if (item->sort == COPY && item->phase == WAITING) {
		FIRE(OPERATION_BEGIN, item->id);
		item->phase = RUNNING;
	} else if (item->sort == COPY) {
		FIRE(OPERATION_END, item->id);
		fired(item, world->now_ns);
	}
}

/* Only for what cannot in turn be waiting for this task. */
static void block(struct world *world, struct item *task)
{
	struct item *input = &world->items[pick(world, ITEMS)];

	if (!input->announced ||
	    (input->phase != FIRED && input->sort != EFFECT && input->sort != USER_EVENT))
		return;
	FIRE(WAIT_BEGIN, task->id, depend_on(task, input));
	fire_now(world, (struct event){ .type = EVENT_STACK,
					.text = pick(world, 2) ? "a\nmain" : "b\nmain" });
	task->phase = BLOCKED;
	task->stopped_ns = world->now_ns;
	pop(world);
}

static void act_inside(struct world *world, struct item *task)
{
	uint64_t choice = pick(world, 8), since_ns = world->now_ns;

	if (choice < 2 || world->winding_down) {
		end_task(world, false);
	} else if (choice < 5) {
		block(world, task);
	} else if (choice == 5) {
		FIRE(RANGE_BEGIN, 0)->event.text = pick(world, 2) ? "pack" : "solve";
		task->ranges++;
	} else if (choice == 6 && task->ranges) {
		FIRE(RANGE_END, 0);
		task->ranges--;
	} else {
		tick(world);
		fire_now(world, (struct event){ .type = EVENT_OFF_CPU,
						.args = { since_ns, pick(world, 2) },
						.text = "cc1" });
	}
}

static void toggle_instance(struct world *world)
{
	size_t instance = pick(world, INSTANCES);

	if (world->live[instance])
		FIRE(INSTANCE_DESTROY, instance + 1);
	else
		FIRE(INSTANCE_CREATE, instance + 1, 1 + instance % 2, 1024);
	world->live[instance] = !world->live[instance];
}

static void step(struct world *world)
{
	static const enum sort others[] = { USER_EVENT, EFFECT, COPY, ALL_OF };
	uint64_t choice = pick(world, 32);

	world->thread = pick(world, WORKERS + 1);
	if (choice < 4)
		create_task(world);
	else if (choice == 4)
		create_list(world, pick(world, 4) ? ALL_OF : FIRST_OF);
	else if (choice == 5)
		create_other(world, others[pick(world, ARRAY_SIZE(others))]);
	else if (choice == 6 && !pick(world, 4))
		create_barrier(world);
	else if (choice == 7 && !pick(world, 4))
		toggle_instance(world);
	else if (choice == 8 && !pick(world, 8))
		FIRE(FRAME, 0);
	else if (choice < 16 && top(world))
		act_inside(world, top(world));
	else
		advance(world, &world->items[pick(world, ITEMS)]);
	propagate(world);
}

static bool is_quiet(const struct world *world)
{
	for (const struct item *item = world->items; item < world->items + ITEMS; item++)
		if (item->sort != FREE && (item->phase != FIRED || !item->announced))
			return false;
	return true;
}

void simulation_run(struct simulation *simulation, size_t steps)
{
	static const char *const names[] = { "load", "stencil", "reduce", "caf\xe9" };
	struct world *world = &(struct world){ .out = simulation, .now_ns = 1000 };

	FIRE(NODE, 0, 1, simulation->realm_ids);
	for (size_t kind = 0; kind < ARRAY_SIZE(names); kind++)
		FIRE(TASK_KIND, kind)->event.text = names[kind];
	FIRE(PROCESSOR, 1, 2);
	FIRE(MEMORY, 1, 2, 1 << 20);
	FIRE(AFFINITY, 1, 1, 100, 5);
	while (steps--)
		step(world);
	world->winding_down = true;
	while (!is_quiet(world))
		step(world);
}

void simulation_free(struct simulation *simulation)
{
	VEC_FREE(&simulation->events);
	VEC_FREE(&simulation->tasks);
}
