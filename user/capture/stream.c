#include "capture/stream.h"

#include "base/common.h"
#include "capture/record.h"

#define SEQUENCE_MASK ((UINT64_C(1) << PROFTRACE_SEQUENCE_BITS) - 1)
#define MAX_STALE_BYTES (UINT64_C(1) << 36)

static void spend(struct stream_context *context, struct piece *piece)
{
	piece->next_spent = context->spent;
	context->spent = piece;
}

int stream_add(struct stream *stream, struct piece *piece)
{
	size_t count = stream->pieces.count;

	if (count > stream->accepted &&
	    stream->pieces.items[count - 1]->item.time_ns > piece->item.time_ns)
		stream->is_unsorted = true;
	return VEC_PUSH(&stream->pieces, piece);
}

void stream_set_baseline(struct stream *stream, const uint64_t fired[PROFTRACE_SEGMENT_CLASSES])
{
	if (stream->has_started)
		return;
	memcpy(stream->sequence, fired, sizeof(stream->sequence));
	stream->has_baseline = true;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = *(struct piece *const *)left;
	const struct piece *b = *(struct piece *const *)right;

	return a->item.time_ns != b->item.time_ns ? compare_u64(a->item.time_ns, b->item.time_ns) :
						    compare_u64(a->arrival, b->arrival);
}

/* A thread moves between rings, but it times its pieces in the order in which it made them. */
void stream_accept(struct stream *stream, uint64_t time_ns)
{
	struct piece **pieces = stream->pieces.items;

	if (stream->first && stream->first >= stream->pieces.count / 2) {
		stream->pieces.count -= stream->first;
		stream->accepted -= stream->first;
		memmove(pieces, pieces + stream->first, stream->pieces.count * sizeof(void *));
		stream->first = 0;
	}
	if (stream->is_unsorted)
		qsort(pieces + stream->accepted, stream->pieces.count - stream->accepted,
		      sizeof(void *), compare_pieces);
	stream->is_unsorted = false;
	while (stream->accepted < stream->pieces.count &&
	       pieces[stream->accepted]->item.time_ns < time_ns)
		stream->accepted++;
}

/* Moves a lane's number on to `sequence`, over calls that never came. False if it goes back. */
static bool skip_to(struct stream *stream, struct stream_context *context, uint32_t lane,
		    uint64_t sequence)
{
	uint64_t gap = (sequence - stream->sequence[lane]) & SEQUENCE_MASK;

	if (!gap)
		return true;
	if (gap > SEQUENCE_MASK / 2)
		return false;
	stream->sequence[lane] = sequence;
	stream->list.count = 0;
	/* No thread fires a probe every nanosecond. */
	if (gap > stream->current->item.time_ns -
			  min_u64(context->started_ns, stream->current->item.time_ns)) {
		context->counts.damaged++;
	} else if (lane == PROFTRACE_CLASS_ALWAYS) {
		context->counts.descriptions_lost += stream->kind == STREAM_DIRECT ? gap : 0;
	} else {
		context->counts.fired += gap;
		context->counts.lost += gap;
		stream->loss_count += gap;
		stream->loss_classes |=
			stream->kind == STREAM_DIRECT ? context->classes : 1U << lane;
	}
	return true;
}

static void apply_counts(struct stream *stream, struct stream_context *context,
			 const uint64_t *fired, uint32_t lanes)
{
	for (uint32_t lane = 0; lane < lanes; lane++)
		if (stream->kind == STREAM_DIRECT || context->classes >> lane & 1)
			skip_to(stream, context, lane, fired[lane]);
}

static uint64_t log_time(const struct stream_context *context, uint64_t time_ns)
{
	return time_ns - min_u64(time_ns, context->origin_ns);
}

static uint64_t piece_time(const struct stream *stream, const struct stream_context *context)
{
	return max_u64(log_time(context, stream->current->item.time_ns), stream->last_ns);
}

static bool make_event(struct stream *stream, const struct stream_context *context, uint16_t type)
{
	stream->next = (struct event){ .time_ns = piece_time(stream, context),
				       .tid = stream->tid,
				       .type = type };
	return true;
}

