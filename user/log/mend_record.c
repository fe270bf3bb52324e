/* Which records the mending filter keeps, and how it changes them. */
#include <string.h>

#include "log/mender.h"

/* A barrier keeps this many generations before the first one seen, for those that come late. */
#define SPARE_GENERATIONS 16

enum place {
	BEFORE,
	INSIDE,
	AFTER,
};

static enum place place_of(const struct mender *mender, const struct log_record *record)
{
	const enum log_shape shape = log_shape(record);
	const uint64_t *start =
		log_role(record, LOG_ROLE_START) ?: log_role(record, LOG_ROLE_CREATE);
	const uint64_t *stop = log_role(record, LOG_ROLE_STOP) ?: start;
	const uint64_t from = mender->options.from_ns;

	if (record->type == LOG_INST_USAGE) {
		start = &record->inst_usage.start;
		stop = &record->inst_usage.stop;
	}
	if (!start || !mender->options.window)
		return INSIDE;
	if (*start >= mender->options.to_ns)
		return AFTER;
	/* An empty wait or call on the edge may belong to a task that ends there. */
	if (shape == LOG_SHAPE_WAIT || shape == LOG_SHAPE_CALL)
		return *stop > from || !from ? INSIDE : BEFORE;
	return *stop > from || *start >= from ? INSIDE : BEFORE;
}

static bool fires_inside(const struct mender *mender, const struct log_record *record)
{
	const uint64_t *preconditions = log_role(record, LOG_ROLE_PRECONDITION);

	for (size_t i = 0; i < log_roles[record->type].preconditions; i++)
		if (mend_has(mender, MEND_DEFINED, preconditions[i]) ||
		    mend_has(mender, MEND_LATER, preconditions[i]))
			return true;
	return mend_has(mender, MEND_DEFINED, log_value(record, LOG_ROLE_EVENT));
}

static bool is_late_transfer(const struct mender *mender, const struct log_record *record)
{
	return mender->options.keeps_late_transfers && log_shape(record) == LOG_SHAPE_TRANSFER &&
	       place_of(mender, record) == BEFORE;
}

static bool in_window(struct mender *mender, const struct log_record *record)
{
	const enum place place = place_of(mender, record);

	if (place == AFTER && log_value(record, LOG_ROLE_EVENT))
		mend_add(mender, MEND_LATER, log_value(record, LOG_ROLE_EVENT));
	if (place == BEFORE && log_shape(record) == LOG_SHAPE_EVENT) {
		if (fires_inside(mender, record))
			return true;
		if (!mender->next)
			mender->options.survey->dropped_early_events = true;
	}
	return place == INSIDE || is_late_transfer(mender, record);
}

static bool came_earlier(const struct mender *mender, enum mend_set set, uint64_t id)
{
	return idset_has(&mender->body.sets[set], id) || idset_has(&mender->tail.sets[set], id);
}

static bool has_own_instance(const struct mender *mender, uint64_t inst)
{
	const struct idmap_entry *entry;

	if (!mender->options.survey)
		return true;
	entry = idmap_find(&mender->options.survey->instance_files, inst);
	return !mender->informed || (entry && entry->value == mender->options.file);
}

/* An instance that was invented has no layout, and Legion Prof compares those of a copy. */
static bool drops_layouts(const struct mender *mender)
{
	return mender->informed &&
	       (mender->options.missing || mender->options.survey->lacks_instances);
}

static bool has_owner(const struct mender *mender, const struct log_record *record)
{
	const uint64_t owner = log_value(record, LOG_ROLE_OWNER);
	const uint64_t inst = log_value(record, LOG_ROLE_INST);

	switch (record->type) {
	case LOG_TASK_WAIT:
	case LOG_META_WAIT:
		return came_earlier(mender, MEND_WAIT_OWNERS, log_wait_key(record));
	case LOG_SPAWN:
		return came_earlier(mender, MEND_TASKS, owner);
	case LOG_EVENT_WAIT:
		return !mender->informed || mend_has(mender, MEND_TASKS, owner);
	case LOG_COPY_INST:
	case LOG_FILL_INST:
	case LOG_PARTITION_INST:
		return came_earlier(mender, MEND_TRANSFERS, owner);
	case LOG_INST_USAGE:
	case LOG_OLD_INST_USAGE:
		return !mender->informed || mend_has(mender, MEND_INSTANCES, inst);
	case LOG_INST_DIM_ORDER:
	case LOG_INST_SPACES:
		return !drops_layouts(mender) && has_own_instance(mender, inst);
	case LOG_INST_REGION:
	case LOG_INST_LAYOUT:
		return has_own_instance(mender, inst);
	case LOG_INST_READY:
		return !record->inst_ready.precondition || has_own_instance(mender, inst);
	case LOG_INST_REDISTRICT:
		return has_own_instance(mender, inst) &&
		       (!mender->informed ||
			mend_has(mender, MEND_INSTANCES, record->inst_redistrict.previous_inst));
	default:
		return true;
	}
}

