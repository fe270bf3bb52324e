#include "analysis/path.h"

#include "base/arith.h"
#include "base/common.h"

/* A runtime may take this long to call a task ready that has nothing to wait for. */
#define READY_SLACK_NS (100 * NS_PER_US)
/* A probe fired just after its action may make a cause seem this much later than its effect. */
#define ORDER_SLACK_NS (100 * NS_PER_US)

static const struct {
	const char *name, *text;
} breaks[PATH_BREAK_COUNT] = {
	[PATH_NO_BREAK] = { "", "" },
	[PATH_NO_CREATOR] = { "no_creator", "has no recorded creator" },
	[PATH_NO_PRECONDITION] = { "no_precondition",
				   "became ready late, with no recorded precondition" },
	[PATH_NO_PRODUCER] = { "no_producer", "waited for an event with no recorded producer" },
	[PATH_PARTLY_KNOWN] = { "partly_known",
				"waited for a lock, an allocation or a partly recorded event" },
	[PATH_LATE_CAUSE] = { "late_cause", "ran before the event that it waited for" },
	[PATH_CYCLE] = { "cycle", "depends on itself" },
};

const char *path_break_name(enum path_break reason)
{
	return breaks[reason].name;
}

const char *path_break_text(enum path_break reason)
{
	return breaks[reason].text;
}

const char *path_step_type(const struct profile *profile, const struct path_step *step)
{
	enum profile_type type = profile_item_type(profile, step->item);

	if (step->state != PATH_RUNNING)
		return step->state == PATH_QUEUED ? "queued" : "unknown";
	return profile_type_name(type <= PROFILE_KERNEL ? PROFILE_TASK : type);
}

bool path_step_is_clipped(const struct profile *profile, const struct path_step *step)
{
	/* A thread's own ends are always made up, but the path does not run through them. */
	return step->state == PATH_RUNNING &&
	       (profile->items.items[step->item].flags & PROFILE_NOT_MEASURED) &&
	       profile_item_type(profile, step->item) != PROFILE_IMPLICIT;
}

/* What kept an item from starting or resuming. From `by` to `ready` the logs do not tell. */
struct hold {
	struct profile_cause by;
	uint64_t ready;
	enum path_break reason;
};

/* What fired `ref`, unless that came after `latest`. Sets why it is vague, if it is. */
static struct profile_cause cause_until(const struct profile *profile, profile_ref ref,
					uint64_t latest, enum path_break *reason)
{
	struct profile_cause cause = profile_cause(profile, ref);

	*reason = cause.item == PROFILE_NONE ? PATH_NO_PRODUCER : PATH_PARTLY_KNOWN;
	if (cause.item == PROFILE_NONE || cause.time < latest)
		return cause;
	*reason = PATH_LATE_CAUSE;
	return profile_cause(profile, PROFILE_NONE);
}

static struct hold hold_of_start(const struct profile *profile, const struct profile_item *item,
				 uint64_t slack_ns)
{
	enum path_break vague_reason;
	struct profile_cause fired =
		cause_until(profile, item->precondition, item->start + slack_ns, &vague_reason);
	struct hold hold = { .by = { .item = item->creator } };
	uint64_t known;

	if (item->creator != PROFILE_NONE)
		hold.by.time = min_u64(item->create, profile->items.items[item->creator].stop);
	if (fired.item != PROFILE_NONE &&
	    (hold.by.item == PROFILE_NONE || fired.time > hold.by.time))
		hold.by = fired;
	if (item->creator == PROFILE_NONE) {
		hold.ready = item->create;
		hold.reason = PATH_NO_CREATOR;
	}
	known = max_u64(item->create, hold.by.time);
	if (item->precondition == PROFILE_NONE && item->ready > known + READY_SLACK_NS) {
		hold.ready = item->ready;
		hold.reason = PATH_NO_PRECONDITION;
	} else if (item->precondition != PROFILE_NONE && fired.vague && item->ready > known) {
		hold.ready = item->ready;
		hold.reason = vague_reason;
	}
	return hold;
}

