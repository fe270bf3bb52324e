/* Turns each record into entries of the profile. */
#include "analysis/loader.h"
#include "base/common.h"
#include "log/marks.h"

static uint32_t slot_of(struct loader *loader, uint64_t event)
{
	uint32_t slot = event ? idtable_slot(&loader->ids, event) : PROFILE_NONE;

	if (event && slot == IDTABLE_NONE)
		load_fail(loader, -ENOMEM);
	return slot;
}

/* The first definition stands, except that an item may be an actor and so displaces an event. */
static void define(struct loader *loader, uint64_t event, profile_ref ref)
{
	uint32_t slot = slot_of(loader, event);
	profile_ref *known = slot == PROFILE_NONE ? NULL : &loader->ids.slots.items[slot];

	if (known &&
	    (*known == PROFILE_NONE || (profile_is_event(*known) && !profile_is_event(ref))))
		*known = ref;
}

/* The item that `event` already names, or PROFILE_NONE. */
static uint32_t item_of(const struct loader *loader, uint64_t event)
{
	profile_ref ref = idtable_get(&loader->ids, event);

	return profile_is_event(ref) ? PROFILE_NONE : ref;
}

static uint64_t time_from(struct loader *loader, uint64_t time, uint64_t earliest)
{
	if (time >= earliest && time <= LOAD_TIME_LIMIT)
		return time;
	loader->profile->mended_records++;
	return time < earliest ? earliest : LOAD_TIME_LIMIT;
}

static uint32_t flags_of(unsigned int marks)
{
	const unsigned int start = LOG_MARK_BEGAN_EARLIER | LOG_MARK_BEGIN_LOST | LOG_MARK_CLIPPED;
	const unsigned int stop = LOG_MARK_CUT_SHORT | LOG_MARK_END_LOST | LOG_MARK_CLIPPED;
	const unsigned int made_up = LOG_MARK_CLAMPED | LOG_MARK_SUMMARY_WAIT | LOG_MARK_INVENTED;

	return (marks & start ? PROFILE_CLIPPED_START : 0) |
	       (marks & stop ? PROFILE_CLIPPED_STOP : 0) | (marks & made_up ? PROFILE_INVENTED : 0);
}

static unsigned int name_marks(const struct loader *loader, uint64_t provenance)
{
	return loader->ours ? log_provenance_marks(provenance) : 0;
}

static enum log_class name_class(const struct loader *loader, uint64_t provenance)
{
	return loader->ours ? log_provenance_class(provenance) : LOG_CLASS_OTHER;
}

static unsigned int event_marks(const struct loader *loader, uint64_t event)
{
	return event == loader->marked_event ? loader->event_marks : 0;
}

/* The fields that all records of items have. */
struct timeline {
	uint64_t create, ready, start, stop, creator, critical, fevent;
};

#define TIMELINE(record)                                                                  \
	(&(const struct timeline){ (record)->create, (record)->ready, (record)->start,    \
				   (record)->stop, (record)->creator, (record)->critical, \
				   (record)->fevent })
#define INTERVAL(start, stop, creator, fevent) \
	(&(const struct timeline){ start, start, start, stop, creator, 0, fevent })

static uint32_t add_item(struct loader *loader, uint32_t kind, uint32_t row, unsigned int marks,
			 const struct timeline *from)
{
	struct profile *profile = loader->profile;
	struct profile_item item = { .start = time_from(loader, from->start, 0),
				     .kind = kind,
				     .flags = flags_of(marks),
				     .row = row,
				     .creator = slot_of(loader, from->creator),
				     .precondition = slot_of(loader, from->critical) };
	uint32_t index;

	item.stop = time_from(loader, from->stop, item.start);
	item.ready = min_u64(from->ready, item.start);
	item.create = min_u64(from->create, item.ready);
	if (item.start != from->start || item.stop != from->stop)
		item.flags |= PROFILE_INVENTED;
	if (loader->keep_ids)
		LOAD_ADD(loader, &profile->item_ids, from->fevent);
	index = LOAD_ADD(loader, &profile->items, item);
	define(loader, from->fevent, index);
	return index;
}

