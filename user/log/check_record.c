#include "base/text.h"
#include "log/checker.h"

#define FAULT(rule, ...) check_fault(checker, checker->here, rule, __VA_ARGS__)
#define CLAIM(claim_rule, ...)   \
	CHECK_PUSH(              \
		checker, claims, \
		(struct check_claim){ .rule = claim_rule, .place = checker->here, __VA_ARGS__ })

static void check_fields(struct log_checker *checker, const struct log_record *record)
{
	LOG_EACH_FIELD (field, member, record) {
		const uint64_t value = *(const uint64_t *)member;

		if (field->wire == LOG_WIRE_ID && !value)
			FAULT(LOG_RULE_FORMAT, "%s is 0", field->name);
		else if (field->wire == LOG_WIRE_OP && value == LOG_NONE)
			FAULT(LOG_RULE_FORMAT, "%s is all ones", field->name);
		else if (field->wire == LOG_WIRE_U32 && value > UINT32_MAX)
			FAULT(LOG_RULE_FORMAT, "%s does not fit in 32 bits", field->name);
		else if (value > INT64_MAX &&
			 (field->wire == LOG_WIRE_TIME ||
			  (field->wire == LOG_WIRE_TIME_OR_NONE && value != LOG_NONE)))
			FAULT(LOG_RULE_FORMAT, "%s is 2^63 or more", field->name);
		else if (field->wire == LOG_WIRE_STRING && value &&
			 !text_is_utf8(*(const char *const *)member))
			FAULT(LOG_RULE_FORMAT, "%s is not UTF-8", field->name);
	}
}

static bool enumerations_hold(const struct log_record *record)
{
	switch (record->type) {
	case LOG_PROC:
		return record->proc.kind < LOG_PROC_KIND_COUNT;
	case LOG_MEM:
		return record->mem.kind < LOG_MEM_KIND_COUNT;
	case LOG_SPACE_POINT:
		return record->space_point.dim <= record->space_point.point.size / 8;
	case LOG_SPACE_RECT:
		return record->space_rect.dim <= record->space_rect.rect.size / 16;
	case LOG_PARTITION:
		return record->partition.part_op < LOG_PART_OP_COUNT;
	case LOG_INST_DIM_ORDER:
		return record->inst_dim_order.dim_kind < LOG_DIM_KIND_COUNT;
	case LOG_INST_USAGE:
		return record->inst_usage.privilege < 8 && record->inst_usage.privilege != 3 &&
		       record->inst_usage.privilege != 5 &&
		       (record->inst_usage.privilege != LOG_PRIVILEGE_REDUCE ||
			record->inst_usage.redop);
	default:
		return true;
	}
}

static void learn_name(struct log_checker *checker, const struct log_record *record,
		       const struct log_name *name)
{
	const uint64_t key = log_name_key(name);
	const struct idmap_entry *earlier = idmap_find(&checker->names, key);
	uint32_t kind = 0;

	if (record->type == LOG_PROC)
		kind = record->proc.kind;
	else if (record->type == LOG_MEM)
		kind = record->mem.kind;
	else if (record->type == LOG_META_KIND)
		kind = record->meta_kind.message;
	if (earlier && record->type == LOG_PROC && (uint32_t)earlier->value != kind)
		FAULT(1, "processor %#" PRIx64 " was described with another kind", name->id);
	if (earlier)
		kind = earlier->value;
	else if (record->type >= LOG_TASK_VARIANT && record->type <= LOG_MAPPER_CALL_KIND)
		checker->colours += record->type != LOG_BACKTRACE;
	*check_entry(checker, &checker->names, key) = (uint64_t)checker->here.file << 32 | kind;
}

static unsigned int rule_for_name(const struct log_record *record, enum log_type name_type)
{
	switch (name_type) {
	case LOG_PROC:
		return 1;
	case LOG_MEM:
		return 2;
	case LOG_TASK_KIND:
	case LOG_TASK_VARIANT:
		return 3;
	case LOG_META_KIND:
		return 5;
	case LOG_SPACE_NAME:
		return 22;
	case LOG_PROVENANCE:
		return record->type == LOG_EXTERNAL_EVENT ? 7 : 6;
	case LOG_RUNTIME_CALL_KIND:
	case LOG_MAPPER_CALL_KIND:
		return 6;
	default:
		return 7;
	}
}