static bool is_needed(const struct mender *mender, const struct log_record *record)
{
	const uint64_t *op = log_role(record, LOG_ROLE_OP);

	/* These are optional, and take their times from items that may be gone. */
	if (record->type == LOG_PROF_TASK)
		return !mender->partial;
	if (!op || log_shape(record) != LOG_SHAPE_OTHER)
		return true;
	/* Our own marker describes a marked operation, when it is used. */
	if (record->type == LOG_OPERATION && log_op_marks(*op))
		return false;
	return !mender->informed || !mender->options.window ||
	       mend_has(mender, MEND_OPERATIONS, *op);
}

/* Returns false for an arrival at a generation that renumbering has left out. */
static bool see_event(struct mender *mender, uint64_t id)
{
	const uint64_t generation = log_generation(id);
	struct idmap_entry *base, *end;
	bool is_new;

	if (!log_is_barrier(id) || !generation || !mender->partial)
		return true;
	is_new = !idmap_find(mender->barrier_bases, id - generation);
	base = mend_entry(mender, mender->barrier_bases, id - generation);
	end = mend_entry(mender, &mender->barrier_ends, id - generation);
	if (!base || !end)
		return false;
	if (is_new && generation > SPARE_GENERATIONS)
		base->value = generation - SPARE_GENERATIONS;
	if (!mender->next)
		base->value = min_u64(base->value, generation - 1);
	end->value = max_u64(end->value, generation);
	return generation > base->value;
}

static void want(struct mender *mender, uint64_t event)
{
	if (!event || !mender->partial)
		return;
	see_event(mender, event);
	mend_add(mender, MEND_WANTED, event);
}

static void enter_instance(struct mender *mender, const struct log_instance *instance)
{
	struct idmap_entry *entry;

	mend_add(mender, MEND_INSTANCES, instance->inst);
	mend_add(mender, MEND_NODES_WITH_INSTANCES, log_owner_node(instance->mem_id));
	if (!mender->next &&
	    (entry = mend_entry(mender, &mender->options.survey->instance_files, instance->inst)))
		entry->value = mender->options.file;
}

static void want_instances(struct mender *mender, const struct log_record *record)
{
	for (unsigned int side = 0; side < 2; side++) {
		const uint64_t inst = log_value(record, LOG_ROLE_INST + side);
		struct idmap_entry *entry;

		if (!idset_has(&mender->body.sets[MEND_INSTANCES], inst) &&
		    (entry = mend_entry(mender, &mender->ledger->wanted_instances, inst)))
			entry->value = log_value(record, LOG_ROLE_MEM + side) ?: entry->value;
	}
}

/* Notes in the ledger what a record gives and needs. */
static void enter(struct mender *mender, const struct log_record *record)
{
	const uint64_t *preconditions = log_role(record, LOG_ROLE_PRECONDITION);
	const uint64_t event = log_value(record, LOG_ROLE_EVENT);
	const enum log_shape shape = log_shape(record);

	if (event && record->type != LOG_IMPLICIT_TASK)
		mend_add(mender, MEND_DEFINED, event);
	want(mender, log_value(record, LOG_ROLE_CRITICAL));
	for (size_t i = 0; i < log_roles[record->type].preconditions; i++) {
		want(mender, preconditions[i]);
		mender->ledger->has_edge |= event && preconditions[i];
	}
	if (shape == LOG_SHAPE_TASK) {
		mend_add(mender, MEND_TASKS, event);
		mend_add(mender, MEND_NODES_WITH_TASKS,
			 log_owner_node(log_value(record, LOG_ROLE_PROC)));
		if (record->type != LOG_PROF_TASK)
			mend_add(mender, MEND_WAIT_OWNERS, log_wait_key(record));
	} else if (shape == LOG_SHAPE_TRANSFER) {
		mend_add(mender, MEND_TRANSFERS, event);
	} else if (shape == LOG_SHAPE_INSTANCE) {
		enter_instance(mender, &record->instance);
	} else if (shape == LOG_SHAPE_ROW ||
		   (!mender->options.survey && log_role(record, LOG_ROLE_INST))) {
		want_instances(mender, record);
	}
	if (mender->next)
		return;
	if (shape == LOG_SHAPE_TASK || shape == LOG_SHAPE_TRANSFER || shape == LOG_SHAPE_INSTANCE)
		mender->totals->items++;
	if (shape != LOG_SHAPE_OTHER && log_role(record, LOG_ROLE_OP))
		mend_add(mender, MEND_OPERATIONS, log_value(record, LOG_ROLE_OP));
}

