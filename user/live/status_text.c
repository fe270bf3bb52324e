#include <inttypes.h>

#include "base/words.h"
#include "live/panel.h"
#include "live/status.h"

#define PRINTED_WIDTH 100U
#define NAME_COLUMNS 60U

struct label {
	char text[sizeof(struct panel_text) + 32];
};

static struct label task_label(const struct live_status *status, const struct live_task *task)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s (0x%" PRIx64 ")",
		 panel_safe(live_kind_name(status->target, task->kind).text, NAME_COLUMNS).text,
		 task->id);
	return label;
}

static struct label thread_label(const struct live_finding *finding)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%u %s",
		 (unsigned int)finding->thread.tid ?: finding->task->tid,
		 finding->thread.state ?: "");
	return label;
}

static struct label producer_label(const struct live_status *status,
				   const struct live_finding *finding)
{
	const struct live_finding *producer = finding->producer;
	struct label label = { "unknown" };

	if (producer)
		snprintf(label.text, sizeof(label.text), "%s, %s%s",
			 panel_safe(live_kind_name(status->target, producer->task->kind).text,
				    NAME_COLUMNS)
				 .text,
			 live_task_state(producer->task), producer->cycle ? " in a cycle" : "");
	else if (finding->effect)
		snprintf(label.text, sizeof(label.text), "%s, pending",
			 panel_safe(live_effect_name(finding->effect).text, NAME_COLUMNS).text);
	return label;
}

static void show_verdict(struct panel *panel, const struct live_status *status)
{
	const uint64_t *counts = status->now.counts;
	uint64_t ended = live_status_growth(status, LIVE_TASKS);
	uint64_t waits = live_status_growth(status, LIVE_WAITS);

	panel_line(panel, PANEL_TITLE, "Process %d: %s", status->target->process.pid,
		   panel_safe(status->target->command, PRINTED_WIDTH - 18).text);
	if (status->target->exited)
		panel_line(panel, PANEL_WARNING, "It has just exited. This is its last state.");
	else if (ended || waits)
		panel_line(panel, PANEL_PLAIN,
			   "It is moving: %s ended and %s began in the %s that it was watched.",
			   words_of(ended, "task", "tasks").text,
			   words_of(waits, "wait", "waits").text,
			   units_duration(status->watched_ns).text);
	else
		panel_line(panel, PANEL_PLAIN, "No task ended in the %s that it was watched.",
			   units_duration(status->watched_ns).text);
	panel_line(panel, PANEL_PLAIN,
		   "Tasks: %" PRIu64 " running, %" PRIu64 " blocked, %" PRIu64
		   " ended. Effects: %" PRIu64 " pending.",
		   counts[LIVE_RUNNING], counts[LIVE_BLOCKED], counts[LIVE_TASKS],
		   counts[LIVE_PENDING]);
	panel_warn_of_gaps(panel, &status->now);
}

static void show_cycle(struct panel *panel, const struct live_status *status,
		       const struct live_finding *first)
{
	const struct live_finding *member = first;

	panel_gap(panel);
	panel_line(panel, PANEL_WARNING, "Deadlock, a cycle of waits:");
	do
		panel_line(panel, PANEL_PLAIN, "  %s waits for %s",
			   task_label(status, member->task).text,
			   task_label(status, member->producer->task).text);
	while ((member = member->producer) != first);
}

static struct units_text bound(uint64_t ns)
{
	return ns && ns != LIVE_UNKNOWN ? units_duration(ns) : (struct units_text){ "unknown" };
}

static void show_running(struct panel *panel, const struct live_status *status,
			 const struct live_finding *finding)
{
	const struct live_task *task = finding->task;

	panel_line(panel, PANEL_PLAIN, "%s%s\t%s\t%s\t%s\t%s",
		   task->state == LIVE_SUSPENDED ? "  inside " : "", task_label(status, task).text,
		   live_processor_name(status->target, task->proc, 0).text,
		   thread_label(finding).text, bound(finding->at_least_ns).text,
		   bound(finding->at_most_ns).text);
}

static void show_blocked(struct panel *panel, const struct live_status *status,
			 const struct live_finding *finding)
{
	const struct live_task *task = finding->task;

	panel_line(panel, PANEL_PLAIN, "%s\t%s\t%s\t0x%" PRIx64 "\t%s",
		   task_label(status, task).text,
		   live_processor_name(status->target, task->proc, 0).text,
		   panel_age(&status->now, task->since_ns).text, task->event,
		   producer_label(status, finding).text);
}

