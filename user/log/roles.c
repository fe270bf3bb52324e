#include "log/roles.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* clang-format off */
#define AT(role, field) [LOG_ROLE_##role] = offsetof(struct log_record, field)
#define ITEM(m) AT(OP, m.op_id), AT(CREATE, m.create), AT(READY, m.ready), AT(START, m.start), \
	AT(STOP, m.stop), AT(ACTOR, m.creator), AT(CRITICAL, m.critical), AT(EVENT, m.fevent)
#define TASK(m) ITEM(m), AT(PROC, m.proc_id), AT(TASK_ID, m.task_id), AT(VARIANT, m.variant_id)
#define META(m) ITEM(m), AT(PROC, m.proc_id), AT(META_KIND, m.lg_id)
#define WAIT(m) AT(OP, m.op_id), AT(START, m.wait_start), AT(READY, m.wait_ready), \
	AT(STOP, m.wait_end), AT(CRITICAL, m.event)
#define SPAN(m) AT(START, m.start), AT(STOP, m.stop), AT(PROC, m.proc_id)
#define CALL(m) SPAN(m), AT(ACTOR, m.fevent)
#define ACT(m) AT(EVENT, m.result), AT(ACTOR, m.fevent), AT(CREATE, m.performed)
#define EFFECT(m) AT(EVENT, m.result), AT(ACTOR, m.fevent), AT(CREATE, m.created), \
	AT(STOP, m.triggered)
#define INST_EVENT(m) AT(EVENT, m.result), AT(PRECONDITION, m.precondition), AT(CREATE, m.performed)

