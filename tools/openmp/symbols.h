/* Saying where in the program's source an address of this process is. */
#ifndef OPENMP_SYMBOLS_H
#define OPENMP_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The loaded segment that holds an address. */
struct segment {
	uintptr_t start, end;
	uintptr_t bias;	  /* added to the file's own addresses */
	const char *path; /* empty for the program itself */
};

bool symbols_find_segment(uintptr_t address, struct segment *segment);

/*
 * Loads libdw, if it is installed. Call it on the thread that starts the runtime: that one may hold
 * the loader's lock for the length of a parallel region, so workers must never ask for it.
 */
void symbols_init(void);

/*
 * "function (file.c:12)", or else "function+0x1f", or else "file+0x11f". It is most exact while the
 * call is on this thread's stack. Not thread-safe.
 */
void symbols_describe(uintptr_t return_address, char *out, size_t out_bytes);

#endif
