#include "live/json.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"

/* Set by any failed allocation, so that a document with a hole in it is never printed. */
static bool out_of_memory;

static json_object *add(json_object *to, const char *key, json_object *value)
{
	if (to &&
	    !(key ? json_object_object_add(to, key, value) : json_object_array_add(to, value)))
		return value;
	json_object_put(value);
	out_of_memory = true;
	return NULL;
}

json_object *live_json_add(json_object *to, const char *key, json_object *value)
{
	out_of_memory |= !value;
	return add(to, key, value);
}

json_object *live_json_object(json_object *to, const char *key)
{
	return live_json_add(to, key, json_object_new_object());
}

json_object *live_json_array(json_object *to, const char *key)
{
	return live_json_add(to, key, json_object_new_array());
}

void live_json_text(json_object *to, const char *key, const char *text)
{
	char valid[4 * sizeof(struct live_name)];

	if (text)
		live_json_add(to, key,
			      json_object_new_string(text_to_utf8(valid, sizeof(valid), text)));
	else
		add(to, key, NULL);
}

void live_json_id(json_object *to, const char *key, uint64_t id)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%" PRIx64, id);
	live_json_text(to, key, id ? text : NULL);
}

void live_json_count(json_object *to, const char *key, uint64_t count)
{
	live_json_add(to, key, json_object_new_uint64(count));
}

void live_json_time(json_object *to, const char *key, uint64_t ns)
{
	if (ns == LIVE_UNKNOWN)
		add(to, key, NULL);
	else
		live_json_count(to, key, ns);
}

void live_json_real(json_object *to, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", value);
	live_json_add(to, key, json_object_new_double_s(value, text));
}

void live_json_process(json_object *to, const struct live_target *target,
		       const struct live_snapshot *snapshot)
{
	json_object *gaps;

	live_json_count(to, "pid", (uint64_t)target->process.pid);
	live_json_text(to, "name", target->process.name);
	live_json_text(to, "command", target->command);
	live_json_add(to, "exited", json_object_new_boolean(target->exited));
	live_json_count(to, "time_ns", snapshot->wall_ns);
	for (size_t i = 0; i < LIVE_COUNT_KINDS; i++)
		live_json_count(to, live_counts[i].name, snapshot->counts[i]);
	gaps = live_json_object(to, "missed");
	for (size_t i = 0; i < LIVE_GAP_KINDS; i++)
		live_json_count(gaps, live_gaps[i].name, snapshot->gaps[i]);
}

int live_json_print(json_object *object, FILE *out)
{
	const char *text =
		object && !out_of_memory ?
			json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE) :
			NULL;

	if (text)
		fprintf(out, "%s\n", text);
	json_object_put(object);
	return text ? 0 : -ENOMEM;
}
