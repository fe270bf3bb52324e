/*
 * The one table of Legion Prof's record layouts, formats 1008 to 1012. It gives the record types,
 * their structs, the encoder, the decoder, the preamble and the keys that `dump` prints.
 */
#ifndef LOG_RECORDS_H
#define LOG_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOG_OLDEST_VERSION 1008U
#define LOG_NEWEST_VERSION 1012U

/* "None" for an optional time or operation. For every other optional field it is 0. */
#define LOG_NONE UINT64_MAX

/* Sets of format versions, one bit each. */
#define LOG_ALL 0x1fU
#define LOG_SINCE(version) (LOG_ALL & (LOG_ALL << ((version)-LOG_OLDEST_VERSION)))
#define LOG_BEFORE(version) (LOG_ALL & ~LOG_SINCE(version))
#define LOG_IN(versions, version) (((versions) >> ((version)-LOG_OLDEST_VERSION)) & 1U)

/* Little-endian bytes as they are in the file: a uuid, or 64-bit signed coordinates. */
struct log_bytes {
	const uint8_t *data;
	uint64_t size;
};

/* clang-format off */

/*
 * R(constant, union member, name in the preamble, versions) has the fields LOG_FIELDS_member.
 * S(...) is a record that shares another's member. A record's id in our files is its position
 * here. Readers take ids from the preamble, so the order is free.
 */