static uint32_t add_task(struct loader *loader, enum profile_type type, const struct log_task *task)
{
	uint32_t kind = load_kind(loader, type, task->task_id);
	uint32_t row = load_processor(loader, PROFILE_PROCESSOR, task->proc_id);
	uint32_t item =
		add_item(loader, kind, row, log_variant_marks(task->variant_id), TIMELINE(task));

	if (task->op_id != task->fevent) {
		uint32_t slot = idtable_slot(&loader->operations, task->op_id);

		if (slot == IDTABLE_NONE)
			load_fail(loader, -ENOMEM);
		else
			loader->operations.slots.items[slot] = item;
	}
	return item;
}

static void add_gpu_task(struct loader *loader, const struct log_gpu_task *task)
{
	uint32_t host = add_task(loader, PROFILE_TASK,
				 &(struct log_task){ task->op_id, task->task_id, task->variant_id,
						     task->proc_id, task->create, task->ready,
						     task->start, task->stop, task->creator,
						     task->critical, task->fevent });
	uint32_t kind = load_kind(loader, PROFILE_KERNEL, task->task_id);
	uint32_t row = load_processor(loader, PROFILE_DEVICE, task->proc_id);
	/* The device's two time stamps can be out of order for a tiny kernel. */
	uint64_t start = min_u64(task->gpu_start, task->gpu_stop);

	add_item(loader, kind, row, log_variant_marks(task->variant_id),
		 &(struct timeline){ task->stop, task->stop, start, task->gpu_stop, task->fevent, 0,
				     0 });
	if (!loader->error)
		loader->profile->items.items[host].flags |= PROFILE_HAS_KERNEL;
}

static uint64_t meta_key(uint64_t op_id, uint64_t lg_id)
{
	return (op_id * UINT64_C(0x9e3779b97f4a7c15) + (lg_id << 1)) ^ (op_id >> 32) ^ 1;
}

static uint32_t add_meta(struct loader *loader, uint64_t op_id, uint64_t lg_id, uint64_t proc_id,
			 const struct timeline *timeline)
{
	uint32_t kind = load_kind(loader, PROFILE_META, lg_id);
	uint32_t row = load_processor(loader, PROFILE_PROCESSOR, proc_id);
	uint32_t item = add_item(loader, kind, row, 0, timeline);
	struct idmap_entry *entry = idmap_insert(&loader->meta_tasks, meta_key(op_id, lg_id));

	/* Without the entry its waits have no owner, and are counted as mended. */
	if (entry)
		entry->value = item;
	return item;
}

/* Its `creator` is the item or instance that it reports on, so that is what it waits for. */
static void add_response(struct loader *loader, const struct log_prof_task *task)
{
	add_meta(loader, 0, LOG_NONE, task->proc_id,
		 &(struct timeline){ 0, task->start, task->start, task->stop, 0, task->creator,
				     task->fevent });
}

static void add_spawn(struct loader *loader, uint32_t item, uint64_t time)
{
	if (item != PROFILE_NONE)
		LOAD_ADD(loader, &loader->spawns,
			 (struct load_spawn){ time_from(loader, time, 0), item });
}

static void add_wait(struct loader *loader, uint32_t item, uint64_t start, uint64_t ready,
		     uint64_t stop, uint64_t event)
{
	struct profile_wait wait = { .start = time_from(loader, start, 0),
				     .item = item,
				     .event = slot_of(loader, event),
				     .backtrace = PROFILE_NONE };

	wait.stop = time_from(loader, stop, wait.start);
	wait.ready = min_u64(max_u64(ready, wait.start), wait.stop);
	if (item == PROFILE_NONE)
		loader->profile->mended_records++;
	else
		LOAD_ADD(loader, &loader->profile->waits, wait);
}

static void add_task_wait(struct loader *loader, const struct log_task_wait *wait)
{
	uint32_t item = idtable_get(&loader->operations, wait->op_id);

	add_wait(loader, item != IDTABLE_NONE ? item : item_of(loader, wait->op_id),
		 wait->wait_start, wait->wait_ready, wait->wait_end, wait->event);
}

