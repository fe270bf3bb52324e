#include "live/json.h"
#include "live/top.h"

static void add_processors(json_object *list, const struct live_meter *meter)
{
	for (size_t i = 0; i < meter->rows.count; i++) {
		const struct live_row *row = &meter->rows.items[i];
		json_object *to;

		if (!row->shown)
			continue;
		to = jsonout_object(list, NULL);
		live_json_id(to, "id", row->proc);
		jsonout_text(to, "name",
			     live_processor_name(&meter->target, row->proc, row->tid).text);
		jsonout_real(to, "tasks_per_second", row->tasks_per_second);
		jsonout_real(to, "sampled_utilisation", row->utilisation);
		jsonout_count(to, "running_tasks", row->running);
		jsonout_count(to, "blocked_tasks", row->blocked);
	}
}

static void add_kinds(json_object *list, const struct live_meter *meter)
{
	for (size_t i = 0; i < meter->kinds.count; i++) {
		const struct live_kind *kind = &meter->kinds.items[i];
		json_object *to = jsonout_object(list, NULL);

		jsonout_count(to, "kind", kind->kind);
		jsonout_text(to, "name", live_kind_name(&meter->target, kind->kind).text);
		jsonout_real(to, "sampled_share", kind->share);
		jsonout_count(to, "sampled_running_ns",
			      (uint64_t)(kind->threads * (double)meter->interval_ns));
		jsonout_count(to, "running_tasks", kind->running);
		jsonout_count(to, "blocked_tasks", kind->blocked);
	}
}

static void add_memories(json_object *list, const struct live_meter *meter)
{
	for (size_t i = 0; i < meter->snapshot.memories.count; i++) {
		const struct live_memory *memory = &meter->snapshot.memories.items[i];
		json_object *to = jsonout_object(list, NULL);

		live_json_id(to, "id", memory->id);
		jsonout_text(to, "name", live_memory_name(&meter->target, memory->id).text);
		jsonout_count(to, "live_bytes", memory->live_bytes);
		jsonout_count(to, "capacity_bytes", memory->capacity_bytes);
		jsonout_count(to, "live_instances", memory->instances);
	}
}

static void add_frames(json_object *list, const struct live_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->frames.count; i++) {
		const struct live_frame *frame = &snapshot->frames.items[i];
		json_object *to = jsonout_object(list, NULL);

		jsonout_count(to, "number", frame->number);
		jsonout_count(to, "end_ns", frame->end_ns);
		jsonout_count(to, "length_ns", frame->length_ns);
		jsonout_count(to, live_counts[LIVE_TASKS].name, frame->counters.tasks_ended);
		jsonout_count(to, live_counts[LIVE_WAITS].name, frame->counters.waits_begun);
		jsonout_count(to, live_counts[LIVE_EFFECTS].name, frame->counters.effects_begun);
		jsonout_count(to, live_counts[LIVE_RANGES].name, frame->counters.ranges_begun);
	}
}

int live_top_print_json(const struct live_watch *watch, FILE *out)
{
	json_object *whole = jsonout_begin();
	json_object *processes = jsonout_array(whole, "processes");

	for (size_t i = 0; i < watch->meters.count; i++) {
		const struct live_meter *meter = watch->meters.items[i];
		json_object *to = jsonout_object(processes, NULL);

		live_json_process(to, &meter->target, &meter->snapshot);
		jsonout_count(to, "live_bytes", meter->snapshot.live_bytes);
		jsonout_count(to, "interval_ns", meter->interval_ns);
		jsonout_count(to, "samples", meter->samples);
		jsonout_real(to, "tasks_per_second", meter->tasks_per_second);
		jsonout_real(to, "sampled_utilisation", meter->utilisation);
		add_processors(jsonout_array(to, "processors"), meter);
		add_kinds(jsonout_array(to, "kinds"), meter);
		add_memories(jsonout_array(to, "memories"), meter);
		add_frames(jsonout_array(to, "frames"), &meter->snapshot);
	}
	return live_json_print(whole, out);
}
