/*
 * The vertices are the segments, and after them the events. Each gets a new time, counted from the
 * beginning of the run, once those that it depends on have theirs.
 */
#include "analysis/replay.h"

#include <errno.h>
#include <string.h>

#include "base/arith.h"
#include "base/common.h"
#include "base/huge.h"

#define UNSEEN UINT64_MAX
#define OPEN (UINT64_MAX - 1)

/* A dependency: `offset_ns` after a vertex, which in the real run was at `observed`. */
struct edge {
	uint32_t vertex; /* PROFILE_NONE if there is none */
	uint64_t offset_ns, observed;
};

struct frame {
	uint32_t vertex, next_edge;
	uint64_t ready, observed_ready;
};

struct row_state {
	uint64_t free_at, observed_free_at;
	const struct schedule_pool *pool;
};

struct replay {
	const struct profile *profile;
	enum replay_mode mode;
	const double *factors;
	uint64_t *times;
	struct row_state *rows;
	uint64_t *heaps; /* when each pool's processors are free, least first */
	VEC(struct frame) stack;
	uint64_t length_ns;
};

static const struct edge no_edge = { .vertex = PROFILE_NONE };

/* The new length of an item's running between two times. What came before the run takes none. */
static uint64_t scaled(const struct replay *replay, uint32_t item, uint64_t from, uint64_t to)
{
	uint64_t ns = excess(to, max_u64(from, replay->profile->begin));
	double factor =
		replay->factors ? replay->factors[replay->profile->items.items[item].kind] : 1;

	if (factor == 1)
		return ns;
	factor = factor * (double)ns + 0.5;
	return factor < (double)PROFILE_TIME_LIMIT ? (uint64_t)factor : PROFILE_TIME_LIMIT;
}

static struct edge moment_in(const struct replay *replay, uint32_t item, uint64_t time)
{
	const struct profile *profile = replay->profile;
	const struct profile_wait *waits;
	size_t count;
	size_t before;

	if (item == PROFILE_NONE || time < profile->items.items[item].start)
		return no_edge;
	time = min_u64(time, profile->items.items[item].stop);
	waits = profile_waits(profile, item, &count);
	before = COUNT_WHILE(i, count, waits[i].stop <= time && waits[i].start < time);
	/* A moment inside a wait counts as the wait's start. */
	if (before < count)
		time = min_u64(time, waits[before].start);
	if (!before)
		return (struct edge){ item,
				      scaled(replay, item, profile->items.items[item].start, time),
				      time };
	return (struct edge){ profile->items.count + (&waits[before - 1] - profile->waits.items),
			      scaled(replay, item, waits[before - 1].stop, time), time };
}

/* A log may say that `ref` fired after `latest`; then only what came before that is waited for. */
static struct edge firing_of(const struct replay *replay, profile_ref ref, uint64_t latest)
{
	struct profile_cause cause = profile_cause(replay->profile, ref);

	if (profile_is_event(ref) && cause.time <= latest)
		return (struct edge){ segment_count(replay->profile) + (ref & ~PROFILE_EVENT), 0,
				      cause.time };
	return moment_in(replay, cause.item, min_u64(cause.time, latest));
}

/* Sets the vertex's edge number `index`, or returns false if it has no more. */
static bool edge_of(const struct replay *replay, uint32_t vertex, uint32_t index, struct edge *edge)
{
	const struct profile *profile = replay->profile;
	const struct profile_event *event;
	const profile_ref *inputs;
	size_t count;

	if (vertex < segment_count(profile) && index > 1)
		return false;
	if (vertex < profile->items.count) {
		const struct profile_item *item = &profile->items.items[vertex];

		*edge = index ? firing_of(replay, item->precondition, item->start) :
				moment_in(replay, item->creator, item->create);
		return true;
	}
	if (vertex < segment_count(profile)) {
		const struct profile_wait *wait =
			&profile->waits.items[vertex - profile->items.count];

		*edge = index ? firing_of(replay, wait->event, wait->stop) :
				moment_in(replay, wait->item, wait->start);
		return true;
	}
	vertex -= segment_count(profile);
	event = &profile->events.items[vertex];
	inputs = profile_inputs(profile, vertex, &count);
	if (!index)
		*edge = moment_in(replay, event->actor, event->performed);
	else if (event->type == PROFILE_FIRST_OF && index == 1)
		*edge = moment_in(replay, event->cause, event->fired);
	else if (event->type != PROFILE_FIRST_OF && index <= count)
		*edge = firing_of(replay, inputs[index - 1], event->fired);
	else
		return false;
	return true;
}