static void add_meta_wait(struct loader *loader, const struct log_meta_wait *wait)
{
	const struct idmap_entry *entry =
		idmap_find(&loader->meta_tasks, meta_key(wait->op_id, wait->lg_id));

	add_wait(loader, entry ? (uint32_t)entry->value : PROFILE_NONE, wait->wait_start,
		 wait->wait_ready, wait->wait_end, wait->event);
}

#define CALL(record) (record)->start, (record)->stop, (record)->proc_id, (record)->fevent

static void add_call(struct loader *loader, enum profile_type type, uint64_t id, unsigned int marks,
		     uint64_t start, uint64_t stop, uint64_t proc_id, uint64_t fevent)
{
	struct profile_call call = { .start = time_from(loader, start, 0),
				     .item = slot_of(loader, fevent),
				     .row = load_processor(loader, PROFILE_PROCESSOR, proc_id),
				     .kind = load_kind(loader, type, id),
				     .flags = flags_of(marks) };

	call.stop = time_from(loader, stop, call.start);
	if (type >= PROFILE_PREEMPTED)
		LOAD_ADD(loader, &loader->profile->stalls, call);
	else
		LOAD_ADD(loader, &loader->profile->calls, call);
}

static void add_named_call(struct loader *loader, const struct log_application_call *call)
{
	enum log_class class = name_class(loader, call->provenance);
	enum profile_type type = class == LOG_CLASS_PREEMPTED ? PROFILE_PREEMPTED :
				 class == LOG_CLASS_BLOCKED   ? PROFILE_BLOCKED :
								PROFILE_RANGE;
	struct profile_loss loss = { .text = LOG_LOSS_TEXT,
				     .node = loader->profile->nodes.count - 1 };

	if (class != LOG_CLASS_LOSS) {
		add_call(loader, type, call->provenance, name_marks(loader, call->provenance),
			 CALL(call));
		return;
	}
	loss.start = time_from(loader, call->start, 0);
	loss.stop = time_from(loader, call->stop, loss.start);
	loss.row = load_processor(loader, PROFILE_PROCESSOR, call->proc_id);
	LOAD_ADD(loader, &loader->profile->losses, loss);
}

/* Its row stays open until a record names its memories. */
static void add_transfer(struct loader *loader, enum profile_type type, uint64_t op_id,
			 uint64_t bytes, const struct timeline *timeline)
{
	uint32_t item = add_item(loader, load_kind(loader, type, 0), PROFILE_NONE,
				 log_op_marks(op_id), timeline);

	LOAD_ADD(loader, &loader->profile->transfers, (struct profile_transfer){ bytes, item });
}

static void place_transfer(struct loader *loader, uint64_t fevent, uint64_t source, uint64_t target)
{
	uint32_t item = item_of(loader, fevent);
	uint32_t from = source ? load_memory(loader, source) : PROFILE_NONE;
	uint32_t to = target ? load_memory(loader, target) : PROFILE_NONE;

	if (item != PROFILE_NONE && loader->profile->items.items[item].row == PROFILE_NONE)
		loader->profile->items.items[item].row =
			load_channel(loader, profile_item_type(loader->profile, item),
				     load_node(loader)->id, from, to);
}

static void add_unplaced(struct loader *loader, enum profile_type type, uint64_t id,
			 unsigned int marks, const struct timeline *timeline)
{
	add_item(loader, load_kind(loader, type, id), PROFILE_NONE, marks, timeline);
}

#define ADD_EFFECT(loader, type, id, marks, record)                                     \
	add_unplaced(loader, type, id, (marks) | event_marks(loader, (record)->result), \
		     INTERVAL((record)->created, (record)->triggered, (record)->fevent, \
			      (record)->result))

static uint32_t new_event(struct loader *loader, enum profile_event_type type, uint64_t actor,
			  uint64_t performed)
{
	return LOAD_ADD(loader, &loader->profile->events,
			(struct profile_event){ .performed = time_from(loader, performed, 0),
						.actor = slot_of(loader, actor),
						.type = type });
}

static void add_input(struct loader *loader, uint32_t event, uint64_t input)
{
	if (input)
		LOAD_ADD(loader, &loader->inputs,
			 (struct load_input){ event, slot_of(loader, input) });
}