/* Makes the loss the next event. It lasts from the last event that came until `until_ns`. */
static bool announce_loss(struct stream *stream, uint64_t until_ns)
{
	if (!stream->loss_count)
		return false;
	stream->next =
		(struct event){ .time_ns = stream->last_ns,
				.tid = stream->tid,
				.type = EVENT_LOSS,
				.args = { until_ns, stream->loss_count, stream->loss_classes } };
	stream->loss_count = stream->loss_classes = 0;
	return true;
}

/* Returns whether it has made the next event. */
static bool open_segment(struct stream *stream, struct stream_context *context)
{
	struct piece *piece = stream->current;
	const struct proftrace_segment *segment = (const void *)piece->payload;
	uint64_t header_bytes = UINT64_C(8) * segment->header_words;
	uint64_t seen = stream->position - segment->position;
	bool announced = false;

	if (header_bytes < sizeof(*segment) || header_bytes > piece->item.bytes ||
	    segment->position % PROFTRACE_SEGMENT_BYTES) {
		context->counts.damaged++;
		return false;
	}
	if (!stream->has_baseline)
		stream_set_baseline(stream, segment->fired);
	if (stream->position <= segment->position)
		seen = 0;
	/* A slow copy of what has since been handed over. Far behind, it is a scribbled position.
	 */
	if (seen >= piece->item.bytes && seen < MAX_STALE_BYTES)
		return false;
	if (seen >= piece->item.bytes) {
		context->counts.damaged++;
		seen = 0;
	}
	if (!stream->tid)
		stream->tid = segment->tid;
	if (!seen)
		apply_counts(stream, context, segment->fired, PROFTRACE_SEGMENT_CLASSES);
	/* The loss is the slot's previous owner's. */
	if (segment->tid != stream->tid)
		announced = announce_loss(stream, piece_time(stream, context));
	stream->tid = segment->tid;
	stream->clock = segment->clock;
	stream->position = segment->position + piece->item.bytes;
	stream->at = piece->payload + max_u64(seen, header_bytes) / 8;
	stream->end = piece->payload + piece->item.bytes / 8;
	return announced;
}

static bool describe_absence(struct stream *stream, const struct stream_context *context)
{
	struct off_cpu *off_cpu = (struct off_cpu *)stream->current->payload;

	off_cpu->taker[sizeof(off_cpu->taker) - 1] = '\0';
	stream->next.args[0] = log_time(context, off_cpu->since_ns);
	stream->next.args[1] = off_cpu->preempted ? EVENT_PREEMPTED : EVENT_BLOCKED;
	stream->next.text = off_cpu->taker;
	return true;
}

static bool point_to(struct event *event, const uint64_t *words, uint32_t count)
{
	event->list = words;
	event->list_length = count;
	return true;
}

static bool decode_span(const struct stream *stream, const uint64_t *record, struct event *event)
{
	uint32_t type = PROFTRACE_RECORD_TYPE(record[0]);
	uint32_t words = PROFTRACE_RECORD_WORDS(record[0]);

	if (stream->kind != STREAM_DIRECT ||
	    PROFTRACE_RECORD_CLASS(record[0]) != PROFTRACE_CLASS_RANGES ||
	    type < RECORD_SPAN_BEGIN ||
	    words < (type == RECORD_SPAN_END ? 3 : sizeof(struct span_record) / 8))
		return false;
	*event = (struct event){ .type = (uint16_t)type, .args = { (uint8_t)record[2] } };
	return point_to(event, record, words);
}

/* Puts a loss before the event that was just made. */
static bool deliver(struct stream *stream)
{
	if (stream->loss_count) {
		stream->held = stream->next;
		stream->has_held = announce_loss(stream, stream->held.time_ns);
	}
	return true;
}