#define LOG_RECORDS(R, S)                                                       \
	R(MACHINE, machine, MachineDesc, LOG_ALL)                               \
	R(ZERO_TIME, zero_time, ZeroTime, LOG_ALL)                              \
	R(CALIBRATION, calibration, CalibrationErr, LOG_ALL)                    \
	R(MAX_DIM, max_dim, MaxDimDesc, LOG_ALL)                                \
	R(RUNTIME_CONFIG, runtime_config, RuntimeConfig, LOG_ALL)               \
	R(PROC, proc, ProcDesc, LOG_ALL)                                        \
	R(MEM, mem, MemDesc, LOG_ALL)                                           \
	R(AFFINITY, affinity, ProcMDesc, LOG_ALL)                               \
	R(TASK_KIND, task_kind, TaskKind, LOG_ALL)                              \
	R(TASK_VARIANT, task_variant, TaskVariant, LOG_ALL)                     \
	R(PROVENANCE, provenance, Provenance, LOG_ALL)                          \
	R(BACKTRACE, backtrace, BacktraceDesc, LOG_ALL)                         \
	R(META_KIND, meta_kind, MetaDesc, LOG_ALL)                              \
	R(OP_KIND, kind_name, OpDesc, LOG_ALL)                                  \
	S(RUNTIME_CALL_KIND, kind_name, RuntimeCallDesc, LOG_ALL)               \
	S(MAPPER_CALL_KIND, kind_name, MapperCallDesc, LOG_ALL)                 \
	R(MAPPER, mapper, MapperName, LOG_ALL)                                  \
	R(SPACE_NAME, space_name, IndexSpaceDesc, LOG_ALL)                      \
	R(SPACE_EMPTY, space_empty, IndexSpaceEmptyDesc, LOG_ALL)               \
	R(SPACE_POINT, space_point, IndexSpacePointDesc, LOG_ALL)               \
	R(SPACE_RECT, space_rect, IndexSpaceRectDesc, LOG_ALL)                  \
	R(SPACE_SIZE, space_size, IndexSpaceSizeDesc, LOG_ALL)                  \
	R(SUBSPACE, subspace, IndexSubSpaceDesc, LOG_ALL)                       \
	R(SPACE_PARTITION, space_partition, IndexPartitionDesc, LOG_ALL)        \
	R(PARTITION_NAME, partition_name, PartDesc, LOG_ALL)                    \
	R(FIELD_SPACE, field_space, FieldSpaceDesc, LOG_ALL)                    \
	R(FIELD, field, FieldDesc, LOG_ALL)                                     \
	R(REGION, region, LogicalRegionDesc, LOG_ALL)                           \
	/* Descriptions end here. */                                            \
	R(OPERATION, operation, OperationInstance, LOG_ALL)                     \
	R(MULTI_TASK, multi_task, MultiTask, LOG_ALL)                           \
	R(SLICE_OWNER, slice_owner, SliceOwner, LOG_ALL)                        \
	R(TASK, task, TaskInfo, LOG_ALL)                                        \
	S(IMPLICIT_TASK, task, ImplicitTaskInfo, LOG_ALL)                       \
	R(GPU_TASK, gpu_task, GPUTaskInfo, LOG_ALL)                             \
	R(TASK_WAIT, task_wait, TaskWaitInfo, LOG_ALL)                          \
	R(META, meta, MetaInfo, LOG_ALL)                                        \
	R(MESSAGE, message, MessageInfo, LOG_ALL)                               \
	R(META_WAIT, meta_wait, MetaWaitInfo, LOG_ALL)                          \
	R(EVENT_WAIT, event_wait, EventWaitInfo, LOG_ALL)                       \
	R(SPAWN, spawn, SpawnInfo, LOG_ALL)                                     \
	R(PROF_TASK, prof_task, ProfTaskInfo, LOG_ALL)                          \
	R(APPLICATION_CALL, application_call, ApplicationCallInfo, LOG_ALL)     \
	R(RUNTIME_CALL, runtime_call, RuntimeCallInfo, LOG_ALL)                 \
	R(MAPPER_CALL, mapper_call, MapperCallInfo, LOG_ALL)                    \
	R(ASYNC_EFFECT, async_effect, AsyncEffectInfo, LOG_SINCE(1009))         \
	R(COPY, copy, CopyInfo, LOG_ALL)                                        \
	R(COPY_INST, copy_inst, CopyInstInfo, LOG_ALL)                          \
	R(FILL, fill, FillInfo, LOG_ALL)                                        \
	R(FILL_INST, fill_inst, FillInstInfo, LOG_ALL)                          \
	R(PARTITION, partition, PartitionInfo, LOG_ALL)                         \
	R(PARTITION_INST, partition_inst, PartitionInstInfo, LOG_SINCE(1011))   \
	R(INSTANCE, instance, InstTimelineInfo, LOG_ALL)                        \
	R(INST_USAGE, inst_usage, PhysicalInstanceUsage, LOG_SINCE(1011))       \
	R(OLD_INST_USAGE, old_usage, PhysicalInstanceUsage, LOG_BEFORE(1011))   \
	R(INST_REGION, inst_region, PhysicalInstRegionDesc, LOG_ALL)            \
	R(INST_LAYOUT, inst_layout, PhysicalInstLayoutDesc, LOG_ALL)            \
	R(INST_DIM_ORDER, inst_dim_order, PhysicalInstDimOrderDesc, LOG_ALL)    \
	R(INST_SPACES, inst_spaces, PhysicalInstanceSpaces, LOG_SINCE(1011))    \
	R(MERGER, merger, EventMergerInfo, LOG_ALL)                             \
	S(COMPLETION_QUEUE, merger, CompletionQueueInfo, LOG_ALL)               \
	R(TRIGGER, trigger, EventTriggerInfo, LOG_ALL)                          \
	S(BARRIER_ARRIVAL, trigger, BarrierArrivalInfo, LOG_ALL)                \
	R(POISON, poison, EventPoisonInfo, LOG_ALL)                             \
	R(RESERVATION, reservation, ReservationAcquireInfo, LOG_ALL)            \
	R(EXTERNAL_EVENT, external, ExternalEventInfo, LOG_ALL)                 \
	R(INST_READY, inst_ready, InstanceReadyInfo, LOG_ALL)                   \
	R(INST_REDISTRICT, inst_redistrict, InstanceRedistrictInfo, LOG_ALL)    \
	R(MAKE_VALID, make_valid, MakeValidInfo, LOG_SINCE(1012))               \
	R(FETCH_METADATA, fetch_metadata, FetchMetadataInfo, LOG_SINCE(1012))

