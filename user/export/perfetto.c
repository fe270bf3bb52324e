#include "export/perfetto.h"

#include <errno.h>

#include "base/common.h"
#include "base/diag.h"
#include "export/lanes.h"
#include "export/proto.h"

/* The field numbers and values that are used from Perfetto's perfetto_trace.proto. */
enum {
	TRACE_PACKET = 1,

	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
	SEQUENCE_STATE_CLEARED = 1,

	INTERNED_CATEGORIES = 1,
	INTERNED_EVENT_NAMES = 2,
	INTERNED_ANNOTATION_NAMES = 3,
	INTERNED_IID = 1,
	INTERNED_NAME = 2,

	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,
	TRACK_CHILD_ORDERING = 11,
	TRACK_SIBLING_RANK = 12,
	ORDERING_EXPLICIT = 3,
	COUNTER_UNIT = 3,
	UNIT_COUNT = 2,
	UNIT_BYTES = 3,

	EVENT_CATEGORY_IID = 3,
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_COUNTER_VALUE = 30,
	EVENT_FLOW = 47,
	EVENT_FLOW_END = 48,
	TYPE_BEGIN = 1,
	TYPE_END = 2,
	TYPE_INSTANT = 3,
	TYPE_COUNTER = 4,

	ANNOTATION_NAME_IID = 1,
	ANNOTATION_BOOL = 2,
	ANNOTATION_UINT = 3,
	ANNOTATION_STRING = 6,
	ANNOTATION_POINTER = 7,
};

enum annotation {
	CREATED = 1,
	READY,
	CREATOR,
	ID,
	BYTES,
	CAVEAT,
	CRITICAL,
	MORE_INPUTS,
	DETAIL,
	ANNOTATION_END
};

static const char *const annotation_names[ANNOTATION_END] = {
	[CREATED] = "created_ns", [READY] = "ready_ns",
	[CREATOR] = "creator",	  [ID] = "id",
	[BYTES] = "bytes",	  [CAVEAT] = "caveat",
	[CRITICAL] = "critical",  [MORE_INPUTS] = "more_dependencies",
	[DETAIL] = "detail",
};

/* The trace processor gives up on stacks of slices a little deeper than this. */
#define MAX_DEPTH 200
#define FLUSH_BYTES 65536

/* Where an item's slice is, and its links. */
struct slice {
	uint32_t lane, depth;
	uint32_t below; /* the slice that it is nested in */
	uint32_t root;	/* the outermost of those, or itself */
	uint32_t first_in, first_out;
};

struct track {
	uint64_t uuid;
	uint32_t top; /* the innermost open slice */
};

struct writer {
	const struct timeline *timeline;
	FILE *out;
	struct proto trace, packet, body, field;
	struct slice *slices;
	uint32_t *next_out; /* for each link, the next with the same source */
	uint64_t *group_uuids;
	uint64_t last_uuid;
	uint64_t backward_flows;
	/* Of the row that is being written. */
	struct lanes lanes;
	VEC(struct track) tracks;
};

static void flush(struct writer *writer)
{
	if (writer->trace.bytes.count)
		fwrite(writer->trace.bytes.items, 1, writer->trace.bytes.count, writer->out);
	writer->trace.bytes.count = 0;
}

static void end_packet(struct writer *writer, uint32_t body_field)
{
	proto_varint(&writer->packet, PACKET_SEQUENCE_ID, 1);
	proto_nest(&writer->packet, body_field, &writer->body);
	proto_nest(&writer->trace, TRACE_PACKET, &writer->packet);
	if (writer->trace.bytes.count >= FLUSH_BYTES)
		flush(writer);
}

static void intern(struct writer *writer, uint32_t table, uint64_t iid, const char *text)
{
	proto_varint(&writer->field, INTERNED_IID, iid);
	proto_string(&writer->field, INTERNED_NAME, text);
	proto_nest(&writer->body, table, &writer->field);
}