/* Returns whether it has made the next event. */
static bool open_piece(struct stream *stream, struct stream_context *context)
{
	struct piece *piece = stream->current;

	stream->at = stream->end = piece->payload;
	if (stream->kind != STREAM_STAGED)
		stream->tid = piece->item.tid;
	switch (piece->item.kind) {
	case ITEM_SEGMENT:
		return open_segment(stream, context);
	case ITEM_SLOT_COUNTS:
		stream->has_counts = true;
		apply_counts(stream, context, ((const struct slot_counts *)piece->payload)->fired,
			     PROFTRACE_SEGMENT_CLASSES);
		return announce_loss(stream, piece_time(stream, context));
	case ITEM_COUNTS:
		apply_counts(stream, context, piece->payload, DIRECT_LANES);
		return announce_loss(stream, piece_time(stream, context));
	case ITEM_THREAD_EXIT:
		apply_counts(stream, context, piece->payload, DIRECT_LANES);
		memset(stream->sequence, 0, sizeof(stream->sequence));
		stream->lanes_begun = 0;
		return make_event(stream, context, EVENT_THREAD_EXIT) && deliver(stream);
	case ITEM_EXEC:
		return make_event(stream, context, EVENT_EXEC);
	case ITEM_OFF_CPU:
		return make_event(stream, context, EVENT_OFF_CPU) &&
		       describe_absence(stream, context);
	case ITEM_STACK:
		return make_event(stream, context, EVENT_STACK) &&
		       point_to(&stream->next, piece->payload, piece->item.bytes / 8);
	default:
		stream->end += piece->item.bytes / 8;
		return false;
	}
}

static uint64_t record_time(struct stream *stream, const struct stream_context *context,
			    uint64_t raw)
{
	uint64_t time_ns = stream->current->item.time_ns;

	/* No record is later than its piece, whatever it says. */
	if (stream->kind == STREAM_STAGED && stream->clock == PROFTRACE_CLOCK_CYCLES)
		time_ns =
			min_u64(time_ns, clock_convert(context->clock, &stream->clock_piece, raw));
	else if (stream->kind == STREAM_STAGED)
		time_ns = min_u64(time_ns, raw - (uint64_t)context->clock_offset_ns);
	return max_u64(log_time(context, time_ns), stream->last_ns);
}

static void add_to_list(struct stream *stream, const uint64_t *elements, size_t count)
{
	size_t total = stream->list.count + count;

	if (count && total <= PROFTRACE_MAX_LIST_LENGTH && !VEC_RESERVE(&stream->list, total)) {
		memcpy(stream->list.items + stream->list.count, elements,
		       count * sizeof(*elements));
		stream->list.count = total;
	}
}

/* Joins the leading parts to the record's own. The whole lives as long as a piece would. */
static void complete_list(struct stream *stream)
{
	struct event *event = &stream->next;
	uint64_t full_length = record_full_length(event);

	if (stream->list.count) {
		struct piece *whole;

		add_to_list(stream, event->list, event->list_length);
		whole = malloc(sizeof(*whole) + stream->list.count * sizeof(uint64_t));
		if (whole) {
			event->list = memcpy(whole->payload, stream->list.items,
					     stream->list.count * sizeof(uint64_t));
			event->list_length = (uint32_t)stream->list.count;
			whole->item.bytes = 0;
			stream->joined = whole;
		}
		VEC_FREE(&stream->list);
	}
	if (event->list_length != full_length)
		event->flags |= EVENT_INCOMPLETE;
}

/* Whether the record is ours. It has then been counted as fired, if it is a probe call. */
static bool check_number(struct stream *stream, struct stream_context *context, uint64_t header)
{
	uint32_t cls = PROFTRACE_RECORD_CLASS(header);
	uint32_t lane = stream->kind == STREAM_DIRECT ? DIRECT_LANE(cls) : cls;
	uint64_t sequence = PROFTRACE_RECORD_SEQUENCE(header);

	if (cls >= PROFTRACE_CLASS_COUNT || !(context->classes >> cls & 1))
		return false;
	if (!skip_to(stream, context, lane, sequence - 1)) {
		if (!(stream->lanes_begun >> lane & 1))
			return false;
		context->counts.damaged++;
	}
	if (PROFTRACE_RECORD_TYPE(header) >= PROFTRACE_RECORD_LIST_PART)
		return true;
	stream->lanes_begun |= 1U << lane;
	stream->sequence[lane] = sequence;
	context->counts.fired += cls != PROFTRACE_CLASS_ALWAYS;
	return true;
}

