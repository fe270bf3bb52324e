/* What a trace says when it ends: its files, all that is missing from them, and the totals. */
#include <inttypes.h>
#include <sys/stat.h>

#include "analysis/headline.h"
#include "base/caller.h"
#include "base/diag.h"
#include "base/units.h"
#include "cli/trace.h"

/* Returns the newest, or NULL. */
static const char *print_files(const struct output_result *result)
{
	size_t count;
	const char *const *paths = log_output_paths(result->log, &count);

	for (size_t i = 0; i < count; i++) {
		struct stat status = { 0 };

		caller_enter();
		stat(paths[i], &status);
		caller_leave();
		diag_info("wrote %s (%s) for process %u: %s", paths[i],
			  units_bytes((uint64_t)status.st_size).text, result->pid, result->command);
	}
	if (!count && result->totals.exited && !result->totals.wait_status)
		diag_info("process %u ended well, so the flight recorder saved nothing",
			  result->pid);
	return count ? paths[count - 1] : NULL;
}

static void print_gaps(const struct trace_plan *plan, const struct output_result *result)
{
	const struct model_totals *totals = &result->totals;
	uint32_t pid = result->pid;

	if (totals->lost > totals->unknown_records)
		diag_warn("process %u lost %" PRIu64 " events, which the timeline shows; raise "
			  "--ring-size or --footprint, or measure less",
			  pid, totals->lost);
	if (totals->unknown_records)
		diag_warn("process %u fired %" PRIu64
			  " probes that this version does not know; use a newer proftrace",
			  pid, totals->unknown_records);
	if (totals->descriptions_lost)
		diag_warn("process %u lost %" PRIu64
			  " names and other descriptions; raise --ring-size",
			  pid, totals->descriptions_lost);
	if (result->damaged)
		diag_warn("process %u has overwritten its shared block (%" PRIu64
			  " damaged records), so its log may be wrong; look for a stray write",
			  pid, result->damaged);
	if (totals->end_unknown)
		diag_warn("the end of process %u is unknown: its shared block could not be read in "
			  "time",
			  pid);
	if (totals->missed_start_ns && !plan->pids.count)
		diag_info("up to %s of process %u were missed before its probes were attached%s",
			  units_duration(totals->missed_start_ns).text, pid,
			  plan->launch.argv ? "; name its file with --binary" : "");
	if (result->repairs.evicted)
		diag_warn("process %u had too much open at once, so %" PRIu64
			  " items were closed early and marked",
			  pid, result->repairs.evicted);
}

static void print_unseen(const struct outputs *outputs)
{
	const struct output_result *first = &outputs->unseen;
	char others[48] = "";

	if (outputs->unseen_count > 1)
		snprintf(others, sizeof(others), ", nor have %" PRIu64 " like it",
			 outputs->unseen_count - 1);
	diag_warn("process %u (%s) has no log%s: up to %s were missed before its probes could be "
		  "attached; name its file with --binary",
		  first->pid, first->command, others,
		  units_duration(first->totals.missed_start_ns).text);
}

static void print_unfound_spans(const span_list *spans)
{
	for (size_t i = 0; i < spans->count; i++) {
		const struct span *span = &spans->items[i];
		const struct span_probe *probe = span->found_begin ? &span->end : &span->begin;

		if (!span->only_enables && (!span->found_begin || !span->found_end))
			diag_warn("no traced program has the probe %s:%s; see `proftrace list`",
				  probe->provider, probe->name);
	}
}

static void print_no_log(const struct trace_plan *plan, bool found_probes)
{
	const char *remedy = "build the program with proftrace.h, or start it with `proftrace "
			     "--adapter realm,openmp -- CMD`";

	if (found_probes)
		remedy = "the probes were attached, so check --measure, and that the program "
			 "reaches them";
	else if (plan->follow.mode == FOLLOW_MATCHES)
		remedy = "check the filters, and name a short-lived program with --binary";
	else if (plan->launch.argv)
		remedy = "build the program with proftrace.h, pass --adapter realm,openmp, or use "
			 "--binary to name a file with plain sys/sdt.h probes that the command "
			 "runs or loads";
	diag_warn("no probe fired, so no log was written; %s", remedy);
}

void trace_print_summary(const struct trace_plan *plan, const struct trace_outcome *outcome)
{
	const struct outputs *outputs = outcome->outputs;
	struct model_totals sum = { .fired = outcome->failures.unowned,
				    .lost = outcome->failures.unowned };
	cli_texts newest = { 0 };

	for (size_t i = 0; i < outputs->results.count; i++) {
		const struct output_result *result = &outputs->results.items[i];
		const char *path = print_files(result);

		print_gaps(plan, result);
		sum.fired += result->totals.fired;
		sum.written += result->totals.written;
		sum.lost += result->totals.lost;
		if (path)
			(void)VEC_PUSH(&newest, path);
	}
	if (outcome->failures.unowned)
		diag_warn("some events are in no log, since at most %d processes and %d threads "
			  "with direct probes are followed at once",
			  MAX_PROCESSES, MAX_DIRECT_THREADS);
	if (outcome->failures.measurements)
		diag_warn("%" PRIu64 " stacks or times off the CPU were lost; raise --ring-size",
			  outcome->failures.measurements);
	print_unfound_spans(&plan->follow.spans);
	if (outputs->unseen_count && !plan->pids.count)
		print_unseen(outputs);
	else if (!outputs->results.count && !outputs->failure)
		print_no_log(plan, outcome->found_probes);
	diag_info("%" PRIu64 " events fired, %" PRIu64 " written, %" PRIu64 " lost", sum.fired,
		  sum.written, sum.lost);
	if (newest.count && !plan->quiet && !outputs->failure)
		headline_print(newest.items, newest.count);
	VEC_FREE(&newest);
}
