/* The records that name or describe something, and take no time. */
#include "analysis/loader.h"
#include "log/marks.h"

static void describe_machine(struct loader *loader, const struct log_machine *machine)
{
	struct profile_node *node = load_node(loader);

	if (loader->has_machine)
		return;
	loader->has_machine = true;
	node->id = machine->node_id;
	node->node_count = machine->num_nodes;
	node->process_id = machine->process_id;
	node->host = load_text(loader, "%s", machine->hostname);
}

static void describe_provenance(struct loader *loader, const struct log_record *record)
{
	unsigned int marks = log_event_marks(record);

	if (marks) {
		loader->marked_event = record->provenance.id;
		loader->event_marks = marks;
	} else if (log_get_facts(record, &loader->facts)) {
		loader->has_facts = true;
	} else {
		load_name(loader, NAMES_PROVENANCE, record->provenance.id, record->provenance.text,
			  false);
	}
}

void load_description(struct loader *loader, const struct log_record *r)
{
	struct profile *profile = loader->profile;
	uint32_t index;

	switch (r->type) {
	case LOG_MACHINE:
		return describe_machine(loader, &r->machine);
	case LOG_ZERO_TIME:
		load_node(loader)->zero_time_ns = r->zero_time.zero_time;
		return;
	case LOG_PROC:
		index = load_processor(loader, PROFILE_PROCESSOR, r->proc.proc_id);
		if (!loader->error && r->proc.kind < LOG_PROC_KIND_COUNT)
			profile->rows.items[index].processor_kind = r->proc.kind;
		return;
	case LOG_MEM:
		index = load_memory(loader, r->mem.mem_id);
		if (!loader->error && r->mem.kind < LOG_MEM_KIND_COUNT) {
			profile->memories.items[index].kind = r->mem.kind;
			profile->memories.items[index].capacity_bytes = r->mem.capacity;
		}
		return;
	case LOG_TASK_KIND:
		return load_name(loader, NAMES_TASK, r->task_kind.task_id, r->task_kind.name,
				 r->task_kind.overwrite);
	case LOG_TASK_VARIANT:
		if (!log_variant_marks(r->task_variant.variant_id))
			load_name(loader, NAMES_VARIANT, r->task_variant.task_id,
				  r->task_variant.name, false);
		return;
	case LOG_META_KIND:
		return load_name(loader, NAMES_META, r->meta_kind.lg_id, r->meta_kind.name, false);
	case LOG_RUNTIME_CALL_KIND:
	case LOG_MAPPER_CALL_KIND:
		return load_name(loader,
				 r->type == LOG_MAPPER_CALL_KIND ? NAMES_MAPPER_CALL :
								   NAMES_RUNTIME_CALL,
				 r->kind_name.kind, r->kind_name.name, false);
	case LOG_BACKTRACE:
		return load_name(loader, NAMES_BACKTRACE, r->backtrace.id, r->backtrace.text,
				 false);
	case LOG_PROVENANCE:
		return describe_provenance(loader, r);
	default:
		return;
	}
}
