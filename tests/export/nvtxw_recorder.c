/*
 * A stand-in for NVIDIA's NVTXW backend, built once for each -DINTERFACE=2024 or 2026. Its report
 * is one line of tab-separated text for each call. It knows a payload only by the schema that was
 * registered for it, and fails a call that breaks the interface's rules, or that $RECORDER_FAIL
 * names. It shares no declaration with proftrace: structs are read as arrays of 64-bit words.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DOMAINS 64
#define MAX_SCHEMAS 4
#define MAX_ENTRIES 8
#define OK 0
#define FAILED 1
#define INVALID 2

typedef union {
	uint64_t number;
	const char *text;
	const void *pointer;
} word;

struct schema {
	uint64_t id, bytes, entry_count;
	bool referenced;
	struct {
		uint64_t flags, type, offset;
	} entries[MAX_ENTRIES];
};

/* It is also the handle of its one stream. */
struct domain {
	char name[256], stream[256];
	struct schema schemas[MAX_SCHEMAS];
	size_t schema_count;
	bool open;
};

struct event {
	uint64_t begin, end;
	uint32_t colour;
	const char *message;
};

static struct domain domains[MAX_DOMAINS];
static size_t domain_count;
static FILE *report;

static bool told_to_fail(const char *call)
{
	const char *wanted = getenv("RECORDER_FAIL");

	return wanted && !strcmp(wanted, call);
}

static int32_t copy_report(const char *path)
{
	FILE *source = fopen(path, "r");

	if (!source)
		return FAILED;
	for (int byte; (byte = fgetc(source)) != EOF;)
		fputc(byte, report);
	return fclose(source) ? FAILED : OK;
}

static int32_t begin_session(const word *settings, void **session)
{
	char path[4200];

	if (settings[0].number != 24 || report || told_to_fail("begin"))
		return INVALID;
	snprintf(path, sizeof(path), "%s.nsys-rep", settings[1].text);
	*session = report = fopen(told_to_fail("file") ? "/dev/null" : path, "w");
	if (!report)
		return FAILED;
	if (!settings[2].text)
		return OK;
	return strncmp(settings[2].text, "ReportMerge=", 12) ? INVALID :
							       copy_report(settings[2].text + 12);
}

static int32_t end_session(void *session)
{
	bool failed = told_to_fail("end");

	if (session != report)
		return INVALID;
	for (size_t i = 0; i < domain_count; i++)
		failed |= domains[i].open;
	fprintf(report, "end\t%d\n", INTERFACE);
	failed |= fclose(report) != 0;
	report = NULL;
	return failed ? FAILED : OK;
}

static struct domain *new_domain(const char *name)
{
	if (domain_count == MAX_DOMAINS)
		return NULL;
	snprintf(domains[domain_count].name, sizeof(domains->name), "%s", name);
	return &domains[domain_count++];
}

static int32_t open_stream(void *session, struct domain *domain, const char *name, void **stream)
{
	if (session != report || !domain || told_to_fail("open"))
		return INVALID;
	for (size_t i = 0; i < domain_count; i++)
		if (!strcmp(domains[i].stream, name))
			return INVALID;
	snprintf(domain->stream, sizeof(domain->stream), "%s", name);
	fprintf(report, "stream\t%s\n", domain->name);
	domain->open = true;
	*stream = domain;
	return OK;
}

static int32_t close_stream(struct domain *domain)
{
	bool was_open = domain->open;

	domain->open = false;
	return was_open ? OK : INVALID;
}

static const struct schema *find_schema(const struct domain *domain, uint64_t id)
{
	for (size_t i = 0; i < domain->schema_count; i++)
		if (domain->schemas[i].id == id)
			return &domain->schemas[i];
	return NULL;
}

/* The words: mask, name, type, flags, entries, their count, size, alignment, id. */
static int32_t add_schema(struct domain *domain, const word *given)
{
	const uint64_t needed = 1 << 2 | 1 << 4 | 1 << 5 | 1 << 8;
	uint64_t mask = given[0].number;
	struct schema schema = { .id = given[8].number,
				 .bytes = mask & 1 << 6 ? given[6].number : 0,
				 .entry_count = given[5].number,
				 .referenced = mask & 1 << 3 && given[3].number & 1 << 2 };

	if ((mask & needed) != needed || schema.id < 1 << 24 || schema.id >> 32 ||
	    find_schema(domain, schema.id) || domain->schema_count == MAX_SCHEMAS ||
	    schema.entry_count > MAX_ENTRIES || given[2].number != (schema.bytes ? 1 : 2) ||
	    told_to_fail("schema"))
		return INVALID;
	for (size_t i = 0; i < schema.entry_count; i++) {
		const word *entry = (const word *)given[4].pointer + 8 * i;

		schema.entries[i].flags = entry[0].number;
		schema.entries[i].type = entry[1].number;
		schema.entries[i].offset = entry[5].number;
	}
	domain->schemas[domain->schema_count++] = schema;
	return OK;
}