/*
 * F(name, wire type) is a field of every version, V(name, wire type, versions) of some; in the
 * others it reads as 0. The wire types are in the table LOG_WIRES below.
 */
#define LOG_TIMES(F) F(create, TIME) F(ready, TIME) F(start, TIME) F(stop, TIME)
#define LOG_EVENTS(F) F(creator, U64) F(critical, U64) F(fevent, ID)
#define LOG_WAIT(F) F(wait_start, TIME) F(wait_ready, TIME) F(wait_end, TIME) F(event, ID)
#define LOG_CALL(F) F(start, TIME) F(stop, TIME) F(proc_id, U64) F(fevent, U64)

#define LOG_FIELDS_machine(F, V) F(node_id, U32) F(num_nodes, U32) V(version, U32, LOG_BEFORE(1009)) \
	F(hostname, STRING) F(host_id, U64) F(process_id, U32)
#define LOG_FIELDS_zero_time(F, V) F(zero_time, I64)
#define LOG_FIELDS_calibration(F, V) F(error, I64)
#define LOG_FIELDS_max_dim(F, V) F(max_dim, U32)
#define LOG_FIELDS_runtime_config(F, V) F(debug, BOOL) F(spy, BOOL) F(gc, BOOL) F(inorder, BOOL) \
	F(safe_mapper, BOOL) F(safe_runtime, BOOL) F(safe_ctrlrepl, BOOL) F(part_checks, BOOL)   \
	F(bounds_checks, BOOL) F(resilient, BOOL)
#define LOG_FIELDS_proc(F, V) F(proc_id, U64) F(kind, U32) F(uuid, UUID)
#define LOG_FIELDS_mem(F, V) F(mem_id, U64) F(kind, U32) F(capacity, U64)
#define LOG_FIELDS_affinity(F, V) F(proc_id, U64) F(mem_id, U64) F(bandwidth, U32) F(latency, U32)
#define LOG_FIELDS_task_kind(F, V) F(task_id, U32) F(name, STRING) F(overwrite, BOOL)
#define LOG_FIELDS_task_variant(F, V) F(task_id, U32) F(variant_id, U32) F(name, STRING)
#define LOG_FIELDS_provenance(F, V) F(id, ID) F(text, STRING)
#define LOG_FIELDS_backtrace(F, V) F(id, U64) F(text, STRING)
#define LOG_FIELDS_meta_kind(F, V) F(lg_id, U32) F(message, BOOL) F(ordered_vc, BOOL) F(name, STRING)
#define LOG_FIELDS_kind_name(F, V) F(kind, U32) F(name, STRING)
#define LOG_FIELDS_mapper(F, V) F(mapper_id, U32) F(mapper_proc, U64) F(name, STRING)
#define LOG_FIELDS_space_name(F, V) F(ispace_id, ID) F(name, STRING)
#define LOG_FIELDS_space_empty(F, V) F(ispace_id, ID)
#define LOG_FIELDS_space_point(F, V) F(ispace_id, ID) F(dim, U32) F(point, POINT)
#define LOG_FIELDS_space_rect(F, V) F(ispace_id, ID) F(dim, U32) F(rect, RECT)
#define LOG_FIELDS_space_size(F, V) F(ispace_id, ID) F(dense_size, U64) F(sparse_size, U64) \
	F(is_sparse, BOOL)
#define LOG_FIELDS_subspace(F, V) F(parent_partition, U64) F(ispace_id, ID)
#define LOG_FIELDS_space_partition(F, V) F(parent_ispace, ID) F(partition, U64) F(disjoint, BOOL) \
	F(point, U64)
