#include "model/model.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "base/diag.h"
#include "base/text.h"
#include "model/effect.h"
#include "model/gate.h"
#include "model/held.h"
#include "model/instance.h"
#include "model/loss.h"
#include "model/operation.h"
#include "model/realm.h"
#include "model/thread.h"

/* How long an ended task waits for a late probe, unless too many others end first. */
#define HOLD_NS NS_PER_S
#define MAX_REMEMBERED_EVENTS 262144
#define MAX_REMEMBERED_INSTANCES 16384

void *model_out_of_memory(struct model *model)
{
	if (!model->sink->error)
		model->sink->error = log_out_of_memory();
	return NULL;
}

struct idmap_entry *model_insert(struct model *model, struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry = idmap_insert(map, key);

	return entry ? entry : model_out_of_memory(model);
}

void model_check_spool(struct model *model, int err)
{
	if (err == -ENOMEM)
		model_out_of_memory(model);
	else if (err && !model->sink->error)
		model->sink->error = DIAG_FAIL(-err,
					       "cannot keep a long task's waits in a scratch file "
					       "beside %s: %s; choose another folder with -o",
					       model->spool.path, strerror(-err));
}

static void cut_oldest_task(struct model *model)
{
	const struct node *node = QUEUE_FIRST(&model->tasks, struct node);

	if (node)
		task_finish(model, node->task, LOG_MARK_CUT_SHORT);
}

/* Work goes first, so that what depends on it fires in the ordinary way. */
static void close_everything(struct model *model)
{
	const int *error = &model->sink->error;

	for (struct node *node = QUEUE_FIRST(&model->tasks, struct node); node;
	     node = QUEUE_NEXT(node))
		task_prepare_cut(model, node->task);
	for (struct thread *thread = QUEUE_FIRST(&model->threads, struct thread); thread;
	     thread = QUEUE_NEXT(thread))
		thread_cut_stack(model, thread, LOG_MARK_CUT_SHORT);
	while (model->tasks.count && !*error)
		cut_oldest_task(model);
	while (model->effects.count && !*error)
		effect_cut(model, QUEUE_FIRST(&model->effects, struct node));
	while (model->operations.count && !*error)
		graph_abandon(model, QUEUE_FIRST(&model->operations, struct node));
	held_release_before(model, UINT64_MAX);
	while (model->threads.count && !*error)
		thread_close(model, QUEUE_FIRST(&model->threads, struct thread));
	if (model->frames && !*error)
		task_finish(model, model->frames, 0);
	model->frames = NULL;
	graph_close(model);
	while (model->instances.count && !*error)
		instance_cut_oldest(model);
	machine_flush(model);
}

static void handle_exec(struct model *model, const struct event *event)
{
	(void)event;
	close_everything(model);
	kind_forget_all(model);
	history_clear(&model->fired);
	history_clear(&model->destroyed);
	idmap_free(&model->barriers);
	pool_free(&model->barrier_pool);
	model->exec_ns = model->now_ns;
}

static void handle_node(struct model *model, const struct event *event)
{
	model->realm_ids |= event->args[2] & PROFTRACE_REALM_IDS;
	model->many_nodes |=
		model->realm_ids && max_u64(model->settings.node_count, event->args[1]) > 1;
}

