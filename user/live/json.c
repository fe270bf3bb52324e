#include "live/json.h"

#include <errno.h>
#include <inttypes.h>

void live_json_id(json_object *to, const char *key, uint64_t id)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%" PRIx64, id);
	jsonout_text(to, key, id ? text : NULL);
}

void live_json_time(json_object *to, const char *key, uint64_t ns)
{
	if (ns == LIVE_UNKNOWN)
		jsonout_text(to, key, NULL);
	else
		jsonout_count(to, key, ns);
}

void live_json_process(json_object *to, const struct live_target *target,
		       const struct live_snapshot *snapshot)
{
	json_object *gaps;

	jsonout_count(to, "pid", (uint64_t)target->process.pid);
	jsonout_text(to, "name", target->process.name);
	jsonout_text(to, "command", target->command);
	jsonout_flag(to, "exited", target->exited);
	jsonout_count(to, "time_ns", snapshot->wall_ns);
	for (size_t i = 0; i < LIVE_COUNT_KINDS; i++)
		jsonout_count(to, live_counts[i].name, snapshot->counts[i]);
	gaps = jsonout_object(to, "missed");
	for (size_t i = 0; i < LIVE_GAP_KINDS; i++)
		jsonout_count(gaps, live_gaps[i].name, snapshot->gaps[i]);
}

int live_json_print(json_object *object, FILE *out)
{
	const char *text = jsonout_finish(object);

	if (text)
		fprintf(out, "%s\n", text);
	json_object_put(object);
	return text ? 0 : -ENOMEM;
}
