/* What people are shown for the kinds of processors and memories, which probes and logs share. */
#ifndef BASE_KINDS_H
#define BASE_KINDS_H

#include <stdint.h>

/* An unknown kind is "Processor" or "Memory". */
const char *kinds_processor_name(uint64_t kind);
const char *kinds_memory_name(uint64_t kind);

#endif
