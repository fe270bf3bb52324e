#include "live/status.h"

#include <errno.h>

#include "base/common.h"

/* Waiters come last, longest first. A thread's tasks stay in their order. */
static int compare_findings(const void *first, const void *second)
{
	const struct live_task *a = ((const struct live_finding *)first)->task;
	const struct live_task *b = ((const struct live_finding *)second)->task;

	if (a->state < LIVE_BLOCKED && b->state < LIVE_BLOCKED)
		return compare_u64(a->tid, b->tid) ?: compare_u64((uintptr_t)b, (uintptr_t)a);
	return compare_u64(a->state, b->state)		     ?:
		       compare_u64(a->since_ns, b->since_ns) ?:
							       compare_u64(a->id, b->id);
}

static int list_findings(struct live_status *status)
{
	for (size_t i = 0; i < status->now.tasks.count; i++)
		if (VEC_PUSH(&status->findings, (struct live_finding){
							.task = &status->now.tasks.items[i],
							.at_most_ns = LIVE_UNKNOWN,
						}))
			return -ENOMEM;
	VEC_SORT(&status->findings, compare_findings);
	for (size_t i = 0; i < status->findings.count; i++) {
		struct live_finding *finding = &status->findings.items[i];
		struct idmap_entry *entry = idmap_insert(&status->by_id, finding->task->id);

		if (!entry && finding->task->id)
			return -ENOMEM;
		if (entry && !entry->pointer)
			entry->pointer = finding;
	}
	return 0;
}

/* An id may have been used again, so the same id alone proves nothing. */
static void compare_with_before(struct live_status *status)
{
	for (size_t i = 0; i < status->before.tasks.count; i++) {
		const struct live_task *then = &status->before.tasks.items[i];
		struct live_finding *finding = idmap_pointer(&status->by_id, then->id);
		const struct live_task *now = finding ? finding->task : NULL;

		if (now && now->tid == then->tid && now->turns == then->turns &&
		    now->event == then->event && now->since_ns == then->since_ns) {
			finding->unchanged = true;
			finding->at_least_ns = status->watched_ns;
		}
	}
}

static int find_producers(struct live_status *status)
{
	struct idmap effects = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < status->now.effects.count; i++) {
		struct idmap_entry *entry =
			idmap_insert(&effects, status->now.effects.items[i].event);

		if (entry)
			entry->pointer = &status->now.effects.items[i];
		err = entry ? 0 : -ENOMEM;
	}
	for (size_t i = 0; i < status->findings.count; i++) {
		struct live_finding *finding = &status->findings.items[i];

		finding->producer = idmap_pointer(&status->by_id, finding->task->event);
		if (!finding->producer)
			finding->effect = idmap_pointer(&effects, finding->task->event);
	}
	idmap_free(&effects);
	return err;
}

/* Only waits that lasted the whole watch count, since a busy program's snapshot is not atomic. */
static void find_cycles(struct live_status *status)
{
	for (size_t i = 0; i < status->findings.count; i++) {
		struct live_finding *at = &status->findings.items[i];

		for (; at && at->unchanged && !at->walk; at = at->producer)
			at->walk = i + 1;
		if (!at || at->walk != i + 1)
			continue;
		at->first_of = ++status->cycles;
		for (; !at->cycle; at = at->producer)
			at->cycle = status->cycles;
	}
}

int live_status_explain(struct live_status *status)
{
	int err = list_findings(status) ?: find_producers(status);

	if (err)
		return err;
	compare_with_before(status);
	find_cycles(status);
	return 0;
}

/* A task began before its thread last ran, and after that thread was made. */
static int ask_kernel(struct live_status *status)
{
	const struct process *process = &status->target->process;
	struct live_thread thread = { 0 };
	struct idmap tids = { 0 };
	int err = live_threads_list(process, &tids);

	for (size_t i = 0; !err && i < status->findings.count; i++) {
		struct live_finding *finding = &status->findings.items[i];
		const struct idmap_entry *tid = idmap_find(&tids, finding->task->tid);

		if (!tid || (thread.tid != (pid_t)tid->value &&
			     !live_thread_read(&thread, process->pid, (pid_t)tid->value)))
			continue;
		finding->thread = thread;
		finding->at_most_ns = thread.age_ns;
		if (finding->unchanged)
			finding->at_least_ns = max_u64(finding->at_least_ns, thread.off_cpu_ns);
	}
	idmap_free(&tids);
	return err;
}

int live_status_take(struct live_status *status, struct live_target *target, uint64_t watch_ns)
{
	struct timespec pause = { (time_t)(watch_ns / NS_PER_S), (long)(watch_ns % NS_PER_S) };
	uint64_t start_ns;
	int err;

	*status = (struct live_status){ .target = target };
	err = live_snapshot_take(&status->before, target);
	if (err)
		return err;
	start_ns = clock_ns(CLOCK_MONOTONIC);
	nanosleep(&pause, NULL);
	status->watched_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
	err = live_target_refresh(target) ?: live_snapshot_take(&status->now, target);
	err = err ?: live_status_explain(status);
	return err || target->exited ? err : ask_kernel(status);
}

void live_status_free(struct live_status *status)
{
	live_snapshot_free(&status->before);
	live_snapshot_free(&status->now);
	VEC_FREE(&status->findings);
	idmap_free(&status->by_id);
}

uint64_t live_status_growth(const struct live_status *status, enum live_count count)
{
	return status->now.counts[count] -
	       min_u64(status->before.counts[count], status->now.counts[count]);
}

const char *live_task_state(const struct live_task *task)
{
	static const char *const words[LIVE_COUNT_KINDS] = {
		[LIVE_RUNNING] = "running",
		[LIVE_SUSPENDED] = "suspended",
		[LIVE_BLOCKED] = "blocked",
		[LIVE_WAITING] = "waiting",
	};

	return words[task->state];
}
