#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "base/words.h"
#include "live/top.h"

#define PRINTED_WIDTH 100U
#define KINDS_SHOWN 8U
#define EFFECTS_SHOWN 3U

/* What a panel has beyond 80 columns is shared between graphs and names. */
static size_t widened(const struct panel *panel, size_t columns, size_t most)
{
	return min_u64(columns + (max_u64(panel->width, 80) - 80) / 3, most);
}

static struct panel_text graph(const struct live_history *history, size_t columns, double top)
{
	static const struct live_history none;

	history = history ?: &none;
	return panel_graph(history->values, history->count, columns, top);
}

/* A dash until the process has been watched for an interval. */
static struct panel_text rate(const struct live_meter *meter, double per_second)
{
	return meter->samples ? panel_amount(per_second) : (struct panel_text){ "-" };
}

static struct units_text percent(const struct live_meter *meter, double share)
{
	struct units_text shown = { "-" };

	if (meter->samples)
		snprintf(shown.text, sizeof(shown.text), "%.0f%%", 100 * share);
	return shown;
}

static void say_nothing_was_found(struct panel *panel, const struct live_watch *watch)
{
	const char *remedy = geteuid() ? " Other users' processes are seen only with sudo." :
					 " Some processes are hidden even from root, as they are "
					 "without CAP_SYS_PTRACE.";

	panel_paragraph(panel, PANEL_PLAIN,
			"No process keeps counters. A program needs proftrace.h or a preloaded "
			"adapter, and must have fired a probe.%s",
			watch->refused ? remedy : "");
}

void live_top_processes(struct panel *panel, const struct live_watch *watch, size_t first,
			size_t most, size_t selected)
{
	size_t count = watch->meters.count;

	panel_line(panel, PANEL_TITLE,
		   "proftrace top: %zu process%s, every %s; ~ marks what is sampled", count,
		   count == 1 ? "" : "es", units_duration(watch->interval_ns).text);
	if (!count) {
		say_nothing_was_found(panel, watch);
		return;
	}
	panel_line(panel, PANEL_HEADING,
		   "PID\tTASKS/S\t~BUSY\tRUNNING\tBLOCKED\tEFFECTS\tMEMORY\t~HISTORY\tCOMMAND");
	for (size_t i = first; i < count && i - first < most; i++) {
		const struct live_meter *meter = watch->meters.items[i];
		const uint64_t *counts = meter->snapshot.counts;

		panel_line(panel, i == selected ? PANEL_SELECTED : PANEL_PLAIN,
			   "%d\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s\t%s%s%s",
			   meter->target.process.pid, rate(meter, meter->tasks_per_second).text,
			   percent(meter, meter->utilisation).text, counts[LIVE_RUNNING],
			   counts[LIVE_BLOCKED], counts[LIVE_PENDING],
			   units_bytes(meter->snapshot.live_bytes).text,
			   graph(&meter->busy_history, widened(panel, 8, 20), 1).text,
			   meter->target.exited ? "(exited) " : "",
			   panel_safe(meter->target.process.name, 20).text,
			   panel_safe(strchrnul(meter->target.command, ' '), widened(panel, 10, 60))
				   .text);
	}
	panel_align(panel, "rrrrrrrll");
}

static void show_totals(struct panel *panel, const struct live_meter *meter)
{
	const struct live_target *target = &meter->target;
	const uint64_t *counts = meter->snapshot.counts;

	panel_line(panel, PANEL_TITLE, "%d: %s", target->process.pid,
		   panel_safe(target->command, max_u64(panel->width, 20) - 10).text);
	if (target->exited)
		panel_line(panel, PANEL_WARNING, "It has exited. These are its last counters.");
	else if (!target->blocks.count)
		panel_line(panel, PANEL_WARNING, "It now runs a program that has fired no probe.");
	panel_warn_of_gaps(panel, &meter->snapshot);
	panel_paragraph(panel, PANEL_PLAIN, "In all: %s, %s, %s, %s, %s",
			words_of(counts[LIVE_TASKS], "task", "tasks").text,
			words_of(counts[LIVE_WAITS], "wait", "waits").text,
			words_of(counts[LIVE_EFFECTS], "effect", "effects").text,
			words_of(counts[LIVE_RANGES], "range", "ranges").text,
			words_of(counts[LIVE_FRAMES], "frame", "frames").text);
}

