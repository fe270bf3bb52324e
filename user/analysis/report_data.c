/* The report as JSON or CSV. Keys are released: add to them, but never change one. */
#include <errno.h>

#include "analysis/report.h"
#include "analysis/sheet.h"
#include "base/diag.h"

#define TYPE(type) (1U << PROFILE_##type)

static void put_run(struct sheet *sheet, const struct report *report)
{
	sheet_begin(sheet, "run", SHEET_RECORD,
		    SHEET_COLUMNS("start_ns", "stop_ns", "length_ns", "tasks", "processors",
				  "clipped"));
	sheet_count(sheet, report->profile->begin);
	sheet_count(sheet, report->profile->end);
	sheet_count(sheet, report->length_ns);
	sheet_count(sheet, report->task_count);
	sheet_count(sheet, report->schedule.workers.count);
	sheet_count(sheet, report->clipped);
	sheet_end(sheet);

	sheet_begin(sheet, "events", SHEET_RECORD, SHEET_COLUMNS("fired", "written", "lost"));
	if (report->has_counts) {
		sheet_count(sheet, report->fired);
		sheet_count(sheet, report->written);
		sheet_count(sheet, report->lost);
	}
	sheet_end(sheet);
}

static void put_findings(struct sheet *sheet, const struct report *report)
{
	const struct profile *profile = report->profile;

	sheet_begin(sheet, "findings", SHEET_TABLE,
		    SHEET_COLUMNS("cause", "time_ns", "share", "subject", "text"));
	for (size_t i = 0; i < report->finding_count; i++) {
		const struct finding *finding = &report->findings[i];

		sheet_text(sheet, cause_name(finding->cause));
		sheet_count(sheet, finding->ns);
		sheet_ratio(sheet, finding->ns, report->length_ns);
		sheet_text(sheet, finding->subject[0] ? finding->subject : NULL);
		sheet_text(sheet, finding->text);
	}
	sheet_end(sheet);

	sheet_begin(sheet, "notes", SHEET_TABLE, SHEET_COLUMNS("text"));
	for (size_t i = 0; i < profile->notes.count; i++)
		sheet_text(sheet, profile->notes.items[i]);
	sheet_end(sheet);

	sheet_begin(sheet, "losses", SHEET_TABLE, SHEET_COLUMNS("node", "start_ns", "stop_ns"));
	for (size_t i = 0; i < profile->losses.count; i++) {
		sheet_count(sheet, profile->nodes.items[profile->losses.items[i].node].id);
		sheet_count(sheet, profile->losses.items[i].start);
		sheet_count(sheet, profile->losses.items[i].stop);
	}
	sheet_end(sheet);
}

static void put_nodes(struct sheet *sheet, const struct profile *profile)
{
	sheet_begin(sheet, "nodes", SHEET_TABLE,
		    SHEET_COLUMNS("node", "path", "host", "command", "format", "lost", "shift_ns",
				  "correction_ns", "error_bound_ns"));
	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = &profile->nodes.items[i];

		sheet_count(sheet, node->id);
		sheet_text(sheet, node->path);
		sheet_text(sheet, node->host);
		sheet_text(sheet, node->command);
		sheet_count(sheet, node->format);
		sheet_count_if(sheet, node->has_counts, node->lost);
		sheet_signed(sheet, node->shift_ns);
		sheet_signed(sheet, node->correction_ns);
		sheet_count_if(sheet, node->correction_error_ns != UINT64_MAX,
			       node->correction_error_ns);
	}
	sheet_end(sheet);
}

static void put_kind(struct sheet *sheet, const struct report *report, uint32_t index)
{
	const struct kind_stats *kind = &report->stats.kinds[index];
	const uint64_t spread[] = { kind->running.min, kind->running.p50, kind->running.p90,
				    kind->running.p99, kind->running.max, kind->queued.p50,
				    kind->queued.p99,  kind->queued.max };

	sheet_text(sheet, report->profile->kinds.items[index].name);
	sheet_count(sheet, kind->count);
	sheet_count(sheet, kind->running_ns);
	sheet_count(sheet, kind->waiting_ns);
	sheet_count(sheet, kind->self_ns);
	sheet_count(sheet, kind->queued_ns);
	for (size_t i = 0; i < ARRAY_SIZE(spread); i++)
		sheet_count_if(sheet, kind->count > kind->clipped, spread[i]);
	sheet_count(sheet, kind->preempted_ns);
	sheet_count(sheet, kind->blocked_ns);
	sheet_count(sheet, report->blame.kinds[index].running_ns);
	sheet_count(sheet, kind->clipped);
	sheet_count(sheet, kind->clipped_ns);
	sheet_text(sheet, profile_type_name(report->profile->kinds.items[index].type));
}