const struct log_roles log_roles[LOG_TYPE_COUNT] = {
	[LOG_OPERATION] = { LOG_SHAPE_OTHER, .offsets = { AT(OP, operation.op_id) } },
	[LOG_MULTI_TASK] = { LOG_SHAPE_OTHER, .offsets = { AT(OP, multi_task.op_id) } },
	[LOG_SLICE_OWNER] = { LOG_SHAPE_OTHER, .offsets = { AT(OP, slice_owner.op_id) } },
	[LOG_TASK] = { LOG_SHAPE_TASK, .offsets = { TASK(task) } },
	[LOG_IMPLICIT_TASK] = { LOG_SHAPE_TASK, .offsets = { TASK(task) } },
	[LOG_GPU_TASK] = { LOG_SHAPE_TASK, .offsets = { TASK(gpu_task) } },
	[LOG_META] = { LOG_SHAPE_TASK, .offsets = { META(meta) } },
	[LOG_MESSAGE] = { LOG_SHAPE_TASK, .offsets = { META(message), AT(SPAWN, message.spawn) } },
	[LOG_PROF_TASK] = { LOG_SHAPE_TASK, .offsets = { SPAN(prof_task), AT(OP, prof_task.op_id),
		AT(EVENT, prof_task.fevent) } },
	[LOG_TASK_WAIT] = { LOG_SHAPE_WAIT, .offsets = { WAIT(task_wait) } },
	[LOG_META_WAIT] = { LOG_SHAPE_WAIT, .offsets = { WAIT(meta_wait),
		AT(META_KIND, meta_wait.lg_id) } },
	[LOG_EVENT_WAIT] = { LOG_SHAPE_OTHER, .offsets = { AT(PROC, event_wait.proc_id),
		AT(OWNER, event_wait.fevent) } },
	[LOG_SPAWN] = { LOG_SHAPE_OTHER, .offsets = { AT(OWNER, spawn.fevent),
		AT(SPAWN, spawn.spawn) } },
	[LOG_APPLICATION_CALL] = { LOG_SHAPE_CALL, .offsets = { CALL(application_call),
		AT(PROVENANCE, application_call.provenance) } },
	[LOG_RUNTIME_CALL] = { LOG_SHAPE_CALL, .offsets = { CALL(runtime_call) } },
	[LOG_MAPPER_CALL] = { LOG_SHAPE_CALL, .offsets = { CALL(mapper_call),
		AT(OP, mapper_call.op_id) } },
	[LOG_ASYNC_EFFECT] = { LOG_SHAPE_EFFECT, .offsets = { SPAN(async_effect),
		AT(ACTOR, async_effect.creator),
		AT(EVENT, async_effect.fevent), AT(PROVENANCE, async_effect.provenance) } },
	[LOG_COPY] = { LOG_SHAPE_TRANSFER, .offsets = { ITEM(copy), AT(SPACE, copy.copy_expr) } },
	[LOG_FILL] = { LOG_SHAPE_TRANSFER, .offsets = { ITEM(fill), AT(SPACE, fill.fill_expr) } },
	[LOG_PARTITION] = { LOG_SHAPE_TRANSFER, .offsets = { ITEM(partition) } },
	[LOG_COPY_INST] = { LOG_SHAPE_ROW, .offsets = { AT(OWNER, copy_inst.fevent),
		AT(INST, copy_inst.src_inst), AT(INST + 1, copy_inst.dst_inst),
		AT(MEM, copy_inst.src_mem), AT(MEM + 1, copy_inst.dst_mem),
		AT(SPACE, copy_inst.src_expr), AT(SPACE + 1, copy_inst.dst_expr) } },
	[LOG_FILL_INST] = { LOG_SHAPE_ROW, .offsets = { AT(OWNER, fill_inst.fevent),
		AT(INST, fill_inst.dst_inst), AT(MEM, fill_inst.dst_mem) } },
	[LOG_PARTITION_INST] = { LOG_SHAPE_ROW, .offsets = { AT(OWNER, partition_inst.fevent),
		AT(INST, partition_inst.src_inst), AT(MEM, partition_inst.src_mem),
		AT(SPACE, partition_inst.src_expr) } },
	[LOG_INSTANCE] = { LOG_SHAPE_INSTANCE, .offsets = { AT(EVENT, instance.inst),
		AT(MEM, instance.mem_id),
		AT(OP, instance.op_id), AT(CREATE, instance.create), AT(READY, instance.ready),
		AT(STOP, instance.destroy), AT(ACTOR, instance.creator) } },
	[LOG_INST_USAGE] = { LOG_SHAPE_USAGE, .offsets = { AT(INST, inst_usage.inst),
		AT(OP, inst_usage.op_id),
		AT(SPACE, inst_usage.index_expr) } },
	[LOG_OLD_INST_USAGE] = { LOG_SHAPE_USAGE, .offsets = { AT(INST, old_usage.inst),
		AT(OP, old_usage.op_id) } },
	[LOG_INST_REGION] = { LOG_SHAPE_DETAIL, .offsets = { AT(INST, inst_region.inst) } },
	[LOG_INST_LAYOUT] = { LOG_SHAPE_DETAIL, .offsets = { AT(INST, inst_layout.inst) } },
	[LOG_INST_DIM_ORDER] = { LOG_SHAPE_DETAIL, .offsets = { AT(INST, inst_dim_order.inst) } },
	[LOG_INST_SPACES] = { LOG_SHAPE_DETAIL, .offsets = { AT(INST, inst_spaces.inst),
		AT(SPACE, inst_spaces.union_space), AT(SPACE + 1, inst_spaces.piece_space) } },
	[LOG_MERGER] = { LOG_SHAPE_EVENT, .offsets = { ACT(merger),
		AT(PRECONDITION, merger.pre0) }, 4 },
	[LOG_COMPLETION_QUEUE] = { LOG_SHAPE_EVENT, .offsets = { ACT(merger),
		AT(PRECONDITION, merger.pre0) }, 4 },
	[LOG_TRIGGER] = { LOG_SHAPE_EVENT, .offsets = { ACT(trigger),
		AT(PRECONDITION, trigger.precondition) }, 1 },
	[LOG_BARRIER_ARRIVAL] = { LOG_SHAPE_EVENT, .offsets = { ACT(trigger),
		AT(PRECONDITION, trigger.precondition) }, 1 },
	[LOG_POISON] = { LOG_SHAPE_EVENT, .offsets = { ACT(poison) } },
	[LOG_RESERVATION] = { LOG_SHAPE_EVENT, .offsets = { ACT(reservation),
		AT(PRECONDITION, reservation.precondition) }, 1 },
	[LOG_INST_READY] = { LOG_SHAPE_EVENT, .offsets = { INST_EVENT(inst_ready),
		AT(INST, inst_ready.inst) }, 1 },
	[LOG_INST_REDISTRICT] = { LOG_SHAPE_EVENT, .offsets = { INST_EVENT(inst_redistrict),
		AT(INST, inst_redistrict.next_inst), AT(INST + 1, inst_redistrict.previous_inst) }, 1 },
	[LOG_EXTERNAL_EVENT] = { LOG_SHAPE_EFFECT, .offsets = { EFFECT(external),
		AT(PROVENANCE, external.provenance) } },
	[LOG_MAKE_VALID] = { LOG_SHAPE_EFFECT, .offsets = { EFFECT(make_valid) } },
	[LOG_FETCH_METADATA] = { LOG_SHAPE_EFFECT, .offsets = { EFFECT(fetch_metadata) } },
};
/* clang-format on */