static void show_waiting(struct panel *panel, const struct live_status *status,
			 const struct live_finding *finding)
{
	panel_line(panel, PANEL_PLAIN, "%s\t%s\t0x%" PRIx64 "\t%s", thread_label(finding).text,
		   panel_age(&status->now, finding->task->since_ns).text, finding->task->event,
		   producer_label(status, finding).text);
}

static const struct section {
	enum live_count last_state;
	const char *heading, *alignments;
	void (*show)(struct panel *, const struct live_status *, const struct live_finding *);
} sections[] = {
	{ LIVE_SUSPENDED, "RUNNING TASK\tPROCESSOR\tTHREAD\tAT LEAST\tAT MOST", "lllrr",
	  show_running },
	{ LIVE_BLOCKED, "BLOCKED TASK\tPROCESSOR\tFOR\tEVENT\tPRODUCER", "llrll", show_blocked },
	{ LIVE_WAITING, "THREAD OUTSIDE ANY TASK\tWAITING\tEVENT\tPRODUCER", "lrll", show_waiting },
};

static void show_findings(struct panel *panel, const struct live_status *status)
{
	const struct live_finding *findings = status->findings.items;
	size_t count = status->findings.count;
	size_t at = 0;

	for (size_t i = 0; i < count; i++)
		if (findings[i].first_of)
			show_cycle(panel, status, &findings[i]);
	for (const struct section *section = sections; at < count; section++) {
		if (findings[at].task->state > section->last_state)
			continue;
		panel_gap(panel);
		panel_line(panel, PANEL_HEADING, "%s", section->heading);
		while (at < count && findings[at].task->state <= section->last_state)
			section->show(panel, status, &findings[at++]);
		panel_align(panel, section->alignments);
	}
}

static void show_effects(struct panel *panel, const struct live_status *status)
{
	if (!status->now.effects.count)
		return;
	panel_gap(panel);
	panel_line(panel, PANEL_HEADING, "PENDING EFFECT\tFOR\tEVENT\tSTARTED BY");
	for (size_t i = 0; i < status->now.effects.count; i++) {
		const struct live_effect *effect = &status->now.effects.items[i];
		const struct live_finding *starter =
			idmap_pointer(&status->by_id, effect->pending.task);
		struct label label = { "no task" };

		if (starter)
			label = task_label(status, starter->task);
		else if (effect->pending.task)
			snprintf(label.text, sizeof(label.text), "0x%" PRIx64 ", which has ended",
				 effect->pending.task);
		panel_line(panel, PANEL_PLAIN, "%s\t%s\t0x%" PRIx64 "\t%s",
			   panel_safe(live_effect_name(effect).text, NAME_COLUMNS).text,
			   panel_age(&status->now, effect->pending.since_ns).text, effect->event,
			   label.text);
	}
	panel_align(panel, "lrll");
}

static void show_notes(struct panel *panel, const struct live_status *status)
{
	bool unknown = false;

	for (size_t i = 0; i < status->findings.count; i++) {
		const struct live_finding *finding = &status->findings.items[i];

		unknown |= finding->task->state >= LIVE_BLOCKED && !finding->producer &&
			   !finding->effect;
	}
	if (unknown || status->now.counts[LIVE_RUNNING] || !status->findings.count)
		panel_gap(panel);
	if (!status->findings.count)
		panel_paragraph(
			panel, PANEL_PLAIN,
			"No task is running or blocked. Tasks that have not begun cannot be "
			"seen without a trace.");
	if (status->now.counts[LIVE_RUNNING])
		panel_paragraph(panel, PANEL_PLAIN,
				"Task probes read no clock, so the time since a running task began "
				"or resumed is known only within bounds: from this watch or its "
				"thread's sleep, up to its thread's age.");
	if (unknown)
		panel_paragraph(panel, PANEL_PLAIN,
				"An unknown producer is no running or blocked task and no pending "
				"effect. It may be a task that has not begun, a copy, a merge, a "
				"barrier, another process, or an event that the program triggers; "
				"or it has fired, and the waiter has not been resumed. A cycle "
				"through it cannot be seen.");
}

int live_status_print_text(const struct live_status *status, FILE *out)
{
	struct panel panel = { .width = PRINTED_WIDTH };

	show_verdict(&panel, status);
	show_findings(&panel, status);
	show_effects(&panel, status);
	show_notes(&panel, status);
	return panel_print(&panel, out);
}