#define LOG_FIELDS_partition_name(F, V) F(partition, U64) F(name, STRING)
#define LOG_FIELDS_field_space(F, V) F(fspace_id, U64) F(name, STRING)
#define LOG_FIELDS_field(F, V) F(fspace_id, U64) F(field_id, U32) F(size, U64) F(name, STRING)
#define LOG_FIELDS_region(F, V) F(ispace_id, ID) F(fspace_id, FSPACE) F(tree_id, U32) \
	F(name, STRING)
#define LOG_FIELDS_operation(F, V) F(op_id, OP) F(parent_op, OP_OR_NONE) F(kind, U32) \
	F(provenance, U64)
#define LOG_FIELDS_multi_task(F, V) F(op_id, OP) F(task_id, U32)
#define LOG_FIELDS_slice_owner(F, V) F(parent_id, OP) F(op_id, OP)
#define LOG_FIELDS_task(F, V) F(op_id, OP) F(task_id, U32) F(variant_id, U32) F(proc_id, U64) \
	LOG_TIMES(F) LOG_EVENTS(F)
#define LOG_FIELDS_gpu_task(F, V) F(op_id, OP) F(task_id, U32) F(variant_id, U32) F(proc_id, U64) \
	LOG_TIMES(F) F(gpu_start, TIME) F(gpu_stop, TIME) LOG_EVENTS(F)
#define LOG_FIELDS_task_wait(F, V) F(op_id, OP) F(task_id, U32) F(variant_id, U32) LOG_WAIT(F)
#define LOG_FIELDS_meta(F, V) F(op_id, OP) F(lg_id, U32) F(proc_id, U64) LOG_TIMES(F) LOG_EVENTS(F)
#define LOG_FIELDS_message(F, V) F(op_id, OP) F(lg_id, U32) F(proc_id, U64) F(spawn, TIME) \
	LOG_TIMES(F) LOG_EVENTS(F)
#define LOG_FIELDS_meta_wait(F, V) F(op_id, OP) F(lg_id, U32) LOG_WAIT(F)
#define LOG_FIELDS_event_wait(F, V) F(proc_id, U64) F(fevent, ID) F(event, ID) \
	V(provenance, U64, LOG_SINCE(1010)) F(backtrace_id, U64)
#define LOG_FIELDS_spawn(F, V) F(fevent, ID) F(spawn, TIME)
#define LOG_FIELDS_prof_task(F, V) F(proc_id, U64) F(op_id, OP) F(start, TIME) F(stop, TIME) \
	F(creator, ID) F(fevent, ID) F(completion, BOOL)
#define LOG_FIELDS_application_call(F, V) F(provenance, ID) LOG_CALL(F)
#define LOG_FIELDS_runtime_call(F, V) F(kind, U32) LOG_CALL(F)
#define LOG_FIELDS_mapper_call(F, V) F(mapper_id, U32) F(mapper_proc, U64) F(kind, U32) \
	F(op_id, OP) LOG_CALL(F)
#define LOG_FIELDS_async_effect(F, V) F(provenance, ID) F(start, TIME) F(stop, TIME) \
	F(proc_id, U64) F(creator, ID) F(fevent, U64)
#define LOG_FIELDS_copy(F, V) F(op_id, OP) F(size, U64) LOG_TIMES(F) LOG_EVENTS(F) \
	F(collective, U32) V(redop, U32, LOG_SINCE(1011)) V(copy_expr, U64, LOG_SINCE(1011))
#define LOG_FIELDS_copy_inst(F, V) F(src_mem, U64) F(dst_mem, U64) F(src_fid, U32) F(dst_fid, U32) \
	F(src_inst, U64) F(dst_inst, U64) V(src_expr, U64, LOG_SINCE(1011))                        \
	V(dst_expr, U64, LOG_SINCE(1011)) F(fevent, ID) F(num_hops, U32) F(indirect, BOOL)
