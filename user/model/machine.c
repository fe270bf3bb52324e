#include "model/machine.h"

/* Small ids are kept as indices, so that the log shows the runtime's own numbers. */
#define PROCESSOR_INDICES 0x1000
#define FIRST_INVENTED_MEMORY 0x80
#define MEMORY_INDICES 0x100
#define MEMORY_GLOBAL 1

/* The id `base + wanted` if that is free and below `bound`, or else the next free one. */
static uint64_t take_id(struct model *model, uint64_t base, uint64_t wanted, uint64_t bound,
			uint64_t *next)
{
	uint64_t id = base + (wanted < bound ? wanted : (*next)++);

	while (idmap_find(&model->places_in_log, id))
		id = base + (*next)++;
	model_insert(model, &model->places_in_log, id);
	return id;
}

static struct row *new_row(struct model *model, uint64_t log_id, uint32_t kind)
{
	struct row *row = MODEL_TAKE(model, row_pool, struct row);

	if (row)
		*row = (struct row){ .log_id = log_id, .kind = kind };
	return row;
}

struct row *machine_row(struct model *model, uint64_t proc)
{
	struct row *row = idmap_pointer(&model->rows, proc);
	uint64_t base = log_proc_id(model->node, 0);
	bool is_realm = model->realm_ids && proc >= base;

	if (row || !proc || model->processors >= model->limits.places)
		return row;
	model->processors++;
	row = new_row(model,
		      take_id(model, base, is_realm ? proc - base : proc,
			      is_realm ? PROCESSOR_INDICES : LOG_FIRST_THREAD_INDEX,
			      &model->next_processor),
		      LOG_PROC_CPU);
	if (!row || !model_map(model, &model->rows, proc, row))
		return NULL;
	row->proc = proc;
	return row;
}

struct row *machine_take_thread_row(struct model *model)
{
	struct row *row = model->unused_rows;

	if (row) {
		model->unused_rows = row->next_unused;
		return row;
	}
	model->next_thread_row = max_u64(model->next_thread_row, LOG_FIRST_THREAD_INDEX);
	return new_row(model,
		       take_id(model, log_proc_id(model->node, 0), 0, 0, &model->next_thread_row),
		       LOG_PROC_EXTERNAL);
}

void machine_give_thread_row(struct model *model, struct row *row)
{
	row->next_unused = model->unused_rows;
	model->unused_rows = row;
}

struct row *machine_overflow_row(struct model *model)
{
	struct row *unused = model->unused_rows;

	if (model->overflow_row)
		return model->overflow_row;
	model->unused_rows = NULL;
	model->overflow_row = machine_take_thread_row(model);
	model->unused_rows = unused;
	if (model->overflow_row)
		model->overflow_row->shared = true;
	return model->overflow_row;
}

void machine_describe_row(struct model *model, struct row *row)
{
	row->described = true;
	LOG_PUT(model->sink, LOG_PROC, .proc = { row->log_id, .kind = row->kind });
}

/* A Realm program sees the processors and memories of every node. Each log has its own. */
static bool is_elsewhere(const struct model *model, uint64_t id, uint64_t shape)
{
	return model->many_nodes && id >> 56 == shape >> 56 && log_owner_node(id) != model->node;
}

/* After an exec, an id keeps its row or memory unless the new program gives it another kind. */
void machine_processor(struct model *model, const struct event *event)
{
	struct row *row;

	if (is_elsewhere(model, event->args[0], log_proc_id(0, 0)))
		return;
	row = idmap_pointer(&model->rows, event->args[0]);
	if (row && row->kind != event->args[1] && model->exec_ns > model->start_ns) {
		idmap_remove(&model->rows, event->args[0]);
		row->proc = 0;
	}
	row = machine_row(model, event->args[0]);
	if (!row || event->args[1] >= LOG_PROC_KIND_COUNT)
		model->repairs.ignored++;
	if (!row || row->described)
		return;
	if (event->args[1] < LOG_PROC_KIND_COUNT)
		row->kind = event->args[1];
	row->shared = row_allows_overlap(row);
	machine_describe_row(model, row);
}

