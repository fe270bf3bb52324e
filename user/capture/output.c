#include "capture/output.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/units.h"

/* A run of slow tasks must not turn into a run of saves. */
#define SLOW_SAVE_GAP_NS NS_PER_S

void outputs_fail(struct outputs *outputs, const char *why)
{
	const char *none = NULL;

	atomic_compare_exchange_strong(&outputs->failure, &none, why);
}

static void check(struct output *output, int err)
{
	if (!err)
		return;
	output->broken = true;
	outputs_fail(output->all, "a log could not be written");
}

static void on_slow_task(void *context, const struct model_slow_task *task)
{
	struct output *output = context;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (output->saved_ns && now_ns < output->saved_ns + SLOW_SAVE_GAP_NS)
		return;
	diag_info("task '%s' %s %s, so the flight recorder saves", task->name,
		  task->still_open ? "has lasted" : "lasted",
		  units_duration(task->elapsed_ns).text);
	output->saved_ns = now_ns;
	output->wants_save = true;
}

static const struct event *find_node(const struct event *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (events[i].type == PROFTRACE_PROBE_NODE && events[i].args[0] <= UINT16_MAX)
			return &events[i];
	return NULL;
}

/* Sets the log's node, and returns the number for its name. */
static uint32_t choose_node(const struct output *output, const struct event *declared,
			    struct model_settings *settings)
{
	const struct rank *rank = &output->facts->rank;

	if (declared) {
		settings->node = (uint32_t)declared->args[0];
		settings->node_count = (uint32_t)declared->args[1];
	} else {
		settings->node =
			rank->known ? rank->number : naming_unused_number(&output->all->naming);
		settings->node_count = rank->count;
	}
	/* A runtime that knows nothing of MPI says "node 0 of 1" in every rank. */
	return declared && settings->node_count <= 1 && rank->count > 1 ? rank->number :
									  settings->node;
}

static void open_log(struct output *output, const struct event *events, size_t count)
{
	struct outputs *all = output->all;
	const struct target_facts *facts = output->facts;
	struct log_output_settings log = all->log;
	char host[256] = "";
	char path[PATH_MAX];
	struct model_settings settings = {
		.host = host,
		.command = facts->command,
		.measured = all->measured,
		.pid = KEY_PID(facts->key),
		.origin_monotonic_ns = all->origin_ns,
		.origin_wall_ns = all->origin_wall_ns,
		.start_ns = facts->attached_ns ? facts->attached_ns - all->origin_ns : UINT64_MAX,
		.spool_path = path,
		.slow_task_ns = all->slow_task_ns,
		.slow_task = on_slow_task,
		.context = output,
	};
	int err;

	gethostname(host, sizeof(host) - 1);
	if (count)
		settings.start_ns = min_u64(settings.start_ns, events[0].time_ns);
	log.force = naming_choose(&all->naming,
				  choose_node(output, find_node(events, count), &settings), path);
	settings.node_count = (uint32_t)max_u64(settings.node_count, settings.node + 1);
	err = log_output_open(&output->log, path, &log);
	check(output,
	      err ? err : model_open(&output->model, log_output_sink(output->log), &settings));
}

/* A process that only execs, or whose threads only exit, has shown nothing yet. */
static bool shows_something(const struct event *event)
{
	return event_is_call(event) || event->type == EVENT_LOSS;
}

static int feed_stack(struct output *output, const struct event *event)
{
	struct event named = { .time_ns = event->time_ns, .tid = event->tid, .type = EVENT_STACK };

	if (!output->unwinder)
		output->unwinder = calloc(1, sizeof(*output->unwinder));
	if (!output->unwinder)
		return DIAG_FAIL(ENOMEM, "out of memory while unwinding a stack; raise the limit");
	unwinder_update(output->unwinder, &output->all->modules, output->facts->key);
	named.text = unwinder_describe(output->unwinder, (const void *)event->list,
				       sizeof(uint64_t) * event->list_length);
	return model_event(output->model, &named);
}