#define LOG_FIELDS_fill(F, V) F(op_id, OP) F(size, U64) LOG_TIMES(F) LOG_EVENTS(F) \
	V(collective, U32, LOG_SINCE(1011)) V(fill_expr, U64, LOG_SINCE(1011))
#define LOG_FIELDS_fill_inst(F, V) F(dst_mem, U64) F(fid, U32) F(dst_inst, ID) F(fevent, ID)
#define LOG_FIELDS_partition(F, V) F(op_id, OP) F(part_op, U32) LOG_TIMES(F) LOG_EVENTS(F)
#define LOG_FIELDS_partition_inst(F, V) F(src_mem, U64) F(fid, U32) F(src_inst, ID) \
	F(src_expr, U64) F(fevent, ID)
#define LOG_FIELDS_instance(F, V) F(inst, ID) F(inst_id, U64) F(mem_id, U64) F(size, U64) \
	F(op_id, OP) F(create, TIME) F(ready, TIME) F(destroy, TIME) F(creator, ID)
#define LOG_FIELDS_inst_usage(F, V) F(inst, ID) F(fevent, ID) F(op_id, OP) F(start, TIME) \
	F(stop, TIME_OR_NONE) F(index_expr, U64) F(field, U32) F(index, I32) F(privilege, U32) \
	F(redop, REDOP)
#define LOG_FIELDS_old_usage(F, V) F(inst, ID) F(op_id, OP) F(index, U32) F(field, U32)
#define LOG_FIELDS_inst_region(F, V) F(inst, ID) F(ispace_id, ID) F(fspace_id, FSPACE) \
	F(tree_id, U32)
#define LOG_FIELDS_inst_layout(F, V) F(inst, ID) F(field_id, U32) F(fspace_id, FSPACE) \
	F(has_align, BOOL) F(eqk, U32) F(alignment, U32)
#define LOG_FIELDS_inst_dim_order(F, V) F(inst, ID) F(dim, U32) F(dim_kind, U32)
#define LOG_FIELDS_inst_spaces(F, V) F(inst, ID) F(union_space, U64) F(piece_space, U64)
#define LOG_FIELDS_merger(F, V) F(result, ID) F(fevent, ID) F(performed, TIME) F(pre0, U64) \
	F(pre1, U64) F(pre2, U64) F(pre3, U64)
#define LOG_FIELDS_trigger(F, V) F(result, ID) F(fevent, ID) F(precondition, U64) F(performed, TIME)
#define LOG_FIELDS_poison(F, V) F(result, ID) F(fevent, ID) F(performed, TIME)
#define LOG_FIELDS_reservation(F, V) LOG_FIELDS_trigger(F, V) F(reservation, U64)
#define LOG_FIELDS_external(F, V) F(result, ID) F(fevent, ID) F(created, TIME) F(triggered, TIME) \
	F(provenance, ID)
#define LOG_FIELDS_inst_ready(F, V) F(result, U64) F(precondition, U64) F(inst, ID) \
	F(performed, TIME)
#define LOG_FIELDS_inst_redistrict(F, V) F(result, U64) F(precondition, U64) F(previous_inst, ID) \
	F(next_inst, ID) F(performed, TIME)
#define LOG_FIELDS_make_valid(F, V) F(result, ID) F(fevent, ID) F(index_space, U64) \
	F(created, TIME) F(triggered, TIME)
#define LOG_FIELDS_fetch_metadata(F, V) F(result, ID) F(fevent, ID) F(inst, ID) F(created, TIME) \
	F(triggered, TIME)

