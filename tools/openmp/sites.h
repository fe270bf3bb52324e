/* The name and the task kind of each OpenMP construct in the program. */
#ifndef OPENMP_SITES_H
#define OPENMP_SITES_H

#include <stdbool.h>
#include <stdint.h>

/* Those before FIRST_RANGE are kinds of task. */
enum construct {
	CONSTRUCT_SERIAL,
	CONSTRUCT_PARALLEL,
	CONSTRUCT_TEAMS,
	CONSTRUCT_TASK,
	CONSTRUCT_TASKLOOP,
	CONSTRUCT_LOOP,
	CONSTRUCT_FIRST_RANGE = CONSTRUCT_LOOP,
	CONSTRUCT_SECTIONS,
	CONSTRUCT_TASKWAIT,
	CONSTRUCT_TASKGROUP,
	CONSTRUCT_BARRIER,
	CONSTRUCT_COUNT
};

struct site {
	uintptr_t address;
	enum construct construct;
	uint32_t kind;
	const char *name;
};

/* `runtime` is any address in the OpenMP runtime's code. */
void sites_init(uintptr_t runtime);

/* Never NULL. It takes no lock, but for a site's first use. Sites last as long as the process. */
const struct site *site_at(enum construct construct, const void *return_address);

/* For some constructs the runtime reports no address, or one of its own. */
bool sites_in_program(const void *return_address);
/* Finds the program's call into the runtime by unwinding, which takes microseconds. Or NULL. */
const void *sites_find_caller(void);

#endif
