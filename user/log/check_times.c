/* The rules about how tasks, waits and calls lie in time. */
#include "log/checker.h"

void check_act_time(struct log_checker *checker, struct check_place place, uint64_t actor,
		    uint64_t time_ns)
{
	const struct check_task *task = check_task(checker, actor);

	if (task && (time_ns < task->start || time_ns >= task->stop))
		check_fault(checker, place, 14,
			    "it was made at %" PRIu64 " by task %#" PRIx64
			    ", which runs from %" PRIu64 " until just before %" PRIu64,
			    time_ns, actor, task->start, task->stop);
}

static void check_creation(struct log_checker *checker, const struct check_task *task)
{
	const struct check_task *creator = check_task(checker, task->creator);
	const bool spawned = task->spawn != LOG_NONE;

	if (!creator)
		return;
	check_act_time(checker, task->place, task->creator, spawned ? task->spawn : task->create);
	if (spawned && task->spawn > task->create &&
	    log_owner_node(creator->proc) == log_owner_node(task->proc))
		check_fault(checker, task->place, 24,
			    "it was spawned after its creation, from the same node");
}

/* By owner and start, the longer first. */
static int compare_spans(const void *left, const void *right)
{
	const struct check_span *a = left, *b = right;

	if (a->owner != b->owner)
		return compare_u64(a->owner, b->owner);
	return a->start != b->start ? compare_u64(a->start, b->start) :
				      compare_u64(b->stop, a->stop);
}

/* A task resumes at the end of every wait, even if it then runs for no time at all. */
static void add_stretch(struct log_checker *checker, const struct check_task *task, uint64_t start,
			uint64_t stop)
{
	if (start < stop || (start == stop && start > task->start))
		CHECK_PUSH(checker, stretches,
			   (struct check_span){ task->proc, start, stop, task->place });
}

static void find_stretches(struct log_checker *checker)
{
	size_t next = 0;

	VEC_SORT(&checker->waits, compare_spans);
	for (size_t i = 0; i < checker->tasks.count; i++) {
		const struct check_task *task = &checker->tasks.items[i];
		uint64_t start = task->start;

		for (; next < checker->waits.count && checker->waits.items[next].owner == i;
		     next++) {
			add_stretch(checker, task, start, checker->waits.items[next].start);
			start = max_u64(start, checker->waits.items[next].stop);
		}
		add_stretch(checker, task, start, task->stop);
	}
}

static bool may_overlap(const struct log_checker *checker, const struct check_span *stretch)
{
	const uint64_t kind = check_kind(checker, LOG_PROC, stretch->owner);

	return kind == LOG_PROC_EXTERNAL || kind == LOG_PROC_IO ||
	       (kind == LOG_PROC_GPU && stretch->place.type == LOG_ASYNC_EFFECT);
}

/* Blames the later record, since a cut may have taken its waits. Returns the other stretch. */
static const struct check_span *report_overlap(struct log_checker *checker,
					       const struct check_span *running,
					       const struct check_span *next)
{
	const bool blame_next = next->place.number >= running->place.number;
	const struct check_span *other = blame_next ? running : next;

	check_fault(checker, blame_next ? next->place : running->place, 15,
		    "it runs at %" PRIu64 " on processor %#" PRIx64 ", while record %" PRIu64
		    " does",
		    next->start, next->owner, (uint64_t)other->place.number);
	return other;
}

static void check_overlaps(struct log_checker *checker)
{
	const struct check_span *running = NULL;

	find_stretches(checker);
	VEC_SORT(&checker->stretches, compare_spans);
	for (size_t i = 0; i < checker->stretches.count; i++) {
		const struct check_span *stretch = &checker->stretches.items[i];

		if (stretch->start > stretch->stop || may_overlap(checker, stretch) ||
		    (stretch->start == stretch->stop && running &&
		     running->start == stretch->start))
			continue;
		if (running && running->owner == stretch->owner && stretch->start < running->stop)
			running = report_overlap(checker, running, stretch);
		else
			running = stretch;
	}
}

static void check_nesting(struct log_checker *checker)
{
	size_t depth = 0;

	for (size_t i = 0; checker->calls.count && i < checker->waits.count; i++)
		if (VEC_PUSH(&checker->calls, checker->waits.items[i]))
			checker->out_of_memory = true;
	VEC_SORT(&checker->calls, compare_spans);
	/* The spans that were already visited make room for the stack of open ones. */
	for (size_t i = 0; i < checker->calls.count; i++) {
		struct check_span *stack = checker->calls.items;
		const struct check_span span = stack[i];

		while (depth && (stack[depth - 1].owner != span.owner ||
				 stack[depth - 1].stop <= span.start))
			depth--;
		if (depth && span.stop > stack[depth - 1].stop) {
			const bool is_wait = log_roles[span.place.type].shape == LOG_SHAPE_WAIT;
			const struct check_place outer = stack[depth - 1].place;

			check_fault(checker, is_wait ? outer : span.place, 17,
				    "it overlaps record %" PRIu64 " without nesting",
				    (uint64_t)(is_wait ? span.place.number : outer.number));
		} else {
			stack[depth++] = span;
		}
	}
}

void check_times(struct log_checker *checker)
{
	for (size_t i = 0; i < checker->tasks.count; i++)
		check_creation(checker, &checker->tasks.items[i]);
	check_overlaps(checker);
	check_nesting(checker);
}