static bool is_stand_in(const struct mender *mender, const struct log_record *record)
{
	return record->type == LOG_EXTERNAL_EVENT && mender->options.ours &&
	       log_provenance_class(record->external.provenance) == LOG_CLASS_STAND_IN;
}

/* An actor must be running when it acts, so one that acted outside the window is replaced. */
static void mend_actor(struct mender *mender, struct log_record *record, bool acted_outside)
{
	const enum log_shape shape = log_shape(record);
	const uint64_t actor = log_actor(record);
	/* In one pass, an actor may be yet to come; but that of the model's stand-ins came first.
	 */
	const bool unlogged = (mender->informed || is_stand_in(mender, record)) &&
			      !mend_has(mender, MEND_TASKS, actor);

	if (shape == LOG_SHAPE_CALL) {
		if (unlogged)
			mend_adopt_call(mender, record);
	} else if (!actor) {
		return;
	} else if (shape == LOG_SHAPE_TASK || shape == LOG_SHAPE_TRANSFER) {
		*log_role(record, LOG_ROLE_ACTOR) = acted_outside ? 0 : actor;
	} else if (acted_outside ||
		   (unlogged && (mender->partial || record->type == LOG_ASYNC_EFFECT))) {
		*log_role(record, LOG_ROLE_ACTOR) = mend_anchor(
			mender, record->type == LOG_EXTERNAL_EVENT ? mender->options.from_ns :
								     log_act_time(record));
	}
}

/* Returns whether the record's own stretch of time was shortened. */
static bool clip(struct mender *mender, struct log_record *record)
{
	const uint64_t from = mender->options.from_ns, to = mender->options.to_ns;
	const uint64_t *start =
		log_role(record, LOG_ROLE_START) ?: log_role(record, LOG_ROLE_CREATE);
	const uint64_t acted = log_act_time(record), stop = log_value(record, LOG_ROLE_STOP);
	const bool acted_outside = acted < from || acted >= to;
	const bool clipped =
		start && log_role(record, LOG_ROLE_STOP) && (*start < from || stop > to);

	if (is_late_transfer(mender, record)) {
		mend_actor(mender, record, true);
		return false;
	}
	if (acted_outside || clipped || record->type == LOG_GPU_TASK ||
	    record->type == LOG_MESSAGE || record->type == LOG_INST_USAGE)
		LOG_EACH_FIELD (field, member, record) {
			uint64_t *time = (uint64_t *)member;

			if (field->wire == LOG_WIRE_TIME ||
			    (field->wire == LOG_WIRE_TIME_OR_NONE && *time != LOG_NONE))
				*time = min_u64(max_u64(*time, from), to);
		}
	mend_actor(mender, record, acted_outside);
	return clipped;
}

static unsigned int new_marks(const struct mender *mender, unsigned int marks, bool clipped)
{
	if (mender->last_tail && marks & LOG_MARK_CUT_SHORT)
		return (marks & ~LOG_MARK_CUT_SHORT) | LOG_MARK_CLIPPED;
	return clipped ? marks | LOG_MARK_CLIPPED : marks;
}

static void mark_name(struct mender *mender, uint64_t *id, bool clipped)
{
	const unsigned int marks = mender->options.ours ? log_provenance_marks(*id) : 0;
	const char *text;

	if (new_marks(mender, marks, clipped) != marks &&
	    (text = idmap_pointer(&mender->texts, *id)))
		*id = log_mark_name(&mender->marker,
				    mender->options.ours ? log_provenance_class(*id) :
							   LOG_CLASS_OTHER,
				    text, new_marks(mender, marks, clipped));
}

