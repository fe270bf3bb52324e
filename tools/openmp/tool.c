/* The OMPT callbacks: OpenMP's constructs, as tasks, waits, ranges and events. */
#include "depend.h"
#include "libgomp.h"
#include "proftrace.h"
#include "task.h"

struct region {
	uint64_t id;
	const struct site *site;
	struct task *parent;
	const void *reported_address, *outer_joining;
};

/* The runtime reports `depend` clauses right after the task that has them. */
static __thread struct {
	const ompt_data_t *data;
	struct task *parent;
	struct task *task; /* NULL for a taskwait */
} creating;

/* The runtime has one ompt_data_t per thread for all `taskwait depend`, although they nest. */
static __thread struct task *depend_waiter;

/* The address of the region whose end this thread waits for, as its primary. */
static __thread const void *joining;

static ompt_get_task_info_t get_task_info;
static bool taskloop_seen;

/*
 * In a program built by gcc, libomp gives that address to the first construct of each task that the
 * thread runs meanwhile. The true one is in the frame of the runtime's entry point, if we have
 * that.
 */
static const void *true_address(const void *address, const ompt_frame_t *frame)
{
	const void *const *record;

	if (address != joining || !address)
		return address;
	record = frame ? frame->enter_frame.ptr : NULL;
	return record ? record[1] : NULL;
}

static void on_thread_begin(ompt_thread_t type, ompt_data_t *data)
{
	thread_begin();
}

static void on_thread_end(ompt_data_t *data)
{
	thread_end();
}

static void on_parallel_begin(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *data,
			      unsigned int requested, int flags, const void *address)
{
	enum construct construct =
		flags & ompt_parallel_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL;
	struct region *region = malloc(sizeof(*region));

	if (region)
		*region = (struct region){ event_new(),
					   task_site(task_of(parent), construct,
						     true_address(address, frame)),
					   task_of(parent), address, joining };
	joining = NULL;
	data->ptr = region;
}

static void on_parallel_end(ompt_data_t *data, ompt_data_t *parent, int flags, const void *address)
{
	struct region *region = data->ptr;

	joining = region ? region->outer_joining : NULL;
	if (task_of(parent))
		task_run(task_of(parent));
	free(region);
	data->ptr = NULL;
}

/* The team's size is known only now, when other members may have begun already. */
static void fork_team(const struct region *region, unsigned int size)
{
	if (proftrace_enabled(PROFTRACE_CLASS_DEPS))
		for (unsigned int i = 0; i < size; i++)
			proftrace_task_create(region_member(region->id, i), region->site->kind, 0);
	if (region->parent)
		task_wait(region->parent, region_end(region->id));
}

static void leave_team(ompt_data_t *data)
{
	struct task *task = task_of(data);

	if (task && task->region) {
		task_close_range(task);
		arrive_at(region_end(task->region), task_take_children(task));
	}
	task_finish(data);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region_data,
			     ompt_data_t *data, unsigned int size, unsigned int index, int flags)
{
	const struct region *region;
	struct task *task;

	if (endpoint == ompt_scope_end) {
		leave_team(data);
		return;
	}
	region = region_data ? region_data->ptr : NULL;
	if (region && index == 0)
		fork_team(region, size);
	task = region ? task_new(data, region_member(region->id, index), region->site) :
			task_new(data, event_new(), site_at(CONSTRUCT_SERIAL, NULL));
	if (!task)
		return;
	if (region) {
		task->region = region->id;
		task->region_address = region->reported_address;
	}
	task_run(task);
}

/*
 * The runtime splits a long taskloop in tasks of its own, which make the rest. It gives the loop's
 * task as their parent, but that runs on another thread, or has ended. Returns the one that makes
 * `child`, if it is such a task.
 */
static struct task *find_splitter(const ompt_data_t *parent, const ompt_data_t *child)
{
	ompt_data_t *running = NULL;

	if (!__atomic_load_n(&taskloop_seen, __ATOMIC_RELAXED))
		return NULL;
	get_task_info(0, NULL, &running, NULL, NULL, NULL);
	/* An undeferred task is running by the time that it is reported. */
	return running == parent || running == child ? NULL : task_of(running);
}

static const struct site *child_site(const struct task *parent, const void *address)
{
	if (parent && parent->family && parent->family->taskloop)
		return parent->family->taskloop;
	return task_site(parent, CONSTRUCT_TASK, address);
}

