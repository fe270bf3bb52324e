#include "model/kind.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

#define LEAST_LIMIT 16 /* the model's own kinds count too */
#define TASK_ID_MASK 0x7fffffffU

static struct kind *add(struct model *model, uint64_t number)
{
	static const char *const own_names[] = { "thread", "proftrace", LOG_LOSS_TEXT, "frames",
						 "kinds beyond the limit" };
	struct kind *kind = calloc(1, sizeof(*kind));
	char unnamed[32];

	snprintf(unnamed, sizeof(unnamed), "kind %" PRIu64, number);
	if (!kind || !model_map(model, &model->kinds, number + 1, kind)) {
		free(kind);
		return model_out_of_memory(model);
	}
	kind->number = number;
	kind->name = strdup(number < KIND_THREAD ? unnamed : own_names[number - KIND_THREAD]);
	return kind->name ? kind : model_out_of_memory(model);
}

static bool is_full(const struct model *model)
{
	return max_u64(model->kinds.count, model->kinds_in_log.count) >=
	       max_u64(model->limits.open, LEAST_LIMIT);
}

struct kind *kind_look_up(struct model *model, uint64_t number)
{
	struct kind *kind = idmap_pointer(&model->kinds, number + 1);

	if (!kind && number < KIND_THREAD && is_full(model)) {
		number = KIND_OTHER;
		kind = idmap_pointer(&model->kinds, number + 1);
	}
	return model->recent_kinds[number % RECENT] = kind ? kind : add(model, number);
}

void kind_name(struct model *model, const struct event *event)
{
	struct kind *kind = kind_find(model, (uint32_t)event->args[0]);
	char name[NAME_BYTES];
	char *copy;

	text_to_utf8(name, sizeof(name), event->text ? event->text : "");
	if (!kind || !name[0] || !strcmp(kind->name, name))
		return;
	if (kind->number == KIND_OTHER || (kind->task_id && is_full(model))) {
		model->repairs.ignored++;
		return;
	}
	copy = strdup(name);
	if (!copy) {
		model_out_of_memory(model);
		return;
	}
	/* A variant's name cannot be changed, so later tasks get a new id. */
	if (kind->task_id)
		LOG_PUT(model->sink, LOG_TASK_KIND, .task_kind = { kind->task_id, name, true });
	free(kind->name);
	*kind = (struct kind){ .number = kind->number, .name = copy };
}

/* The logs of a job share their task ids, so those come from the content. */
static void describe(struct model *model, struct kind *kind)
{
	uint64_t hash = XXH3_64bits_withSeed(kind->name, strlen(kind->name), kind->number) | 1;
	uint32_t task_id = hash >> 32;
	struct idmap_entry *entry;

	for (;; task_id++) {
		task_id = max_u64(task_id & TASK_ID_MASK, 1);
		entry = model_insert(model, &model->kinds_in_log, task_id);
		if (!entry || !entry->value || entry->value == hash)
			break;
	}
	kind->task_id = task_id;
	if (!entry)
		return;
	LOG_PUT(model->sink, LOG_TASK_KIND,
		.task_kind = { task_id, kind->name, entry->value != 0 });
	entry->value = hash;
}

uint64_t kind_describe(struct model *model, struct kind *kind, unsigned int marks)
{
	if (!kind->task_id)
		describe(model, kind);
	kind->plain_described |= !marks;
	return log_mark_task(&model->marker, kind->task_id, kind->name, marks);
}

void kind_forget_all(struct model *model)
{
	for (struct idmap_entry *entry = idmap_next(&model->kinds, NULL); entry;
	     entry = idmap_next(&model->kinds, entry)) {
		struct kind *kind = entry->pointer;

		free(kind->name);
		free(kind);
	}
	idmap_free(&model->kinds);
	memset(model->recent_kinds, 0, sizeof(model->recent_kinds));
}
