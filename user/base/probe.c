#include "base/probe.h"

#include <string.h>
#include <strings.h>

#define DESCRIBE(type, name, cls, shape, parameters, arguments, count, tail, ...) \
	[type] = { name,                                                          \
		   shape,                                                         \
		   type,                                                          \
		   cls,                                                           \
		   count,                                                         \
		   PROFTRACE_NUMBERS(count, tail),                                \
		   PROFTRACE_TAIL_##tail },
#define PROBE(constant, type, name, cls, shape) \
	PROFTRACE_SHAPE_##shape(DESCRIBE, type, #name, PROFTRACE_CLASS_##cls, #shape)
const struct probe probe_table[256] = { PROFTRACE_PROBES(PROBE) };

#define CLASS_NAME(constant, name) #name,
const char *const probe_class_names[PROFTRACE_CLASS_COUNT] = { PROFTRACE_CLASSES(CLASS_NAME) };

const struct probe *probe_find(const char *name)
{
	for (int type = 0; type < PROFTRACE_PROBE_LIMIT; type++)
		if (probe_table[type].name && !strcmp(probe_table[type].name, name))
			return &probe_table[type];
	return NULL;
}

int probe_find_class(const char *name)
{
	for (int cls = 0; cls < PROFTRACE_CLASS_COUNT; cls++)
		if (!strcasecmp(probe_class_names[cls], name))
			return cls;
	return -1;
}