static struct hold hold_of_wait(const struct profile *profile, const struct profile_wait *wait,
				uint64_t slack_ns)
{
	enum path_break vague_reason;
	struct profile_cause fired =
		cause_until(profile, wait->event, wait->stop + slack_ns, &vague_reason);
	struct hold hold = { .by = { .time = wait->start, .item = wait->item } };

	if (fired.item != PROFILE_NONE && fired.time > wait->start)
		hold.by = fired;
	if (fired.vague) {
		hold.ready = wait->ready;
		hold.reason = vague_reason;
	}
	return hold;
}

struct walk {
	uint64_t time, floor;
	uint32_t item;
	path_visitor *visit;
	void *context;
	int result;
	/* Since the last step: the hops made, an item passed, and how often it came round again. */
	uint64_t hops;
	uint32_t landmark;
	unsigned int laps;
};

/* Brent's way to find a cycle among hops that take no time. */
static void hop_to(struct walk *walk, uint32_t item)
{
	if (walk->hops && item == walk->landmark) {
		walk->laps++;
		walk->hops = 0;
	}
	walk->hops++;
	if (!(walk->hops & (walk->hops - 1)))
		walk->landmark = item;
	walk->item = item;
}

static void step_back(struct walk *walk, uint64_t to, enum path_state state, enum path_break reason)
{
	struct path_step step = { max_u64(to, walk->floor), walk->time, walk->item, state, reason };

	if (walk->result || step.start >= step.stop)
		return;
	walk->time = step.start;
	walk->hops = walk->laps = 0;
	walk->result = walk->visit(walk->context, &step);
}

int path_walk(const struct profile *profile, uint32_t item, uint64_t time, uint64_t floor,
	      uint64_t max_edges, path_visitor *visit, void *context)
{
	struct walk walk = { time, floor, item, visit, .context = context };

	for (uint64_t edges = 0; walk.time > floor && !walk.result; edges++) {
		const struct profile_item *at = &profile->items.items[walk.item];
		size_t count;
		const struct profile_wait *waits = profile_waits(profile, walk.item, &count);
		size_t before = COUNT_WHILE(i, count, waits[i].start < walk.time);
		/* After one lap, only causes that came strictly earlier are followed. */
		uint64_t slack_ns = walk.laps ? 0 : ORDER_SLACK_NS;
		struct hold hold = before ? hold_of_wait(profile, &waits[before - 1], slack_ns) :
					    hold_of_start(profile, at, slack_ns);

		if (edges == max_edges || walk.laps > 1)
			hold = (struct hold){ { .item = PROFILE_NONE }, walk.time, PATH_CYCLE };
		step_back(&walk, before ? waits[before - 1].stop : at->start, PATH_RUNNING,
			  PATH_NO_BREAK);
		step_back(&walk, max_u64(hold.ready, hold.by.time), PATH_QUEUED, PATH_NO_BREAK);
		step_back(&walk, hold.by.time, PATH_UNKNOWN, hold.reason);
		hop_to(&walk, hold.by.item);
	}
	return walk.result;
}

int path_walk_run(const struct profile *profile, path_visitor *visit, void *context)
{
	/* A sound path passes each start and each wait once. The rest is for going round cycles. */
	return path_walk(profile, profile->last_item, profile->end, profile->begin,
			 8 * (profile->items.count + profile->waits.count), visit, context);
}

static int collect(void *context, const struct path_step *step)
{
	return VEC_PUSH((path_steps *)context, *step);
}

int path_collect(const struct profile *profile, path_steps *steps)
{
	int err;

	*steps = (path_steps){ 0 };
	err = path_walk_run(profile, collect, steps);
	if (err)
		VEC_FREE(steps);
	for (size_t i = 0; i < steps->count / 2; i++) {
		struct path_step later = steps->items[i];

		steps->items[i] = steps->items[steps->count - 1 - i];
		steps->items[steps->count - 1 - i] = later;
	}
	return err;
}