static void adopt(struct task *parent, struct task *task)
{
	task->taskgroup_event = parent->taskgroup_event;
	task->region = parent->region;
	task->barriers_passed = parent->barriers_passed;
	parent->has_children = true;
	if (proftrace_enabled(PROFTRACE_CLASS_DEPS) && task_family(parent))
		event_set_add(&parent->family->children, task->id);
}

static void on_task_create(ompt_data_t *parent_data, const ompt_frame_t *frame, ompt_data_t *data,
			   int flags, int has_dependences, const void *address)
{
	struct task *splitter = find_splitter(parent_data, data);
	struct task *parent = splitter ? splitter : task_of(parent_data);
	struct task *task = NULL;

	address = true_address(address, frame);
	creating.data = NULL;
	if (flags & ompt_task_taskwait) {
		if (!parent || !task_family(parent))
			return;
		parent->family->outer_waiter = depend_waiter;
		depend_waiter = parent;
		task_open_range(parent, CONSTRUCT_TASKWAIT, address);
	} else {
		task = task_new(data, event_new(),
				splitter ? splitter->site : child_site(parent, address));
		if (!task)
			return;
		task->untied = flags & ompt_task_untied;
		if (parent)
			adopt(parent, task);
	}
	if (has_dependences && parent) {
		creating.data = data;
		creating.parent = parent;
		creating.task = task;
	} else if (task) {
		proftrace_task_create(task->id, task->site->kind, 0);
	}
}

static void on_dependences(ompt_data_t *data, const ompt_dependence_t *clauses, int count)
{
	struct task *parent = creating.parent;
	struct task *task = creating.task;
	uint64_t event = 0;

	/* Otherwise they are those of an ordered loop. */
	if (data != creating.data)
		return;
	creating.data = NULL;
	if (proftrace_enabled(PROFTRACE_CLASS_DEPS) && task_family(parent))
		event = depend_resolve(&parent->family->variables, task ? task->id : 0, clauses,
				       count);
	if (task)
		proftrace_task_create(task->id, task->site->kind, event);
	else if (parent->has_children)
		task_wait(parent, event);
}

static void switch_tasks(struct task *prior, struct task *next)
{
	/* An untied task steps back to the one that it displaced, or to itself, to go on later. */
	if (prior && prior->untied && prior->running &&
	    (next == prior || (next ? next->id : 0) == prior->outer_id)) {
		task_close_range(prior);
		task_wait(prior, 0);
	} else if (next) {
		if (next != prior)
			next->outer_id = prior ? prior->id : 0;
		task_run(next);
	}
}

static void end_wait(struct task *task)
{
	task_run(task);
	task_close_range(task);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
	switch (status) {
	case ompt_task_switch:
	case ompt_task_yield:
		switch_tasks(task_of(prior), task_of(next));
		break;
	case ompt_task_complete:
	case ompt_task_cancel:
	case ompt_task_detach:
		/* With no next task, this is omp_fulfill_event in a cancelled taskgroup. */
		if (next)
			task_finish(prior);
		break;
	case ompt_taskwait_complete:
		if (depend_waiter) {
			end_wait(depend_waiter);
			depend_waiter = depend_waiter->family->outer_waiter;
		}
		break;
	default:
		break;
	}
}

static const struct site *begin_taskloop(const void *address)
{
	if (!__atomic_load_n(&taskloop_seen, __ATOMIC_RELAXED))
		__atomic_store_n(&taskloop_seen, true, __ATOMIC_RELAXED);
	return site_at(CONSTRUCT_TASKLOOP,
		       sites_in_program(address) ? address : sites_find_caller());
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
		    ompt_data_t *data, uint64_t count, const void *address)
{
	/* OpenMP 5.2 gives a loop one of four further types, by its schedule. */
	bool is_loop = type == ompt_work_loop || ((int)type >= 10 && (int)type <= 13);
	struct task *task = task_of(data);

	if (!task)
		return;
	address = true_address(address, NULL);
	if (type == ompt_work_taskloop && task_family(task))
		task->family->taskloop =
			endpoint == ompt_scope_begin ? begin_taskloop(address) : NULL;
	else if (!is_loop && type != ompt_work_sections)
		return;
	else if (endpoint == ompt_scope_begin)
		task_open_range(task, is_loop ? CONSTRUCT_LOOP : CONSTRUCT_SECTIONS, address);
	else
		task_close_range(task);
}

