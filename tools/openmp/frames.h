/* Looking at the callers of this thread. Each call takes microseconds. */
#ifndef OPENMP_FRAMES_H
#define OPENMP_FRAMES_H

#include <stddef.h>
#include <stdint.h>

/* Innermost first. Returns their number. */
size_t frames_return_addresses(const void **addresses, size_t capacity);

#define FRAMES_REGISTERS 32

/* A caller that waits at `return_address`, with its registers by DWARF number. 0 is one lost. */
struct caller {
	uintptr_t return_address;
	uintptr_t registers[FRAMES_REGISTERS];
};

void frames_find_caller(uintptr_t return_address, struct caller *caller);

#endif
