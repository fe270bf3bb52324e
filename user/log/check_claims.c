/* The rules about things that may come later in a file, or in another file. */
#include "log/checker.h"

#define FAULT(...) check_fault(checker, claim->place, claim->rule % CHECK_NAME_CLAIM, __VA_ARGS__)

uint64_t check_kind(const struct log_checker *checker, enum log_type type, uint64_t id)
{
	const struct idmap_entry *entry =
		idmap_find(&checker->names, log_name_key(&(struct log_name){ type, id, 0 }));

	return entry ? (uint32_t)entry->value : LOG_NONE;
}

static const struct check_event *find_instance(const struct log_checker *checker, uint64_t name)
{
	const struct check_event *event = check_defined(checker, name);

	return event && event->place.type == LOG_INSTANCE ? event : NULL;
}

static bool is_item(const struct log_checker *checker, uint64_t id)
{
	const struct check_event *event = check_defined(checker, id);
	const enum log_shape shape = event ? log_roles[event->place.type].shape : LOG_SHAPE_OTHER;

	return check_task(checker, id) || shape == LOG_SHAPE_TRANSFER ||
	       shape == LOG_SHAPE_INSTANCE;
}

static void check_file_claim(struct log_checker *checker, const struct check_claim *claim)
{
	const struct check_event *instance;
	uint64_t kind;

	switch (claim->rule) {
	case 2:
		kind = check_kind(checker, LOG_MEM, claim->id);
		if (kind == LOG_NONE || !kind)
			FAULT("memory %#" PRIx64
			      " needs a MemDesc with a kind other than 0, in this "
			      "file or an earlier one",
			      claim->id);
		break;
	case 19:
		instance = find_instance(checker, claim->id);
		if (!instance || instance->place.file != claim->place.file)
			FAULT("instance %#" PRIx64 " has no InstTimelineInfo in this file",
			      claim->id);
		break;
	case 28:
		if (!is_item(checker, claim->id))
			FAULT("its creator, %#" PRIx64 ", is not in this file or an earlier one",
			      claim->id);
		break;
	}
}

void check_file_claims(struct log_checker *checker)
{
	for (size_t i = checker->first_claim; i < checker->claims.count; i++)
		check_file_claim(checker, &checker->claims.items[i]);
}

static uint64_t dimensions(const struct log_checker *checker, uint64_t instance)
{
	const struct idmap_entry *entry = idmap_find(&checker->dimensions, instance);

	return entry ? entry->value : 0;
}

static void check_call(struct log_checker *checker, const struct check_claim *claim)
{
	const struct check_task *task = check_task(checker, claim->id);

	if (!task || task->proc != claim->other)
		FAULT("its task, %#" PRIx64 ", is not logged on the same processor", claim->id);
	else if (claim->start < task->start || claim->stop > task->stop)
		FAULT("it is not inside its task, which runs from %" PRIu64 " to %" PRIu64,
		      task->start, task->stop);
	else
		CHECK_PUSH(checker, calls,
			   (struct check_span){ task - checker->tasks.items, claim->start,
						claim->stop, claim->place });
}

static void check_name(struct log_checker *checker, const struct check_claim *claim)
{
	const struct log_name name = { claim->start, claim->id, claim->other };

	if (!idmap_find(&checker->names, log_name_key(&name)))
		FAULT("there is no %s for %#" PRIx64, log_layouts[name.type].name, name.id);
}

static void check_claim(struct log_checker *checker, const struct check_claim *claim)
{
	switch (claim->rule) {
	case 5:
		if (check_kind(checker, LOG_META_KIND, claim->id) == 1)
			FAULT("its kind is a message, which needs a MessageInfo");
		break;
	case 14:
		check_act_time(checker, claim->place, claim->id, claim->start);
		break;
	case 17:
		check_call(checker, claim);
		break;
	case 18:
		if (!check_task(checker, claim->id))
			FAULT("its creator, %#" PRIx64 ", is not a logged task", claim->id);
		break;
	case 20:
		if (!find_instance(checker, claim->id))
			FAULT("instance %#" PRIx64 " has no InstTimelineInfo", claim->id);
		break;
	case 21:
		if (!idmap_find(&checker->used_memories, claim->id))
			FAULT("memory %#" PRIx64 " holds no logged instance", claim->id);
		break;
	case 22:
		if (dimensions(checker, claim->id) != dimensions(checker, claim->other))
			FAULT("its two instances give the order of different dimensions");
		break;
	case 23:
		if (!idmap_find(&checker->busy_nodes, claim->id + 1))
			FAULT("node %" PRIu64 " has instances but no task", claim->id);
		break;
	case 27:
		if (!check_task(checker, claim->id))
			FAULT("its actor, %#" PRIx64
			      ", is on another node and is not a logged task",
			      claim->id);
		break;
	default:
		if (claim->rule >= CHECK_NAME_CLAIM)
			check_name(checker, claim);
	}
}

void check_claims(struct log_checker *checker)
{
	for (size_t i = 0; i < checker->claims.count; i++)
		check_claim(checker, &checker->claims.items[i]);
	VEC_FREE(&checker->claims);
}
