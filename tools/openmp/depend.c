#include "depend.h"

#include "events.h"

/* Tasks in a row that may share a variable, such as its readers, form a group. */
struct variable {
	event_set group;
	ompt_dependence_type_t group_type;
	uint64_t before_group;
	ompt_dependence_type_t wanted; /* by the task being resolved, or 0 */
};

static bool is_shared(ompt_dependence_type_t type)
{
	return type == ompt_dependence_type_in || type == ompt_dependence_type_mutexinoutset ||
	       type == ompt_dependence_type_inoutset;
}

static struct variable *find_variable(struct idmap *variables, const ompt_dependence_t *clause)
{
	/* A null address is a variable like any other, but 0 is no key. */
	struct idmap_entry *entry = idmap_insert(variables, ~clause->variable.value);

	if (entry && !entry->pointer)
		entry->pointer = calloc(1, sizeof(struct variable));
	return entry ? entry->pointer : NULL;
}

static uint64_t use_variable(struct variable *variable, uint64_t task)
{
	if (variable->wanted != variable->group_type || !is_shared(variable->wanted)) {
		if (variable->group.count)
			variable->before_group = event_set_take(&variable->group);
		variable->group_type = variable->wanted;
	}
	variable->wanted = 0;
	event_set_add(&variable->group, task);
	return variable->before_group;
}

uint64_t depend_resolve(struct idmap *variables, uint64_t task, const ompt_dependence_t *clauses,
			int count)
{
	event_set preconditions = { 0 };
	struct variable *variable;
	uint64_t event;

	/* A task may name a variable twice, and must not come to wait for itself. */
	for (int i = 0; i < count; i++) {
		ompt_dependence_type_t type = clauses[i].dependence_type;

		variable = find_variable(variables, &clauses[i]);
		if (variable)
			variable->wanted = !variable->wanted || variable->wanted == type ?
						   type :
						   ompt_dependence_type_inout;
	}
	for (int i = 0; i < count; i++) {
		variable = idmap_pointer(variables, ~clauses[i].variable.value);
		if (variable && variable->wanted)
			event_set_add(&preconditions, use_variable(variable, task));
	}
	event = event_set_take(&preconditions);
	VEC_FREE(&preconditions);
	return event;
}

void depend_forget(struct idmap *variables)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(variables, entry));) {
		struct variable *variable = entry->pointer;

		if (variable)
			VEC_FREE(&variable->group);
		free(variable);
	}
	idmap_free(variables);
}
