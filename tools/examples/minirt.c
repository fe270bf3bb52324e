#include "minirt.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#ifdef PLAIN_SDT
#include "plain_sdt.h"
#else
#include "proftrace.h"
#endif

#define MAX_WORKERS 64
#define CPU_PROCESSOR 2
/* Any number will do as an id, and an address is the easiest. */
#define ID(event) ((uint64_t)(uintptr_t)(event))

struct edge {
	struct event *dependent;
	struct edge *next;
};

struct event {
	bool fired;
	uint32_t missing; /* preconditions */
	struct edge *edges;
	struct event *next_ready, *next_made;
	void (*body)(void *);
	void *argument;
	uint32_t kind;
};

/* One lock guards everything, which keeps the example short. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct event *first_ready, *last_ready, *made;
	pthread_t workers[MAX_WORKERS];
	unsigned int worker_count, unfinished;
	uint32_t kinds;
	bool stopping;
} runtime = { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

static _Thread_local uint64_t this_processor;
static _Thread_local struct event *this_task;

static void *allocate(size_t bytes)
{
	void *memory = calloc(1, bytes);

	if (!memory)
		abort();
	return memory;
}

static struct event *new_event(void)
{
	struct event *event = allocate(sizeof(*event));

	pthread_mutex_lock(&runtime.lock);
	event->next_made = runtime.made;
	runtime.made = event;
	pthread_mutex_unlock(&runtime.lock);
	return event;
}

static void fire(struct event *event);

static void satisfy(struct event *event)
{
	if (--event->missing)
		return;
	if (!event->body) {
		fire(event);
		return;
	}
	proftrace_task_ready(ID(event));
	*(runtime.first_ready ? &runtime.last_ready->next_ready : &runtime.first_ready) = event;
	runtime.last_ready = event;
	pthread_cond_broadcast(&runtime.changed);
}

static void fire(struct event *event)
{
	event->fired = true;
	while (event->edges) {
		struct edge *edge = event->edges;

		event->edges = edge->next;
		satisfy(edge->dependent);
		free(edge);
	}
	pthread_cond_broadcast(&runtime.changed);
}

static void depend(struct event *event, struct event *const *preconditions, uint32_t count)
{
	pthread_mutex_lock(&runtime.lock);
	runtime.unfinished += event->body != NULL;
	event->missing = 1;
	for (uint32_t i = 0; i < count; i++) {
		if (preconditions[i] && !preconditions[i]->fired) {
			struct edge *edge = allocate(sizeof(*edge));

			*edge = (struct edge){ event, preconditions[i]->edges };
			preconditions[i]->edges = edge;
			event->missing++;
		}
	}
	satisfy(event);
	pthread_mutex_unlock(&runtime.lock);
}

/* Holds the lock, except while the task runs. Sleeps if this thread has nothing to run. */
static void work_or_sleep(void)
{
	struct event *task = runtime.first_ready;
	struct event *outer = this_task;

	if (!task || !this_processor) {
		pthread_cond_wait(&runtime.changed, &runtime.lock);
		return;
	}
	runtime.first_ready = task->next_ready;
	pthread_mutex_unlock(&runtime.lock);
	this_task = task;
	proftrace_task_begin(ID(task), task->kind, this_processor);
	task->body(task->argument);
	/* Before fire(), which lets other threads see that the task has ended. */
	proftrace_task_end(ID(task));
	this_task = outer;
	pthread_mutex_lock(&runtime.lock);
	runtime.unfinished--;
	fire(task);
}

static void *run_worker(void *processor)
{
	this_processor = (uintptr_t)processor;
	pthread_mutex_lock(&runtime.lock);
	while (!runtime.stopping || runtime.unfinished)
		work_or_sleep();
	pthread_mutex_unlock(&runtime.lock);
	return NULL;
}

void minirt_start(unsigned int workers)
{
	for (; runtime.worker_count < workers && runtime.worker_count < MAX_WORKERS;
	     runtime.worker_count++) {
		uintptr_t processor = runtime.worker_count + 1;

		proftrace_processor(processor, CPU_PROCESSOR);
		if (pthread_create(&runtime.workers[runtime.worker_count], NULL, run_worker,
				   (void *)processor))
			abort();
	}
}

void minirt_stop(void)
{
	pthread_mutex_lock(&runtime.lock);
	runtime.stopping = true;
	pthread_cond_broadcast(&runtime.changed);
	pthread_mutex_unlock(&runtime.lock);
	while (runtime.worker_count)
		pthread_join(runtime.workers[--runtime.worker_count], NULL);
	while (runtime.made) {
		struct event *event = runtime.made;

		runtime.made = event->next_made;
		free(event);
	}
}

uint32_t minirt_kind(const char *name)
{
	uint32_t kind = ++runtime.kinds;

	proftrace_task_kind(kind, name);
	return kind;
}

struct event *minirt_spawn(uint32_t kind, void (*body)(void *), void *argument,
			   struct event *precondition)
{
	struct event *task = new_event();

	task->kind = kind;
	task->body = body;
	task->argument = argument;
	proftrace_task_create(ID(task), kind, ID(precondition));
	depend(task, &precondition, 1);
	return task;
}

struct event *minirt_merge(struct event *const *events, uint32_t count)
{
	struct event *merged = new_event();
	uint64_t *ids = allocate((count + 1) * sizeof(*ids));

	for (uint32_t i = 0; i < count; i++)
		ids[i] = ID(events[i]);
	proftrace_event_merge(ID(merged), ids, count);
	free(ids);
	depend(merged, events, count);
	return merged;
}

void minirt_wait(struct event *event)
{
	proftrace_wait_begin(ID(this_task), ID(event));
	pthread_mutex_lock(&runtime.lock);
	while (!event->fired)
		work_or_sleep();
	pthread_mutex_unlock(&runtime.lock);
	proftrace_wait_end(ID(this_task), ID(event));
}

struct event *minirt_make_valid(uint64_t index_space)
{
	struct event *effect = new_event();

	proftrace_make_valid(ID(effect), index_space);
	return effect;
}

struct event *minirt_fetch_metadata(uint64_t instance)
{
	struct event *effect = new_event();

	proftrace_fetch_metadata(ID(effect), instance);
	return effect;
}

void minirt_finish(struct event *effect)
{
	proftrace_effect_done(ID(effect));
	pthread_mutex_lock(&runtime.lock);
	fire(effect);
	pthread_mutex_unlock(&runtime.lock);
}
