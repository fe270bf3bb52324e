/*
 * Barriers. The log allows no gap in their generations, so each barrier is numbered again from 1.
 * Across nodes that cannot be agreed on: there the ids stay, and the gaps get invented arrivals.
 */
#include "model/gate.h"
#include "model/thread.h"

#define INDEX_BITS 24
/* As with events, the upper half of the indices is left to us. */
#define FIRST_INVENTED_INDEX (UINT64_C(1) << (INDEX_BITS - 1))
#define MAX_FILLED_GENERATIONS (UINT64_C(1) << 22)
/* How far back an arrival looks for its generation's place. */
#define MAX_DISORDER 64

struct barrier {
	struct queue generations; /* those not written yet, lowest first */
	uint64_t last_log_id, fired_ns;
};

static void forget_idle_barriers(struct model *model)
{
	struct idmap kept = { 0 };

	for (struct idmap_entry *entry = idmap_next(&model->barriers, NULL); entry;
	     entry = idmap_next(&model->barriers, entry)) {
		struct barrier *barrier = entry->pointer;

		if (barrier->generations.count)
			model_map(model, &kept, entry->key, barrier);
		else
			MODEL_GIVE(model, barrier_pool, barrier);
	}
	idmap_free(&model->barriers);
	model->barriers = kept;
}

static struct barrier *find_barrier(struct model *model, uint64_t id)
{
	struct barrier *barrier = idmap_pointer(&model->barriers, id);

	if (barrier)
		return barrier;
	if (model->barriers.count >= model->limits.open + 2 * model->gate_pool.taken)
		forget_idle_barriers(model);
	barrier = MODEL_TAKE(model, barrier_pool, struct barrier);
	if (!barrier)
		return NULL;
	*barrier = (struct barrier){ 0 };
	return model_map(model, &model->barriers, id, barrier) ? barrier : NULL;
}

static struct gate *open_generation(struct model *model, const struct event *event, uint64_t id)
{
	struct gate *gate = gate_open(model, event, event->args[0], LOG_BARRIER_ARRIVAL);
	struct queue_link *place;

	if (gate)
		gate->barrier = find_barrier(model, id);
	if (!gate || !gate->barrier)
		return NULL;
	gate->detail = event->args[2];
	place = gate->barrier->generations.last;
	for (int i = 0; place && i < MAX_DISORDER &&
			CONTAINER_OF(place, struct gate, order)->detail > gate->detail;
	     i++)
		place = place->previous;
	queue_insert(&gate->barrier->generations, place, &gate->order);
	return gate;
}

void barrier_arrive(struct model *model, const struct event *event)
{
	uint64_t id = event->args[1] ? event->args[1] : event->args[0];
	struct node *node = graph_find(model, event->args[0]);
	struct gate *gate = node && node->state == NODE_GATE ? node->gate : NULL;
	struct origin origin;
	struct input *input;

	if (!event->args[0]) {
		model_ignore(model, event);
		return;
	}
	if (!gate || !gate->barrier || gate->barrier != idmap_pointer(&model->barriers, id) ||
	    gate->detail != event->args[2])
		gate = open_generation(model, event, id);
	if (!gate || !thread_act(model, event, &origin))
		return;
	input = gate_add_input(model, gate, event->args[3]);
	if (input) {
		input->actor = origin.actor;
		input->performed_ns = origin.time_ns;
	}
}

/* Earlier generations are complete too. Each waits for the one before, so they fire in order. */
void barrier_order(struct model *model, struct gate *gate)
{
	for (struct gate *later = gate; later->order.previous;) {
		struct gate *earlier = CONTAINER_OF(later->order.previous, struct gate, order);
		struct input *input = gate_add_input(model, later, 0);

		if (!input)
			return;
		link_join(&input->link, earlier->node, later->node);
		later->unfired += later == gate;
		if (earlier->sealed)
			return;
		/* The input that it is about to get takes the place of its seal. */
		earlier->sealed = true;
		if (!earlier->order.previous)
			gate_input_fired(model, earlier->node);
		later = earlier;
	}
}

