/* The parts of the tracing command: its options, the session that it runs, and the summary. */
#ifndef CLI_TRACE_H
#define CLI_TRACE_H

#include "attach/follow.h"
#include "attach/launch.h"
#include "capture/capture.h"
#include "cli/command.h"

/* The options, checked and made sense of. */
struct trace_plan {
	pid_list pids;
	cli_texts binaries;
	struct launch_settings launch; /* argv is NULL without a command */
	struct follow_settings follow;
	struct bpf_settings bpf;
	struct log_output_settings log;
	const char *output;
	char measured[128];
	uint64_t duration_ns;	 /* or 0 */
	uint64_t origin_wall_ns; /* or 0 for now */
	uint64_t footprint_bytes, spill_bytes, slow_task_ns;
	uint32_t ring_bytes;
	bool wait, strict, quiet;
};

/* Returns the exit status. */
int trace_run_session(const struct trace_plan *plan);

struct trace_outcome {
	const struct outputs *outputs;
	struct bpf_failures failures;
	bool found_probes;
};

void trace_print_summary(const struct trace_plan *plan, const struct trace_outcome *outcome);

#endif