/* A wide merge comes as several records, which add to one event. */
static uint32_t add_event(struct loader *loader, enum profile_event_type type, uint64_t id,
			  uint64_t actor, uint64_t performed, uint64_t input)
{
	profile_ref known = idtable_get(&loader->ids, id);
	uint32_t event = known & ~PROFILE_EVENT;

	if (!profile_is_event(known) || loader->profile->events.items[event].type != type) {
		event = new_event(loader, type, actor, performed);
		define(loader, id, PROFILE_EVENT | event);
		if (type == PROFILE_BARRIER)
			LOAD_ADD(loader, &loader->barriers, (struct load_barrier){ id, event });
	}
	add_input(loader, event, input);
	if (event_marks(loader, id))
		LOAD_ADD(loader, &loader->inputs, (struct load_input){ event, PROFILE_NONE });
	return event;
}

static void add_merge(struct loader *loader, enum profile_event_type type,
		      const struct log_merger *merge)
{
	uint32_t event = add_event(loader, type, merge->result, merge->fevent, merge->performed,
				   merge->pre0);

	add_input(loader, event, merge->pre1);
	add_input(loader, event, merge->pre2);
	add_input(loader, event, merge->pre3);
}

#define TRIGGER(record) \
	(record)->result, (record)->fevent, (record)->performed, (record)->precondition

/* Each arrival is an event of its own, since any of them may come last in a replay. */
static void add_arrival(struct loader *loader, const struct log_trigger *arrival)
{
	bool handshake = arrival->fevent == arrival->result;
	uint32_t barrier = add_event(loader, PROFILE_BARRIER, arrival->result, 0, 0, 0);
	uint32_t event = new_event(loader, PROFILE_ARRIVAL, handshake ? 0 : arrival->fevent,
				   arrival->performed);

	add_input(loader, event, arrival->precondition);
	LOAD_ADD(loader, &loader->arrivals, (struct load_input){ barrier, PROFILE_EVENT | event });
}

static void add_instance(struct loader *loader, const struct log_instance *from)
{
	struct profile_instance instance = { .id = from->inst_id,
					     .bytes = from->size,
					     .ready = time_from(loader, from->ready, 0),
					     .memory = load_memory(loader, from->mem_id),
					     .creator = slot_of(loader, from->creator),
					     .node = loader->profile->nodes.count - 1,
					     .flags = flags_of(log_op_marks(from->op_id)) };

	if (log_op_marks(from->op_id) & LOG_MARK_CUT_SHORT)
		instance.flags |= PROFILE_STILL_LIVE;
	instance.create = min_u64(from->create, instance.ready);
	instance.destroy = time_from(loader, from->destroy, instance.ready);
	LOAD_ADD(loader, &loader->profile->instances, instance);
	add_event(loader, PROFILE_INSTANCE_NAME, from->inst, from->creator, instance.create, 0);
}

static void load_event(struct loader *loader, const struct log_record *r)
{
	switch (r->type) {
	case LOG_MERGER:
		return add_merge(loader, PROFILE_MERGE, &r->merger);
	case LOG_COMPLETION_QUEUE:
		return add_merge(loader, PROFILE_FIRST_OF, &r->merger);
	case LOG_BARRIER_ARRIVAL:
		return add_arrival(loader, &r->trigger);
	case LOG_TRIGGER:
		add_event(loader, PROFILE_TRIGGER, TRIGGER(&r->trigger));
		return;
	case LOG_RESERVATION:
		add_event(loader, PROFILE_RESERVATION, TRIGGER(&r->reservation));
		return;
	case LOG_POISON:
		add_event(loader, PROFILE_POISON, r->poison.result, r->poison.fevent,
			  r->poison.performed, 0);
		return;
	case LOG_INST_READY:
		add_event(loader, PROFILE_INSTANCE_READY, r->inst_ready.result, r->inst_ready.inst,
			  r->inst_ready.performed, r->inst_ready.precondition);
		return;
	case LOG_INST_REDISTRICT:
		add_event(loader, PROFILE_INSTANCE_READY, r->inst_redistrict.result,
			  r->inst_redistrict.next_inst, r->inst_redistrict.performed,
			  r->inst_redistrict.precondition);
		return;
	case LOG_EXTERNAL_EVENT:
		/* A stand-in only says that the event is defined elsewhere. */
		if (name_class(loader, r->external.provenance) != LOG_CLASS_STAND_IN)
			ADD_EFFECT(loader, PROFILE_ASYNC, r->external.provenance,
				   name_marks(loader, r->external.provenance), &r->external);
		return;
	case LOG_MAKE_VALID:
		return ADD_EFFECT(loader, PROFILE_MAKE_VALID, 0, 0, &r->make_valid);
	case LOG_FETCH_METADATA:
		return ADD_EFFECT(loader, PROFILE_FETCH_METADATA, 0, 0, &r->fetch_metadata);
	case LOG_ASYNC_EFFECT:
		return add_unplaced(loader, PROFILE_ASYNC, r->async_effect.provenance, 0,
				    INTERVAL(r->async_effect.start, r->async_effect.stop,
					     r->async_effect.creator, r->async_effect.fevent));
	default:
		return load_description(loader, r);
	}
}

