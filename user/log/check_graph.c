/* The rules about events: how they are defined, and the graph that they form. */
#include "log/checker.h"

/* Legion Prof makes the missing generations of a barrier by recursion, and survives this many. */
#define MAX_GENERATION_LEAP 10000
#define NO_INDEX UINT32_MAX

#define FAULT(rule, ...) check_fault(checker, checker->here, rule, __VA_ARGS__)

static struct check_event *find(const struct log_checker *checker, uint64_t id)
{
	const struct idmap_entry *entry = idmap_find(&checker->event_indices, id);

	return entry && entry->value ? &checker->events.items[entry->value - 1] : NULL;
}

struct check_event *check_defined(const struct log_checker *checker, uint64_t id)
{
	struct check_event *event = find(checker, id);

	return event && event->place.type != CHECK_NO_TYPE ? event : NULL;
}

struct check_task *check_task(const struct log_checker *checker, uint64_t fevent)
{
	const struct check_event *event = find(checker, fevent);

	return event && event->task ? &checker->tasks.items[event->task - 1] : NULL;
}

static void see_barrier(struct log_checker *checker, uint64_t id)
{
	const uint64_t generation = log_generation(id);
	uint64_t *latest = check_entry(checker, &checker->barriers, id - generation);

	if (generation > *latest + MAX_GENERATION_LEAP)
		FAULT(26, "barrier %#" PRIx64 " skips more than %d generations", id,
		      MAX_GENERATION_LEAP);
	*latest = max_u64(*latest, generation);
	checker->has_edge |= generation > 1;
}

static uint32_t vertex(struct log_checker *checker, uint64_t id)
{
	uint64_t *index = check_entry(checker, &checker->event_indices, id);

	if (*index)
		return *index - 1;
	checker->out_of_memory |= checker->events.count == NO_INDEX;
	if (CHECK_PUSH(checker, events, (struct check_event){ .place.type = CHECK_NO_TYPE }))
		return NO_INDEX;
	*index = checker->events.count;
	if (log_is_barrier(id))
		see_barrier(checker, id);
	return checker->events.count - 1;
}

static enum log_type family(enum log_type type)
{
	return type == LOG_ASYNC_EFFECT ? LOG_EXTERNAL_EVENT : type;
}

/* Who Legion Prof takes to have made the event. */
static uint64_t maker(const struct log_record *record)
{
	if (record->type == LOG_INST_REDISTRICT)
		return record->inst_redistrict.previous_inst;
	return log_shape(record) == LOG_SHAPE_EVENT ? log_actor(record) : 0;
}

static void check_repeat(struct log_checker *checker, const struct log_record *record,
			 const struct check_event *earlier)
{
	const uint64_t id = log_value(record, LOG_ROLE_EVENT), actor = maker(record);
	const enum log_type type = record->type;

	if (family(earlier->place.type) != family(type) || log_shape(record) < LOG_SHAPE_EVENT ||
	    type == LOG_RESERVATION || type == LOG_INST_READY)
		FAULT(12, "event %#" PRIx64 " was already defined, by a %s", id,
		      log_layouts[earlier->place.type].name);
	else if (type == LOG_BARRIER_ARRIVAL && !actor != !earlier->actor)
		FAULT(25, "barrier %#" PRIx64 " has both a handshake and a task's arrival", id);
	else if (type != LOG_BARRIER_ARRIVAL && actor != earlier->actor)
		FAULT(13, "it repeats event %#" PRIx64 " with another actor", id);
	else if ((type == LOG_TRIGGER || type == LOG_POISON) &&
		 log_event_node(id) == log_event_node(actor))
		FAULT(13, "it repeats event %#" PRIx64 " on that event's own node", id);
}

