/*
 * Every probe, from our header, or with -DPLAIN_SDT as a plain sys/sdt.h point. With
 * -D_SDT_HAS_SEMAPHORES too, a plain point is skipped while its semaphore is down.
 */
#ifndef TRACING_TRANSPORT_H
#define TRACING_TRANSPORT_H

#ifndef PLAIN_SDT
#include "proftrace.h"
#else

#include <stdint.h>
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

#include "proftrace/probes.h"
#include "proftrace/shapes.h"

#ifdef _SDT_HAS_SEMAPHORES
#define PLAIN_SEMAPHORE(name)                                \
	volatile unsigned short proftrace_##name##_semaphore \
		__attribute__((weak, used, visibility("hidden"), section(".probes")));
#define PLAIN_IS_ON(name) proftrace_##name##_semaphore
#else
#define PLAIN_SEMAPHORE(name)
#define PLAIN_IS_ON(name) 1
#endif

#define PLAIN_POINT(...) STAP_PROBEV(proftrace, __VA_ARGS__)
#define PLAIN_AFTER_NAME(...) , ##__VA_ARGS__
#define PLAIN_DEFINE_PROBE(name, parameters, arguments, count, tail, ...)             \
	PLAIN_SEMAPHORE(name)                                                         \
	static inline __attribute__((always_inline)) void proftrace_##name parameters \
	{                                                                             \
		if (PROFTRACE_TAIL_##tail != PROFTRACE_TAIL_NONE)                     \
			__asm__ __volatile__("" ::: "memory");                        \
		if (PLAIN_IS_ON(name))                                                \
			PLAIN_POINT(name PLAIN_AFTER_NAME arguments);                 \
	}
#define PLAIN_DEFINE(constant, type, name, cls, shape) \
	PROFTRACE_SHAPE_##shape(PLAIN_DEFINE_PROBE, name)

#ifdef __cplusplus
extern "C" {
#endif
PROFTRACE_PROBES(PLAIN_DEFINE)
#ifdef __cplusplus
}
#endif

#endif

#endif
