/* What the mending filter makes up so that the rest opens. All of it is marked. */
#include <inttypes.h>
#include <stdio.h>

#include "log/mender.h"

#define ACTOR_TASK_ID UINT32_MAX
#define ACTOR_NAME "outside this log"
/* Beyond one for each record of the logs. */
#define SPARE_ARRIVALS 65536

static uint64_t fresh_event(struct mender *mender)
{
	uint64_t event;

	do
		event = log_event_id(mender->marker.node, mender->next_serial++);
	while (mend_has(mender, MEND_DEFINED, event) || mend_has(mender, MEND_TASKS, event) ||
	       mend_has(mender, MEND_WANTED, event));
	return event;
}

static uint64_t cover(struct mender *mender, struct mend_actor *actor, uint64_t start,
		      uint64_t stop)
{
	if (!actor->fevent)
		*actor = (struct mend_actor){ fresh_event(mender), start, stop };
	actor->start = min_u64(actor->start, start);
	actor->stop = max_u64(actor->stop, stop);
	return actor->fevent;
}

uint64_t mend_anchor(struct mender *mender, uint64_t time_ns)
{
	return cover(mender, &mender->anchor, time_ns, time_ns + 1);
}

/* The calls of each missing task get an invented one of their own, in which they still nest. */
void mend_adopt_call(struct mender *mender, struct log_record *call)
{
	uint64_t *actor = log_role(call, LOG_ROLE_ACTOR);
	struct idmap_entry *index = mend_entry(mender, &mender->caller_indices, *actor ?: LOG_NONE);

	if (!index || (!index->value && VEC_PUSH(&mender->callers, (struct mend_actor){ 0 }))) {
		mender->out_of_memory = true;
		return;
	}
	index->value = index->value ?: mender->callers.count;
	*actor = cover(mender, &mender->callers.items[index->value - 1],
		       log_value(call, LOG_ROLE_START), log_value(call, LOG_ROLE_STOP));
	*log_role(call, LOG_ROLE_PROC) = log_proc_id(mender->marker.node, MEND_PROC_INDEX);
}

static void describe(struct mender *mender, const struct log_name *name)
{
	struct log_record record = { .type = name->type };
	uint64_t *ids = (uint64_t *)&record.task;
	char text[48];

	snprintf(text, sizeof(text), "unknown %" PRIu64, name->id);
	ids[0] = name->id;
	ids[1] = name->type == LOG_MEM ? LOG_MEM_SYSTEM : name->second_id;
	LOG_EACH_FIELD (field, member, &record)
		if (field->wire == LOG_WIRE_STRING)
			*(const char **)member = text;
	log_put(mender->next, &record);
	mender->totals->invented_names++;
}

void mend_invent_names(struct mender *mender, struct log_record *record)
{
	struct log_name names[LOG_MAX_NAMES];
	const size_t count = log_needs_names(record, names);

	for (const struct log_name *name = names; name < names + count; name++) {
		const uint64_t key = log_name_key(name);

		if (mend_has(mender, MEND_NAMES, key))
			continue;
		if (name->type != LOG_SPACE_NAME) {
			describe(mender, name);
			mend_add(mender, MEND_NAMES, key);
		}
		for (unsigned int side = 0; name->type == LOG_SPACE_NAME && side < 2; side++)
			if (log_value(record, LOG_ROLE_SPACE + side) == name->id)
				*log_role(record, LOG_ROLE_SPACE + side) = 0;
	}
}