static event_handler *const handlers[] = {
	[PROFTRACE_PROBE_NODE] = handle_node,
	[PROFTRACE_PROBE_TASK_KIND] = kind_name,
	[PROFTRACE_PROBE_PROCESSOR] = machine_processor,
	[PROFTRACE_PROBE_MEMORY] = machine_memory,
	[PROFTRACE_PROBE_AFFINITY] = machine_affinity,
	[PROFTRACE_PROBE_TASK_BEGIN] = task_begin,
	[PROFTRACE_PROBE_TASK_END] = task_end,
	[PROFTRACE_PROBE_WAIT_BEGIN] = wait_begin,
	[PROFTRACE_PROBE_WAIT_END] = wait_end,
	[PROFTRACE_PROBE_TASK_CREATE] = task_create,
	[PROFTRACE_PROBE_TASK_READY] = task_ready,
	[PROFTRACE_PROBE_EVENT_MERGE] = gate_merge,
	[PROFTRACE_PROBE_EVENT_TRIGGER] = gate_trigger,
	[PROFTRACE_PROBE_EVENT_POISON] = gate_poison,
	[PROFTRACE_PROBE_BARRIER_ARRIVE] = barrier_arrive,
	[PROFTRACE_PROBE_RESERVATION_ACQUIRE] = gate_reserve,
	[PROFTRACE_PROBE_COMPLETION_QUEUE] = gate_completion_queue,
	[PROFTRACE_PROBE_OPERATION_CANCEL] = operation_cancel,
	[PROFTRACE_PROBE_MAKE_VALID] = effect_begin,
	[PROFTRACE_PROBE_FETCH_METADATA] = effect_begin,
	[PROFTRACE_PROBE_ASYNC_EFFECT] = effect_begin,
	[PROFTRACE_PROBE_EFFECT_DONE] = effect_done,
	[PROFTRACE_PROBE_INSTANCE_CREATE] = instance_create,
	[PROFTRACE_PROBE_INSTANCE_READY] = instance_ready,
	[PROFTRACE_PROBE_INSTANCE_DESTROY] = instance_destroy,
	[PROFTRACE_PROBE_COPY_CREATE] = operation_create,
	[PROFTRACE_PROBE_FILL_CREATE] = operation_create,
	[PROFTRACE_PROBE_PARTITION_CREATE] = operation_create,
	[PROFTRACE_PROBE_OPERATION_INSTANCES] = operation_instances,
	[PROFTRACE_PROBE_OPERATION_SIZE] = operation_size,
	[PROFTRACE_PROBE_OPERATION_BEGIN] = operation_begin,
	[PROFTRACE_PROBE_OPERATION_END] = operation_end,
	[PROFTRACE_PROBE_OPERATION_TIMELINE] = operation_timeline,
	[PROFTRACE_PROBE_RANGE_BEGIN] = call_range_begin,
	[PROFTRACE_PROBE_RANGE_END] = call_range_end,
	[PROFTRACE_PROBE_FRAME] = call_frame,
	[EVENT_THREAD_EXIT] = thread_exit,
	[EVENT_EXEC] = handle_exec,
	[EVENT_LOSS] = loss_record,
	[EVENT_OFF_CPU] = call_off_cpu,
	[EVENT_STACK] = wait_stack,
};

/* Evicts one item if there are too many of its sort. */
static bool evict(struct model *model)
{
	const struct limits *limits = &model->limits;

	if (model->tasks.count > limits->open)
		cut_oldest_task(model);
	else if (model->effect_pool.taken > limits->open)
		effect_cut(model, QUEUE_FIRST(&model->effects, struct node));
	else if (model->operations.count > limits->open)
		graph_abandon(model, QUEUE_FIRST(&model->operations, struct node));
	else if (model->instances.count > limits->open)
		instance_cut_oldest(model);
	else if (model->threads.count > limits->threads)
		thread_evict(model);
	else
		return false;
	model->repairs.evicted++;
	return true;
}

/* Between events, so that nothing goes away under a handler. */
static void keep_to_limits(struct model *model)
{
	const int *error = &model->sink->error;

	model->unchecked = 0;
	while (!*error && evict(model))
		;
	while (held_count(model) > held_limit(model) && !*error)
		held_release_oldest(model);
	if (graph_is_over_limits(model))
		graph_evict(model);
}

int model_event(struct model *model, const struct event *event)
{
	if (model->sink->error)
		return model->sink->error;
	model->now_ns = max_u64(model->now_ns, min_u64(event->time_ns, MAX_TIME_NS));
	model->facts->late += (event->flags & EVENT_LATE) != 0;
	if (event->type < ARRAY_SIZE(handlers) && handlers[event->type])
		handlers[event->type](model, event);
	else
		model->repairs.ignored++;
	if (++model->unchecked > model->limits.slack)
		keep_to_limits(model);
	return model->sink->error;
}

static void write_facts(struct model *model, uint64_t stop_ns, const struct model_totals *totals)
{
	struct log_facts *facts = model->facts;
	int status = totals->has_status ? totals->wait_status : 0;

	facts->stop_ns = stop_ns;
	facts->has_events = true;
	facts->fired = totals->fired;
	facts->written = totals->written;
	facts->lost = totals->lost;
	facts->descriptions_lost = totals->descriptions_lost;
	facts->unknown_records = totals->unknown_records;
	facts->start_missed_ns = totals->missed_start_ns;
	facts->evicted = model->repairs.evicted;
	facts->realm_ids = model->realm_ids;
	facts->end_unknown = totals->end_unknown;
	facts->exited = totals->exited;
	facts->has_status = totals->has_status;
	facts->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	facts->exit_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	text_to_utf8(facts->missing, sizeof(facts->missing),
		     totals->missing ? totals->missing : "");
	log_put_facts(model->sink, facts);
}

