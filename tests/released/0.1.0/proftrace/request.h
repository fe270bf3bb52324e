/*
 * Profiling requests: a program asks for measurements of its own operations, and gets them back
 * from the probes of the same executable or shared library. No tracer is involved.
 * Include proftrace.h, not this file.
 */
#ifndef PROFTRACE_REQUEST_H
#define PROFTRACE_REQUEST_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

/* Requests whose callbacks have not started yet. */
#define PROFTRACE_MAX_REQUESTS 524288U
#define PROFTRACE_MAX_USER_BYTES 4096U
/* The waits or instance pairs that one response lists. Further ones are only counted. */
#define PROFTRACE_MAX_LISTED 65536U
#define PROFTRACE_FOREVER UINT64_MAX

enum proftrace_subject {
	PROFTRACE_TASK = 1,
	PROFTRACE_COPY,
	PROFTRACE_FILL,
	PROFTRACE_INSTANCE
};

/* Measurements, to be combined with |. Each is a member of the response. */
#define PROFTRACE_MEASURE_STATUS 0x01U
#define PROFTRACE_MEASURE_TIMELINE 0x02U	  /* tasks, copies and fills */
#define PROFTRACE_MEASURE_WAITS 0x04U		  /* tasks */
#define PROFTRACE_MEASURE_PROCESSOR 0x08U	  /* tasks */
#define PROFTRACE_MEASURE_MEMORY 0x10U		  /* copies and fills */
#define PROFTRACE_MEASURE_COPY 0x20U		  /* copies and fills */
#define PROFTRACE_MEASURE_INSTANCE_TIMELINE 0x40U /* instances */
#define PROFTRACE_MEASURE_INSTANCE_MEMORY 0x80U	  /* instances */
#define PROFTRACE_MEASURE_ALL 0xffU

enum proftrace_status {
	PROFTRACE_STATUS_UNKNOWN, /* not asked for */
	PROFTRACE_STATUS_COMPLETED,
	PROFTRACE_STATUS_CANCELLED,
	PROFTRACE_STATUS_POISONED, /* its own event or its precondition failed */
	PROFTRACE_STATUS_ABANDONED
};

struct proftrace_wait_interval {
	uint64_t event, begin_ns, end_ns;
};

struct proftrace_instance_pair {
	uint64_t src_instance, dst_instance, src_mem, dst_mem;
};

/* Times are on CLOCK_MONOTONIC, and 0 where no probe told of that moment. */
struct proftrace_response {
	uint64_t id;
	enum proftrace_subject subject;
	uint32_t requested;
	uint32_t present; /* those of `requested` that could be measured */
	enum proftrace_status status;
	const void *user_data; /* a copy, aligned as malloc aligns */
	size_t user_bytes;
	struct {
		uint64_t create_ns, ready_ns, start_ns, end_ns, complete_ns;
	} timeline;
	struct {
		uint64_t count, total_ns;
		size_t listed;
		const struct proftrace_wait_interval *list;
	} waits;
	struct {
		uint64_t proc;
		uint32_t kind; /* the task's */
	} processor;
	struct {
		uint64_t src_mem, dst_mem, size_bytes;
	} memory;
	struct {
		uint64_t size_bytes, count;
		size_t listed;
		const struct proftrace_instance_pair *list;
	} copy;
	struct {
		uint64_t create_ns, ready_ns, destroy_ns;
	} instance_timeline;
	struct {
		uint64_t mem, size_bytes;
	} instance_memory;
};

/* The response, and all that it points to, lasts until the callback returns. */
typedef void (*proftrace_callback)(const struct proftrace_response *response);

/*
 * Call it before the operation's first probe. After 0, exactly one response comes. After -EINVAL,
 * -E2BIG (user data), -EAGAIN (too many requests), -ENOMEM or -ENOSYS (no probes), none does.
 */
PROFTRACE_API int proftrace_request(enum proftrace_subject subject, uint64_t id,
				    uint32_t measurements, proftrace_callback callback,
				    const void *user_data, size_t user_bytes);
/* Runs the callbacks of the responses that are queued, on this thread. Returns their number. */
PROFTRACE_API size_t proftrace_poll_responses(void);
/* The same, once there is one. Returns 0 after the time-out, or if no request is outstanding. */
PROFTRACE_API size_t proftrace_wait_responses(uint64_t timeout_ns);
/* Requests whose callbacks have not started yet. */
PROFTRACE_API size_t proftrace_outstanding_requests(void);
/* Queues a response now for each request that has none, with what is known so far. */
PROFTRACE_API void proftrace_abandon_requests(void);

#ifdef PROFTRACE_DISABLE

PROFTRACE_API int proftrace_request(enum proftrace_subject subject, uint64_t id,
				    uint32_t measurements, proftrace_callback callback,
				    const void *user_data, size_t user_bytes)
{
	(void)subject, (void)id, (void)measurements;
	(void)callback, (void)user_data, (void)user_bytes;
	return -ENOSYS;
}

PROFTRACE_API size_t proftrace_poll_responses(void)
{
	return 0;
}

PROFTRACE_API size_t proftrace_wait_responses(uint64_t timeout_ns)
{
	(void)timeout_ns;
	return 0;
}

PROFTRACE_API size_t proftrace_outstanding_requests(void)
{
	return 0;
}

PROFTRACE_API void proftrace_abandon_requests(void)
{
}

#else
#include "request_calls.h"
#endif

#endif