uint64_t log_act_time(const struct log_record *record)
{
	for (unsigned int role = LOG_ROLE_SPAWN; role <= LOG_ROLE_START; role++)
		if (log_role(record, role))
			return log_value(record, role);
	return 0;
}

uint64_t log_wait_key(const struct log_record *record)
{
	const uint64_t *kind = log_role(record, LOG_ROLE_META_KIND);
	const uint64_t op_id = log_value(record, LOG_ROLE_OP);

	return kind ? log_name_key(&(struct log_name){ LOG_META, op_id, *kind }) : (op_id + 1 ?: 1);
}

uint64_t log_name_key(const struct log_name *name)
{
	const uint64_t ids[] = { name->id, name->second_id };

	return XXH3_64bits_withSeed(ids, sizeof(ids), name->type) ?: 1;
}

bool log_gives_name(const struct log_record *record, struct log_name *name)
{
	/* Every description starts with its id. */
	const uint64_t *ids = (const uint64_t *)&record->task;

	*name = (struct log_name){ record->type, ids[0], 0 };
	if (record->type == LOG_TASK_VARIANT || record->type == LOG_MAPPER)
		name->second_id = ids[1];
	if (record->type >= LOG_SPACE_NAME && record->type <= LOG_SPACE_SIZE)
		name->type = LOG_SPACE_NAME;
	return record->type >= LOG_PROC && record->type <= LOG_SPACE_SIZE &&
	       record->type != LOG_AFFINITY;
}

size_t log_needs_names(const struct log_record *record, struct log_name names[LOG_MAX_NAMES])
{
	size_t count = 0;

#define NEED(type, id, second_id)          \
	names[count++] = (struct log_name) \
	{                                  \
		type, id, second_id        \
	}
	if (log_role(record, LOG_ROLE_PROC))
		NEED(LOG_PROC, log_value(record, LOG_ROLE_PROC), 0);
	if (log_role(record, LOG_ROLE_TASK_ID)) {
		NEED(LOG_TASK_KIND, log_value(record, LOG_ROLE_TASK_ID), 0);
		NEED(LOG_TASK_VARIANT, log_value(record, LOG_ROLE_TASK_ID),
		     log_value(record, LOG_ROLE_VARIANT));
		return count;
	}
	if (log_role(record, LOG_ROLE_META_KIND))
		NEED(LOG_META_KIND, log_value(record, LOG_ROLE_META_KIND), 0);
	if (log_role(record, LOG_ROLE_PROVENANCE))
		NEED(LOG_PROVENANCE, log_value(record, LOG_ROLE_PROVENANCE), 0);
	for (unsigned int side = 0; side < 2; side++) {
		if (log_value(record, LOG_ROLE_MEM + side))
			NEED(LOG_MEM, log_value(record, LOG_ROLE_MEM + side), 0);
		if (log_value(record, LOG_ROLE_SPACE + side))
			NEED(LOG_SPACE_NAME, log_value(record, LOG_ROLE_SPACE + side), 0);
	}
	if (record->type == LOG_EVENT_WAIT)
		NEED(LOG_BACKTRACE, record->event_wait.backtrace_id, 0);
	if (record->type == LOG_OPERATION)
		NEED(LOG_OP_KIND, record->operation.kind, 0);
	if (record->type == LOG_RUNTIME_CALL)
		NEED(LOG_RUNTIME_CALL_KIND, record->runtime_call.kind, 0);
	if (record->type == LOG_MAPPER_CALL) {
		NEED(LOG_MAPPER_CALL_KIND, record->mapper_call.kind, 0);
		NEED(LOG_MAPPER, record->mapper_call.mapper_id, record->mapper_call.mapper_proc);
	}
	return count;
}