void check_definition(struct log_checker *checker, const struct log_record *record)
{
	const uint64_t id = log_value(record, LOG_ROLE_EVENT);
	const uint64_t *preconditions = log_role(record, LOG_ROLE_PRECONDITION);
	const uint32_t index = id ? vertex(checker, id) : NO_INDEX;
	struct check_event *event;

	if (index == NO_INDEX)
		return;
	event = &checker->events.items[index];
	if (record->type == LOG_BARRIER_ARRIVAL && !log_is_barrier(id))
		FAULT(25, "%#" PRIx64 " is not a barrier's id", id);
	if (event->task && log_shape(record) < LOG_SHAPE_EVENT) {
		FAULT(12, "%#" PRIx64 " already names a task", id);
	} else if (record->type != LOG_IMPLICIT_TASK && event->place.type != CHECK_NO_TYPE) {
		check_repeat(checker, record, event);
	} else if (record->type != LOG_IMPLICIT_TASK) {
		event->place = checker->here;
		event->actor = maker(record);
	} else if (event->place.type != CHECK_NO_TYPE &&
		   log_roles[event->place.type].shape < LOG_SHAPE_EVENT) {
		FAULT(12, "%#" PRIx64 " already names a transfer or an instance", id);
	}
	if (log_shape(record) == LOG_SHAPE_TASK && !event->task)
		event->task = checker->tasks.count + 1;
	for (size_t i = 0; i < log_roles[record->type].preconditions; i++)
		if (preconditions[i])
			CHECK_PUSH(checker, edges,
				   (struct check_edge){ vertex(checker, preconditions[i]), index,
							checker->here });
}

/* Each generation of a barrier waits for the one before. */
static void link_generations(struct log_checker *checker)
{
	for (const struct idmap_entry *entry = idmap_next(&checker->event_indices, NULL); entry;
	     entry = idmap_next(&checker->event_indices, entry)) {
		const uint64_t id = entry->key, generation = log_generation(id);
		const struct check_event *event, *next;

		if (!log_is_barrier(id) || !generation || !(event = check_defined(checker, id)) ||
		    generation >= *check_entry(checker, &checker->barriers, id - generation))
			continue;
		next = check_defined(checker, id + 1);
		if (next)
			CHECK_PUSH(checker, edges,
				   (struct check_edge){ .from = entry->value - 1,
							.to = next - checker->events.items });
		else
			check_fault(checker, event->place, 26,
				    "the generation after barrier %#" PRIx64 " has no arrival", id);
	}
}

static int compare_edges(const void *left, const void *right)
{
	return compare_u64(((const struct check_edge *)left)->to,
			   ((const struct check_edge *)right)->to);
}

enum visit {
	UNSEEN,
	ON_PATH,
	DONE,
};

/* Blames the last edge on the path that a record made. Generations alone cannot form a cycle. */
static void report_cycle(struct log_checker *checker, const size_t *cursors, const uint32_t *path,
			 size_t depth)
{
	struct check_place place = { 0 };

	while (depth && !place.number)
		place = checker->edges.items[cursors[path[--depth]] - 1].place;
	check_fault(checker, place, LOG_RULE_CYCLE,
		    "its event depends on itself, which turns critical paths off");
}

/* A search in depth along preconditions. `cursors` holds each event's next incoming edge. */
static void search(struct log_checker *checker, uint32_t root, size_t *cursors, uint8_t *visits,
		   uint32_t *path)
{
	size_t depth = 0;

	visits[path[depth++] = root] = ON_PATH;
	while (depth) {
		const uint32_t at = path[depth - 1];
		const size_t cursor = cursors[at]++;
		uint32_t from;

		if (cursor >= checker->edges.count || checker->edges.items[cursor].to != at) {
			visits[at] = DONE;
			depth--;
			continue;
		}
		from = checker->edges.items[cursor].from;
		if (visits[from] == ON_PATH)
			report_cycle(checker, cursors, path, depth);
		else if (visits[from] == UNSEEN)
			visits[path[depth++] = from] = ON_PATH;
	}
}

static void check_cycles(struct log_checker *checker)
{
	const size_t count = checker->events.count;
	size_t *cursors = calloc(count, sizeof(*cursors));
	uint32_t *path = calloc(count, sizeof(*path));
	uint8_t *visits = calloc(count, sizeof(*visits));

	if (cursors && path && visits) {
		VEC_SORT(&checker->edges, compare_edges);
		for (size_t i = checker->edges.count; i--;)
			cursors[checker->edges.items[i].to] = i;
		for (uint32_t root = 0; root < count; root++)
			if (visits[root] == UNSEEN)
				search(checker, root, cursors, visits, path);
	} else {
		checker->out_of_memory = true;
	}
	free(cursors);
	free(path);
	free(visits);
}

void check_graph(struct log_checker *checker)
{
	link_generations(checker);
	if (checker->edges.count)
		check_cycles(checker);
	else if (!checker->has_edge)
		check_fault(checker, (struct check_place){ 0 }, LOG_RULE_NO_EDGE,
			    "no event has a precondition, which turns critical paths off");
}