static void sift_down(uint64_t *heap, size_t size)
{
	for (size_t at = 0, child = 1; child < size; at = child, child = 2 * at + 1) {
		uint64_t parent = heap[at];

		child += child + 1 < size && heap[child + 1] < heap[child];
		if (parent <= heap[child])
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

/* Returns the segment's new start. It takes as long to get going as it did in the real run. */
static uint64_t place(struct replay *replay, const struct frame *frame,
		      const struct segment *segment, uint64_t running_ns)
{
	const struct profile *profile = replay->profile;
	uint32_t row = profile->items.items[segment->item].row;
	struct row_state *state = &replay->rows[row];
	uint64_t *free_at = state->pool ? &replay->heaps[state->pool->first] : &state->free_at;
	uint64_t start = frame->ready;

	/* Effects and threads hold no processor, and neither does what overlapped on one. */
	if (profile->rows.items[row].type == PROFILE_EFFECTS ||
	    profile_item_type(profile, segment->item) == PROFILE_IMPLICIT ||
	    segment->start < state->observed_free_at) {
		add_capped(&start, excess(segment->start, frame->observed_ready));
		return start;
	}
	start = max_u64(start, *free_at);
	add_capped(&start,
		   excess(segment->start, max_u64(frame->observed_ready, state->observed_free_at)));
	state->observed_free_at = segment->stop;
	*free_at = start;
	add_capped(free_at, running_ns);
	if (state->pool)
		sift_down(free_at, state->pool->size);
	return start;
}

static void finish(struct replay *replay, const struct frame *frame)
{
	const struct profile *profile = replay->profile;
	uint64_t time = frame->ready;
	struct segment segment;
	uint64_t running_ns;

	replay->times[frame->vertex] = time;
	if (frame->vertex >= segment_count(profile))
		return;
	segment = segment_at(profile, frame->vertex);
	running_ns = scaled(replay, segment.item, segment.start, segment.stop);
	if (replay->mode != REPLAY_UNLIMITED)
		replay->times[frame->vertex] = time = place(replay, frame, &segment, running_ns);
	add_capped(&time, running_ns);
	if (segment.stop <= profile->end &&
	    (segment.item == profile->last_item || profile_is_own_work(profile, segment.item)))
		replay->length_ns = max_u64(replay->length_ns, time);
}

static int open_vertex(struct replay *replay, uint32_t vertex)
{
	replay->times[vertex] = OPEN;
	return VEC_PUSH(&replay->stack, (struct frame){ .vertex = vertex,
							.observed_ready = replay->profile->begin });
}

static int visit(struct replay *replay, uint32_t root)
{
	int err = replay->times[root] == UNSEEN ? open_vertex(replay, root) : 0;

	while (!err && replay->stack.count) {
		struct frame *top = &replay->stack.items[replay->stack.count - 1];
		struct edge edge;
		uint64_t time;

		if (!edge_of(replay, top->vertex, top->next_edge, &edge)) {
			finish(replay, top);
			replay->stack.count--;
			continue;
		}
		time = edge.vertex == PROFILE_NONE ? OPEN : replay->times[edge.vertex];
		if (time == UNSEEN) {
			err = open_vertex(replay, edge.vertex);
			continue;
		}
		top->next_edge++;
		/* An edge to an open vertex closes a cycle, and is dropped. */
		if (time != OPEN) {
			add_capped(&time, edge.offset_ns);
			top->ready = max_u64(top->ready, time);
			top->observed_ready = max_u64(top->observed_ready, edge.observed);
		}
	}
	return err;
}

static int visit_in_order(struct replay *replay, const struct schedule *schedule)
{
	size_t count = segment_count(replay->profile);
	uint32_t *order = calloc(count + 1, sizeof(*order));
	int err = -ENOMEM;

	replay->rows = calloc(replay->profile->rows.count + 1, sizeof(*replay->rows));
	replay->heaps = calloc(replay->profile->rows.count + 1, sizeof(*replay->heaps));
	if (order && replay->rows && replay->heaps) {
		for (size_t p = 0; replay->mode == REPLAY_POOLED && p < schedule->pools.count;
		     p++) {
			const struct schedule_pool *pool = &schedule->pools.items[p];

			for (size_t i = 0; i < pool->size; i++)
				replay->rows[schedule->workers.items[pool->first + i]].pool = pool;
		}
		for (uint32_t i = 0; i < count; i++)
			order[i] = i;
		err = segments_sort(replay->profile, order, count);
	}
	for (size_t i = 0; !err && i < count; i++)
		err = visit(replay, order[i]);
	free(order);
	free(replay->rows);
	free(replay->heaps);
	return err;
}

int replay_run(const struct profile *profile, const struct schedule *schedule,
	       enum replay_mode mode, const double *factors, uint64_t *length_ns)
{
	size_t vertices = segment_count(profile) + profile->events.count;
	struct replay replay = { .profile = profile,
				 .mode = mode,
				 .factors = factors,
				 .times = huge_calloc(vertices + 1, sizeof(uint64_t)) };
	int err = 0;

	if (!replay.times)
		return -ENOMEM;
	memset(replay.times, 0xff, vertices * sizeof(uint64_t));
	if (mode != REPLAY_UNLIMITED)
		err = visit_in_order(&replay, schedule);
	else
		for (uint32_t i = 0; !err && i < segment_count(profile); i++)
			err = visit(&replay, i);
	*length_ns = replay.length_ns;
	free(replay.times);
	VEC_FREE(&replay.stack);
	return err;
}
