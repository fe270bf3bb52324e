/* One process's model and log. The log is opened at its first event. */
#ifndef CAPTURE_OUTPUT_H
#define CAPTURE_OUTPUT_H

#include <stdatomic.h>

#include "attach/target.h"
#include "capture/merge.h"
#include "capture/naming.h"
#include "capture/spans.h"
#include "capture/unwind.h"
#include "log/output.h"
#include "model/model.h"

/* What became of one process. */
struct output_result {
	struct log_output *log; /* closed; it still knows its paths */
	char command[64];
	uint32_t pid;
	uint64_t damaged, late;
	struct model_totals totals;
	struct model_repairs repairs;
};

/* What all outputs share. Until the order thread has ended, only it may touch all but `failed`. */
struct outputs {
	struct naming naming;
	struct log_output_settings log;
	const char *measured;
	uint64_t origin_ns, origin_wall_ns;
	uint64_t slow_task_ns;
	bool strict;
	const span_list *spans;
	struct modules modules; /* has its own lock */
	VEC(struct output_result) results;
	/* Programs that started unseen and left no log, and the first of them. */
	uint64_t unseen_count;
	struct output_result unseen;
	/* Why the trace ends early. It has been reported. Any thread may set it. */
	const char *_Atomic failure;
};

struct output {
	struct outputs *all;
	const struct target_facts *facts;
	const struct merge *merge;
	struct log_output *log;
	struct model *model;
	struct open_spans spans;
	struct unwinder *unwinder;
	bool broken;
	bool wants_save;
	uint64_t saved_ns;
};

/* For a merge_sink. */
void output_events(void *context, const struct event *events, size_t count);
/* Times count from the origin. */
void output_flush(struct output *output, uint64_t now_ns);
void output_close(struct output *output, uint64_t end_ns);

void outputs_fail(struct outputs *outputs, const char *why);
void outputs_free(struct outputs *outputs);

#endif