/* The call was made, but what it said is not known. */
static void lose_record(struct stream *stream, struct stream_context *context, uint64_t header)
{
	uint32_t cls = PROFTRACE_RECORD_CLASS(header);

	if (PROFTRACE_RECORD_TYPE(header) >= PROFTRACE_PROBE_LIMIT)
		context->counts.unknown++;
	else
		context->counts.damaged++;
	if (cls != PROFTRACE_CLASS_ALWAYS && stream->kind != STREAM_TRACER) {
		context->counts.lost++;
		stream->loss_count += PROFTRACE_RECORD_TYPE(header) < PROFTRACE_PROBE_LIMIT;
		stream->loss_classes |= 1U << cls;
	}
}

/* Returns whether it has made the next event. */
static bool read_record(struct stream *stream, struct stream_context *context)
{
	uint64_t *record = stream->at;
	uint32_t words = PROFTRACE_RECORD_WORDS(record[0]);
	uint32_t type = PROFTRACE_RECORD_TYPE(record[0]);
	struct event *event = &stream->next;

	if (words < 2 || words > stream->end - record) {
		context->counts.damaged++;
		stream->at = stream->end;
		return false;
	}
	stream->at += words;
	if (stream->kind != STREAM_TRACER && !check_number(stream, context, record[0]))
		return false;
	if (type == PROFTRACE_RECORD_THREAD_EXIT) {
		*event = (struct event){ .type = EVENT_THREAD_EXIT };
	} else if (type >= PROFTRACE_RECORD_LIST_PART) {
		context->saw_exit |= type == PROFTRACE_RECORD_PROCESS_EXIT;
		add_to_list(stream, record + 2, words - 2);
		return false;
	} else if (!record_decode(record, event) && !decode_span(stream, record, event)) {
		lose_record(stream, context, record[0]);
		return false;
	}
	event->tid = stream->tid;
	event->time_ns = record_time(stream, context, record[1]);
	if (event->list && type < RECORD_SPAN_BEGIN)
		complete_list(stream);
	if (stream->kind == STREAM_TRACER)
		event->flags |= EVENT_FOUND;
	return deliver(stream);
}

static bool find_next(struct stream *stream, struct stream_context *context)
{
	if (stream->has_held) {
		stream->has_held = false;
		stream->next = stream->held;
		return true;
	}
	if (stream->joined)
		spend(context, stream->joined);
	stream->joined = NULL;
	for (;;) {
		bool made;

		while (stream->at < stream->end)
			if (read_record(stream, context))
				return true;
		if (stream->first == stream->accepted)
			return stream->current &&
			       announce_loss(stream, piece_time(stream, context));
		if (stream->current)
			spend(context, stream->current);
		stream->current = stream->pieces.items[stream->first++];
		made = open_piece(stream, context);
		stream->has_started = true;
		if (made)
			return true;
	}
}

bool stream_advance(struct stream *stream, struct stream_context *context)
{
	stream->has_next = find_next(stream, context);
	if (stream->has_next) {
		stream->last_ns = stream->next.time_ns;
	} else if (stream->current) {
		spend(context, stream->current);
		stream->current = NULL;
		stream->at = stream->end = NULL;
	}
	return stream->has_next;
}

uint64_t stream_undelivered(const struct stream *stream)
{
	return (uint64_t)(stream->has_next && event_is_counted(&stream->next)) +
	       (stream->has_held && event_is_counted(&stream->held));
}

bool stream_is_empty(const struct stream *stream)
{
	return !stream->has_next && stream->first == stream->pieces.count;
}

void stream_free(struct stream *stream, struct stream_context *context)
{
	for (size_t i = stream->first; i < stream->pieces.count; i++)
		spend(context, stream->pieces.items[i]);
	if (stream->current)
		spend(context, stream->current);
	if (stream->joined)
		spend(context, stream->joined);
	VEC_FREE(&stream->pieces);
	VEC_FREE(&stream->list);
	free(stream);
}
