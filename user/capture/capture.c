#include "capture/capture.h"

#include <errno.h>

#include "base/diag.h"
#include "base/units.h"
#include "capture/found.h"

#define PROGRESS_SECONDS 2

static void *run_orderer(void *argument)
{
	struct capture *capture = argument;
	struct outputs *outputs = capture->order.outputs;
	const void *items;
	long bytes;

	while ((bytes = backlog_take(capture->backlog, &items))) {
		if (bytes > 0) {
			order_take(&capture->order, items, (size_t)bytes);
			continue;
		}
		if (!outputs->failure)
			diag_error("cannot read back the events that were spilled to disk: %s; "
				   "write the log to another disk",
				   strerror((int)-bytes));
		outputs_fail(outputs, "spilled events could not be read back");
	}
	order_finish(&capture->order);
	return NULL;
}

int capture_start(struct capture *capture, const struct programs *programs,
		  const struct backlog_settings *backlog, struct outputs *outputs, uint32_t classes)
{
	struct clock_pair now = clock_read_pair();
	int err;

	*capture = (struct capture){ .order = { .outputs = outputs,
						.classes = classes,
						.started_ns = now.ns,
						.started_wall_ns = clock_ns(CLOCK_REALTIME) } };
	err = clock_extend(&capture->order.clock, now);
	if (!err)
		err = backlog_open(&capture->backlog, backlog);
	if (!err)
		err = -pthread_create(&capture->orderer, NULL, run_orderer, capture);
	capture->orderer_runs = !err;
	if (!err)
		err = drain_start(&capture->drain, programs, capture->backlog);
	if (err && capture->backlog)
		backlog_end(capture->backlog);
	return err ? DIAG_FAIL(-err,
			       "cannot start capturing: %s; raise the limits on memory, threads "
			       "and open files",
			       strerror(-err)) :
		     0;
}

static void check(const struct capture *capture, int err)
{
	if (!err)
		return;
	diag_error("cannot follow a process: %s; raise the limit on memory", strerror(-err));
	outputs_fail(capture->order.outputs, "the tracer ran out of memory");
}

static void on_facts(void *context, const struct target_facts *facts)
{
	const struct capture *capture = context;

	check(capture, drain_put_facts(capture->drain, facts));
}

static void on_exec(void *context, uint64_t key)
{
	const struct capture *capture = context;

	check(capture, drain_forget(capture->drain, key));
}

static void on_code(void *context, const struct target_code *code)
{
	const struct capture *capture = context;

	modules_add(&capture->order.outputs->modules, code);
}

static int watch(const struct capture *capture, const struct target_block *block,
		 struct watched_block *watched)
{
	/* In this order, a pause between them errs towards keeping the block's first events. */
	uint64_t wall_ns = clock_ns(CLOCK_REALTIME);
	uint64_t attached_wall_ns = wall_ns - (clock_ns(CLOCK_MONOTONIC) - block->attached_ns);
	bool older = watched->block.header.created_ns < attached_wall_ns;
	struct found_request request = { block->key, capture->order.classes, older,
					 !older && !block->late };
	item_list found = { 0 };
	int err = found_state(&found, &watched->block, &request, &watched->catalog_at);

	if (!err)
		return drain_watch(capture->drain, watched, &found);
	VEC_FREE(&found);
	snapshot_forget(watched);
	return err;
}

static int on_block(void *context, const struct target_block *block)
{
	const struct capture *capture = context;
	struct watched_block *watched = calloc(1, sizeof(*watched));
	int err = watched ? block_map(&watched->block, block->fd, block->own_pid) : -ENOMEM;

	if (!err) {
		bool used = block_slots_used(&watched->block) > 0;

		if (watched->block.header.catalog_overflows)
			diag_warn(
				"process %u has described more than its shared block can hold, so "
				"some names are missing; start it under proftrace to get them all",
				KEY_PID(block->key));
		watched->process = block->key;
		check(capture, watch(capture, block, watched));
		return used;
	}
	free(watched);
	if (err != -EAGAIN && err != -ECHILD)
		diag_warn("cannot map the shared block of process %u: %s; earlier names and the "
			  "last events of idle threads will be missing",
			  KEY_PID(block->key), err == -EBADMSG ? "it is damaged" : strerror(-err));
	return err;
}

struct target_listener capture_listener(struct capture *capture)
{
	return (struct target_listener){ on_facts, on_block, on_exec, on_code, capture };
}

void capture_save(struct capture *capture)
{
	capture->order.save_ns = clock_ns(CLOCK_MONOTONIC);
}

void capture_stop(struct capture *capture)
{
	if (capture->drain)
		drain_stop(capture->drain);
	capture->drain = NULL;
}

void capture_wait(struct capture *capture)
{
	while (capture->orderer_runs) {
		struct timespec deadline;

		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += PROGRESS_SECONDS;
		capture->orderer_runs =
			pthread_timedjoin_np(capture->orderer, NULL, &deadline) == ETIMEDOUT;
		if (capture->orderer_runs && backlog_spilled_bytes(capture->backlog))
			diag_info("finishing: %s of events are still to be written",
				  units_bytes(backlog_spilled_bytes(capture->backlog)).text);
	}
	backlog_close(capture->backlog);
	capture->backlog = NULL;
	VEC_FREE(&capture->order.clock);
}