static struct memory *new_memory(struct model *model, uint64_t mem)
{
	struct memory *memory = MODEL_TAKE(model, memory_pool, struct memory);
	uint64_t base = log_mem_id(model->node, 0);
	bool is_realm = model->realm_ids && mem >= base;
	uint64_t bound = is_realm ? MEMORY_INDICES : FIRST_INVENTED_MEMORY;

	model->next_memory = max_u64(model->next_memory, FIRST_INVENTED_MEMORY);
	if (memory)
		*memory =
			(struct memory){ .log_id = take_id(model, base, is_realm ? mem - base : mem,
							   mem ? bound : 0, &model->next_memory),
					 .kind = mem ? LOG_MEM_SYSTEM : MEMORY_GLOBAL };
	return memory;
}

static struct memory *find_memory(struct model *model, uint64_t mem)
{
	struct memory *memory = idmap_pointer(&model->memories, mem);

	if (memory || !mem || model->memory_pool.taken >= model->limits.places)
		return memory;
	memory = new_memory(model, mem);
	return memory && model_map(model, &model->memories, mem, memory) ? memory : NULL;
}

static uint64_t memory_id(struct model *model, struct memory *memory)
{
	if (!memory->described)
		LOG_PUT(model->sink, LOG_MEM,
			.mem = { memory->log_id, memory->kind, memory->capacity_bytes });
	memory->described = true;
	return memory->log_id;
}

uint64_t machine_memory_id(struct model *model, uint64_t mem)
{
	struct memory *memory = find_memory(model, mem);

	if (!memory && !model->unknown_memory)
		model->unknown_memory = new_memory(model, 0);
	memory = memory ? memory : model->unknown_memory;
	return memory ? memory_id(model, memory) : 0;
}

void machine_memory(struct model *model, const struct event *event)
{
	bool known_kind = event->args[1] && event->args[1] < LOG_MEM_KIND_COUNT;
	struct memory *memory;

	if (is_elsewhere(model, event->args[0], log_mem_id(0, 0)))
		return;
	memory = idmap_pointer(&model->memories, event->args[0]);
	if (memory && memory->kind != event->args[1] && model->exec_ns > model->start_ns)
		idmap_remove(&model->memories, event->args[0]);
	memory = find_memory(model, event->args[0]);
	if (!memory || !known_kind)
		model->repairs.ignored++;
	if (!memory)
		return;
	if (known_kind)
		memory->kind = event->args[1];
	memory->capacity_bytes = event->args[2];
	memory_id(model, memory);
}

void machine_affinity(struct model *model, const struct event *event)
{
	struct affinity affinity = { .bandwidth = event->args[2], .latency = event->args[3] };
	uint64_t pair;

	if (is_elsewhere(model, event->args[0], log_proc_id(0, 0)) ||
	    is_elsewhere(model, event->args[1], log_mem_id(0, 0)))
		return;
	affinity.row = machine_row(model, event->args[0]);
	affinity.memory = find_memory(model, event->args[1]);
	if (!affinity.row || !affinity.memory || model->affinities.count >= model->limits.open) {
		model->repairs.ignored++;
		return;
	}
	/* It waits for the next flush, in case its two ends are described after it. */
	pair = affinity.row->log_id ^ (uint64_t)(uint16_t)affinity.memory->log_id << 24;
	if (!idmap_find(&model->affinities, pair) && model_insert(model, &model->affinities, pair))
		(void)MODEL_PUSH(model, &model->new_affinities, affinity);
}

void machine_flush(struct model *model)
{
	for (size_t i = 0; i < model->new_affinities.count; i++) {
		const struct affinity *affinity = &model->new_affinities.items[i];
		uint64_t proc_id = row_id(model, affinity->row);
		uint64_t mem_id = memory_id(model, affinity->memory);

		LOG_PUT(model->sink, LOG_AFFINITY,
			.affinity = { proc_id, mem_id, affinity->bandwidth, affinity->latency });
	}
	VEC_FREE(&model->new_affinities);
}
