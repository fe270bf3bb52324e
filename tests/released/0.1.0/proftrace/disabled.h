/* Every probe as an empty function, so that arguments are still type-checked. */
#ifndef PROFTRACE_DISABLED_H
#define PROFTRACE_DISABLED_H

#include "shapes.h"

#define PROFTRACE_DEFINE_EMPTY(name, parameters, arguments, count, tail, a, b, c, d, e) \
	PROFTRACE_API void proftrace_##name parameters                                  \
	{                                                                               \
		(void)(a), (void)(b), (void)(c), (void)(d), (void)(e);                  \
	}
#define PROFTRACE_DEFINE(constant, type, name, cls, shape) \
	PROFTRACE_SHAPE_##shape(PROFTRACE_DEFINE_EMPTY, name)
PROFTRACE_PROBES(PROFTRACE_DEFINE)

PROFTRACE_API int proftrace_enabled(enum proftrace_class measurement)
{
	(void)measurement;
	return 0;
}

#endif