static void write_invented_arrival(struct model *model, uint64_t log_id)
{
	LOG_PUT(model->sink, LOG_BARRIER_ARRIVAL,
		.trigger = { log_id, model->anchor, 0, model->start_ns });
}

/*
 * If `id` can stay in the log, gives every generation before it an arrival. `is_new` says whether
 * the log has yet to mention it: otherwise something may depend on it, and it must get no input.
 */
static bool fill_up_to(struct model *model, uint64_t id, bool *is_new)
{
	uint64_t generation = log_generation(id), base = id - generation;
	struct idmap_entry *filled;

	if (!model->many_nodes || !log_is_barrier(id) || !generation ||
	    (id & log_barrier_id(0, FIRST_INVENTED_INDEX, 0)) != log_barrier_id(0, 0, 0))
		return false;
	filled = model->shared_barriers.count < model->limits.open ?
			 model_insert(model, &model->shared_barriers, base) :
			 idmap_find(&model->shared_barriers, base);
	if (!filled || (generation > filled->value &&
			model->filled_generations + generation - filled->value >
				min_u64(MAX_FILLED_GENERATIONS, 64 * (uint64_t)model->limits.open)))
		return false;
	*is_new = generation > filled->value;
	for (; filled->value + 1 < generation; model->filled_generations++)
		write_invented_arrival(model, base + ++filled->value);
	filled->value = max_u64(filled->value, generation);
	return true;
}

/* The log may have named the event before it knew it for a barrier. */
static void name_as(struct model *model, struct node *node, uint64_t log_id)
{
	if (node->log_id)
		LOG_PUT(model->sink, LOG_MERGER,
			.merger = { node->log_id, model->anchor, model->start_ns, .pre0 = log_id });
	else
		node->log_id = log_id;
}

bool barrier_stand_in(struct model *model, struct node *node)
{
	bool is_new;

	if (!fill_up_to(model, node->key.id, &is_new))
		return false;
	if (is_new)
		write_invented_arrival(model, node->key.id);
	name_as(model, node, node->key.id);
	return true;
}

/* 0 once the indices have run out. */
static uint64_t next_generation(struct model *model, struct barrier *barrier)
{
	if (barrier->last_log_id && log_generation(barrier->last_log_id) < LOG_MAX_GENERATION)
		return ++barrier->last_log_id;
	if (model->barrier_serial == FIRST_INVENTED_INDEX)
		return 0;
	barrier->last_log_id =
		log_barrier_id(model->node, FIRST_INVENTED_INDEX + model->barrier_serial++, 1);
	return barrier->last_log_id;
}

static void write_as_merger(struct model *model, struct node *node)
{
	const struct input *last = NULL;

	for (const struct input *input = node->gate->first; input; input = input->next)
		last = input->actor ? input : last;
	for (const struct input *input = node->gate->first; input && last; input = input->next)
		LOG_PUT(model->sink, LOG_MERGER,
			.merger = { graph_name(model, node), last->actor, last->performed_ns,
				    .pre0 = input->link.log_id });
}

uint64_t barrier_write(struct model *model, struct gate *gate, uint64_t fired_ns)
{
	struct barrier *barrier = gate->barrier;
	bool is_new = true;
	uint64_t log_id = fill_up_to(model, gate->node->key.id, &is_new) ?
				  gate->node->key.id :
				  next_generation(model, barrier);

	queue_remove(&barrier->generations, &gate->order);
	barrier->fired_ns = max_u64(barrier->fired_ns, fired_ns);
	if (!log_id) {
		write_as_merger(model, gate->node);
		return barrier->fired_ns;
	}
	log_mark_event(&model->marker, log_id, gate->marks | (is_new ? 0 : LOG_MARK_INCOMPLETE));
	for (const struct input *input = gate->first; input; input = input->next)
		if (input->actor)
			LOG_PUT(model->sink, LOG_BARRIER_ARRIVAL,
				.trigger = { log_id, input->actor, is_new ? input->link.log_id : 0,
					     input->performed_ns });
	name_as(model, gate->node, log_id);
	return barrier->fired_ns;
}
