/* The two task probes as LTTng-UST tracepoints with the same fields. LTTng includes it many times.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER proftrace_bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_EVENTS_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(proftrace_bench, task_begin,
	LTTNG_UST_TP_ARGS(uint64_t, task, uint32_t, kind, uint64_t, proc),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint64_t, task, task)
			    lttng_ust_field_integer(uint32_t, kind, kind)
			    lttng_ust_field_integer(uint64_t, proc, proc)))

LTTNG_UST_TRACEPOINT_EVENT(proftrace_bench, task_end,
	LTTNG_UST_TP_ARGS(uint64_t, task),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint64_t, task, task)))
/* clang-format on */

#define proftrace_task_begin(...) lttng_ust_tracepoint(proftrace_bench, task_begin, __VA_ARGS__)
#define proftrace_task_end(...) lttng_ust_tracepoint(proftrace_bench, task_end, __VA_ARGS__)

#endif

#include <lttng/tracepoint-event.h>
