/*
 * The code that traced processes have mapped, for naming stack frames. The control thread adds it,
 * and the order thread takes it. Each file is held open, so that it outlives the process.
 */
#ifndef CAPTURE_MODULES_H
#define CAPTURE_MODULES_H

#include <pthread.h>
#include <stdbool.h>

#include "attach/target.h"

struct module {
	uint64_t process;
	uint64_t start, end;
	uint64_t found_ns;
	int fd;
	char name[64];
};

typedef VEC(struct module) module_list;

struct modules {
	pthread_mutex_t lock;
	module_list list;
};

void modules_add(struct modules *modules, const struct target_code *code);
/* Moves those of a process to `taken`. Returns whether there were any. */
bool modules_take(struct modules *modules, uint64_t process, module_list *taken);
void module_list_free(module_list *list);

#endif