/* The types' names follow the timeline's own as names of events. */
static void write_names(struct writer *writer)
{
	const struct timeline *timeline = writer->timeline;

	for (unsigned int type = 0; type < TIMELINE_TYPE_COUNT; type++)
		intern(writer, INTERNED_CATEGORIES, type + 1, timeline_type_name(type));
	for (int i = 1; i < ANNOTATION_END; i++)
		intern(writer, INTERNED_ANNOTATION_NAMES, i, annotation_names[i]);
	for (size_t i = 0; i < timeline->names.count; i++)
		intern(writer, INTERNED_EVENT_NAMES, i + 1, timeline->names.items[i].text);
	for (unsigned int type = 0; type < TIMELINE_TYPE_COUNT; type++)
		intern(writer, INTERNED_EVENT_NAMES, timeline->names.count + 1 + type,
		       timeline_type_name(type));
	proto_varint(&writer->packet, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	end_packet(writer, PACKET_INTERNED_DATA);
}

static uint64_t write_track(struct writer *writer, uint64_t parent, const char *name, uint32_t rank,
			    int counter_unit)
{
	uint64_t uuid = ++writer->last_uuid;

	proto_varint(&writer->body, TRACK_UUID, uuid);
	proto_string(&writer->body, TRACK_NAME, name);
	if (parent)
		proto_varint(&writer->body, TRACK_PARENT, parent);
	proto_varint(&writer->body, TRACK_CHILD_ORDERING, ORDERING_EXPLICIT);
	proto_varint(&writer->body, TRACK_SIBLING_RANK, rank);
	if (counter_unit) {
		proto_varint(&writer->field, COUNTER_UNIT, counter_unit);
		proto_nest(&writer->body, TRACK_COUNTER, &writer->field);
	}
	end_packet(writer, PACKET_TRACK_DESCRIPTOR);
	return uuid;
}

static uint64_t group_track(struct writer *writer, uint32_t index)
{
	const struct timeline_group *group = &writer->timeline->groups.items[index];
	char name[128];

	if (!writer->group_uuids[index]) {
		snprintf(name, sizeof(name), "%s: %s", group->node, group->name);
		writer->group_uuids[index] = write_track(writer, 0, name, index, 0);
	}
	return writer->group_uuids[index];
}

static void end_event(struct writer *writer, int type, uint64_t track, uint64_t time)
{
	proto_varint(&writer->body, EVENT_TYPE, type);
	proto_varint(&writer->body, EVENT_TRACK, track);
	proto_varint(&writer->packet, PACKET_TIMESTAMP, time);
	end_packet(writer, PACKET_TRACK_EVENT);
}

static void annotate(struct writer *writer, enum annotation name, uint32_t field, uint64_t value)
{
	proto_varint(&writer->field, ANNOTATION_NAME_IID, name);
	proto_varint(&writer->field, field, value);
	proto_nest(&writer->body, EVENT_ANNOTATION, &writer->field);
}

static void annotate_text(struct writer *writer, enum annotation name, const char *text)
{
	proto_varint(&writer->field, ANNOTATION_NAME_IID, name);
	proto_string(&writer->field, ANNOTATION_STRING, text);
	proto_nest(&writer->body, EVENT_ANNOTATION, &writer->field);
}

static void annotate_item(struct writer *writer, uint32_t index)
{
	const struct timeline *timeline = writer->timeline;
	const struct timeline_item *item = &timeline->items.items[index];
	uint32_t link = writer->slices[index].first_in;

	if (item->create != item->start)
		annotate(writer, CREATED, ANNOTATION_UINT, item->create);
	if (item->ready != item->start)
		annotate(writer, READY, ANNOTATION_UINT, item->ready);
	if (item->id)
		annotate(writer, ID, ANNOTATION_POINTER, item->id);
	if (item->amount)
		annotate(writer, BYTES, ANNOTATION_UINT, item->amount);
	if (item->marks & TIMELINE_CRITICAL)
		annotate(writer, CRITICAL, ANNOTATION_BOOL, true);
	if (item->marks & TIMELINE_MORE_INPUTS)
		annotate(writer, MORE_INPUTS, ANNOTATION_BOOL, true);
	if (timeline_caveat(item))
		annotate_text(writer, CAVEAT, timeline_caveat(item));
	if (item->detail != TIMELINE_NONE)
		annotate_text(writer, DETAIL, timeline->names.items[item->detail].text);
	if (link != TIMELINE_NONE && timeline->links.items[link].type == TIMELINE_CREATED) {
		uint32_t name = timeline->items.items[timeline->links.items[link].from].name;

		annotate_text(writer, CREATOR, timeline->names.items[name].text);
	}
}

/*
 * Perfetto turns a flow round unless its source starts first. A wait often starts before what it
 * waits for, so its flows lead to an instant at its end.
 */
static bool has_flow(const struct timeline *timeline, const struct timeline_link *link)
{
	const struct timeline_item *to = &timeline->items.items[link->to];

	return link->type != TIMELINE_CREATED &&
	       timeline->items.items[link->from].start <
		       (to->type == TIMELINE_WAIT ? to->stop : to->start);
}

/* Returns whether there were any. */
static bool end_flows(struct writer *writer, uint32_t index)
{
	const struct timeline *timeline = writer->timeline;
	size_t before = writer->body.bytes.count;

	for (size_t i = writer->slices[index].first_in;
	     i < timeline->links.count && timeline->links.items[i].to == index; i++)
		if (has_flow(timeline, &timeline->links.items[i]))
			proto_fixed64(&writer->body, EVENT_FLOW_END, i + 1);
	return writer->body.bytes.count > before;
}

static void begin_slice(struct writer *writer, uint32_t index, uint32_t lane)
{
	const struct timeline *timeline = writer->timeline;
	const struct timeline_item *item = &timeline->items.items[index];
	struct track *track = &writer->tracks.items[lane];
	struct slice *slice = &writer->slices[index];
	bool nested = track->top != TIMELINE_NONE;
	/* These have their owner's name, under which they would be counted as the owner. */
	bool by_type = item->type == TIMELINE_WAIT || item->type == TIMELINE_QUEUED ||
		       item->type == TIMELINE_UNKNOWN;

	timeline_report_progress(timeline, index);
	slice->lane = lane;
	slice->below = track->top;
	slice->root = nested ? writer->slices[track->top].root : index;
	slice->depth = nested ? writer->slices[track->top].depth + 1 : 0;
	track->top = index;

	proto_varint(&writer->body, EVENT_CATEGORY_IID, item->type + 1);
	proto_varint(&writer->body, EVENT_NAME_IID,
		     1 + (by_type ? timeline->names.count + item->type : item->name));
	annotate_item(writer, index);
	for (uint32_t i = slice->first_out; i != TIMELINE_NONE; i = writer->next_out[i])
		proto_fixed64(&writer->body, EVENT_FLOW, (uint64_t)i + 1);
	if (item->type != TIMELINE_WAIT)
		end_flows(writer, index);
	end_event(writer, TYPE_BEGIN, track->uuid, item->start);
}

static void end_slices(struct writer *writer, struct track *track, uint64_t until)
{
	const struct timeline_item *items = writer->timeline->items.items;

	while (track->top != TIMELINE_NONE && items[track->top].stop <= until) {
		const struct timeline_item *item = &items[track->top];

		end_event(writer, TYPE_END, track->uuid, item->stop);
		if (item->type == TIMELINE_WAIT && end_flows(writer, track->top)) {
			proto_string(&writer->body, EVENT_CATEGORY, "resume");
			proto_string(&writer->body, EVENT_NAME, "resume");
			end_event(writer, TYPE_INSTANT, track->uuid, item->stop);
		}
		track->top = writer->slices[track->top].below;
	}
}

/* Slices that partly overlap on one track would swap their ends, so only true parts nest. */
static bool nest_in_owner(struct writer *writer, uint32_t index)
{
	const struct timeline_item *items = writer->timeline->items.items;
	const struct timeline_item *item = &items[index];
	struct track *track;
	uint32_t lane;

	if (item->owner >= index || items[item->owner].row != item->row)
		return false;
	lane = writer->slices[item->owner].lane;
	track = &writer->tracks.items[lane];
	end_slices(writer, track, item->start);
	if (track->top == TIMELINE_NONE || writer->slices[track->top].root != item->owner ||
	    writer->slices[track->top].depth >= MAX_DEPTH || items[track->top].stop < item->stop)
		return false;
	begin_slice(writer, index, lane);
	return true;
}

/* A row's lanes are tracks of the same name, which Perfetto's viewer shows as one. */
static int begin_in_idle_lane(struct writer *writer, uint32_t index)
{
	const struct timeline_item *item = &writer->timeline->items.items[index];
	const struct timeline_row *row = &writer->timeline->rows.items[item->row];
	uint32_t lane;
	int err = lanes_take(&writer->lanes, item->start, item->stop, &lane);

	if (!err && lane == writer->tracks.count) {
		uint64_t parent = group_track(writer, row->group);
		uint64_t uuid = write_track(writer, parent, row->name, item->row + 1, 0);

		err = VEC_PUSH(&writer->tracks, (struct track){ uuid, TIMELINE_NONE });
	}
	if (err)
		return err;
	end_slices(writer, &writer->tracks.items[lane], item->start);
	begin_slice(writer, index, lane);
	return 0;
}

static int write_row(struct writer *writer, const struct timeline_row *row)
{
	int err = 0;

	for (uint32_t i = row->first; i < row->first + row->count && !err; i++)
		if (!nest_in_owner(writer, i))
			err = begin_in_idle_lane(writer, i);
	for (size_t i = 0; i < writer->tracks.count; i++)
		end_slices(writer, &writer->tracks.items[i], UINT64_MAX);
	VEC_FREE(&writer->tracks);
	lanes_free(&writer->lanes);
	return err;
}

static void write_counter(struct writer *writer, const struct timeline_counter *counter)
{
	uint64_t parent = group_track(writer, counter->group);
	char name[256];
	uint64_t uuid;

	if (counter->row == TIMELINE_NONE) {
		uuid = write_track(writer, parent, "busy processors", 0, UNIT_COUNT);
	} else {
		snprintf(name, sizeof(name), "%s in use",
			 writer->timeline->rows.items[counter->row].name);
		uuid = write_track(writer, parent, name, counter->row + 1, UNIT_BYTES);
	}
	for (size_t i = 0; i < counter->points.count; i++) {
		proto_varint(&writer->body, EVENT_COUNTER_VALUE, counter->points.items[i].value);
		end_event(writer, TYPE_COUNTER, uuid, counter->points.items[i].time);
	}
}

static void index_links(struct writer *writer)
{
	const struct timeline *timeline = writer->timeline;

	for (size_t i = 0; i < timeline->items.count; i++)
		writer->slices[i].first_in = writer->slices[i].first_out = TIMELINE_NONE;
	for (size_t i = timeline->links.count; i--;) {
		const struct timeline_link *link = &timeline->links.items[i];

		writer->slices[link->to].first_in = i;
		if (has_flow(timeline, link)) {
			writer->next_out[i] = writer->slices[link->from].first_out;
			writer->slices[link->from].first_out = i;
		} else if (link->type != TIMELINE_CREATED) {
			writer->backward_flows++;
		}
	}
}

static int write_trace(struct writer *writer)
{
	const struct timeline *timeline = writer->timeline;
	int err = 0;

	index_links(writer);
	write_names(writer);
	for (size_t i = 0; i < timeline->rows.count && !err; i++)
		err = write_row(writer, &timeline->rows.items[i]);
	for (size_t i = 0; i < timeline->counters.count && !err; i++)
		write_counter(writer, &timeline->counters.items[i]);
	flush(writer);
	if (writer->backward_flows)
		diag_warn("%ju dependencies have no flow, because Perfetto needs the source to "
			  "start first",
			  (uintmax_t)writer->backward_flows);
	return writer->trace.failed ? -ENOMEM : err;
}

int perfetto_write(const struct timeline *timeline, FILE *out)
{
	struct writer writer = {
		.timeline = timeline,
		.out = out,
		.slices = calloc(timeline->items.count + 1, sizeof(struct slice)),
		.next_out = calloc(timeline->links.count + 1, sizeof(uint32_t)),
		.group_uuids = calloc(timeline->groups.count, sizeof(uint64_t)),
	};
	int err = -ENOMEM;

	if (writer.slices && writer.next_out && writer.group_uuids &&
	    timeline->links.count < TIMELINE_NONE)
		err = write_trace(&writer);
	proto_free(&writer.trace);
	proto_free(&writer.packet);
	proto_free(&writer.body);
	proto_free(&writer.field);
	free(writer.slices);
	free(writer.next_out);
	free(writer.group_uuids);
	return err;
}
