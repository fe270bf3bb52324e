/*
 * Profiling requests for instances, fills and copies. The program fills an instance, copies ever
 * larger parts of it to another memory, and has one copy fail. It prints only what responses say.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proftrace.h"

#define INSTANCE_BYTES ((size_t)4 << 20)

enum {
	HOST = 1,
	STAGING
};

struct instance {
	char bytes[INSTANCE_BYTES];
};

static const char *const memory_names[] = { "none", "host", "staging" };
static const char *const status_names[] = {
	[PROFTRACE_STATUS_COMPLETED] = "completed",
	[PROFTRACE_STATUS_CANCELLED] = "cancelled",
	[PROFTRACE_STATUS_POISONED] = "poisoned",
	[PROFTRACE_STATUS_ABANDONED] = "abandoned",
};
static uint64_t last_id;

static void print_response(const struct proftrace_response *response)
{
	printf("%-12s %-9s", (const char *)response->user_data, status_names[response->status]);
	if (response->present & PROFTRACE_MEASURE_MEMORY)
		printf(" %7" PRIu64 " bytes from %s to %s", response->memory.size_bytes,
		       memory_names[response->memory.src_mem],
		       memory_names[response->memory.dst_mem]);
	if (response->present & PROFTRACE_MEASURE_TIMELINE)
		printf(", %.2f GB/s",
		       (double)response->copy.size_bytes /
			       (double)(response->timeline.end_ns - response->timeline.start_ns));
	if (response->present & PROFTRACE_MEASURE_INSTANCE_MEMORY)
		printf(" %7" PRIu64 " bytes in %s", response->instance_memory.size_bytes,
		       memory_names[response->instance_memory.mem]);
	if (response->present & PROFTRACE_MEASURE_INSTANCE_TIMELINE)
		printf(", lived %.2f ms", (double)(response->instance_timeline.destroy_ns -
						   response->instance_timeline.create_ns) /
						  1e6);
	putchar('\n');
}

static uint64_t ask(enum proftrace_subject subject, uint64_t id, const char *label)
{
	int err = proftrace_request(subject, id, PROFTRACE_MEASURE_ALL, print_response, label,
				    strlen(label) + 1);

	if (err)
		fprintf(stderr, "transfers: no measurements of %s: %s\n", label, strerror(-err));
	return id;
}

static void create(const struct instance *instance, uint64_t mem, const char *label)
{
	proftrace_instance_create(ask(PROFTRACE_INSTANCE, (uintptr_t)instance, label), mem,
				  sizeof(*instance));
}

static uint64_t fill(struct instance *to, char value)
{
	uint64_t id = ask(PROFTRACE_FILL, ++last_id, "fill");

	proftrace_fill_create(id, (uintptr_t)to, sizeof(*to), 0);
	proftrace_operation_begin(id);
	memset(to->bytes, value, sizeof(to->bytes));
	proftrace_operation_end(id);
	return id;
}

static uint64_t copy(struct instance *to, const struct instance *from, size_t bytes, uint64_t after)
{
	uint64_t id = ask(PROFTRACE_COPY, ++last_id, "copy");

	proftrace_copy_create(id, (uintptr_t)from, (uintptr_t)to, bytes, after);
	proftrace_operation_begin(id);
	memcpy(to->bytes, from->bytes, bytes);
	proftrace_operation_end(id);
	return id;
}

static void copy_after_failure(struct instance *to, const struct instance *from)
{
	uint64_t input_arrives = ++last_id;
	uint64_t id = ask(PROFTRACE_COPY, ++last_id, "late copy");

	proftrace_copy_create(id, (uintptr_t)from, (uintptr_t)to, sizeof(*to), input_arrives);
	proftrace_event_poison(input_arrives);
	proftrace_operation_cancel(id);
}

int main(void)
{
	static struct instance source;
	static struct instance target;
	uint64_t done;

	proftrace_memory(HOST, PROFTRACE_MEMORY_SYSTEM, 2 * INSTANCE_BYTES);
	proftrace_memory(STAGING, PROFTRACE_MEMORY_REGISTERED, INSTANCE_BYTES);
	create(&source, HOST, "source");
	create(&target, STAGING, "target");
	done = fill(&source, 42);
	for (size_t bytes = INSTANCE_BYTES / 256; bytes <= INSTANCE_BYTES; bytes *= 16)
		done = copy(&target, &source, bytes, done);
	copy_after_failure(&target, &source);
	proftrace_instance_destroy((uintptr_t)&source);
	proftrace_instance_destroy((uintptr_t)&target);
	proftrace_poll_responses();
	return memcmp(&source, &target, sizeof(source)) != 0;
}