static void need_names(struct log_checker *checker, const struct log_record *record)
{
	struct log_name names[LOG_MAX_NAMES];
	const size_t count = log_needs_names(record, names);

	for (const struct log_name *name = names; name < names + count; name++) {
		const uint64_t key = log_name_key(name);
		const struct idmap_entry *known = idmap_find(&checker->names, key);
		const unsigned int rule = rule_for_name(record, name->type);

		if (rule == 6 || (rule == 1 && record->type == LOG_EVENT_WAIT)) {
			if (!known || known->value >> 32 != checker->here.file)
				FAULT(rule, "the %s for %#" PRIx64 " must come earlier in the file",
				      log_layouts[name->type].name, name->id);
		} else if (!known && !(*check_entry(checker, &checker->missed, key))++) {
			CLAIM(CHECK_NAME_CLAIM + rule, .id = name->id, .other = name->second_id,
			      .start = name->type);
		}
	}
}

static void check_order(struct log_checker *checker, const struct log_record *record)
{
	static const unsigned int item[] = { LOG_ROLE_CREATE, LOG_ROLE_READY, LOG_ROLE_START,
					     LOG_ROLE_STOP };
	static const unsigned int wait[] = { LOG_ROLE_CREATE, LOG_ROLE_START, LOG_ROLE_READY,
					     LOG_ROLE_STOP };
	const unsigned int *roles = log_shape(record) == LOG_SHAPE_WAIT ? wait : item;
	uint64_t before = 0;

	if (log_shape(record) == LOG_SHAPE_EFFECT && record->type != LOG_ASYNC_EFFECT)
		return;
	/* Legion Prof takes an instance's creation to be the earlier of its first two times. */
	for (size_t i = record->type == LOG_INSTANCE; i < ARRAY_SIZE(item); i++) {
		const uint64_t *time = log_role(record, roles[i]);

		if (time && *time < before) {
			FAULT(10, "its times are out of order: %" PRIu64 " follows %" PRIu64, *time,
			      before);
			return;
		}
		before = time ? *time : before;
	}
}

static struct check_span span_of(const struct log_checker *checker, const struct log_record *record,
				 uint64_t owner)
{
	return (struct check_span){ owner, log_value(record, LOG_ROLE_START),
				    log_value(record, LOG_ROLE_STOP), checker->here };
}

/* check_definition has already tied its event to the index that it gets here. */
static void add_task(struct log_checker *checker, const struct log_record *record)
{
	const uint64_t proc = log_value(record, LOG_ROLE_PROC);
	const uint64_t start = log_value(record, LOG_ROLE_START);
	const uint64_t *spawn = log_role(record, LOG_ROLE_SPAWN);

	if (record->type == LOG_PROF_TASK) {
		CLAIM(28, .id = record->prof_task.creator);
	} else {
		uint64_t *owner = check_entry(checker, &checker->wait_owners, log_wait_key(record));

		if (*owner && log_role(record, LOG_ROLE_TASK_ID))
			FAULT(8, "another task has op_id %#" PRIx64,
			      log_value(record, LOG_ROLE_OP));
		*owner = checker->tasks.count + 1;
	}
	if (record->type == LOG_META)
		CLAIM(5, .id = record->meta.lg_id);
	*check_entry(checker, &checker->busy_nodes, log_owner_node(proc) + 1) = 1;
	CHECK_PUSH(checker, tasks,
		   (struct check_task){ .proc = proc,
					.start = start,
					.stop = log_value(record, LOG_ROLE_STOP),
					.creator = log_actor(record),
					.create = log_value(record, LOG_ROLE_CREATE),
					.spawn = spawn ? *spawn : LOG_NONE,
					.waited_until = start,
					.place = checker->here });
}