static void put_kinds(struct sheet *sheet, const struct report *report, const char *name,
		      unsigned int types)
{
	sheet_begin(sheet, name, SHEET_TABLE,
		    SHEET_COLUMNS("name", "count", "running_ns", "waiting_ns", "self_ns",
				  "queued_ns", "min_ns", "p50_ns", "p90_ns", "p99_ns", "max_ns",
				  "queued_p50_ns", "queued_p99_ns", "queued_max_ns", "preempted_ns",
				  "blocked_ns", "critical_ns", "clipped", "clipped_ns", "type"));
	for (size_t i = 0; i < report->profile->kinds.count; i++)
		if (types >> report->profile->kinds.items[report->kind_order[i]].type & 1)
			put_kind(sheet, report, report->kind_order[i]);
	sheet_end(sheet);
}

static void put_effects(struct sheet *sheet, const struct report *report)
{
	sheet_begin(sheet, "effects", SHEET_TABLE,
		    SHEET_COLUMNS("type", "count", "total_ns", "critical_ns", "clipped"));
	for (enum profile_type type = PROFILE_MAKE_VALID; type <= PROFILE_ASYNC; type++) {
		struct kind_stats sum = { 0 };

		for (size_t i = 0; i < report->profile->kinds.count; i++) {
			if (report->profile->kinds.items[i].type != type)
				continue;
			sum.count += report->stats.kinds[i].count;
			sum.clipped += report->stats.kinds[i].clipped;
			add_capped(&sum.running_ns, report->stats.kinds[i].running_ns);
		}
		if (!sum.count)
			continue;
		sheet_text(sheet, profile_type_name(type));
		sheet_count(sheet, sum.count);
		sheet_count(sheet, sum.running_ns);
		sheet_count(sheet, report->blame.cause_ns[cause_of_type(type)]);
		sheet_count(sheet, sum.clipped);
	}
	sheet_end(sheet);
}

static void put_calls(struct sheet *sheet, const struct report *report)
{
	sheet_begin(sheet, "calls", SHEET_TABLE,
		    SHEET_COLUMNS("name", "type", "count", "total_ns", "self_ns", "p50_ns",
				  "max_ns", "clipped"));
	for (size_t i = 0; i < report->profile->kinds.count; i++) {
		const struct profile_kind *kind =
			&report->profile->kinds.items[report->kind_order[i]];
		const struct kind_stats *stats = &report->stats.kinds[report->kind_order[i]];

		if (kind->type < PROFILE_RANGE || kind->type >= PROFILE_PREEMPTED)
			continue;
		sheet_text(sheet, kind->name);
		sheet_text(sheet, profile_type_name(kind->type));
		sheet_count(sheet, stats->count);
		sheet_count(sheet, stats->running_ns);
		sheet_count(sheet, stats->self_ns);
		sheet_count_if(sheet, stats->count > stats->clipped, stats->running.p50);
		sheet_count_if(sheet, stats->count > stats->clipped, stats->running.max);
		sheet_count(sheet, stats->clipped);
	}
	sheet_end(sheet);
}

