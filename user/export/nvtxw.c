#include "export/nvtxw.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/diag.h"

#define NAME_SCHEMA_ID (NVTXW_FIRST_SCHEMA_ID + 1)
#define EVENT_SCHEMA_ID (NVTXW_FIRST_SCHEMA_ID + 2)
#define BASIC_MEMBERS (NVTXW_HAS_TYPE | NVTXW_HAS_ENTRIES | NVTXW_HAS_ENTRY_COUNT | NVTXW_HAS_ID)

struct range {
	uint64_t start, stop;
	const char *name;
	uint32_t argb;
};

/* The field names are those of Legion Prof's reports, so that the same queries work on both. */
static const struct nvtxw_entry name_entries[] = {
	{ .flags = NVTXW_MESSAGE | NVTXW_ZERO_TERMINATED, .type = NVTXW_STRING, .name = "name" },
};

static const struct nvtxw_entry range_entries[] = {
	{ .flags = NVTXW_TIMESTAMP | NVTXW_RANGE_BEGIN,
	  .type = NVTXW_UINT64,
	  .name = "time_start",
	  .offset = offsetof(struct range, start) },
	{ .flags = NVTXW_TIMESTAMP | NVTXW_RANGE_END,
	  .type = NVTXW_UINT64,
	  .name = "time_stop",
	  .offset = offsetof(struct range, stop) },
	{ .flags = NVTXW_MESSAGE | NVTXW_POINTER,
	  .type = NVTXW_STRING,
	  .name = "name",
	  .offset = offsetof(struct range, name) },
	{ .type = NVTXW_ARGB, .name = "color", .offset = offsetof(struct range, argb) },
};

/* A backend follows no pointer, so the name travels as a payload of its own. */
static const struct nvtxw_schema schemas[] = {
	{ .members = BASIC_MEMBERS | NVTXW_HAS_FLAGS,
	  .type = NVTXW_DYNAMIC,
	  .flags = NVTXW_REFERENCED,
	  .entries = name_entries,
	  .entry_count = ARRAY_SIZE(name_entries),
	  .id = NAME_SCHEMA_ID },
	{ .members = BASIC_MEMBERS | NVTXW_HAS_NAME | NVTXW_HAS_BYTES,
	  .name = "proftrace event",
	  .type = NVTXW_STATIC,
	  .entries = range_entries,
	  .entry_count = ARRAY_SIZE(range_entries),
	  .bytes = sizeof(struct range),
	  .id = EVENT_SCHEMA_ID },
};

int nvtxw_check_merge(const char *merge)
{
	size_t length = strlen(merge);

	/* The backend's configuration is split at these, and trimmed. */
	if (strpbrk(merge, "|\r\n") ||
	    (length && (strchr(" \t\v", merge[0]) || strchr(" \t\v", merge[length - 1]))))
		return DIAG_FAIL(
			EINVAL,
			"the NVTXW backend cannot take '%s', which has a '|', a line break "
			"or a space at one end; rename the report",
			merge);
	if (access(merge, R_OK))
		return DIAG_FAIL(errno, "cannot read %s: %s; --merge needs a report from `nsys`",
				 merge, strerror(errno));
	return 0;
}

static int write_item(const struct timeline *timeline, const struct timeline_item *item,
		      struct nvtxw_backend *backend, uint64_t zero_time_ns)
{
	const struct timeline_text title = timeline_title(timeline, item);
	const struct range range = { zero_time_ns + item->start, zero_time_ns + item->stop,
				     title.text, 0xff000000 | timeline_colour(timeline, item) };
	const struct nvtxw_payload payloads[] = { { NAME_SCHEMA_ID, SIZE_MAX, title.text },
						  { EVENT_SCHEMA_ID, sizeof(range), &range } };

	timeline_report_progress(timeline, item - timeline->items.items);
	return nvtxw_backend_write(backend, payloads, ARRAY_SIZE(payloads));
}

static int write_row(const struct timeline *timeline, uint32_t index, struct nvtxw_backend *backend,
		     uint64_t zero_time_ns)
{
	const struct timeline_row *row = &timeline->rows.items[index];
	const struct timeline_text path = timeline_row_path(timeline, index);
	char domain[sizeof(path.text) + 32];
	char name[sizeof(path.text) + 32];
	int err;
	int close_err;

	snprintf(domain, sizeof(domain), "proftrace/%s", path.text);
	/* No two streams may have the same name, and nothing promises that of rows. */
	snprintf(name, sizeof(name), "proftrace %u %s", index, path.text);
	err = nvtxw_backend_open_stream(backend, name, domain, schemas, ARRAY_SIZE(schemas));
	for (uint32_t i = row->first; i < row->first + row->count && !err; i++)
		err = write_item(timeline, &timeline->items.items[i], backend, zero_time_ns);
	close_err = nvtxw_backend_close_stream(backend);
	return err ? err : close_err;
}

int nvtxw_write(const struct timeline *timeline, struct nvtxw_backend *backend,
		const struct nvtxw_options *options)
{
	char name[PATH_MAX];
	char config[PATH_MAX + 16];
	int err;
	int end_err;

	/* The backend appends the extension. */
	snprintf(name, sizeof(name), "%.*s", (int)(strlen(options->path) - strlen(NVTXW_EXTENSION)),
		 options->path);
	snprintf(config, sizeof(config), "ReportMerge=%s", options->merge ? options->merge : "");
	err = nvtxw_backend_begin(backend, name, options->merge ? config : NULL);
	for (uint32_t i = 0; i < timeline->rows.count && !err; i++)
		if (timeline->rows.items[i].count)
			err = write_row(timeline, i, backend, options->zero_time_ns);
	end_err = nvtxw_backend_end(backend);
	return err ? err : end_err;
}