/* A pointer is only good if an earlier, referenced payload is what it points to. */
static bool decode(const struct schema *schema, const char *data, const char **referenced,
		   struct event *event)
{
	for (size_t i = 0; i < schema->entry_count; i++) {
		const char *field = data + schema->entries[i].offset;
		uint64_t flags = schema->entries[i].flags;
		uint64_t type = schema->entries[i].type;

		if (type == 75 && flags == (1 << 10 | 2 << 4) && schema->referenced)
			*referenced = field;
		else if (type == 75 && flags == (1 << 10 | 1 << 1))
			memcpy(&event->message, field, sizeof(event->message));
		else if (type == 18 && flags == (2 << 10 | 1 << 12))
			memcpy(&event->begin, field, sizeof(event->begin));
		else if (type == 18 && flags == (2 << 10 | 2 << 12))
			memcpy(&event->end, field, sizeof(event->end));
		else if (type == 69 && !flags)
			memcpy(&event->colour, field, sizeof(event->colour));
		else
			return false;
	}
	return !event->message || event->message == *referenced;
}

static int32_t write_event(struct domain *domain, const word *payloads, size_t count)
{
	const char *referenced = NULL;
	struct event event = { 0 };

	for (const word *payload = payloads; payload < payloads + 3 * count; payload += 3) {
		const struct schema *schema = find_schema(domain, payload[0].number);

		if (!schema || payload[1].number != (schema->bytes ? schema->bytes : SIZE_MAX) ||
		    !decode(schema, payload[2].text, &referenced, &event))
			return INVALID;
	}
	if (!domain->open || !event.message || told_to_fail("write"))
		return INVALID;
	fprintf(report, "range\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%08" PRIx32 "\n", domain->name,
		event.message, event.begin, event.end, event.colour);
	return OK;
}

static int32_t give_table(int32_t version, const void *table, const void **out)
{
	*out = table;
	return version == 2 && !told_to_fail("version") ? OK : INVALID;
}

#if INTERFACE == 2024

static int32_t begin_session_2024(void **session, const word *settings)
{
	return begin_session(settings, session);
}

static int32_t open_stream_2024(void **stream, void *session, const word *settings)
{
	if (settings[0].number != 48)
		return INVALID;
	return open_stream(session, new_domain(settings[2].text), settings[1].text, stream);
}

static int32_t get_interface(int32_t version, const void **out)
{
	static const word table[9] = {
		[0].number = sizeof(table), [1].pointer = begin_session_2024,
		[2].pointer = end_session,  [3].pointer = open_stream_2024,
		[4].pointer = close_stream, [6].pointer = add_schema,
		[8].pointer = write_event,
	};

	return give_table(version, table, out);
}

int32_t nvtxwLoadImplementation(const char *config, const void **function)
{
	(void)config;
	*function = get_interface;
	return OK;
}

void nvtxwUnloadImplementation(void)
{
	puts("unloaded");
}

#else

static int32_t add_domain(void *session, const word *settings, void **domain)
{
	*domain = new_domain(settings[1].text);
	return session == report && settings[0].number == 16 && *domain ? OK : INVALID;
}

static int32_t add_schema_2026(struct domain *domain, const word *given, uint64_t *id)
{
	*id = given[8].number;
	return add_schema(domain, given);
}

/* The words: size, name, domain, scope, clock (12 is CLOCK_REALTIME). */
static int32_t open_stream_2026(void *session, const word *settings, void **stream)
{
	if (settings[0].number != 56 || settings[3].number || settings[4].number != 12)
		return INVALID;
	return open_stream(session, (struct domain *)settings[2].pointer, settings[1].text, stream);
}

int32_t nvtxwGetInterface(int32_t version, const void **out)
{
	static const word table[64] = {
		[0].pointer = begin_session,	 [1].pointer = end_session,
		[2].pointer = add_domain,	 [7].pointer = add_schema_2026,
		[11].pointer = open_stream_2026, [12].pointer = close_stream,
		[13].pointer = write_event,
	};

	return give_table(version, table, out);
}

void nvtxwFinalize(void)
{
	puts("unloaded");
}

#endif
