/* Builds a timeline's items and links from a profile. */
#include "export/timeline.h"

#include <errno.h>
#include <string.h>

#include "analysis/path.h"
#include "base/common.h"

struct builder {
	struct timeline *timeline;
	const struct profile *profile;
	uint32_t *places; /* the timeline's row for each row of the profile, then each memory */
	uint32_t first_backtrace, first_break, first_log, instance_name;
};

static int add_name(struct timeline *timeline, const char *text)
{
	return VEC_PUSH(&timeline->names, (struct timeline_name){ .text = text });
}

/* A kind's name has the kind's index. */
static int add_names(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	struct timeline *timeline = builder->timeline;
	int err = 0;

	for (size_t i = 0; i < profile->kinds.count && !err; i++)
		err = add_name(timeline, profile->kinds.items[i].name);
	builder->first_backtrace = timeline->names.count;
	for (size_t i = 0; i < profile->backtraces.count && !err; i++)
		err = add_name(timeline, profile->backtraces.items[i]);
	builder->first_break = timeline->names.count;
	for (int i = PATH_NO_BREAK + 1; i < PATH_BREAK_COUNT && !err; i++)
		err = add_name(timeline, path_break_text(i));
	builder->first_log = timeline->names.count;
	for (size_t i = 0; i < profile->nodes.count && !err; i++)
		err = add_name(timeline, basename(profile->nodes.items[i].path));
	builder->instance_name = timeline->names.count;
	return err ? err : add_name(timeline, "instance");
}

static struct timeline_item interval(unsigned int type, uint32_t name, uint32_t row, uint64_t start,
				     uint64_t stop)
{
	return (struct timeline_item){
		.start = start,
		.stop = stop,
		.create = start,
		.ready = start,
		.name = name,
		.detail = TIMELINE_NONE,
		.row = row,
		.owner = TIMELINE_NONE,
		.type = type,
	};
}

/* Links the item that is added next to its creator and its inputs. */
static int add_item(struct builder *builder, struct timeline_item *item, uint32_t creator,
		    profile_ref awaited)
{
	struct timeline *timeline = builder->timeline;
	uint32_t inputs[TIMELINE_MAX_INPUTS + 1];
	uint32_t index = timeline->items.count;
	size_t count = 0;
	int err = 0;

	if (timeline->items.count >= TIMELINE_NONE)
		return -ENOMEM;
	if (awaited != PROFILE_NONE)
		count = profile_dependencies(builder->profile, awaited, inputs, ARRAY_SIZE(inputs));
	if (count > TIMELINE_MAX_INPUTS) {
		item->marks |= TIMELINE_MORE_INPUTS;
		count = TIMELINE_MAX_INPUTS;
	}
	if (creator != PROFILE_NONE && creator != index)
		err = VEC_PUSH(&timeline->links,
			       (struct timeline_link){ creator, index, TIMELINE_CREATED });
	for (size_t i = 0; i < count && !err; i++) {
		bool last = !i && inputs[i] == profile_cause(builder->profile, awaited).item;
		struct timeline_link link = { inputs[i], index,
					      last ? TIMELINE_DECIDED : TIMELINE_AWAITED };

		if (link.from != index && link.from != item->owner)
			err = VEC_PUSH(&timeline->links, link);
	}
	return err ? err : VEC_PUSH(&timeline->items, *item);
}

/* These come first, so that until the timeline is tidied they have the profile's indices. */
static int add_work(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	int err = 0;

	for (size_t i = 0; i < profile->items.count && !err; i++) {
		const struct profile_item *from = &profile->items.items[i];
		struct timeline_item item =
			interval(profile_item_type(profile, i), from->kind,
				 builder->places[from->row], from->start, from->stop);

		if (i % 8192 == 0)
			progress_show(builder->timeline->progress, "arranging",
				      (double)i / (double)profile->items.count);
		item.create = from->create;
		item.ready = from->ready;
		item.id = i < profile->item_ids.count ? profile->item_ids.items[i] : 0;
		item.amount = profile_bytes(profile, i);
		item.marks = from->flags & PROFILE_NOT_MEASURED;
		err = add_item(builder, &item, from->creator, from->precondition);
	}
	return err;
}

static int add_waits(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	int err = 0;

	for (size_t i = 0; i < profile->waits.count && !err; i++) {
		const struct profile_wait *wait = &profile->waits.items[i];
		const struct profile_item *owner = &profile->items.items[wait->item];
		struct timeline_item item =
			interval(TIMELINE_WAIT, owner->kind, builder->places[owner->row],
				 wait->start, wait->stop);

		item.ready = wait->ready;
		item.owner = wait->item;
		if (wait->backtrace != PROFILE_NONE)
			item.detail = builder->first_backtrace + wait->backtrace;
		err = add_item(builder, &item, PROFILE_NONE, wait->event);
	}
	return err;
}

static int add_calls(struct builder *builder, const struct profile_call *calls, size_t count)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		const struct profile_call *call = &calls[i];
		struct timeline_item item =
			interval(builder->profile->kinds.items[call->kind].type, call->kind,
				 builder->places[call->row], call->start, call->stop);

		item.owner = call->item;
		item.marks = call->flags & PROFILE_NOT_MEASURED;
		err = add_item(builder, &item, PROFILE_NONE, PROFILE_NONE);
	}
	return err;
}