static void invent_instance(struct mender *mender, uint64_t inst, uint64_t mem)
{
	const struct log_name memory = { LOG_MEM, mem ?: log_mem_id(mender->marker.node, 0xff), 0 };
	const uint64_t from = mender->options.from_ns;
	uint64_t op_id;

	if (mend_has(mender, MEND_INSTANCES, inst))
		return;
	if (!idset_has(&mender->body.sets[MEND_NAMES], log_name_key(&memory))) {
		describe(mender, &memory);
		mender->out_of_memory |=
			idset_add(&mender->body.sets[MEND_NAMES], log_name_key(&memory)) != 0;
	}
	op_id = log_mark_operation(&mender->marker, LOG_MARK_INVENTED);
	LOG_PUT(mender->next, LOG_INSTANCE,
		.instance = { .inst = inst,
			      .inst_id = inst,
			      .mem_id = memory.id,
			      .op_id = op_id,
			      .create = from,
			      .ready = from,
			      .destroy = from + 1,
			      .creator = mend_anchor(mender, from) });
	mend_add(mender, MEND_INSTANCES, inst);
	mend_add(mender, MEND_DEFINED, inst);
	mend_add(mender, MEND_NODES_WITH_INSTANCES, log_owner_node(memory.id));
	mender->totals->invented_instances++;
}

static void invent_instances(struct mender *mender, const struct idmap *wanted)
{
	for (const struct idmap_entry *entry = idmap_next(wanted, NULL); entry;
	     entry = idmap_next(wanted, entry))
		invent_instance(mender, entry->key, entry->value);
}

static uint64_t time_outside(const struct mender *mender, uint64_t event)
{
	return mend_has(mender, MEND_LATER, event) ? mender->options.to_ns - 1 :
						     mender->options.from_ns;
}

/* Two records of a log that is not to be trusted can lie a million generations apart. */
static bool may_invent_arrival(struct log_survey *survey)
{
	if (survey && ++survey->invented_arrivals > survey->records + SPARE_ARRIVALS)
		survey->totals.lacks_arrivals = true;
	return !survey || !survey->totals.lacks_arrivals;
}

static void invent_arrivals(struct mender *mender, uint64_t barrier, uint64_t end)
{
	const struct idmap_entry *base = idmap_find(mender->barrier_bases, barrier);

	for (uint64_t id = barrier + (base ? base->value : 0) + 1; id <= barrier + end; id++) {
		struct log_record arrival = { .type = LOG_BARRIER_ARRIVAL };
		uint64_t time_ns;

		if (mend_has(mender, MEND_DEFINED, id))
			continue;
		if (!may_invent_arrival(mender->options.survey))
			return;
		time_ns = time_outside(mender, id);
		arrival.trigger =
			(struct log_trigger){ id, mend_anchor(mender, time_ns), 0, time_ns };
		log_mark_event(&mender->marker, mend_renumber(mender, id), LOG_MARK_INVENTED);
		mend_emit(mender, &arrival);
		mend_add(mender, MEND_DEFINED, id);
	}
}

static void invent_stand_in(struct mender *mender, uint64_t event)
{
	const uint64_t time_ns = time_outside(mender, event);

	if (log_is_barrier(event) || mend_has(mender, MEND_DEFINED, event))
		return;
	log_mark_stand_in(&mender->marker, event, mend_anchor(mender, mender->options.from_ns),
			  time_ns,
			  mend_has(mender, MEND_LATER, event) ? "cause after this window" :
								"cause outside this window");
	mend_add(mender, MEND_DEFINED, event);
}

static void invent_stand_ins(struct mender *mender, const struct idset *wanted)
{
	for (const struct idmap_entry *word = idmap_next(&wanted->words, NULL); word;
	     word = idmap_next(&wanted->words, word))
		for (uint64_t bits =
			     word->value & ~idset_word(&mender->body.sets[MEND_DEFINED], word->key);
		     bits; bits &= bits - 1)
			invent_stand_in(mender, idset_first_id(word->key) + __builtin_ctzll(bits));
}

/* Without any edge, Legion Prof shows no critical path at all. */
static void invent_edge(struct mender *mender)
{
	const uint64_t from = mender->options.from_ns, actor = mend_anchor(mender, from);
	const uint64_t first = fresh_event(mender), second = fresh_event(mender);

	LOG_PUT(mender->next, LOG_TRIGGER, .trigger = { first, actor, 0, from });
	LOG_PUT(mender->next, LOG_MERGER, .merger = { second, actor, from, .pre0 = first });
	mend_add(mender, MEND_DEFINED, first);
	mend_add(mender, MEND_DEFINED, second);
}

