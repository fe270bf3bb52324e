#include "task.h"

#include "depend.h"
#include "proftrace.h"

/* A further thread gets a row from the tracer, like one of any other runtime. */
#define MAX_PROCESSORS 4096

static bool processor_taken[MAX_PROCESSORS];
static __thread uint64_t processor;

void thread_begin(void)
{
	for (size_t i = 0; i < MAX_PROCESSORS && !processor; i++)
		if (!__atomic_test_and_set(&processor_taken[i], __ATOMIC_ACQUIRE))
			processor = i + 1;
	if (processor)
		proftrace_processor(processor, PROFTRACE_PROCESSOR_CPU);
}

void thread_end(void)
{
	if (processor)
		__atomic_clear(&processor_taken[processor - 1], __ATOMIC_RELEASE);
	processor = 0;
}

uint64_t region_member(uint64_t region, unsigned int index)
{
	return event_derive(region, 2 * (uint64_t)index + 1);
}

uint64_t region_barrier(uint64_t region, uint64_t barriers_passed)
{
	return event_derive(region, 2 * barriers_passed + 2);
}

uint64_t region_end(uint64_t region)
{
	return event_derive(region, 0);
}

void arrive_at(uint64_t event, uint64_t precondition)
{
	proftrace_barrier_arrive(event, event, 1, precondition);
}

struct task *task_new(ompt_data_t *data, uint64_t id, const struct site *site)
{
	struct task *task = malloc(sizeof(*task));

	if (task)
		*task = (struct task){ .id = id, .site = site };
	data->ptr = task;
	return task;
}

struct family *task_family(struct task *task)
{
	if (!task->family)
		task->family = calloc(1, sizeof(*task->family));
	return task->family;
}

const struct site *task_site(const struct task *task, enum construct construct,
			     const void *return_address)
{
	/* A body's last construct is often a jump, which returns to the runtime. */
	if (task && !sites_in_program(return_address))
		return_address = (const void *)task->site->address;
	return site_at(construct, return_address);
}

void task_run(struct task *task)
{
	if (!task->begun)
		proftrace_task_begin(task->id, task->site->kind, processor);
	else if (!task->running)
		proftrace_wait_end(task->id, task->awaited);
	task->begun = task->running = true;
}

void task_wait(struct task *task, uint64_t event)
{
	if (!task->running)
		return;
	task->running = false;
	task->awaited = event;
	proftrace_wait_begin(task->id, event);
}

void task_open_range(struct task *task, enum construct construct, const void *return_address)
{
	task_close_range(task);
	task->in_range = proftrace_enabled(PROFTRACE_CLASS_RANGES);
	if (task->in_range)
		proftrace_range_begin(task_site(task, construct, return_address)->name);
}

void task_close_range(struct task *task)
{
	if (task->in_range)
		proftrace_range_end();
	task->in_range = false;
}

uint64_t task_take_children(struct task *task)
{
	struct family *family = task->family;

	task->has_children = false;
	if (!family)
		return 0;
	for (struct taskgroup *group = family->taskgroup; group; group = group->outer) {
		event_set_add(&family->children, group->earlier_children);
		group->earlier_children = 0;
	}
	depend_forget(&family->variables);
	return event_set_take(&family->children);
}

/* Children that outlive their parent hold up whatever waits for its descendants. */
static void hand_on_children(struct task *task)
{
	uint64_t children = task_take_children(task);

	if (children && task->taskgroup_event) {
		arrive_at(task->taskgroup_event, children);
	} else if (children && task->region) {
		/* Whether the region has another barrier is not known yet. */
		arrive_at(region_barrier(task->region, task->barriers_passed), children);
		arrive_at(region_end(task->region), children);
	}
	VEC_FREE(&task->family->children);
	free(task->family);
}

void task_finish(ompt_data_t *data)
{
	struct task *task = task_of(data);

	if (!task)
		return;
	data->ptr = NULL;
	if (task->begun)
		task_run(task);
	task_close_range(task);
	if (task->family)
		hand_on_children(task);
	if (task->begun)
		proftrace_task_end(task->id);
	else
		proftrace_operation_cancel(task->id);
	free(task);
}
