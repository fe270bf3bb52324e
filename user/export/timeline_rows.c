/* Puts a profile's rows and memories in order, and in groups. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"
#include "export/timeline.h"
#include "log/ids.h"

/* These follow the values of enum log_proc_kind. */
enum {
	DEVICES = LOG_PROC_KIND_COUNT,
	CHANNELS,
	EFFECTS,
	MEMORIES,
	SORT_COUNT
};

static const struct {
	const char *name;
	unsigned int rank; /* its place among a node's groups */
	bool processors;
} sorts[SORT_COUNT] = {
	[LOG_PROC_CPU] = { "CPUs", 0, true },
	[LOG_PROC_GPU] = { "GPUs", 1, true },
	[DEVICES] = { "GPU devices", 2, true },
	[LOG_PROC_OPENMP] = { "OpenMP processors", 3, true },
	[LOG_PROC_PYTHON] = { "Python processors", 4, true },
	[LOG_PROC_GROUP] = { "Processor groups", 5, true },
	[LOG_PROC_SET] = { "Processor sets", 6, true },
	[LOG_PROC_UTILITY] = { "Utility processors", 7, true },
	[LOG_PROC_IO] = { "IO processors", 8, true },
	[LOG_PROC_EXTERNAL] = { "Threads", 9, true },
	[CHANNELS] = { "Channels", 10, false },
	[EFFECTS] = { "Effects", 11, false },
	[MEMORIES] = { "Memories", 12, false },
};

struct place {
	struct timeline_row row;
	uint32_t node_id, sort;
	uint32_t index; /* among the profile's rows, then memories */
};

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left;
	const struct place *b = right;
	int order = strverscmp(a->row.name, b->row.name);

	if (a->node_id != b->node_id)
		return compare_u64(a->node_id, b->node_id);
	if (a->sort != b->sort)
		return compare_u64(sorts[a->sort].rank, sorts[b->sort].rank);
	return order ? order : compare_u64(a->index, b->index);
}

/* The group says which node it is, so a channel's name keeps only the other node. */
static void set_name(struct place *place, const char *full_name)
{
	char *name = place->row.name;
	char own[24];
	int length = snprintf(own, sizeof(own), "node %" PRIu32 " ", place->node_id);

	text_for_terminal(name, sizeof(place->row.name), full_name);
	while ((name = strstr(name, own)))
		memmove(name, name + length, strlen(name + length) + 1);
}

static struct place place_of(const struct profile *profile, uint32_t index)
{
	static const uint32_t by_type[] = { [PROFILE_DEVICE] = DEVICES,
					    [PROFILE_CHANNEL] = CHANNELS,
					    [PROFILE_EFFECTS] = EFFECTS };
	struct place place = { .index = index };

	if (index < profile->rows.count) {
		const struct profile_row *row = &profile->rows.items[index];

		place.node_id = row->node_id;
		set_name(&place, row->name);
		place.sort = row->type == PROFILE_PROCESSOR ?
				     row->processor_kind % LOG_PROC_KIND_COUNT :
				     by_type[row->type];
	} else {
		const struct profile_memory *memory =
			&profile->memories.items[index - profile->rows.count];

		place.row = (struct timeline_row){ .capacity_bytes = memory->capacity_bytes,
						   .memory = true };
		place.node_id = memory->node_id;
		place.sort = MEMORIES;
		set_name(&place, memory->name);
	}
	return place;
}

static int add_group(struct timeline *timeline, const struct place *place)
{
	struct timeline_group group = { .name = sorts[place->sort].name,
					.processors = sorts[place->sort].processors,
					.threads = place->sort == LOG_PROC_EXTERNAL };

	snprintf(group.node, sizeof(group.node), "node %" PRIu32, place->node_id);
	return VEC_PUSH(&timeline->groups, group);
}

static int add_run_rows(struct timeline *timeline)
{
	static const struct timeline_row rows[] = {
		[TIMELINE_PATH_ROW].name = "Critical path", [TIMELINE_LOSS_ROW].name = "Lost events"
	};
	int err = VEC_PUSH(&timeline->groups,
			   (struct timeline_group){ .node = "run", .name = "Overview" });

	for (size_t i = 0; i < ARRAY_SIZE(rows) && !err; i++)
		err = VEC_PUSH(&timeline->rows, rows[i]);
	return err;
}

int timeline_add_rows(struct timeline *timeline, uint32_t *places)
{
	size_t count = timeline->profile->rows.count + timeline->profile->memories.count;
	struct place *sorted = calloc(count + 1, sizeof(*sorted));
	int err;

	if (!sorted)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		sorted[i] = place_of(timeline->profile, i);
	qsort(sorted, count, sizeof(*sorted), compare_places);
	err = add_run_rows(timeline);
	for (size_t i = 0; i < count && !err; i++) {
		struct place *place = &sorted[i];

		if (!i || place->node_id != place[-1].node_id || place->sort != place[-1].sort)
			err = add_group(timeline, place);
		place->row.group = timeline->groups.count - 1;
		places[place->index] = timeline->rows.count;
		if (!err)
			err = VEC_PUSH(&timeline->rows, place->row);
	}
	free(sorted);
	return err;
}