static void begin_taskgroup(struct task *task, struct family *family)
{
	struct taskgroup *group = family->unrecorded_taskgroups ? NULL : malloc(sizeof(*group));

	if (!group) {
		family->unrecorded_taskgroups++;
		return;
	}
	*group = (struct taskgroup){ family->taskgroup, task->taskgroup_event,
				     event_set_take(&family->children) };
	family->taskgroup = group;
	task->taskgroup_event = event_new();
}

static void end_taskgroup(struct task *task, struct family *family)
{
	struct taskgroup *group = family->taskgroup;

	if (family->unrecorded_taskgroups) {
		family->unrecorded_taskgroups--;
	} else if (group) {
		event_set_add(&family->children, group->earlier_children);
		task->taskgroup_event = group->outer_event;
		family->taskgroup = group->outer;
		free(group);
	}
}

static void on_sync_region(ompt_sync_region_t type, ompt_scope_endpoint_t endpoint,
			   ompt_data_t *region, ompt_data_t *data, const void *address)
{
	struct task *task = type == ompt_sync_region_taskgroup ? task_of(data) : NULL;

	if (task && task_family(task))
		(endpoint == ompt_scope_begin ? begin_taskgroup : end_taskgroup)(task,
										 task->family);
}

/*
 * Before OpenMP 5.1, only its address tells the barrier that ends a region from others: the primary
 * gets the region's, and the rest none. One inside the runtime may be a cancellable construct's.
 */
static bool ends_region(const struct task *task, ompt_sync_region_t type, const void *address)
{
	const int implicit_barrier = 2;

	return type == ompt_sync_region_barrier_implicit_parallel ||
	       ((int)type == implicit_barrier && (!address || address == task->region_address));
}

static void wait_for_children(struct task *task, const void *address)
{
	bool has_children = task->has_children;
	uint64_t event = task_take_children(task);

	task_open_range(task, CONSTRUCT_TASKWAIT, address);
	/* Children from before the tracer came are an event that nothing defines. */
	if (has_children || event)
		task_wait(task, event ? event : event_new());
}

static void wait_for_taskgroup(struct task *task, const void *address)
{
	if (!task->family || !task->taskgroup_event)
		return;
	task_open_range(task, CONSTRUCT_TASKGROUP, address);
	arrive_at(task->taskgroup_event, event_set_take(&task->family->children));
	task_wait(task, task->taskgroup_event);
}

static void wait_for_team(struct task *task, const void *address)
{
	uint64_t barrier = region_barrier(task->region, task->barriers_passed++);

	task_open_range(task, CONSTRUCT_BARRIER, address);
	arrive_at(barrier, task_take_children(task));
	task_wait(task, barrier);
}

/* A worker hears of its task's end only when the next region wakes it, so the task ends here. */
static void join_team(ompt_data_t *data, const void *address)
{
	leave_team(data);
	joining = address;
}

static void on_sync_region_wait(ompt_sync_region_t type, ompt_scope_endpoint_t endpoint,
				ompt_data_t *region, ompt_data_t *data, const void *address)
{
	struct task *task = task_of(data);

	if (!task || type == ompt_sync_region_reduction)
		return;
	if (endpoint == ompt_scope_end)
		end_wait(task);
	else if (type == ompt_sync_region_taskwait)
		wait_for_children(task, true_address(address, NULL));
	else if (type == ompt_sync_region_taskgroup)
		wait_for_taskgroup(task, address);
	else if (task->region && ends_region(task, type, address))
		join_team(data, address);
	else if (task->region)
		wait_for_team(task, address);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
	ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

	get_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
	if (!set || !get_task_info)
		return 0;
	sites_init((uintptr_t)lookup);
#define SET(name) set(ompt_callback_##name, (ompt_callback_t)on_##name)
	SET(thread_begin);
	SET(thread_end);
	SET(parallel_begin);
	SET(parallel_end);
	SET(implicit_task);
	SET(task_create);
	SET(dependences);
	SET(task_schedule);
	SET(work);
	SET(sync_region);
	SET(sync_region_wait);
	return 1;
}

static void finalize(ompt_data_t *data)
{
}

__attribute__((visibility("default"))) ompt_start_tool_result_t *
ompt_start_tool(unsigned int version, const char *runtime)
{
	static ompt_start_tool_result_t tool = { .initialize = initialize, .finalize = finalize };

	libgomp_note_libomp_start();
	return &tool;
}
