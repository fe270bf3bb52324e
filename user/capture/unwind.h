/* Unwinding a copy of a stack with its files' call frame information, so no frame pointers. */
#ifndef CAPTURE_UNWIND_H
#define CAPTURE_UNWIND_H

#include <elfutils/libdwfl.h>

#include "capture/modules.h"

#define UNWIND_MAX_TEXT_BYTES 4000

/* For one process. All zero is empty. */
struct unwinder {
	module_list modules;
	Dwfl *dwfl;
	struct idmap frames; /* from an address to its lines */
	const struct stack_copy *copy;
	size_t copy_bytes;
	char text[UNWIND_MAX_TEXT_BYTES];
};

/* Takes over the process's new modules. */
void unwinder_update(struct unwinder *unwinder, struct modules *modules, uint64_t process);
/* A line for each frame, innermost first. Valid until the next call. */
const char *unwinder_describe(struct unwinder *unwinder, const struct stack_copy *copy,
			      size_t bytes);
/* Forgets the modules that were found before an exec at this time. */
void unwinder_exec(struct unwinder *unwinder, uint64_t time_ns);
void unwinder_free(struct unwinder *unwinder);

#endif
