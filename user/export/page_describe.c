/* The part of the page's data that is JSON: names, rows and facts about the run. */
#include <errno.h>
#include <string.h>

#include "base/common.h"
#include "base/jsonout.h"
#include "export/page_data.h"

static void describe_logs(const struct timeline *timeline, json_object *root)
{
	const struct profile *profile = timeline->profile;
	json_object *logs = jsonout_array(root, "logs");
	json_object *notes = jsonout_array(root, "notes");

	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = &profile->nodes.items[i];
		json_object *log = jsonout_object(logs, NULL);

		jsonout_text(log, "file", basename(node->path));
		jsonout_text(log, "host", node->host ?: "");
		jsonout_text(log, "writer", node->writer ?: "");
		jsonout_count(log, "fired", node->fired);
		jsonout_count(log, "lost", node->lost);
		jsonout_signed(log, "correction", node->correction_ns);
	}
	for (size_t i = 0; i < profile->notes.count; i++)
		jsonout_text(notes, NULL, profile->notes.items[i]);
}

static void describe_styles(const struct timeline *timeline, json_object *root)
{
	json_object *names = jsonout_array(root, "names");
	json_object *colours = jsonout_array(root, "colours");
	json_object *types = jsonout_array(root, "types");

	for (size_t i = 0; i < timeline->names.count; i++) {
		jsonout_text(names, NULL, timeline->names.items[i].text);
		jsonout_count(colours, NULL, timeline->names.items[i].rgb);
	}
	for (unsigned int i = 0; i < TIMELINE_TYPE_COUNT; i++) {
		json_object *type = jsonout_object(types, NULL);

		jsonout_text(type, "name", timeline_type_name(i));
		jsonout_text(type, "suffix", timeline_type_suffix(i));
		jsonout_count(type, "colour", timeline_type_colour(i));
	}
}

static void describe_rows(const struct timeline *timeline, json_object *root)
{
	json_object *groups = jsonout_array(root, "groups");
	json_object *rows = jsonout_array(root, "rows");
	json_object *counters = jsonout_array(root, "counters");

	for (size_t i = 0; i < timeline->groups.count; i++) {
		json_object *group = jsonout_object(groups, NULL);

		jsonout_text(group, "node", timeline->groups.items[i].node);
		jsonout_text(group, "name", timeline->groups.items[i].name);
	}
	for (size_t i = 0; i < timeline->rows.count; i++) {
		json_object *row = jsonout_object(rows, NULL);

		jsonout_text(row, "name", timeline->rows.items[i].name);
		jsonout_count(row, "group", timeline->rows.items[i].group);
	}
	for (size_t i = 0; i < timeline->counters.count; i++) {
		const struct timeline_counter *from = &timeline->counters.items[i];
		json_object *counter = jsonout_object(counters, NULL);
		bool memory = from->row != TIMELINE_NONE;

		jsonout_count(counter, "group", from->group);
		jsonout_flag(counter, "memory", memory);
		jsonout_count(counter, "row", memory ? from->row : 0);
		jsonout_count(counter, "limit", from->limit);
		jsonout_count(counter, "scale", memory ? 1 : PAGE_PROCESSOR_SCALE);
	}
}

int page_data_describe(const struct timeline *timeline, page_bytes *data)
{
	json_object *root = jsonout_begin();
	const char *text;
	size_t length;
	int err;

	jsonout_count(root, "origin", timeline->start);
	jsonout_count(root, "length", timeline->stop - timeline->start);
	jsonout_count(root, "summary", timeline->summary_ns);
	jsonout_flag(root, "windowed", timeline->windowed);
	describe_logs(timeline, root);
	describe_styles(timeline, root);
	describe_rows(timeline, root);
	text = jsonout_finish(root);
	length = text ? strlen(text) : 0;
	err = text ? VEC_RESERVE(data, data->count + length + 1) : -ENOMEM;
	if (!err) {
		memcpy(data->items + data->count, text, length + 1);
		data->count += length + 1;
	}
	json_object_put(root);
	return err;
}
