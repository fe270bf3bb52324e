/*
 * A profile as something to draw: intervals on rows, links between them, and counters. Every
 * exporter reads this and nothing else, so they all show the same run.
 */
#ifndef EXPORT_TIMELINE_H
#define EXPORT_TIMELINE_H

#include "analysis/profile.h"
#include "base/progress.h"

#define TIMELINE_NONE UINT32_MAX
/* How many of the things that one item waits for are kept as links. */
#define TIMELINE_MAX_INPUTS 16

/* These follow the values of enum profile_type. */
enum timeline_type {
	TIMELINE_WAIT = PROFILE_TYPE_COUNT,
	TIMELINE_INSTANCE,
	TIMELINE_LOSS,
	/* Steps of the critical path. */
	TIMELINE_STEP,
	TIMELINE_QUEUED,
	TIMELINE_UNKNOWN,
	TIMELINE_TYPE_COUNT
};

enum timeline_mark {
	TIMELINE_CLIPPED_START = PROFILE_CLIPPED_START,
	TIMELINE_CLIPPED_STOP = PROFILE_CLIPPED_STOP,
	TIMELINE_INVENTED = PROFILE_INVENTED,
	TIMELINE_CRITICAL = 1 << 3,
	TIMELINE_MORE_INPUTS = 1 << 4, /* it waited for more than its links show */
	TIMELINE_SUMMARY = 1 << 5,     /* it stands for several short items */
	TIMELINE_DROPPED = 1 << 6,     /* gone after the next timeline_tidy() */
};

struct timeline_item {
	uint64_t start, stop;
	uint64_t create, ready; /* never clipped; a wait is ready when its event fires */
	uint64_t id;		/* the finish event or instance id, or 0; a summary's count */
	uint64_t amount;	/* bytes; the time that a summary's items took */
	uint32_t name, detail;	/* indices into `names`; `detail` may be TIMELINE_NONE */
	uint32_t row;
	uint32_t owner; /* the item that a wait, call or step is part of, or TIMELINE_NONE */
	uint32_t serial;
	uint8_t type, marks;
};

enum timeline_link_type {
	TIMELINE_CREATED,
	TIMELINE_DECIDED, /* the input that came last */
	TIMELINE_AWAITED,
};

struct timeline_link {
	uint32_t from, to;
	uint32_t type;
};

struct timeline_name {
	const char *text;
	uint32_t rgb;
};

/* Rows of one sort on one node, or those about the whole run. */
struct timeline_group {
	char node[24]; /* "node 3", or "run" */
	const char *name;
	bool processors;
	bool threads; /* of these, only those that ran a task count as processors */
};

struct timeline_row {
	char name[128]; /* without its own node */
	uint64_t capacity_bytes;
	uint32_t group;
	uint32_t first, count; /* its items */
	bool memory;
};

struct timeline_point {
	uint64_t time;
	int64_t value; /* from then on */
};

/* The busy processors of a group, or the bytes in a memory. */
struct timeline_counter {
	uint32_t group;
	uint32_t row;	/* a memory's, or TIMELINE_NONE */
	uint64_t limit; /* how many processors or bytes there are; 0 if that is unknown */
	VEC(struct timeline_point) points;
};

struct timeline {
	const struct profile *profile; /* owns the text */
	struct progress *progress;
	VEC(struct timeline_group) groups;
	VEC(struct timeline_row) rows;	 /* by group; some may be empty */
	VEC(struct timeline_item) items; /* by row, then start, outer ones first */
	VEC(struct timeline_link) links; /* by `to` */
	VEC(struct timeline_name) names;
	VEC(struct timeline_counter) counters;
	uint64_t start, stop;
	bool windowed;
	uint64_t summary_ns; /* items shorter than this were merged; 0 if none were */
};

/* Keeps what touches [from, to], clipped to it. Returns 0 or -ENOMEM; free it either way. */
int timeline_build(struct timeline *timeline, const struct profile *profile, uint64_t from,
		   uint64_t to, struct progress *progress);
void timeline_free(struct timeline *timeline);

/* For a writer to call as it comes to each item. */
static inline void timeline_report_progress(const struct timeline *timeline, uint32_t item)
{
	if (item % 8192 == 0)
		progress_show(timeline->progress, "writing", item / (double)timeline->items.count);
}

/* Merges neighbouring short items until about `max_items` are left. Returns 0 or -ENOMEM. */
int timeline_summarise(struct timeline *timeline, uint64_t max_items);

/* Removes dropped items, sorts the rest, and mends every index. Returns 0 or -ENOMEM. */
int timeline_tidy(struct timeline *timeline);
/* Parts of timeline_build(). */
int timeline_add_rows(struct timeline *timeline, uint32_t *places);
int timeline_add_counters(struct timeline *timeline);
int timeline_choose_colours(struct timeline *timeline);

/* The rows about the whole run come first. */
enum {
	TIMELINE_PATH_ROW,
	TIMELINE_LOSS_ROW
};

const char *timeline_type_name(unsigned int type);
/* What follows the name in a title, or "". */
const char *timeline_type_suffix(unsigned int type);
/* 0xRRGGBB, or 0 if items of this type have the colour of their name. */
uint32_t timeline_type_colour(unsigned int type);
/* "clipped", "not measured", or NULL for an item that is as it was measured. */
const char *timeline_caveat(const struct timeline_item *item);
uint32_t timeline_colour(const struct timeline *timeline, const struct timeline_item *item);

struct timeline_text {
	char text[1024];
};

/* The name with what a plain range cannot show otherwise, such as "solve (waiting)". */
struct timeline_text timeline_title(const struct timeline *timeline,
				    const struct timeline_item *item);
/* "node 0/CPUs/CPU 2". */
struct timeline_text timeline_row_path(const struct timeline *timeline, uint32_t row);

#endif
