/* Kinds, rows and memories. Their descriptions may come late, in another log, or never. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/loader.h"
#include "base/arith.h"
#include "base/common.h"
#include "base/kinds.h"
#include "log/marks.h"

#define INDEX_MASK ((UINT64_C(1) << 40) - 1)

static const char *const partition_kinds[LOG_PART_OP_COUNT] = {
	"union",	"unions",	  "union reduction",
	"intersection", "intersections",  "intersection reduction",
	"difference",	"differences",	  "equal",
	"by field",	"image",	  "image range",
	"preimage",	"preimage range", "association",
	"weights",
};

const char *load_text(struct loader *loader, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length >= 0 && !VEC_PUSH(&loader->profile->strings, text))
		return text;
	if (length >= 0)
		free(text);
	load_fail(loader, -ENOMEM);
	return "";
}

/* The maps cannot hold the key 0, which is a common id. */
static uint64_t key_of(uint64_t id)
{
	return id == UINT64_MAX ? id : id + 1;
}

static uint32_t recall(const struct idmap *map, uint64_t id)
{
	const struct idmap_entry *entry = idmap_find(map, key_of(id));

	return entry ? (uint32_t)entry->value : PROFILE_NONE;
}

static uint32_t remember(struct loader *loader, struct idmap *map, uint64_t id, uint32_t index)
{
	struct idmap_entry *entry = idmap_insert(map, key_of(id));

	if (entry)
		entry->value = index;
	else
		load_fail(loader, -ENOMEM);
	return index;
}

static const char *name_of(const struct loader *loader, enum load_names names, uint64_t id)
{
	return idmap_pointer(&loader->names[names], key_of(id));
}

void load_name(struct loader *loader, enum load_names names, uint64_t id, const char *name,
	       bool overwrite)
{
	const char *known = name_of(loader, names, id);
	unsigned int marks =
		names == NAMES_PROVENANCE && loader->ours ? log_provenance_marks(id) : 0;
	struct idmap_entry *entry;

	if (known && (!overwrite || !strcmp(known, name)))
		return;
	entry = idmap_insert(&loader->names[names], key_of(id));
	if (entry)
		entry->pointer = (char *)load_text(loader, "%.*s",
						   (int)log_unmarked_length(name, marks), name);
	else
		load_fail(loader, -ENOMEM);
}

uint32_t load_kind(struct loader *loader, enum profile_type type, uint64_t id)
{
	uint32_t kind = recall(&loader->kinds[type], id);

	if (kind != PROFILE_NONE)
		return kind;
	LOAD_ADD(loader, &loader->kind_ids, id);
	kind = LOAD_ADD_UP_TO(loader, PROFILE_MAX_KINDS, &loader->profile->kinds,
			      (struct profile_kind){ type, "" });
	return remember(loader, &loader->kinds[type], id, kind);
}

static uint32_t add_row(struct loader *loader, struct idmap *map, uint64_t key,
			const struct profile_row *row)
{
	return remember(loader, map, key,
			LOAD_ADD_UP_TO(loader, PROFILE_MAX_KINDS, &loader->profile->rows, *row));
}

uint32_t load_processor(struct loader *loader, enum profile_row_type type, uint64_t id)
{
	struct idmap *map = type == PROFILE_DEVICE ? &loader->devices : &loader->processors;
	uint32_t row = recall(map, id);

	if (row != PROFILE_NONE)
		return row;
	return add_row(loader, map, id,
		       &(struct profile_row){ type, "", log_owner_node(id),
					      type == PROFILE_DEVICE ? LOG_PROC_GPU : 0, id,
					      PROFILE_NONE, PROFILE_NONE });
}

uint32_t load_memory(struct loader *loader, uint64_t id)
{
	uint32_t memory = recall(&loader->memories, id);

	if (memory != PROFILE_NONE)
		return memory;
	memory = LOAD_ADD_UP_TO(loader, PROFILE_MAX_KINDS, &loader->profile->memories,
				(struct profile_memory){ "", id, .node_id = log_owner_node(id) });
	return remember(loader, &loader->memories, id, memory);
}