static int add_instances(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	int err = 0;

	for (size_t i = 0; i < profile->instances.count && !err; i++) {
		const struct profile_instance *instance = &profile->instances.items[i];
		struct timeline_item item =
			interval(TIMELINE_INSTANCE, builder->instance_name,
				 builder->places[profile->rows.count + instance->memory],
				 instance->ready, instance->destroy);

		item.create = instance->create;
		item.id = instance->id;
		item.amount = instance->bytes;
		item.marks = instance->flags & PROFILE_NOT_MEASURED;
		err = add_item(builder, &item, instance->creator, PROFILE_NONE);
	}
	return err;
}

static int add_losses(struct builder *builder)
{
	struct timeline *timeline = builder->timeline;
	int err = 0;

	for (size_t i = 0; i < builder->profile->losses.count && !err; i++) {
		const struct profile_loss *loss = &builder->profile->losses.items[i];
		struct timeline_item item;

		if (!i || loss->text != loss[-1].text)
			err = add_name(timeline, loss->text);
		item = interval(TIMELINE_LOSS, timeline->names.count - 1, TIMELINE_LOSS_ROW,
				loss->start, loss->stop);
		item.detail = builder->first_log + loss->node;
		if (!err)
			err = add_item(builder, &item, PROFILE_NONE, PROFILE_NONE);
	}
	return err;
}

static int add_step(void *context, const struct path_step *step)
{
	static const uint8_t types[] = { [PATH_RUNNING] = TIMELINE_STEP,
					 [PATH_QUEUED] = TIMELINE_QUEUED,
					 [PATH_UNKNOWN] = TIMELINE_UNKNOWN };
	struct builder *builder = context;
	struct timeline_item *owner = &builder->timeline->items.items[step->item];
	struct timeline_item item = interval(types[step->state], owner->name, TIMELINE_PATH_ROW,
					     step->start, step->stop);

	item.owner = step->item;
	if (step->reason != PATH_NO_BREAK)
		item.detail = builder->first_break + step->reason - 1;
	if (step->state == PATH_RUNNING)
		owner->marks |= TIMELINE_CRITICAL;
	return add_item(builder, &item, PROFILE_NONE, PROFILE_NONE);
}

static void clip(struct timeline *timeline, uint64_t from, uint64_t to)
{
	uint64_t first = UINT64_MAX;
	uint64_t last = 0;

	for (size_t i = 0; i < timeline->items.count; i++) {
		struct timeline_item *item = &timeline->items.items[i];
		bool instant = item->start == item->stop;

		if (instant ? item->start < from || item->start > to :
			      item->stop <= from || item->start >= to) {
			item->marks |= TIMELINE_DROPPED;
			continue;
		}
		item->marks |= item->start < from ? TIMELINE_CLIPPED_START : 0;
		item->marks |= item->stop > to ? TIMELINE_CLIPPED_STOP : 0;
		item->start = max_u64(item->start, from);
		item->stop = min_u64(item->stop, to);
		first = min_u64(first, item->start);
		last = max_u64(last, item->stop);
	}
	timeline->start = min_u64(first, last);
	timeline->stop = last;
	timeline->windowed = from || to != UINT64_MAX;
}

static int add_everything(struct builder *builder)
{
	const struct profile *profile = builder->profile;
	int err = timeline_add_rows(builder->timeline, builder->places);

	err = err ? err : add_names(builder);
	err = err ? err : add_work(builder);
	err = err ? err : add_waits(builder);
	err = err ? err : add_calls(builder, profile->calls.items, profile->calls.count);
	err = err ? err : add_calls(builder, profile->stalls.items, profile->stalls.count);
	err = err ? err : add_instances(builder);
	err = err ? err : add_losses(builder);
	return err ? err : path_walk_run(profile, add_step, builder);
}

int timeline_build(struct timeline *timeline, const struct profile *profile, uint64_t from,
		   uint64_t to, struct progress *progress)
{
	struct builder builder = { .timeline = timeline, .profile = profile };
	int err;

	*timeline = (struct timeline){ .profile = profile, .progress = progress };
	builder.places =
		calloc(profile->rows.count + profile->memories.count + 1, sizeof(uint32_t));
	if (!builder.places)
		return -ENOMEM;
	err = add_everything(&builder);
	free(builder.places);
	/* Before the cut, so that a kind has the same colour in every window. */
	err = err ? err : timeline_choose_colours(timeline);
	if (err)
		return err;
	clip(timeline, from, to);
	err = timeline_tidy(timeline);
	return err ? err : timeline_add_counters(timeline);
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->counters.count; i++)
		VEC_FREE(&timeline->counters.items[i].points);
	VEC_FREE(&timeline->counters);
	VEC_FREE(&timeline->groups);
	VEC_FREE(&timeline->rows);
	VEC_FREE(&timeline->items);
	VEC_FREE(&timeline->links);
	VEC_FREE(&timeline->names);
}