static void put_pauses(struct sheet *sheet, const struct report *report)
{
	const struct profile *profile = report->profile;

	sheet_begin(sheet, "off_cpu", SHEET_TABLE,
		    SHEET_COLUMNS("type", "by", "count", "total_ns", "critical_ns"));
	for (size_t i = 0; i < profile->kinds.count; i++) {
		uint32_t index = report->kind_order[i];
		const struct profile_kind *kind = &profile->kinds.items[index];

		if (kind->type < PROFILE_PREEMPTED || !report->stats.kinds[index].count)
			continue;
		sheet_text(sheet, profile_type_name(kind->type));
		sheet_text(sheet, kind->type == PROFILE_PREEMPTED ? kind->name : NULL);
		sheet_count(sheet, report->stats.kinds[index].count);
		sheet_count(sheet, report->stats.kinds[index].running_ns);
		sheet_count(sheet, report->blame.kinds[index].running_ns);
	}
	sheet_end(sheet);

	sheet_begin(sheet, "waits", SHEET_TABLE,
		    SHEET_COLUMNS("task", "count", "total_ns", "max_ns", "backtrace"));
	for (size_t i = 0; i < profile->backtraces.count; i++) {
		const struct tally *site = &report->stats.backtraces[report->backtrace_order[i]];

		if (!site->count)
			continue;
		sheet_text(sheet, profile_item_name(profile, site->longest_item));
		sheet_count(sheet, site->count);
		sheet_count(sheet, site->total_ns);
		sheet_count(sheet, site->max_ns);
		sheet_text(sheet, profile->backtraces.items[report->backtrace_order[i]]);
	}
	sheet_end(sheet);
}

static void put_processors(struct sheet *sheet, const struct report *report)
{
#define IDLE_KEY(constant, key, heading) , key
	sheet_begin(sheet, "processors", SHEET_TABLE,
		    SHEET_COLUMNS("name", "node", "tasks", "busy_ns",
				  "utilisation" IDLE_CAUSES(IDLE_KEY)));
	for (size_t i = 0; i < report->schedule.workers.count; i++) {
		const struct profile_row *row =
			&report->profile->rows.items[report->schedule.workers.items[i]];
		const struct worker_time *time = &report->workers[i];

		sheet_text(sheet, row->name);
		sheet_count(sheet, row->node_id);
		sheet_count(sheet, time->tasks);
		sheet_count(sheet, time->busy_ns);
		sheet_ratio(sheet, time->busy_ns, report->length_ns);
		for (size_t cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
			sheet_count(sheet, time->idle_ns[cause]);
	}
	sheet_end(sheet);
}

static void put_data(struct sheet *sheet, const struct report *report)
{
	const struct profile *profile = report->profile;

	sheet_begin(sheet, "memories", SHEET_TABLE,
		    SHEET_COLUMNS("name", "node", "capacity_bytes", "instances", "peak_bytes",
				  "peak_at_ns", "live_bytes"));
	for (size_t i = 0; i < profile->memories.count; i++) {
		const struct profile_memory *memory = &profile->memories.items[i];
		const struct memory_stats *stats = &report->stats.memories[i];

		sheet_text(sheet, memory->name);
		sheet_count(sheet, memory->node_id);
		sheet_count_if(sheet, memory->capacity_bytes, memory->capacity_bytes);
		sheet_count(sheet, stats->instances);
		sheet_count(sheet, stats->peak_bytes);
		sheet_count_if(sheet, stats->peak_bytes, stats->peak_at);
		sheet_count(sheet, stats->live_bytes);
	}
	sheet_end(sheet);

	sheet_begin(
		sheet, "copies", SHEET_TABLE,
		SHEET_COLUMNS("channel", "type", "count", "bytes", "total_ns", "bytes_per_second"));
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct tally *channel = &report->stats.channels[i];

		if (!channel->count)
			continue;
		sheet_text(sheet, profile->rows.items[i].name);
		sheet_text(sheet, profile_item_name(profile, channel->longest_item));
		sheet_count(sheet, channel->count);
		sheet_count(sheet, channel->bytes);
		sheet_count(sheet, channel->total_ns);
		sheet_count_if(sheet, channel->timed_ns, tally_bandwidth(channel));
	}
	sheet_end(sheet);
}

static void put_prediction(struct sheet *sheet, const struct report *report)
{
	sheet_begin(sheet, "what_if", SHEET_RECORD,
		    SHEET_COLUMNS("predicted_ns", "rebalanced_ns", "speedup"));
	if (report->what_if_count) {
		sheet_count(sheet, report->predicted_ns);
		sheet_count(sheet, report->rebalanced_ns);
		sheet_ratio(sheet, report->length_ns, report->predicted_ns);
		sheet_begin(sheet, "changes", SHEET_TABLE, SHEET_COLUMNS("name", "factor"));
		for (size_t i = 0; i < report->what_if_count; i++) {
			sheet_text(sheet, report->what_ifs[i].kind);
			sheet_real(sheet, report->what_ifs[i].factor);
		}
		sheet_end(sheet);
	}
	sheet_end(sheet);
}

