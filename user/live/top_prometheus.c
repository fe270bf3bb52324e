/* The text format wants all samples of a metric together, so the metrics are the outer loop. */
#include <inttypes.h>

#include "base/text.h"
#include "live/top.h"

enum part {
	PROCESS,
	PROCESSOR,
	KIND,
	MEMORY,
	FRAME
};

#define FIELD(type, member) \
	offsetof(struct type, member), _Generic(((struct type *)0)->member, double : 1, default : 0)

static const struct gauge {
	const char *name, *help;
	enum part part;
	size_t offset;
	bool is_real; /* otherwise a uint64_t */
} gauges[] = {
	{ "tasks_per_second", "Tasks that ended in a second of the interval.", PROCESS,
	  FIELD(live_meter, tasks_per_second) },
	{ "sampled_utilisation_ratio", "Sampled mean share of time that processors ran tasks.",
	  PROCESS, FIELD(live_meter, utilisation) },
	{ "processor_tasks_per_second", "Tasks that ended in a second of the interval.", PROCESSOR,
	  FIELD(live_row, tasks_per_second) },
	{ "processor_sampled_utilisation_ratio", "Sampled share of time that it ran a task.",
	  PROCESSOR, FIELD(live_row, utilisation) },
	{ "processor_running_tasks", "Tasks that are running now.", PROCESSOR,
	  FIELD(live_row, running) },
	{ "processor_blocked_tasks", "Tasks that wait for an event now.", PROCESSOR,
	  FIELD(live_row, blocked) },
	{ "kind_sampled_time_ratio", "Sampled share of all time in tasks.", KIND,
	  FIELD(live_kind, share) },
	{ "kind_blocked_tasks", "Tasks that wait for an event now.", KIND,
	  FIELD(live_kind, blocked) },
	{ "memory_live_bytes", "Size of the instances that exist now.", MEMORY,
	  FIELD(live_memory, live_bytes) },
	{ "memory_capacity_bytes", "Declared size of the memory.", MEMORY,
	  FIELD(live_memory, capacity_bytes) },
	{ "last_frame_seconds", "Length of the latest step or frame.", FRAME,
	  FIELD(live_frame, length_ns) },
};

static void print_family(FILE *out, const char *name, bool grows, const char *help)
{
	const char *suffix = grows ? "_total" : "";

	fprintf(out, "# HELP proftrace_%s%s %s\n# TYPE proftrace_%s%s %s\n", name, suffix, help,
		name, suffix, grows ? "counter" : "gauge");
}

static void print_label(FILE *out, const char *label, const char *text)
{
	char safe[4 * sizeof(struct live_name)];

	fprintf(out, ",%s=\"", label);
	for (const char *at = text_for_terminal(safe, sizeof(safe), text); *at; at++)
		fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
	putc('"', out);
}

/* Leaves the labels open. */
static void print_series(FILE *out, const char *name, bool grows, const struct live_meter *meter)
{
	fprintf(out, "proftrace_%s%s{pid=\"%d\"", name, grows ? "_total" : "",
		meter->target.process.pid);
	print_label(out, "process", meter->target.process.name);
}

static void print_value(FILE *out, const struct gauge *gauge, const void *item)
{
	const void *field = (const char *)item + gauge->offset;

	if (gauge->is_real)
		fprintf(out, "} %.6g\n", *(const double *)field);
	else if (gauge->part == FRAME)
		fprintf(out, "} %.9f\n", (double)*(const uint64_t *)field / (double)NS_PER_S);
	else
		fprintf(out, "} %" PRIu64 "\n", *(const uint64_t *)field);
}

static void print_gauge(FILE *out, const struct gauge *gauge, const struct live_meter *meter)
{
	const struct live_snapshot *snapshot = &meter->snapshot;
	const struct live_target *target = &meter->target;

	if (gauge->part == PROCESS || (gauge->part == FRAME && snapshot->frames.count)) {
		print_series(out, gauge->name, false, meter);
		print_value(out, gauge,
			    gauge->part == PROCESS ?
				    (const void *)meter :
				    &snapshot->frames.items[snapshot->frames.count - 1]);
	}
	for (size_t i = 0; gauge->part == PROCESSOR && i < meter->rows.count; i++) {
		const struct live_row *row = &meter->rows.items[i];

		if (!row->shown)
			continue;
		print_series(out, gauge->name, false, meter);
		print_label(out, "processor",
			    live_processor_name(target, row->proc, row->tid).text);
		/* A thread has a row in each module, and two series must never be alike. */
		if (!row->proc)
			fprintf(out, ",row=\"%zu\"", i);
		print_value(out, gauge, row);
	}
	for (size_t i = 0; gauge->part == KIND && i < meter->kinds.count; i++) {
		print_series(out, gauge->name, false, meter);
		fprintf(out, ",kind=\"%" PRIu64 "\"", meter->kinds.items[i].kind);
		print_label(out, "name", live_kind_name(target, meter->kinds.items[i].kind).text);
		print_value(out, gauge, &meter->kinds.items[i]);
	}
	for (size_t i = 0; gauge->part == MEMORY && i < snapshot->memories.count; i++) {
		print_series(out, gauge->name, false, meter);
		print_label(out, "memory",
			    live_memory_name(target, snapshot->memories.items[i].id).text);
		print_value(out, gauge, &snapshot->memories.items[i]);
	}
}

int live_top_print_prometheus(const struct live_watch *watch, FILE *out)
{
	struct live_meter *const *meters = watch->meters.items;

	for (size_t c = 0; c < LIVE_COUNT_KINDS; c++) {
		print_family(out, live_counts[c].name, live_counts[c].grows,
			     live_counts[c].meaning);
		for (size_t i = 0; i < watch->meters.count; i++) {
			print_series(out, live_counts[c].name, live_counts[c].grows, meters[i]);
			fprintf(out, "} %" PRIu64 "\n", meters[i]->snapshot.counts[c]);
		}
	}
	print_family(out, "missed", false, "What the counters had no room for, or was unreadable.");
	for (size_t i = 0; i < watch->meters.count; i++) {
		for (size_t gap = 0; gap < LIVE_GAP_KINDS; gap++) {
			print_series(out, "missed", false, meters[i]);
			print_label(out, "what", live_gaps[gap].name);
			fprintf(out, "} %" PRIu64 "\n", meters[i]->snapshot.gaps[gap]);
		}
	}
	for (size_t g = 0; g < ARRAY_SIZE(gauges); g++) {
		print_family(out, gauges[g].name, false, gauges[g].help);
		for (size_t i = 0; i < watch->meters.count; i++)
			print_gauge(out, &gauges[g], meters[i]);
	}
	return 0;
}