static void put_actor(struct mender *mender, const struct mend_actor *actor, uint64_t node)
{
	const uint64_t proc = log_proc_id(node, MEND_PROC_INDEX);
	uint64_t variant;

	if (!mender->described_actors || node != mender->marker.node) {
		LOG_PUT(mender->next, LOG_PROC, .proc = { proc, .kind = LOG_PROC_EXTERNAL });
		LOG_PUT(mender->next, LOG_TASK_KIND,
			.task_kind = { ACTOR_TASK_ID, .name = ACTOR_NAME });
		mender->described_actors |= node == mender->marker.node;
	}
	variant = log_mark_task(&mender->marker, ACTOR_TASK_ID, ACTOR_NAME, LOG_MARK_INVENTED);
	LOG_PUT(mender->next, LOG_IMPLICIT_TASK,
		.task = { actor->fevent, ACTOR_TASK_ID, variant, proc, actor->start, actor->start,
			  actor->start, actor->stop, 0, 0, actor->fevent });
	mend_add(mender, MEND_TASKS, actor->fevent);
	mend_add(mender, MEND_NODES_WITH_TASKS, node);
}

/* Legion Prof hides a node that has no task, and then fails on links to its instances. */
static void occupy_nodes(struct mender *mender, const struct idset *nodes)
{
	for (const struct idmap_entry *word = idmap_next(&nodes->words, NULL); word;
	     word = idmap_next(&nodes->words, word))
		for (uint64_t bits = word->value; bits; bits &= bits - 1) {
			const uint64_t node = idset_first_id(word->key) + __builtin_ctzll(bits);
			const uint64_t from = mender->options.from_ns;

			if (!mend_has(mender, MEND_NODES_WITH_TASKS, node))
				put_actor(
					mender,
					&(struct mend_actor){ fresh_event(mender), from, from + 1 },
					node);
		}
}

static void invent_events(struct mender *mender)
{
	const struct log_survey *survey = mender->options.survey;

	for (const struct idmap_entry *entry = idmap_next(&mender->barrier_ends, NULL); entry;
	     entry = idmap_next(&mender->barrier_ends, entry))
		invent_arrivals(mender, entry->key, entry->value);
	/* A log that is not at hand may define them, and none may be defined twice. */
	if (mender->options.window && !(survey && survey->lacks_files)) {
		invent_stand_ins(mender, &mender->body.sets[MEND_WANTED]);
		invent_stand_ins(mender, &mender->tail.sets[MEND_WANTED]);
	}
	if (!mender->body.has_edge && !mender->tail.has_edge)
		invent_edge(mender);
}

void mend_invent_rest(struct mender *mender)
{
	const uint64_t node = mender->marker.node;

	if (mender->partial && !mender->has_machine)
		LOG_PUT(mender->next, LOG_MACHINE, .machine = { .num_nodes = 1 });
	mender->has_machine = true;
	invent_instances(mender, &mender->body.wanted_instances);
	invent_instances(mender, &mender->tail.wanted_instances);
	if (mender->partial)
		invent_events(mender);
	if (mender->partial && !mend_has(mender, MEND_NODES_WITH_TASKS, node))
		mend_anchor(mender, mender->options.from_ns);
	if (mender->anchor.fevent)
		put_actor(mender, &mender->anchor, node);
	for (size_t i = 0; i < mender->callers.count; i++)
		put_actor(mender, &mender->callers.items[i], node);
	mender->totals->invented_tasks += mender->callers.count;
	occupy_nodes(mender, &mender->body.sets[MEND_NODES_WITH_INSTANCES]);
	occupy_nodes(mender, &mender->ledger->sets[MEND_NODES_WITH_INSTANCES]);
}