static void add_wait(struct log_checker *checker, const struct log_record *record)
{
	const struct idmap_entry *owner = idmap_find(&checker->wait_owners, log_wait_key(record));
	struct check_task *task = owner ? &checker->tasks.items[owner->value - 1] : NULL;
	struct check_span wait;

	if (!task || task->place.file != checker->here.file) {
		FAULT(8, "its task, op_id %#" PRIx64 ", must come earlier in the file",
		      log_value(record, LOG_ROLE_OP));
		return;
	}
	wait = span_of(checker, record, owner->value - 1);
	if (wait.start < task->waited_until || wait.stop > task->stop) {
		FAULT(16, "it starts before its task or the previous wait's end, or ends after the "
			  "task");
	} else if (wait.start <= wait.stop) {
		task->waited_until = wait.stop;
		CHECK_PUSH(checker, waits, wait);
	}
}

static void add_spawn(struct log_checker *checker, const struct log_spawn *spawn)
{
	struct check_task *task = check_task(checker, spawn->fevent);

	if (!task || task->place.file != checker->here.file)
		FAULT(8, "its task, %#" PRIx64 ", must come earlier in the file", spawn->fevent);
	else if (task->spawn != LOG_NONE)
		FAULT(24, "task %#" PRIx64 " has a spawn time already", spawn->fevent);
	else
		task->spawn = spawn->spawn;
}

static void add_transfer(struct log_checker *checker, const struct log_record *record)
{
	if (record->type == LOG_PARTITION) {
		if (checker->machine_node != log_event_node(record->partition.fevent))
			FAULT(9, "no earlier MachineDesc has the node of its fevent");
	} else if (log_value(record, LOG_ROLE_START) == log_value(record, LOG_ROLE_STOP)) {
		FAULT(11, "it takes no time");
	}
}

static void add_copy_row(struct log_checker *checker, const struct log_copy_inst *row)
{
	if (row->indirect ? !row->src_mem == !row->dst_mem : !row->src_mem || !row->dst_mem)
		FAULT(21, "a direct row names both memories, and an indirect row only one");
	CLAIM(22, .id = row->src_inst, .other = row->dst_inst);
}

static void add_row(struct log_checker *checker, const struct log_record *record)
{
	struct check_event *owner = check_defined(checker, log_value(record, LOG_ROLE_OWNER));

	/* In the table, each kind of row follows its owner. */
	if (!owner || owner->place.type != record->type - 1 ||
	    owner->place.file != checker->here.file) {
		FAULT(8, "its %s must come earlier in the file",
		      log_layouts[record->type - 1].name);
		return;
	}
	if (record->type == LOG_COPY_INST)
		add_copy_row(checker, &record->copy_inst);
	if (record->type == LOG_FILL_INST) {
		if (owner->actor && owner->actor != record->fill_inst.dst_mem)
			FAULT(21, "an earlier row of this fill names another memory");
		owner->actor = record->fill_inst.dst_mem;
	}
	for (unsigned int side = 0; side < 2 && log_role(record, LOG_ROLE_INST + side); side++) {
		CLAIM(20, .id = log_value(record, LOG_ROLE_INST + side));
		if (log_value(record, LOG_ROLE_MEM + side) && record->type != LOG_PARTITION_INST)
			CLAIM(21, .id = log_value(record, LOG_ROLE_MEM + side));
	}
}

static void add_detail(struct log_checker *checker, const struct log_record *record)
{
	const uint64_t inst = log_value(record, LOG_ROLE_INST);

	CLAIM(19, .id = inst);
	if (record->type == LOG_INST_REGION) {
		const struct idmap_entry *region = idmap_find(&checker->regions, inst);

		if (region && region->value != record->inst_region.fspace_id)
			FAULT(19, "an earlier region of this instance has another field space");
		else
			*check_entry(checker, &checker->regions, inst) =
				record->inst_region.fspace_id;
	} else if (record->type == LOG_INST_LAYOUT) {
		const struct idmap_entry *region = idmap_find(&checker->regions, inst);

		if (!region || region->value != record->inst_layout.fspace_id)
			FAULT(19, "no earlier region of this instance has its field space");
	} else if (record->type == LOG_INST_DIM_ORDER) {
		*check_entry(checker, &checker->dimensions, inst) |=
			UINT64_C(1) << record->inst_dim_order.dim % 64;
	}
}