static void mark(struct mender *mender, struct log_record *record, bool clipped)
{
	const enum log_shape shape = log_shape(record);
	const uint64_t event = log_value(record, LOG_ROLE_EVENT);
	uint64_t *id;
	unsigned int marks;

	if ((id = log_role(record, LOG_ROLE_VARIANT))) {
		marks = new_marks(mender, log_variant_marks(*id), clipped);
		if (marks != log_variant_marks(*id))
			*id = log_mark_task(&mender->marker, log_value(record, LOG_ROLE_TASK_ID),
					    "", marks);
	} else if (shape == LOG_SHAPE_TRANSFER || shape == LOG_SHAPE_INSTANCE) {
		id = log_role(record, LOG_ROLE_OP);
		marks = new_marks(mender, log_op_marks(*id), clipped);
		if (marks)
			*id = log_mark_operation(&mender->marker, marks);
	} else if ((id = log_role(record, LOG_ROLE_PROVENANCE))) {
		mark_name(mender, id, clipped);
	} else if (shape >= LOG_SHAPE_EVENT && event) {
		marks = event == mender->marked_event ? mender->event_marks : 0;
		mender->marked_event = 0;
		log_mark_event(&mender->marker, mend_renumber(mender, event),
			       new_marks(mender, marks, clipped));
	}
}

uint64_t mend_renumber(const struct mender *mender, uint64_t event)
{
	const uint64_t generation = log_generation(event);
	const struct idmap_entry *base;

	if (!log_is_barrier(event) ||
	    !(base = idmap_find(mender->barrier_bases, event - generation)))
		return event;
	return generation > base->value ? event - base->value : event - generation + 1;
}

void mend_emit(struct mender *mender, struct log_record *record)
{
	if (mender->barrier_bases->count) {
		uint64_t *event;

		for (unsigned int role = LOG_ROLE_EVENT; role <= LOG_ROLE_CRITICAL; role++)
			if ((event = log_role(record, role)))
				*event = mend_renumber(mender, *event);
		event = log_role(record, LOG_ROLE_PRECONDITION);
		for (size_t i = 0; i < log_roles[record->type].preconditions; i++)
			event[i] = mend_renumber(mender, event[i]);
		if (record->type == LOG_EVENT_WAIT)
			record->event_wait.event = mend_renumber(mender, record->event_wait.event);
	}
	log_put(mender->next, record);
}

static void keep_text(struct mender *mender, const struct log_provenance *provenance)
{
	const unsigned int marks = mender->options.ours ? log_provenance_marks(provenance->id) : 0;
	struct idmap_entry *entry = mend_entry(mender, &mender->texts, provenance->id);

	if (entry && !entry->pointer) {
		entry->pointer =
			strndup(provenance->text, log_unmarked_length(provenance->text, marks));
		mender->out_of_memory |= !entry->pointer;
	}
}

static void learn_description(struct mender *mender, struct log_record *record)
{
	struct log_survey *survey = mender->options.survey;
	struct log_name name;

	if (record->type == LOG_MACHINE) {
		mender->has_machine = true;
		mender->marker.node = record->machine.node_id & LOG_MAX_NODE;
		if (survey)
			survey->nodes = max_u64(survey->nodes, record->machine.num_nodes);
	}
	/* It may come to hold an invented instance. */
	if (record->type == LOG_MEM && !record->mem.kind && mender->options.missing)
		record->mem.kind = LOG_MEM_SYSTEM;
	if (log_gives_name(record, &name) && (survey || record->type == LOG_MEM))
		mender->out_of_memory |=
			idset_add(&mender->body.sets[MEND_NAMES], log_name_key(&name)) != 0;
	if (record->type == LOG_PROVENANCE && mender->options.window && mender->next)
		keep_text(mender, &record->provenance);
}

void mend_record(struct mender *mender, struct log_record *record)
{
	if (record->type < LOG_OPERATION) {
		const unsigned int marks = log_event_marks(record);

		if (marks) {
			mender->marked_event = record->provenance.id;
			mender->event_marks = marks;
			return;
		}
		learn_description(mender, record);
	}
	mender->last_ns = max_u64(mender->last_ns, log_value(record, LOG_ROLE_STOP));
	if (!in_window(mender, record) || !is_needed(mender, record))
		return;
	if (!has_owner(mender, record) || !see_event(mender, log_value(record, LOG_ROLE_EVENT))) {
		mender->totals->dropped += mender->informed && !mender->options.window;
		return;
	}
	enter(mender, record);
	if (!mender->next)
		return;
	for (unsigned int side = 0; drops_layouts(mender) && side < 2; side++)
		if (log_role(record, LOG_ROLE_SPACE + side))
			*log_role(record, LOG_ROLE_SPACE + side) = 0;
	if (mender->informed)
		mend_invent_names(mender, record);
	mark(mender, record, clip(mender, record));
	mend_emit(mender, record);
}