uint32_t load_channel(struct loader *loader, enum profile_type type, uint32_t node_id,
		      uint32_t source, uint32_t target)
{
	bool effect = type >= PROFILE_MAKE_VALID;
	uint32_t owner = target != PROFILE_NONE ? target : source;
	uint64_t key = (uint64_t)(effect ? PROFILE_ASYNC : type) << 56;
	const char *name;
	uint32_t row;

	if (owner == PROFILE_NONE) {
		key |= UINT64_C(1) << 48 | node_id;
	} else {
		key |= (uint64_t)(source & PROFILE_MAX_KINDS) << 24 | (target & PROFILE_MAX_KINDS);
		node_id = loader->profile->memories.items[owner].node_id;
	}
	row = recall(&loader->channels, key);
	if (row != PROFILE_NONE)
		return row;
	name = type == PROFILE_COPY ? "Copies" : type == PROFILE_FILL ? "Fills" : "Partitions";
	return add_row(loader, &loader->channels, key,
		       &(struct profile_row){ effect ? PROFILE_EFFECTS : PROFILE_CHANNEL,
					      effect ? "Effects" : name, node_id, 0, 0, source,
					      target });
}

uint32_t load_backtrace(struct loader *loader, uint64_t id)
{
	uint32_t backtrace = recall(&loader->backtraces, id);

	if (backtrace != PROFILE_NONE)
		return backtrace;
	return remember(loader, &loader->backtraces, id,
			LOAD_ADD(loader, &loader->profile->backtraces, "(no backtrace)"));
}

static const char *described_name(const struct loader *loader, enum profile_type type, uint64_t id)
{
	const size_t prefix = strlen(LOG_PREEMPTED_PREFIX);
	const char *name;

	switch (type) {
	case PROFILE_TASK:
	case PROFILE_IMPLICIT:
	case PROFILE_KERNEL:
		name = name_of(loader, NAMES_TASK, id);
		return name ? name : name_of(loader, NAMES_VARIANT, id);
	case PROFILE_META:
		return id == LOG_NONE ? "profiler response" : name_of(loader, NAMES_META, id);
	case PROFILE_PARTITION:
		return id < LOG_PART_OP_COUNT ? partition_kinds[id] : NULL;
	case PROFILE_RUNTIME_CALL:
		return name_of(loader, NAMES_RUNTIME_CALL, id);
	case PROFILE_MAPPER_CALL:
		return name_of(loader, NAMES_MAPPER_CALL, id);
	case PROFILE_PREEMPTED:
		name = name_of(loader, NAMES_PROVENANCE, id);
		return name && !strncmp(name, LOG_PREEMPTED_PREFIX, prefix) ? name + prefix : name;
	case PROFILE_ASYNC:
	case PROFILE_RANGE:
	case PROFILE_BLOCKED:
		return name_of(loader, NAMES_PROVENANCE, id);
	default:
		return profile_type_name(type);
	}
}

static int compare_kinds(const void *left, const void *right)
{
	const struct profile_kind *a = left;
	const struct profile_kind *b = right;

	return a->type != b->type ? compare_u64(a->type, b->type) : strcmp(a->name, b->name);
}

/* Several ids may share a name. This leaves one kind for each, in order. */
static void merge_kinds(struct loader *loader)
{
	struct profile *profile = loader->profile;
	size_t count = profile->kinds.count;
	struct profile_kind *merged = calloc(count + 1, sizeof(*merged));
	uint64_t *new_index = loader->kind_ids.items;
	size_t kept = 0;

	if (!merged) {
		load_fail(loader, -ENOMEM);
		return;
	}
	for (size_t i = 0; i < count; i++)
		merged[i] = profile->kinds.items[i];
	qsort(merged, count, sizeof(*merged), compare_kinds);
	for (size_t i = 0; i < count; i++)
		if (!kept || compare_kinds(&merged[kept - 1], &merged[i]))
			merged[kept++] = merged[i];
	for (size_t i = 0; i < count; i++)
		new_index[i] = COUNT_WHILE(k, kept,
					   compare_kinds(&merged[k], &profile->kinds.items[i]) < 0);
	for (size_t i = 0; i < profile->items.count; i++)
		profile->items.items[i].kind = new_index[profile->items.items[i].kind];
	for (size_t i = 0; i < profile->calls.count; i++)
		profile->calls.items[i].kind = new_index[profile->calls.items[i].kind];
	for (size_t i = 0; i < profile->stalls.count; i++)
		profile->stalls.items[i].kind = new_index[profile->stalls.items[i].kind];
	free(profile->kinds.items);
	profile->kinds.items = merged;
	profile->kinds.count = profile->kinds.capacity = kept;
}