static void load_data(struct loader *loader, const struct log_record *r)
{
	switch (r->type) {
	case LOG_COPY:
		return add_transfer(loader, PROFILE_COPY, r->copy.op_id, r->copy.size,
				    TIMELINE(&r->copy));
	case LOG_COPY_INST:
		if (!r->copy_inst.indirect)
			place_transfer(loader, r->copy_inst.fevent, r->copy_inst.src_mem,
				       r->copy_inst.dst_mem);
		return;
	case LOG_FILL:
		return add_transfer(loader, PROFILE_FILL, r->fill.op_id, r->fill.size,
				    TIMELINE(&r->fill));
	case LOG_FILL_INST:
		return place_transfer(loader, r->fill_inst.fevent, 0, r->fill_inst.dst_mem);
	case LOG_PARTITION:
		return add_unplaced(loader, PROFILE_PARTITION, r->partition.part_op,
				    log_op_marks(r->partition.op_id), TIMELINE(&r->partition));
	case LOG_INSTANCE:
		return add_instance(loader, &r->instance);
	default:
		return load_event(loader, r);
	}
}

void load_record(struct loader *loader, const struct log_record *r)
{
	switch (r->type) {
	case LOG_TASK:
	case LOG_IMPLICIT_TASK:
		add_task(loader, r->type == LOG_TASK ? PROFILE_TASK : PROFILE_IMPLICIT, &r->task);
		return;
	case LOG_GPU_TASK:
		return add_gpu_task(loader, &r->gpu_task);
	case LOG_META:
		add_meta(loader, r->meta.op_id, r->meta.lg_id, r->meta.proc_id, TIMELINE(&r->meta));
		return;
	case LOG_MESSAGE:
		return add_spawn(loader,
				 add_meta(loader, r->message.op_id, r->message.lg_id,
					  r->message.proc_id, TIMELINE(&r->message)),
				 r->message.spawn);
	case LOG_PROF_TASK:
		return add_response(loader, &r->prof_task);
	case LOG_SPAWN:
		return add_spawn(loader, item_of(loader, r->spawn.fevent), r->spawn.spawn);
	case LOG_TASK_WAIT:
		return add_task_wait(loader, &r->task_wait);
	case LOG_META_WAIT:
		return add_meta_wait(loader, &r->meta_wait);
	case LOG_EVENT_WAIT:
		LOAD_ADD(loader, &loader->sites,
			 (struct load_site){ slot_of(loader, r->event_wait.fevent),
					     slot_of(loader, r->event_wait.event),
					     load_backtrace(loader, r->event_wait.backtrace_id) });
		return;
	case LOG_APPLICATION_CALL:
		return add_named_call(loader, &r->application_call);
	case LOG_RUNTIME_CALL:
		return add_call(loader, PROFILE_RUNTIME_CALL, r->runtime_call.kind, 0,
				CALL(&r->runtime_call));
	case LOG_MAPPER_CALL:
		return add_call(loader, PROFILE_MAPPER_CALL, r->mapper_call.kind, 0,
				CALL(&r->mapper_call));
	default:
		return load_data(loader, r);
	}
}