/* W(wire type, bytes or -1, type in the preamble) */
#define LOG_WIRES(W)                                                                            \
	W(BOOL, 1, "bool")                                                                      \
	W(U32, 4, "unsigned")                                                                   \
	W(I32, 4, "unsigned")                  /* sign-extended */                              \
	W(U64, 8, "unsigned long long")                                                         \
	W(I64, 8, "long long")                                                                  \
	W(ID, 8, "unsigned long long")         /* never 0 */                                    \
	W(OP, 8, "UniqueID")                   /* never LOG_NONE */                             \
	W(OP_OR_NONE, 8, "UniqueID")                                                            \
	W(TIME, 8, "timestamp_t")              /* nanoseconds, below 2^63 */                    \
	W(TIME_OR_NONE, 8, "timestamp_t")                                                       \
	W(FSPACE, 8, "unsigned long long")     /* 4 bytes in format 1008 */                     \
	W(REDOP, 4, "unsigned")                /* only after a privilege of 4, reduce */        \
	W(STRING, -1, "string")                /* UTF-8; NULL is written as "" */               \
	W(UUID, -1, "uuid")                    /* a 4-byte count, then that many bytes */       \
	W(POINT, -1, "point")                  /* as many coordinates as MaxDimDesc said */     \
	W(RECT, -1, "array")                   /* twice as many */

#define LOG_MEMBER_BOOL uint64_t
#define LOG_MEMBER_U32 uint64_t
#define LOG_MEMBER_I32 int64_t
#define LOG_MEMBER_U64 uint64_t
#define LOG_MEMBER_I64 int64_t
#define LOG_MEMBER_ID uint64_t
#define LOG_MEMBER_OP uint64_t
#define LOG_MEMBER_OP_OR_NONE uint64_t
#define LOG_MEMBER_TIME uint64_t
#define LOG_MEMBER_TIME_OR_NONE uint64_t
#define LOG_MEMBER_FSPACE uint64_t
#define LOG_MEMBER_REDOP uint64_t
#define LOG_MEMBER_STRING const char *
#define LOG_MEMBER_UUID struct log_bytes
#define LOG_MEMBER_POINT struct log_bytes
#define LOG_MEMBER_RECT struct log_bytes

#define LOG_SKIP(...)
#define LOG_TYPE_CONSTANT(constant, member, name, versions) LOG_##constant,
#define LOG_DECLARE_FIELD(name, wire, ...) LOG_MEMBER_##wire name;
#define LOG_DECLARE_STRUCT(constant, member, name, versions) \
	struct log_##member { LOG_FIELDS_##member(LOG_DECLARE_FIELD, LOG_DECLARE_FIELD) };
#define LOG_DECLARE_MEMBER(constant, member, name, versions) struct log_##member member;
#define LOG_WIRE_CONSTANT(wire, bytes, text) LOG_WIRE_##wire,

enum log_type { LOG_RECORDS(LOG_TYPE_CONSTANT, LOG_TYPE_CONSTANT) LOG_TYPE_COUNT };
enum log_wire { LOG_WIRES(LOG_WIRE_CONSTANT) };

LOG_RECORDS(LOG_DECLARE_STRUCT, LOG_SKIP)

/* For example { .type = LOG_TASK, .task = { .op_id = 1, ... } }. Pointers are borrowed. */
struct log_record {
	enum log_type type;
	union { LOG_RECORDS(LOG_DECLARE_MEMBER, LOG_SKIP) };
};

/* clang-format on */

/* The table as data, for code that treats all records alike. */
struct log_field_layout {
	const char *name;
	enum log_wire wire;
	unsigned int versions;
	size_t bytes; /* of its member; members follow each other with no padding */
};

struct log_layout {
	const char *name;
	unsigned int versions;
	const struct log_field_layout *fields;
	size_t field_count;
};

extern const struct log_layout log_layouts[LOG_TYPE_COUNT];

/* Declares `field`, and `member` as the address of its value, for each field of a record. */
#define LOG_EACH_FIELD(field, member, record)                                               \
	for (char *member = (char *)&(record)->task; member; member = NULL)                 \
		for (const struct log_field_layout *                                        \
			     field = log_layouts[(record)->type].fields,                    \
			    *field##_end = field + log_layouts[(record)->type].field_count; \
		     field < field##_end; member += field->bytes, field++)

#endif