/* Past the limit, only the tasks that other records need. */
static void write_open_tasks(struct model *model, const struct queue *nodes, uint64_t end_ns,
			     uint64_t *budget)
{
	size_t count = 0;

	for (struct node *node = QUEUE_FIRST(nodes, struct node); node; node = QUEUE_NEXT(node)) {
		struct task *task = node->task;

		if (count++ < model_tail_limit(model) || task->pinned || task->acted_until_ns)
			record_provisional(model, task, end_ns, budget);
	}
}

/* The sink has no use for what is older than its horizon, so the spool need not keep it. */
static void trim_journals(struct model *model, const struct queue *nodes)
{
	if (!model->sink->horizon_ns || !model->spool.pages)
		return;
	for (struct node *node = QUEUE_FIRST(nodes, struct node); node; node = QUEUE_NEXT(node))
		if (node->task->timeline)
			model_check_spool(model, journal_trim(&model->spool,
							      &node->task->timeline->journal,
							      model->sink->horizon_ns));
}

int model_flush(struct model *model, uint64_t now_ns, const struct model_totals *totals)
{
	uint64_t end_ns = max_u64(min_u64(now_ns, MAX_TIME_NS), model->now_ns + 1);
	uint64_t budget = 4 * (uint64_t)model->limits.tail;

	held_release_before(model, end_ns - min_u64(end_ns, HOLD_NS));
	machine_flush(model);
	trim_journals(model, &model->tasks);
	trim_journals(model, &model->implicit_tasks);
	if (model->sink->error || log_begin_tail(model->sink))
		return model->sink->error;
	write_open_tasks(model, &model->tasks, end_ns, &budget);
	write_open_tasks(model, &model->implicit_tasks, end_ns, &budget);
	for (uint32_t i = model->held_first; i != model->held_next; i++)
		record_provisional(model, held_at(model, i), end_ns, &budget);
	effect_write_tail(model, end_ns);
	operation_write_tail(model, end_ns);
	instance_write_tail(model, end_ns);
	graph_write_tail(model);
	write_facts(model, end_ns, totals);
	if (model->settings.slow_task_ns)
		for (struct node *node = QUEUE_FIRST(&model->tasks, struct node); node;
		     node = QUEUE_NEXT(node))
			task_report_if_slow(model, node->task, end_ns);
	return log_end_tail(model->sink, end_ns);
}

int model_close(struct model *model, uint64_t end_ns, const struct model_totals *totals,
		struct model_repairs *repairs)
{
	struct log_sink *sink = model->sink;

	model->now_ns = max_u64(model->now_ns, min_u64(end_ns, MAX_TIME_NS));
	if (!sink->error)
		close_everything(model);
	model->facts->provisional = false;
	log_begin_tail(sink);
	write_facts(model, model->now_ns, totals);
	log_end_tail(sink, model->now_ns);
	if (repairs)
		*repairs = model->repairs;
	model_discard(model);
	return sink->error;
}

static uint32_t limit(const struct model_settings *settings, uint32_t usual)
{
	uint32_t value = usual;

	while (settings->limit && value > settings->limit)
		value /= 2;
	return value;
}

static void set_limits(struct model *model, const struct model_settings *settings)
{
	model->limits = (struct limits){
		.open = limit(settings, 65536),
		.pending = limit(settings, 262144),
		.owed = limit(settings, 4096),
		.held = limit(settings, 8192),
		.threads = limit(settings, 16384),
		.places = limit(settings, 2048),
		.depth = limit(settings, 4096),
		.losses = limit(settings, 512),
		.tail = limit(settings, 4096),
		.slack = settings->limit ? 0 : 32,
	};
	model->fired.limit = limit(settings, MAX_REMEMBERED_EVENTS);
	model->destroyed.limit = limit(settings, MAX_REMEMBERED_INSTANCES);
	model->spool.page_entries = limit(settings, JOURNAL_PAGE_ENTRIES);
}