static void link_instance(struct log_checker *checker, const struct log_record *record)
{
	const uint64_t inst = log_value(record, LOG_ROLE_INST);
	const bool has_previous = record->type == LOG_INST_REDISTRICT;
	const uint64_t links = (log_value(record, LOG_ROLE_PRECONDITION) != 0) + 2 * has_previous;
	uint64_t *earlier;

	if (!links)
		return;
	CLAIM(19, .id = inst);
	if (has_previous)
		CLAIM(20, .id = record->inst_redistrict.previous_inst);
	earlier = check_entry(checker, &checker->instance_links, inst);
	if (*earlier & links)
		FAULT(19, "instance %#" PRIx64 " already has a precondition or a predecessor",
		      inst);
	*earlier |= links;
}

static void add_act(struct log_checker *checker, const struct log_record *record)
{
	const enum log_type type = record->type;
	const uint64_t actor = log_actor(record), event = log_value(record, LOG_ROLE_EVENT);

	if (type == LOG_ASYNC_EFFECT) {
		CLAIM(18, .id = actor);
		CHECK_PUSH(checker, stretches,
			   span_of(checker, record, record->async_effect.proc_id));
		return;
	}
	if (actor && type != LOG_EXTERNAL_EVENT)
		CLAIM(14, .id = actor, .start = log_act_time(record));
	if (actor && log_shape(record) >= LOG_SHAPE_EVENT && type != LOG_TRIGGER &&
	    type != LOG_POISON && type != LOG_BARRIER_ARRIVAL &&
	    log_event_node(actor) != log_event_node(event))
		CLAIM(27, .id = actor);
	if (log_role(record, LOG_ROLE_INST))
		link_instance(checker, record);
}

static void add_other(struct log_checker *checker, const struct log_record *record)
{
	struct log_name name;

	if (log_gives_name(record, &name))
		learn_name(checker, record, &name);
	else if (record->type == LOG_MACHINE)
		checker->machine_node = record->machine.node_id;
	else if (record->type == LOG_SPAWN)
		add_spawn(checker, &record->spawn);
	else if (record->type == LOG_OPERATION &&
		 (*check_entry(checker, &checker->operations, record->operation.op_id + 1))++)
		FAULT(24, "operation %#" PRIx64 " is described twice", record->operation.op_id);
}

void check_record(struct log_checker *checker, const struct log_record *record)
{
	check_fields(checker, record);
	if (!enumerations_hold(record))
		FAULT(LOG_RULE_FORMAT,
		      "its kind, operator, privilege or dimension is out of range");
	need_names(checker, record);
	check_order(checker, record);
	check_definition(checker, record);
	switch (log_shape(record)) {
	case LOG_SHAPE_OTHER:
		add_other(checker, record);
		break;
	case LOG_SHAPE_TASK:
		checker->has_item = true;
		add_task(checker, record);
		break;
	case LOG_SHAPE_WAIT:
		add_wait(checker, record);
		break;
	case LOG_SHAPE_CALL:
		CLAIM(17, .id = log_actor(record), .other = log_value(record, LOG_ROLE_PROC),
		      .start = log_value(record, LOG_ROLE_START),
		      .stop = log_value(record, LOG_ROLE_STOP));
		break;
	case LOG_SHAPE_TRANSFER:
		checker->has_item = true;
		add_transfer(checker, record);
		add_act(checker, record);
		break;
	case LOG_SHAPE_ROW:
		add_row(checker, record);
		break;
	case LOG_SHAPE_INSTANCE:
		checker->has_item = true;
		CLAIM(2, .id = record->instance.mem_id);
		if (!(*check_entry(checker, &checker->used_memories, record->instance.mem_id))++)
			CLAIM(23, .id = log_owner_node(record->instance.mem_id));
		add_act(checker, record);
		break;
	case LOG_SHAPE_DETAIL:
		add_detail(checker, record);
		break;
	case LOG_SHAPE_USAGE:
		CLAIM(20, .id = log_value(record, LOG_ROLE_INST));
		break;
	case LOG_SHAPE_EVENT:
	case LOG_SHAPE_EFFECT:
		add_act(checker, record);
		break;
	}
}