static int put_steps(struct sheet *sheet, const struct profile *profile)
{
	path_steps steps = { 0 };
	bool wanted = sheet_begin(sheet, "steps", SHEET_TABLE,
				  SHEET_COLUMNS("type", "name", "start_ns", "stop_ns", "where",
						"item_type", "clipped", "break"));
	int err = wanted ? path_collect(profile, &steps) : 0;

	for (size_t i = 0; i < steps.count && !ferror_unlocked(sheet->out); i++) {
		const struct path_step *step = &steps.items[i];

		sheet_text(sheet, path_step_type(profile, step));
		sheet_text(sheet, profile_item_name(profile, step->item));
		sheet_count(sheet, step->start);
		sheet_count(sheet, step->stop);
		sheet_text(sheet, profile->rows.items[profile->items.items[step->item].row].name);
		sheet_text(sheet, profile_type_name(profile_item_type(profile, step->item)));
		sheet_flag(sheet, path_step_is_clipped(profile, step));
		sheet_text(sheet,
			   step->state == PATH_UNKNOWN ? path_break_name(step->reason) : NULL);
	}
	sheet_end(sheet);
	VEC_FREE(&steps);
	return err ? DIAG_FAIL(-err, "out of memory for the critical path's steps") : 0;
}

static int put_path(struct sheet *sheet, const struct report *report)
{
	uint64_t explained_ns = report->length_ns - report->blame.cause_ns[CAUSE_UNKNOWN];
	uint64_t span_ns = report_trusts_span(report) ? report->span_ns : 0;
	int err;

	sheet_begin(sheet, "critical_path", SHEET_RECORD,
		    SHEET_COLUMNS("length_ns", "explained_ns", "explained_share", "breaks",
				  "clipped_ns", "work_ns", "span_ns", "parallelism",
				  "max_speedup"));
	sheet_count(sheet, report->length_ns);
	sheet_count(sheet, explained_ns);
	sheet_ratio(sheet, explained_ns, report->length_ns);
	sheet_count(sheet, report->blame.break_count);
	sheet_count(sheet, report->blame.clipped_ns);
	sheet_count(sheet, report->work_ns);
	sheet_count(sheet, report->span_ns);
	sheet_ratio(sheet, report->work_ns, span_ns);
	sheet_ratio(sheet, report->length_ns, span_ns);

	sheet_begin(sheet, "causes", SHEET_TABLE, SHEET_COLUMNS("cause", "time_ns"));
	for (enum cause cause = 0; cause <= CAUSE_UNKNOWN; cause++) {
		sheet_text(sheet, cause_name(cause));
		sheet_count(sheet, report->blame.cause_ns[cause]);
	}
	sheet_end(sheet);
	err = put_steps(sheet, report->profile);
	sheet_end(sheet);
	return err;
}

int report_print_data(const struct report *report, FILE *out, const char *csv_table)
{
	struct sheet sheet;
	int err;

	sheet_open(&sheet, out, csv_table);
	put_run(&sheet, report);
	put_findings(&sheet, report);
	put_nodes(&sheet, report->profile);
	put_kinds(&sheet, report, "tasks", TYPE(TASK));
	put_kinds(&sheet, report, "other_items",
		  TYPE(META) | TYPE(KERNEL) | TYPE(COPY) | TYPE(FILL) | TYPE(PARTITION) |
			  TYPE(MAKE_VALID) | TYPE(FETCH_METADATA) | TYPE(ASYNC));
	put_effects(&sheet, report);
	put_calls(&sheet, report);
	put_pauses(&sheet, report);
	put_processors(&sheet, report);
	put_data(&sheet, report);
	put_prediction(&sheet, report);
	err = put_path(&sheet, report);
	return err ? err : sheet_close(&sheet);
}
