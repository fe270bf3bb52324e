#include "sites.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "frames.h"
#include "proftrace.h"
#include "symbols.h"

#define TABLE_BITS 14
#define TABLE_SIZE (1U << TABLE_BITS)
/* Further sites are named by their construct alone. */
#define MAX_SITES (TABLE_SIZE / 2)

/* Apart from the kinds of any other runtime in the process. */
#define FIRST_KIND 0xd0000000U

#define UNPLACED(construct, name) [construct] = { 0, construct, FIRST_KIND + construct, name }
static const struct site unplaced[CONSTRUCT_COUNT] = {
	UNPLACED(CONSTRUCT_SERIAL, "serial code"),  UNPLACED(CONSTRUCT_PARALLEL, "parallel"),
	UNPLACED(CONSTRUCT_TEAMS, "teams"),	    UNPLACED(CONSTRUCT_TASK, "task"),
	UNPLACED(CONSTRUCT_TASKLOOP, "taskloop"),   UNPLACED(CONSTRUCT_LOOP, "loop"),
	UNPLACED(CONSTRUCT_SECTIONS, "sections"),   UNPLACED(CONSTRUCT_TASKWAIT, "taskwait"),
	UNPLACED(CONSTRUCT_TASKGROUP, "taskgroup"), UNPLACED(CONSTRUCT_BARRIER, "barrier"),
};

/* Entries are added under the lock, published by a release store, and never changed. */
static const struct site *table[TABLE_SIZE];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t site_count;
static uint32_t last_kind = FIRST_KIND + CONSTRUCT_COUNT;
static struct segment runtime_code, own_code;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

void sites_init(uintptr_t runtime)
{
	symbols_init();
	symbols_find_segment((uintptr_t)sites_init, &own_code);
	/* A runtime that is linked into the program cannot be told from it. */
	if (!symbols_find_segment(runtime, &runtime_code) || !*runtime_code.path)
		runtime_code = own_code;
	for (int construct = 0; construct < CONSTRUCT_FIRST_RANGE; construct++)
		proftrace_task_kind(unplaced[construct].kind, unplaced[construct].name);
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

static bool holds(const struct segment *segment, const void *address)
{
	return (uintptr_t)address >= segment->start && (uintptr_t)address < segment->end;
}

bool sites_in_program(const void *return_address)
{
	return return_address && !holds(&runtime_code, return_address);
}

const void *sites_find_caller(void)
{
	const void *frames[16];
	size_t count = frames_return_addresses(frames, ARRAY_SIZE(frames));

	for (size_t i = 1; i < count; i++)
		if (holds(&runtime_code, frames[i - 1]) && sites_in_program(frames[i]) &&
		    !holds(&own_code, frames[i]))
			return frames[i];
	return NULL;
}

/* Returns the site, or NULL with `*index` at the free entry where it belongs. */
static const struct site *look_up(enum construct construct, uintptr_t address, uint32_t *index)
{
	const struct site *site;

	*index = address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS);
	while ((site = __atomic_load_n(&table[*index], __ATOMIC_ACQUIRE)) &&
	       (site->address != address || site->construct != construct))
		*index = (*index + 1) % TABLE_SIZE;
	return site;
}

/* A construct that borrows the address of another has its place too. */
static const char *known_place(uintptr_t address)
{
	for (int construct = 0; construct < CONSTRUCT_COUNT; construct++) {
		uint32_t index;
		const struct site *site = look_up(construct, address, &index);

		if (site)
			return strstr(site->name, " in ") + strlen(" in ");
	}
	return NULL;
}

static const struct site *describe(enum construct construct, uintptr_t address)
{
	char name[PROFTRACE_MAX_NAME_BYTES + 1];
	int length = snprintf(name, sizeof(name), "%s in ", unplaced[construct].name);
	const char *place = known_place(address);
	struct site *site;

	if (place)
		snprintf(name + length, sizeof(name) - length, "%s", place);
	else
		symbols_describe(address, name + length, sizeof(name) - length);
	site = malloc(sizeof(*site) + strlen(name) + 1);
	if (!site)
		return NULL;
	*site = (struct site){ address, construct, 0, memcpy(site + 1, name, strlen(name) + 1) };
	if (construct < CONSTRUCT_FIRST_RANGE) {
		site->kind = ++last_kind;
		proftrace_task_kind(site->kind, name);
	}
	return site;
}

static __attribute__((noinline)) const struct site *add(enum construct construct, uintptr_t address)
{
	int saved = errno;
	const struct site *site;
	uint32_t index;

	take_lock();
	site = look_up(construct, address, &index);
	if (!site && site_count < MAX_SITES && (site = describe(construct, address))) {
		__atomic_store_n(&site_count, site_count + 1, __ATOMIC_RELAXED);
		__atomic_store_n(&table[index], site, __ATOMIC_RELEASE);
	}
	drop_lock();
	errno = saved;
	return site;
}

const struct site *site_at(enum construct construct, const void *return_address)
{
	const struct site *site;
	uint32_t index;

	if (!sites_in_program(return_address))
		return &unplaced[construct];
	site = look_up(construct, (uintptr_t)return_address, &index);
	if (!site && __atomic_load_n(&site_count, __ATOMIC_RELAXED) < MAX_SITES)
		site = add(construct, (uintptr_t)return_address);
	return site ? site : &unplaced[construct];
}
