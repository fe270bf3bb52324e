#include "capture/modules.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

/* A module that cannot be kept only leaves its frames without names, which shows. */
static void keep(module_list *list, const struct module *module)
{
	if (module->fd >= 0 && VEC_PUSH(list, *module))
		close(module->fd);
}

void modules_add(struct modules *modules, const struct target_code *code)
{
	struct module module = { code->key,
				 code->start,
				 code->end,
				 clock_ns(CLOCK_MONOTONIC),
				 fcntl(code->fd, F_DUPFD_CLOEXEC, 3),
				 "" };

	snprintf(module.name, sizeof(module.name), "%s", basename(code->path));
	pthread_mutex_lock(&modules->lock);
	keep(&modules->list, &module);
	pthread_mutex_unlock(&modules->lock);
}

bool modules_take(struct modules *modules, uint64_t process, module_list *taken)
{
	size_t before = taken->count;
	size_t kept = 0;

	pthread_mutex_lock(&modules->lock);
	for (size_t i = 0; i < modules->list.count; i++) {
		if (modules->list.items[i].process == process)
			keep(taken, &modules->list.items[i]);
		else
			modules->list.items[kept++] = modules->list.items[i];
	}
	modules->list.count = kept;
	pthread_mutex_unlock(&modules->lock);
	return taken->count > before;
}

void module_list_free(module_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		close(list->items[i].fd);
	VEC_FREE(list);
}