static int feed(struct output *output, const struct event *event)
{
	if (event->type < EVENT_THREAD_EXIT)
		return model_event(output->model, event);
	if (event->type >= RECORD_SPAN_BEGIN)
		return spans_take(&output->spans, output->all->spans, event, output->model);
	if (event->type == EVENT_STACK)
		return feed_stack(output, event);
	if (event->type == EVENT_THREAD_EXIT ||
	    (event->type == EVENT_LOSS && event->args[2] >> PROFTRACE_CLASS_RANGES & 1))
		spans_forget_thread(&output->spans, event->tid);
	if (event->type == EVENT_EXEC)
		spans_free(&output->spans);
	if (event->type == EVENT_EXEC && output->unwinder)
		unwinder_exec(output->unwinder, output->all->origin_ns + event->time_ns);
	return model_event(output->model, event);
}

void output_events(void *context, const struct event *events, size_t count)
{
	struct output *output = context;
	/* A log opens only once it has had a flush, and the tracer may be killed at any time. */
	bool is_first = !output->model;

	if (!output->model && !output->broken && !output->facts->unwanted) {
		for (; count && !shows_something(events); count--)
			events++;
		if (count)
			open_log(output, events, count);
	}
	if (!output->model || output->broken)
		return;
	for (size_t i = 0; i < count && !output->broken; i++)
		check(output, feed(output, &events[i]));
	if (is_first || output->wants_save || log_output_sink(output->log)->wants_tail)
		output_flush(output, events[count - 1].time_ns);
}

static struct model_totals totals_of(const struct output *output)
{
	struct stream_counts counts = merge_counts(output->merge);

	return (struct model_totals){
		.fired = counts.fired,
		.written = output->merge->written,
		.lost = counts.lost,
		.unknown_records = counts.unknown,
		.descriptions_lost = counts.descriptions_lost,
		.missed_start_ns = output->facts->missed_ns,
		.missing = output->all->failure,
	};
}

void output_flush(struct output *output, uint64_t now_ns)
{
	struct model_totals totals = totals_of(output);

	if (!output->model || output->broken)
		return;
	log_output_sink(output->log)->wants_detail = output->wants_save;
	check(output, model_flush(output->model, now_ns, &totals));
	/* A failed save has been reported, and the next one may work. */
	if (output->wants_save && !output->broken)
		log_output_save(output->log);
	output->wants_save = false;
}

static void forget_code(struct output *output)
{
	module_list unused = { 0 };

	modules_take(&output->all->modules, output->facts->key, &unused);
	module_list_free(&unused);
	if (output->unwinder)
		unwinder_free(output->unwinder);
	free(output->unwinder);
}

void output_close(struct output *output, uint64_t end_ns)
{
	const struct target_facts *facts = output->facts;
	struct output_result result = { .pid = KEY_PID(facts->key),
					.damaged = output->merge->context.counts.damaged,
					.late = output->merge->late };

	spans_free(&output->spans);
	forget_code(output);
	if (!output->log && !output->broken && facts->wants_log && !facts->unwanted)
		open_log(output, NULL, 0);
	result.totals = totals_of(output);
	snprintf(result.command, sizeof(result.command), "%.*s", (int)sizeof(result.command) - 1,
		 facts->command);
	if (!output->log) {
		if (facts->missed_ns && facts->has_execed && !output->all->unseen_count++)
			output->all->unseen = result;
		return;
	}
	result.totals.end_unknown = merge_end_is_unknown(output->merge);
	result.totals.exited = result.totals.has_status = facts->status >= 0;
	result.totals.wait_status = facts->status;
	if (result.damaged && !result.totals.missing)
		result.totals.missing = "the process overwrote its shared block, so some events "
					"are wrong or missing";
	if (output->model)
		check(output, model_close(output->model, end_ns, &result.totals, &result.repairs));
	/* A flight recorder has nothing to tell of a process that simply succeeded. */
	if (!output->broken && (facts->status || output->wants_save))
		check(output, log_output_save(output->log));
	check(output, log_output_close(output->log));
	result.log = output->log;
	if (VEC_PUSH(&output->all->results, result)) {
		log_output_free(output->log);
		check(output, -ENOMEM);
	}
}

void outputs_free(struct outputs *outputs)
{
	for (size_t i = 0; i < outputs->results.count; i++)
		log_output_free(outputs->results.items[i].log);
	VEC_FREE(&outputs->results);
	module_list_free(&outputs->modules.list);
	naming_close(&outputs->naming);
}
