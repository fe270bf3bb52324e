/* The colours and words that every exporter uses for an item. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/text.h"
#include "export/timeline.h"

/* Light enough for dark text, and without the red of the critical path and of loss. */
static const uint32_t palette[] = {
	0x6ea8e8, 0xf2b04e, 0x6fc493, 0xb497e8, 0x5cc6cf, 0xe3d05a, 0xe79ac8, 0xa9c75e,
	0xc9a27e, 0x8f9ff0, 0xf5c9a0, 0x9fdcc0, 0xa9cdf2, 0xd7b8ec, 0xc4b454, 0x7fb0a8,
};

static const struct {
	const char *name;   /* NULL for the profile's types */
	const char *suffix; /* in a title */
	uint32_t rgb;	    /* 0 for that of the item's name */
} types[TIMELINE_TYPE_COUNT] = {
	[PROFILE_IMPLICIT] = { .rgb = 0xc3ccd6 },
	[PROFILE_PREEMPTED] = { .suffix = " (took the CPU)", .rgb = 0xf08a5d },
	[PROFILE_BLOCKED] = { .rgb = 0x9c8f86 },
	[TIMELINE_WAIT] = { "wait", " (waiting)", 0xa3adba },
	[TIMELINE_INSTANCE] = { "instance", NULL, 0xc5c2e0 },
	[TIMELINE_LOSS] = { "loss", NULL, 0xf0726a },
	[TIMELINE_STEP] = { "critical", NULL, 0 },
	[TIMELINE_QUEUED] = { "queued", " (queued)", 0xb4bcc8 },
	[TIMELINE_UNKNOWN] = { "unknown", " (unknown delay)", 0xe4dccb },
};

const char *timeline_type_name(unsigned int type)
{
	return types[type].name ? types[type].name : profile_type_name(type);
}

const char *timeline_type_suffix(unsigned int type)
{
	return types[type].suffix ? types[type].suffix : "";
}

uint32_t timeline_type_colour(unsigned int type)
{
	return types[type].rgb;
}

uint32_t timeline_colour(const struct timeline *timeline, const struct timeline_item *item)
{
	return types[item->type].rgb ? types[item->type].rgb :
				       timeline->names.items[item->name].rgb;
}

struct weight {
	uint64_t ns;
	uint32_t name;
};

static int compare_weights(const void *left, const void *right)
{
	const struct weight *a = left;
	const struct weight *b = right;

	return a->ns != b->ns ? compare_u64(b->ns, a->ns) : compare_u64(a->name, b->name);
}

/* By rank and not by a hash, so that the names that fill the picture never share a colour. */
int timeline_choose_colours(struct timeline *timeline)
{
	struct weight *weights = calloc(timeline->names.count, sizeof(*weights));

	if (!weights)
		return -ENOMEM;
	for (size_t i = 0; i < timeline->names.count; i++)
		weights[i].name = i;
	for (size_t i = 0; i < timeline->items.count; i++) {
		const struct timeline_item *item = &timeline->items.items[i];

		if (item->type == TIMELINE_WAIT && item->owner != TIMELINE_NONE &&
		    !types[timeline->items.items[item->owner].type].rgb)
			weights[item->name].ns -= item->stop - item->start;
		else if (item->type < PROFILE_TYPE_COUNT && !types[item->type].rgb)
			weights[item->name].ns += item->stop - item->start + 1;
	}
	qsort(weights, timeline->names.count, sizeof(*weights), compare_weights);
	for (size_t i = 0; i < timeline->names.count; i++)
		timeline->names.items[weights[i].name].rgb = palette[i % ARRAY_SIZE(palette)];
	free(weights);
	return 0;
}

const char *timeline_caveat(const struct timeline_item *item)
{
	if (item->marks & TIMELINE_INVENTED)
		return "not measured";
	return item->marks & (TIMELINE_CLIPPED_START | TIMELINE_CLIPPED_STOP) ? "clipped" : NULL;
}

struct timeline_text timeline_title(const struct timeline *timeline,
				    const struct timeline_item *item)
{
	const char *caveat = timeline_caveat(item);
	struct timeline_text title;
	char name[sizeof(title.text) - 64];

	text_for_terminal(name, sizeof(name), timeline->names.items[item->name].text);
	snprintf(title.text, sizeof(title.text), "%s%s%s%s%s", name,
		 timeline_type_suffix(item->type), caveat ? " [" : "", caveat ? caveat : "",
		 caveat ? "]" : "");
	return title;
}

struct timeline_text timeline_row_path(const struct timeline *timeline, uint32_t row)
{
	const struct timeline_group *group =
		&timeline->groups.items[timeline->rows.items[row].group];
	struct timeline_text path;
	char name[sizeof(timeline->rows.items[row].name)];

	memcpy(name, timeline->rows.items[row].name, sizeof(name));
	/* As in "I/O 1", where it would add a level. */
	for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
		*slash = '-';
	snprintf(path.text, sizeof(path.text), "%s/%s/%s", group->node, group->name, name);
	return path;
}
