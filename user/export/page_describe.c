/* The part of the page's data that is JSON: names, rows and facts about the run. */
#include <errno.h>
#include <json-c/json.h>
#include <string.h>

#include "base/common.h"
#include "export/page_data.h"

struct describer {
	const struct timeline *timeline;
	bool failed;
};

/* Adds `value` to an object under `key`, or to an array if that is NULL. Returns it or NULL. */
static json_object *add(struct describer *describer, json_object *parent, const char *key,
			json_object *value)
{
	if (parent && value &&
	    !(key ? json_object_object_add(parent, key, value) :
		    json_object_array_add(parent, value)))
		return value;
	json_object_put(value);
	describer->failed = true;
	return NULL;
}

static void add_text(struct describer *describer, json_object *parent, const char *key,
		     const char *text)
{
	add(describer, parent, key, json_object_new_string(text ? text : ""));
}

static void add_number(struct describer *describer, json_object *parent, const char *key,
		       uint64_t number)
{
	add(describer, parent, key, json_object_new_uint64(number));
}

static void add_flag(struct describer *describer, json_object *parent, const char *key, bool flag)
{
	add(describer, parent, key, json_object_new_boolean(flag));
}

static json_object *add_entry(struct describer *describer, json_object *array)
{
	return add(describer, array, NULL, json_object_new_object());
}

static void describe_logs(struct describer *describer, json_object *root)
{
	const struct profile *profile = describer->timeline->profile;
	json_object *logs = add(describer, root, "logs", json_object_new_array());
	json_object *notes = add(describer, root, "notes", json_object_new_array());

	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = &profile->nodes.items[i];
		json_object *log = add_entry(describer, logs);

		add_text(describer, log, "file", basename(node->path));
		add_text(describer, log, "host", node->host);
		add_text(describer, log, "writer", node->writer);
		add_number(describer, log, "fired", node->fired);
		add_number(describer, log, "lost", node->lost);
		add(describer, log, "correction", json_object_new_int64(node->correction_ns));
	}
	for (size_t i = 0; i < profile->notes.count; i++)
		add_text(describer, notes, NULL, profile->notes.items[i]);
}

static void describe_styles(struct describer *describer, json_object *root)
{
	const struct timeline *timeline = describer->timeline;
	json_object *names = add(describer, root, "names", json_object_new_array());
	json_object *colours = add(describer, root, "colours", json_object_new_array());
	json_object *types = add(describer, root, "types", json_object_new_array());

	for (size_t i = 0; i < timeline->names.count; i++) {
		add_text(describer, names, NULL, timeline->names.items[i].text);
		add_number(describer, colours, NULL, timeline->names.items[i].rgb);
	}
	for (unsigned int i = 0; i < TIMELINE_TYPE_COUNT; i++) {
		json_object *type = add_entry(describer, types);

		add_text(describer, type, "name", timeline_type_name(i));
		add_text(describer, type, "suffix", timeline_type_suffix(i));
		add_number(describer, type, "colour", timeline_type_colour(i));
	}
}

static void describe_rows(struct describer *describer, json_object *root)
{
	const struct timeline *timeline = describer->timeline;
	json_object *groups = add(describer, root, "groups", json_object_new_array());
	json_object *rows = add(describer, root, "rows", json_object_new_array());
	json_object *counters = add(describer, root, "counters", json_object_new_array());

	for (size_t i = 0; i < timeline->groups.count; i++) {
		json_object *group = add_entry(describer, groups);

		add_text(describer, group, "node", timeline->groups.items[i].node);
		add_text(describer, group, "name", timeline->groups.items[i].name);
	}
	for (size_t i = 0; i < timeline->rows.count; i++) {
		json_object *row = add_entry(describer, rows);

		add_text(describer, row, "name", timeline->rows.items[i].name);
		add_number(describer, row, "group", timeline->rows.items[i].group);
	}
	for (size_t i = 0; i < timeline->counters.count; i++) {
		const struct timeline_counter *from = &timeline->counters.items[i];
		json_object *counter = add_entry(describer, counters);
		bool memory = from->row != TIMELINE_NONE;

		add_number(describer, counter, "group", from->group);
		add_flag(describer, counter, "memory", memory);
		add_number(describer, counter, "row", memory ? from->row : 0);
		add_number(describer, counter, "limit", from->limit);
		add_number(describer, counter, "scale", memory ? 1 : PAGE_PROCESSOR_SCALE);
	}
}

int page_data_describe(const struct timeline *timeline, page_bytes *data)
{
	struct describer describer = { .timeline = timeline };
	json_object *root = json_object_new_object();
	const char *text = NULL;
	size_t length = 0;
	int err;

	add_number(&describer, root, "origin", timeline->start);
	add_number(&describer, root, "length", timeline->stop - timeline->start);
	add_number(&describer, root, "summary", timeline->summary_ns);
	add_flag(&describer, root, "windowed", timeline->windowed);
	describe_logs(&describer, root);
	describe_styles(&describer, root);
	describe_rows(&describer, root);
	if (!describer.failed)
		text = json_object_to_json_string_length(root, JSON_C_TO_STRING_PLAIN, &length);
	err = text ? VEC_RESERVE(data, data->count + length + 1) : -ENOMEM;
	if (!err) {
		memcpy(data->items + data->count, text, length + 1);
		data->count += length + 1;
	}
	json_object_put(root);
	return err;
}
