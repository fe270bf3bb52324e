/*
 * The probes as plain sys/sdt.h points, for a program that takes none of our headers. Each event
 * then costs a trap into the kernel while it is traced, and nothing otherwise.
 */
#ifndef PLAIN_SDT_H
#define PLAIN_SDT_H

#define SDT_USE_VARIADIC
#include <sys/sdt.h>

/* sys/sdt.h does not tell the compiler that a probe reads what a pointer points to. */
#define PLAIN_PROBE_READING(pointer, ...)                             \
	do {                                                          \
		__asm__ __volatile__("" : : "r"(pointer) : "memory"); \
		STAP_PROBEV(proftrace, __VA_ARGS__);                  \
		__asm__ __volatile__("" : : "r"(pointer) : "memory"); \
	} while (0)

#define proftrace_task_kind(kind, name) \
	PLAIN_PROBE_READING(name, task_kind, kind, (const char *)(name))
#define proftrace_processor(...) STAP_PROBEV(proftrace, processor, __VA_ARGS__)
#define proftrace_memory(...) STAP_PROBEV(proftrace, memory, __VA_ARGS__)
#define proftrace_task_begin(...) STAP_PROBEV(proftrace, task_begin, __VA_ARGS__)
#define proftrace_task_end(...) STAP_PROBEV(proftrace, task_end, __VA_ARGS__)
#define proftrace_wait_begin(...) STAP_PROBEV(proftrace, wait_begin, __VA_ARGS__)
#define proftrace_wait_end(...) STAP_PROBEV(proftrace, wait_end, __VA_ARGS__)
#define proftrace_task_create(...) STAP_PROBEV(proftrace, task_create, __VA_ARGS__)
#define proftrace_task_ready(...) STAP_PROBEV(proftrace, task_ready, __VA_ARGS__)
#define proftrace_event_merge(result, events, count) \
	PLAIN_PROBE_READING(events, event_merge, result, events, count)
#define proftrace_make_valid(...) STAP_PROBEV(proftrace, make_valid, __VA_ARGS__)
#define proftrace_fetch_metadata(...) STAP_PROBEV(proftrace, fetch_metadata, __VA_ARGS__)
#define proftrace_effect_done(...) STAP_PROBEV(proftrace, effect_done, __VA_ARGS__)
#define proftrace_instance_create(...) STAP_PROBEV(proftrace, instance_create, __VA_ARGS__)
#define proftrace_instance_destroy(...) STAP_PROBEV(proftrace, instance_destroy, __VA_ARGS__)
#define proftrace_range_begin(name) PLAIN_PROBE_READING(name, range_begin, (const char *)(name))
#define proftrace_range_end() STAP_PROBE(proftrace, range_end)

#endif
