/* Looking at the callers of this thread. Each call takes microseconds. */
#ifndef OPENMP_FRAMES_H
#define OPENMP_FRAMES_H

#include <stddef.h>
#include <stdint.h>

/* Innermost first. Returns their number. */
size_t frames_return_addresses(const void **addresses, size_t capacity);

/* A register, by DWARF number, of the caller that waits at `return_address`. 0 if it is lost. */
uintptr_t frames_register(uintptr_t return_address, int number);

#endif