static int compare_floats(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static struct panel_text shown_as(double value, bool is_time)
{
	struct panel_text shown = panel_amount(value);

	if (is_time)
		snprintf(shown.text, sizeof(shown.text), "%s",
			 units_duration(value < 0x1p63 ? (uint64_t)value : INT64_MAX).text);
	return shown;
}

static void show_series(struct panel *panel, const char *name, const float *values, size_t count,
			bool is_time)
{
	size_t columns = min_u64(max_u64(panel->width, 60) - 48, PROFTRACE_FRAME_HISTORY);
	float sorted[PROFTRACE_FRAME_HISTORY];

	if (!count)
		return;
	if (count > columns) {
		values += count - columns;
		count = columns;
	}
	memcpy(sorted, values, count * sizeof(*values));
	qsort(sorted, count, sizeof(*sorted), compare_floats);
	panel_line(panel, PANEL_PLAIN, "%s\t%s\t%s\t%s\t%s", name,
		   shown_as(values[count - 1], is_time).text,
		   shown_as(sorted[count / 2], is_time).text,
		   shown_as(sorted[count - 1], is_time).text,
		   panel_graph(values, count, count, 0).text);
}

static void show_histories(struct panel *panel, const struct live_meter *meter)
{
	size_t count = meter->snapshot.frames.count;
	float lengths[PROFTRACE_FRAME_HISTORY];
	float tasks[PROFTRACE_FRAME_HISTORY];

	if (!count && meter->task_history.count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		lengths[i] = (float)meter->snapshot.frames.items[i].length_ns;
		tasks[i] = (float)meter->snapshot.frames.items[i].counters.tasks_ended;
	}
	panel_gap(panel);
	panel_line(panel, PANEL_HEADING, "RECENTLY\tLAST\tMEDIAN\tMOST\tHISTORY");
	show_series(panel, "tasks a second", meter->task_history.values, meter->task_history.count,
		    false);
	show_series(panel, "frame time", lengths, count, true);
	show_series(panel, "tasks a frame", tasks, count, false);
	panel_align(panel, "lrrrl");
}

static void show_kinds(struct panel *panel, const struct live_meter *meter)
{
	if (!meter->kinds.count)
		return;
	panel_gap(panel);
	panel_line(panel, PANEL_HEADING, "BUSIEST KINDS\t~SHARE\t~TIME/S\tRUNNING\tBLOCKED");
	for (size_t i = 0; i < min_u64(meter->kinds.count, KINDS_SHOWN); i++) {
		const struct live_kind *kind = &meter->kinds.items[i];

		panel_line(panel, PANEL_PLAIN, "%s\t%s\t%.2f s\t%" PRIu64 "\t%" PRIu64,
			   panel_safe(live_kind_name(&meter->target, kind->kind).text,
				      max_u64(panel->width, 52) - 40)
				   .text,
			   percent(meter, kind->share).text, kind->threads, kind->running,
			   kind->blocked);
	}
	panel_align(panel, "lrrrr");
	if (meter->kinds.count > KINDS_SHOWN)
		panel_line(panel, PANEL_PLAIN, "and %zu more", meter->kinds.count - KINDS_SHOWN);
}

static void show_processors(struct panel *panel, const struct live_meter *meter)
{
	bool any = false;

	for (size_t i = 0; i < meter->rows.count; i++) {
		const struct live_row *row = &meter->rows.items[i];
		struct live_name kind = { "" };

		if (!row->shown)
			continue;
		if (!any) {
			panel_gap(panel);
			panel_line(panel, PANEL_HEADING,
				   "PROCESSOR\tTASKS/S\t~BUSY\t~HISTORY\tRUNNING\tBLOCKED\tNOW");
		}
		any = true;
		if (row->running)
			kind = live_kind_name(&meter->target, row->running_kind);
		panel_line(panel, PANEL_PLAIN, "%s\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s",
			   live_processor_name(&meter->target, row->proc, row->tid).text,
			   rate(meter, row->tasks_per_second).text,
			   percent(meter, row->utilisation).text,
			   graph(&row->history, widened(panel, 12, 40), 1).text, row->running,
			   row->blocked, panel_safe(kind.text, widened(panel, 20, 80)).text);
	}
	if (any)
		panel_align(panel, "lrrlrrl");
}

static void show_memories(struct panel *panel, const struct live_meter *meter)
{
	if (!meter->snapshot.memories.count)
		return;
	panel_gap(panel);
	panel_line(panel, PANEL_HEADING, "MEMORY\tLIVE\tCAPACITY\tINSTANCES\tHISTORY");
	for (size_t i = 0; i < meter->snapshot.memories.count; i++) {
		const struct live_memory *memory = &meter->snapshot.memories.items[i];

		panel_line(panel, PANEL_PLAIN, "%s\t%s\t%s\t%" PRIu64 "\t%s",
			   live_memory_name(&meter->target, memory->id).text,
			   units_bytes(memory->live_bytes).text,
			   memory->capacity_bytes ? units_bytes(memory->capacity_bytes).text : "-",
			   memory->instances,
			   graph(idmap_pointer(&meter->memory_histories, memory->id),
				 widened(panel, 12, 40), 0)
				   .text);
	}
	panel_align(panel, "lrrrl");
}

static void show_effects(struct panel *panel, const struct live_snapshot *snapshot)
{
	if (!snapshot->effects.count)
		return;
	panel_gap(panel);
	panel_line(panel, PANEL_HEADING, "OLDEST PENDING EFFECTS\tFOR");
	for (size_t i = 0; i < min_u64(snapshot->effects.count, EFFECTS_SHOWN); i++) {
		const struct live_effect *effect = &snapshot->effects.items[i];

		panel_line(panel, PANEL_PLAIN, "%s\t%s",
			   panel_safe(live_effect_name(effect).text, 60).text,
			   panel_age(snapshot, effect->pending.since_ns).text);
	}
	panel_align(panel, "lr");
}

void live_top_details(struct panel *panel, const struct live_meter *meter)
{
	show_totals(panel, meter);
	show_histories(panel, meter);
	show_kinds(panel, meter);
	show_processors(panel, meter);
	show_memories(panel, meter);
	show_effects(panel, &meter->snapshot);
}

int live_top_print_text(const struct live_watch *watch, FILE *out)
{
	struct panel panel = { .width = PRINTED_WIDTH };

	live_top_processes(&panel, watch, 0, SIZE_MAX, SIZE_MAX);
	for (size_t i = 0; i < watch->meters.count; i++) {
		panel_gap(&panel);
		live_top_details(&panel, watch->meters.items[i]);
	}
	return panel_print(&panel, out);
}