static const char *on_node(struct loader *loader, uint32_t node_id, const char *name)
{
	const struct profile *profile = loader->profile;

	if (profile->nodes.count == 1 && profile->nodes.items[0].id == node_id)
		return name;
	return load_text(loader, "node %" PRIu32 " %s", node_id, name);
}

/* A thread's index would pass for its id. Number 0 is the row of the tracer's own task. */
static uint64_t row_number(const struct loader *loader, const struct profile_row *row)
{
	uint64_t index = row->processor_id & INDEX_MASK;
	bool is_thread =
		row->processor_kind == LOG_PROC_EXTERNAL && index >= LOG_FIRST_THREAD_INDEX;

	return loader->ours && is_thread ? index - LOG_FIRST_THREAD_INDEX : index;
}

static const char *row_name(struct loader *loader, const struct profile_row *row)
{
	const struct profile_memory *memories = loader->profile->memories.items;
	const char *target = row->target == PROFILE_NONE ? "?" : memories[row->target].name;

	if (row->source != PROFILE_NONE)
		return load_text(loader, "%s to %s", memories[row->source].name, target);
	if (row->target != PROFILE_NONE)
		return load_text(loader, "%s to %s", row->name, target);
	if (row->type > PROFILE_DEVICE)
		return on_node(loader, row->node_id, row->name);
	return on_node(loader, row->node_id,
		       load_text(loader, "%s %" PRIu64 "%s",
				 kinds_processor_name(row->processor_kind), row_number(loader, row),
				 row->type == PROFILE_DEVICE ? " device" : ""));
}

/* Legion's backtraces come with a terminal's colour codes. */
static const char *drop_colours(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		size_t code =
			in[0] == '\033' && in[1] == '[' ? 2 + strspn(in + 2, "0123456789;") : 0;

		if (code && in[code] == 'm')
			in += code + 1;
		else
			*out++ = *in++;
	}
	*out = '\0';
	return text;
}

/* Through Realm, Legion's own tasks arrive as plain ones, which the adapter names like this. */
static bool is_legions_own(const char *name)
{
	static const char *const prefixes[] = { "Legion: ", "Legion::Internal::" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

void load_finish_names(struct loader *loader)
{
	struct profile *profile = loader->profile;

	for (size_t i = 0; i < profile->kinds.count; i++) {
		struct profile_kind *kind = &profile->kinds.items[i];
		uint64_t id = loader->kind_ids.items[i];

		kind->name = described_name(loader, kind->type, id);
		if (!kind->name)
			kind->name = load_text(loader, "unnamed %s %" PRIu64,
					       profile_type_name(kind->type), id);
		if (kind->type == PROFILE_TASK && is_legions_own(kind->name))
			kind->type = PROFILE_META;
	}
	merge_kinds(loader);
	for (size_t i = 0; i < profile->memories.count; i++) {
		struct profile_memory *memory = &profile->memories.items[i];

		memory->name =
			on_node(loader, memory->node_id,
				load_text(loader, "%s %" PRIu64, kinds_memory_name(memory->kind),
					  memory->id & INDEX_MASK));
	}
	for (size_t i = 0; i < profile->rows.count; i++)
		profile->rows.items[i].name = row_name(loader, &profile->rows.items[i]);
	for (struct idmap_entry *entry = idmap_next(&loader->backtraces, NULL); entry;
	     entry = idmap_next(&loader->backtraces, entry)) {
		char *text = idmap_pointer(&loader->names[NAMES_BACKTRACE], entry->key);

		if (text && *text)
			profile->backtraces.items[entry->value] = drop_colours(text);
	}
}
