#include "model/effect.h"

#include <string.h>

#include "base/text.h"
#include "model/instance.h"
#include "model/loss.h"
#include "model/thread.h"

/* One request. Those for the same event form a ring, of which the node has the latest. */
struct effect {
	struct effect *next;
	struct origin origin;
	uint64_t log_id, subject;
	char *name;
	uint16_t probe, marks;
};

static void write_request(struct model *model, const struct effect *effect, uint64_t stop_ns,
			  unsigned int marks)
{
	uint64_t actor = effect->origin.actor, start_ns = effect->origin.time_ns;

	marks |= effect->marks;
	stop_ns = max_u64(stop_ns, start_ns);
	if (effect->probe == PROFTRACE_PROBE_ASYNC_EFFECT) {
		uint64_t name =
			log_mark_name(&model->marker, LOG_CLASS_EFFECT, effect->name, marks);

		LOG_PUT(model->sink, LOG_EXTERNAL_EVENT,
			.external = { effect->log_id, actor, start_ns, stop_ns, name });
		return;
	}
	log_mark_event(&model->marker, effect->log_id, marks);
	if (effect->probe == PROFTRACE_PROBE_MAKE_VALID)
		LOG_PUT(model->sink, LOG_MAKE_VALID,
			.make_valid = { effect->log_id, actor, effect->subject, start_ns,
					stop_ns });
	else
		LOG_PUT(model->sink, LOG_FETCH_METADATA,
			.fetch_metadata = { effect->log_id, actor, effect->subject, start_ns,
					    stop_ns });
}

static void write_requests(struct model *model, const struct node *node, uint64_t stop_ns,
			   unsigned int marks)
{
	const struct effect *effect = node->effect;

	do {
		effect = effect->next;
		write_request(model, effect, stop_ns, marks);
	} while (effect != node->effect);
}

static void free_requests(struct model *model, struct node *node)
{
	struct effect *effect = node->effect->next;

	node->effect->next = NULL;
	while (effect) {
		struct effect *next = effect->next;

		free(effect->name);
		MODEL_GIVE(model, effect_pool, effect);
		effect = next;
	}
}

static void finish(struct model *model, struct node *node, uint64_t stop_ns, unsigned int marks)
{
	write_requests(model, node, stop_ns, marks);
	free_requests(model, node);
	graph_fire(model, node, stop_ns, 0);
	graph_free(model, node);
	graph_propagate(model);
}

static bool end_may_be_lost(const struct model *model, const struct node *node, uint64_t *loss_ns)
{
	*loss_ns = node->effect->origin.time_ns;
	return loss_since(model, PROFTRACE_CLASS_EFFECTS, loss_ns);
}

void effect_cut(struct model *model, struct node *node)
{
	uint64_t loss_ns;

	model->repairs.cut_short++;
	if (end_may_be_lost(model, node, &loss_ns))
		finish(model, node, loss_ns, LOG_MARK_END_LOST);
	else
		finish(model, node, model->now_ns, LOG_MARK_CUT_SHORT);
}

bool effect_yield_id(struct model *model, uint64_t id)
{
	struct node *node = idmap_pointer(&model->effects_by_id, id);
	uint64_t loss_ns;

	if (!node || !end_may_be_lost(model, node, &loss_ns))
		return false;
	effect_cut(model, node);
	return true;
}

static struct node *open_node(struct model *model, uint64_t id)
{
	struct node *node = graph_find(model, id);

	if (node && node->state == NODE_UNDEFINED) {
		node = graph_define(model, id, node, NODE_EFFECT);
		if (!node)
			return NULL;
		index_remove(&model->nodes, &node->key);
		graph_name(model, node);
	} else {
		/* The id's other owner keeps it in the log. */
		bool has_owner = node;

		node = graph_new(model, id, NODE_EFFECT);
		if (node)
			node->log_id = has_owner ? model_new_event(model) : graph_name(model, node);
	}
	return node && model_map(model, &model->effects_by_id, id, node) ? node : NULL;
}

static bool describe(struct model *model, const struct event *event, struct effect *effect)
{
	char name[NAME_BYTES];

	*effect = (struct effect){ .origin = { model->anchor, model->start_ns, model->start_ns },
				   .subject = event->args[1],
				   .probe = event->type,
				   .marks = event_marks(event) };
	if (!(event->flags & EVENT_FOUND) && !thread_act(model, event, &effect->origin))
		return false;
	if (event->type == PROFTRACE_PROBE_FETCH_METADATA)
		effect->subject = instance_use(model, event->args[1]).log_id;
	if (event->type != PROFTRACE_PROBE_ASYNC_EFFECT)
		return true;
	effect->name = strdup(text_to_utf8(name, sizeof(name), event->text ? event->text : ""));
	return effect->name || model_out_of_memory(model);
}

/* The log takes several definitions of an event only if they are of one type. */
static void add_request(struct model *model, struct node *node, struct effect *effect)
{
	struct effect *last = node->effect;

	if (last && last->marks & LOG_MARK_BEGAN_EARLIER) {
		free_requests(model, node);
		last = NULL;
	}
	effect->log_id =
		!last || last->next->probe == effect->probe ? node->log_id : model_new_event(model);
	effect->next = last ? last->next : effect;
	if (last)
		last->next = effect;
	else
		graph_enqueue(node, &model->effects);
	node->effect = effect;
}

void effect_begin(struct model *model, const struct event *event)
{
	uint64_t id = event->args[0];
	struct effect *effect;
	struct node *node;

	if (!id)
		return;
	if (!(event->flags & EVENT_FOUND))
		effect_yield_id(model, id);
	node = idmap_pointer(&model->effects_by_id, id);
	if (event->flags & EVENT_FOUND && (node || history_find(&model->fired, id)))
		return;
	if (!node)
		node = open_node(model, id);
	effect = node ? MODEL_TAKE(model, effect_pool, struct effect) : NULL;
	if (effect && describe(model, event, effect))
		add_request(model, node, effect);
	else if (node && !node->effect)
		graph_enqueue(node, NULL);
}

void effect_done(struct model *model, const struct event *event)
{
	struct node *node = idmap_pointer(&model->effects_by_id, event->args[0]);
	const struct node *owner = node ? NULL : graph_find(model, event->args[0]);

	if (node)
		finish(model, node, model->now_ns,
		       event->flags & EVENT_LATE ? LOG_MARK_CLAMPED : 0);
	else if (!owner || owner->state == NODE_UNDEFINED)
		graph_fire_unseen(model, event, model->now_ns);
}

void effect_write_tail(struct model *model, uint64_t end_ns)
{
	size_t count = 0;

	for (struct node *node = QUEUE_FIRST(&model->effects, struct node); node;
	     node = QUEUE_NEXT(node)) {
		if (count++ == model_tail_limit(model))
			break;
		write_requests(model, node, end_ns, LOG_MARK_CUT_SHORT);
	}
}

void effect_free_names(struct model *model)
{
	for (struct node *node = QUEUE_FIRST(&model->effects, struct node); node;
	     node = QUEUE_NEXT(node))
		free_requests(model, node);
}
