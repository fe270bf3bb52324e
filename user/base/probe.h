/* The table of probes, for look-up by record type or by name. */
#ifndef BASE_PROBE_H
#define BASE_PROBE_H

#include <stdint.h>

#include "proftrace/probes.h"
#include "proftrace/shapes.h"

struct probe {
	const char *name;  /* NULL for a type that this version does not know */
	const char *shape; /* a letter per argument */
	uint8_t type;
	uint8_t cls;
	uint8_t arguments;
	uint8_t numbers; /* the arguments before the tail */
	uint8_t tail;	 /* a proftrace_tail */
};

extern const struct probe probe_table[256];
extern const char *const probe_class_names[PROFTRACE_CLASS_COUNT];

const struct probe *probe_find(const char *name);
/* The class's number, or -1. */
int probe_find_class(const char *name);

#endif
