/* Attaching a BPF program to sites in a file. Functions return a negative errno, unreported. */
#ifndef ATTACH_LINK_H
#define ATTACH_LINK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/vec.h"

#define UPROBE_TYPE_PATH "/sys/bus/event_source/devices/uprobe/type"

struct link_sites {
	const uint64_t *offsets, *semaphores, *cookies;
	size_t count;
};

/* Closing a link's descriptor detaches it, and so does the tracer's death. */
typedef VEC(int) link_list;

/* Returns the descriptor. PID 0 is every process. */
int link_create_multi(int program, const char *path, const struct link_sites *sites, pid_t pid);

/* Adds to `links`: one for all sites, or without `multi` one each, for every process. */
int links_attach(link_list *links, int program, bool multi, int file,
		 const struct link_sites *sites, pid_t pid);

/* Empties `from` into `to`. */
void links_move(link_list *to, link_list *from);
/* Closes them all, several at a time since each waits for the kernel, and empties the list. */
void links_close(link_list *links);

#endif
