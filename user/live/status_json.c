#include "live/json.h"
#include "live/status.h"

static void name_task(json_object *to, const struct live_status *status,
		      const struct live_task *task)
{
	live_json_id(to, "id", task->id);
	jsonout_text(to, "name", live_kind_name(status->target, task->kind).text);
	jsonout_text(to, "state", live_task_state(task));
}

static void name_effect(json_object *to, const struct live_effect *effect)
{
	live_json_id(to, "id", effect->event);
	jsonout_text(to, "name", live_effect_name(effect).text);
	jsonout_text(to, "state", "pending");
	jsonout_text(to, "type", live_effect_type(effect));
}

static void add_wait(json_object *to, const struct live_status *status,
		     const struct live_finding *finding)
{
	live_json_time(to, "for_ns", live_age_ns(&status->now, finding->task->since_ns));
	live_json_id(to, "event", finding->task->event);
	if (finding->producer)
		name_task(jsonout_object(to, "producer"), status, finding->producer->task);
	else if (finding->effect)
		name_effect(jsonout_object(to, "producer"), finding->effect);
	else
		jsonout_text(to, "producer", NULL);
}

static void add_thread(json_object *to, const struct live_finding *finding)
{
	jsonout_count(to, "tid", (uint64_t)finding->thread.tid ?: finding->task->tid);
	jsonout_text(to, "thread_state", finding->thread.state);
}

static json_object *add_task(json_object *list, const struct live_status *status,
			     const struct live_task *task)
{
	json_object *to = jsonout_object(list, NULL);

	name_task(to, status, task);
	jsonout_text(to, "processor",
		     live_processor_name(status->target, task->proc, task->tid).text);
	return to;
}

static void add_findings(json_object *whole, const struct live_status *status)
{
	json_object *running = jsonout_array(whole, "running");
	json_object *blocked = jsonout_array(whole, "blocked");
	json_object *waiting = jsonout_array(whole, "waiting");
	json_object *cycles = jsonout_array(whole, "cycles");

	for (size_t i = 0; i < status->findings.count; i++) {
		const struct live_finding *finding = &status->findings.items[i];
		const struct live_finding *member = finding;
		json_object *to;

		if (finding->task->state == LIVE_BLOCKED) {
			add_wait(add_task(blocked, status, finding->task), status, finding);
		} else if (finding->task->state == LIVE_WAITING) {
			add_thread(to = jsonout_object(waiting, NULL), finding);
			add_wait(to, status, finding);
		} else {
			add_thread(to = add_task(running, status, finding->task), finding);
			live_json_time(to, "at_least_ns", finding->at_least_ns);
			live_json_time(to, "at_most_ns", finding->at_most_ns);
		}
		if (!finding->first_of)
			continue;
		to = jsonout_array(cycles, NULL);
		do
			live_json_id(to, NULL, member->task->id);
		while ((member = member->producer) != finding);
	}
}

int live_status_print_json(const struct live_status *status, FILE *out)
{
	json_object *whole = jsonout_begin();
	json_object *effects;

	live_json_process(whole, status->target, &status->now);
	jsonout_count(whole, "watched_ns", status->watched_ns);
	jsonout_count(whole, "tasks_ended_while_watched", live_status_growth(status, LIVE_TASKS));
	add_findings(whole, status);
	effects = jsonout_array(whole, "effects");
	for (size_t i = 0; i < status->now.effects.count; i++) {
		const struct live_effect *effect = &status->now.effects.items[i];
		json_object *to = jsonout_object(effects, NULL);

		name_effect(to, effect);
		live_json_time(to, "for_ns", live_age_ns(&status->now, effect->pending.since_ns));
		live_json_id(to, "started_by", effect->pending.task);
	}
	return live_json_print(whole, out);
}