static void write_preface(struct model *model, const struct model_settings *settings)
{
	struct log_facts *facts = model->facts;

	*facts = (struct log_facts){ .node = model->node,
				     .pid = settings->pid,
				     .origin_realtime_ns = settings->origin_wall_ns,
				     .origin_monotonic_ns = settings->origin_monotonic_ns,
				     .start_ns = model->start_ns,
				     .stop_ns = model->start_ns,
				     .provisional = true };
#define COPY_TEXT(name) \
	text_to_utf8(facts->name, sizeof(facts->name), settings->name ? settings->name : "")
	COPY_TEXT(command);
	COPY_TEXT(host);
	COPY_TEXT(measured);
	LOG_PUT(model->sink, LOG_MACHINE,
		.machine = { model->node, max_u64(settings->node_count, 1), .hostname = facts->host,
			     .process_id = settings->pid });
	LOG_PUT(model->sink, LOG_ZERO_TIME, .zero_time = { (int64_t)settings->origin_wall_ns });
	log_put_facts(model->sink, facts);
}

/* It gives the log an item, an edge, and an actor for all that the model invents. */
static void write_anchor(struct model *model)
{
	uint64_t start, edge;
	struct task *task;

	model->anchor_row = machine_take_thread_row(model);
	task = task_new_implicit(model, KIND_TRACE, model->anchor_row, model->start_ns);
	if (!task)
		return;
	model->anchor = task->node->log_id;
	record_implicit(model, task, model->start_ns + 1);
	start = model_new_event(model);
	edge = model_new_event(model);
	log_mark_stand_in(&model->marker, start, model->anchor, model->start_ns,
			  "start of the trace");
	LOG_PUT(model->sink, LOG_MERGER,
		.merger = { edge, model->anchor, model->start_ns, .pre0 = start });
}

int model_open(struct model **out, struct log_sink *sink, const struct model_settings *settings)
{
	struct model *model = calloc(1, sizeof(*model));

	*out = NULL;
	if (!model)
		return log_out_of_memory();
	model->sink = sink;
	model->settings = *settings;
	model->node = settings->node & LOG_MAX_NODE;
	model->serial = REALM_INVENTED_BIT;
	model->now_ns = model->start_ns = model->exec_ns = min_u64(settings->start_ns, MAX_TIME_NS);
	model->marker = (struct log_marker){ .sink = sink, .node = model->node };
	model->spool.fd = -1;
	model->spool.path = strdup(settings->spool_path ? settings->spool_path : ".");
	model->facts = malloc(sizeof(*model->facts));
	set_limits(model, settings);
	if (model->spool.path && model->facts) {
		write_preface(model, settings);
		write_anchor(model);
	} else {
		model_out_of_memory(model);
	}
	if (sink->error)
		model_discard(model);
	else
		*out = model;
	return sink->error;
}

static void free_tables(struct model *model)
{
	struct idmap *maps[] = { &model->barriers,	  &model->claims,
				 &model->shared_barriers, &model->threads_by_tid,
				 &model->backtraces,	  &model->rows,
				 &model->memories,	  &model->places_in_log,
				 &model->affinities,	  &model->kinds_in_log,
				 &model->effects_by_id,	  &model->instances_by_id };
	struct pool *pools[] = { &model->node_pool,	&model->gate_pool,
				 &model->input_pool,	&model->barrier_pool,
				 &model->task_pool,	&model->timeline_pool,
				 &model->thread_pool,	&model->row_pool,
				 &model->memory_pool,	&model->effect_pool,
				 &model->instance_pool, &model->operation_pool,
				 &model->use_pool };

	for (size_t i = 0; i < ARRAY_SIZE(maps); i++)
		idmap_free(maps[i]);
	for (size_t i = 0; i < ARRAY_SIZE(pools); i++)
		pool_free(pools[i]);
	for (size_t i = 0; i < ARRAY_SIZE(model->losses); i++)
		free(model->losses[i].items);
	history_clear(&model->fired);
	history_clear(&model->destroyed);
	free(model->firing.items);
	free(model->marking.items);
	free(model->abandoning.items);
	free(model->new_affinities.items);
	free(model->held);
	free(model->nodes.buckets);
}

void model_discard(struct model *model)
{
	if (!model)
		return;
	for (struct node *node = QUEUE_FIRST(&model->tasks, struct node); node;
	     node = QUEUE_NEXT(node))
		task_drop_timeline(model, node->task);
	for (struct node *node = QUEUE_FIRST(&model->implicit_tasks, struct node); node;
	     node = QUEUE_NEXT(node))
		task_drop_timeline(model, node->task);
	for (uint32_t i = model->held_first; i != model->held_next; i++)
		task_drop_timeline(model, held_at(model, i));
	effect_free_names(model);
	kind_forget_all(model);
	free_tables(model);
	spool_close(&model->spool);
	log_marker_free(&model->marker);
	free(model->facts);
	free(model);
}
