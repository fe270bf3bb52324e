/* The libraries that put probes into an unchanged program, and preloading them. */
#ifndef ATTACH_ADAPTER_H
#define ATTACH_ADAPTER_H

#include <stdbool.h>

#include "attach/command.h"

struct adapter {
	const char *name;
	const char *runtimes[4]; /* how the file names of its runtime's libraries start */
	const char *remedy;	 /* if it is not built */
};

/* Ends with a NULL name. */
extern const struct adapter adapters[];

/* Without being asked: the adapters of the runtimes that a command links. */
#define ADAPTERS_AUTOMATIC (~0U)

/* Sets the bit of the adapter with this name, or nothing for "none". */
bool adapter_choose(const char *name, unsigned int *chosen);
/* Finds libproftrace-NAME.so beside this program. If it is not there, `path` is where it is
 * expected. */
bool adapter_find(const char *name, char path[PATH_MAX]);

/* Whether one of these files can only be attached once it is loaded; see usdt_file. */
bool adapters_must_hold(const char *const *paths, size_t count);
/* Adds to LD_PRELOAD what a command made of these files needs. Reports a failure. */
int adapters_preload(unsigned int chosen, bool hold, const path_list *files);

#endif
