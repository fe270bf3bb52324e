#include "capture/merge.h"

#include <errno.h>

#include "base/common.h"

#define BATCH_EVENTS 256

/* The payload that each kind must have at least. Items may have been through the scratch file. */
static const uint16_t least_bytes[] = {
	[ITEM_SEGMENT] = sizeof(struct proftrace_segment),
	[ITEM_COUNTS] = 8 * DIRECT_LANES,
	[ITEM_THREAD_EXIT] = 8 * DIRECT_LANES,
	[ITEM_OFF_CPU] = sizeof(struct off_cpu),
	[ITEM_STACK] = offsetof(struct stack_copy, pages),
	[ITEM_BLOCK] = sizeof(uint64_t),
	[ITEM_BASELINE] = sizeof(struct slot_counts),
	[ITEM_SLOT_COUNTS] = sizeof(struct slot_counts),
	[ITEM_FOUND] = 0,
};

static struct stream *get_stream(struct merge *merge, enum stream_kind kind, uint64_t block_id,
				 uint64_t number)
{
	uint64_t key = (block_id * UINT64_C(0x9e3779b97f4a7c15) + number) << 2 | (kind + 1);
	struct stream *stream = idmap_pointer(&merge->streams, key);
	struct idmap_entry *entry;

	if (stream || merge->streams.count >= MERGE_MAX_STREAMS)
		return stream;
	stream = malloc(sizeof(*stream));
	entry = stream ? idmap_insert(&merge->streams, key) : NULL;
	if (!entry) {
		free(stream);
		return NULL;
	}
	*stream = (struct stream){ .kind = kind,
				   .key = key,
				   .block_id = block_id,
				   .has_baseline = kind != STREAM_STAGED };
	entry->pointer = stream;
	return stream;
}

static struct stream *find_stream(struct merge *merge, const struct item *item)
{
	const struct proftrace_segment *segment = (const void *)(item + 1);
	const struct slot_counts *counts = (const void *)(item + 1);
	struct stream *stream;

	switch (item->kind) {
	case ITEM_SEGMENT:
		stream = get_stream(merge, STREAM_STAGED, segment->block_id, segment->slot);
		if (stream && segment->block_created_ns >= merge->started_wall_ns)
			stream->has_baseline = true;
		else if (stream)
			stream->is_old = true;
		return stream;
	case ITEM_BASELINE:
	case ITEM_SLOT_COUNTS:
		return get_stream(merge, STREAM_STAGED, counts->block_id, counts->slot);
	case ITEM_FOUND:
	case ITEM_EXEC:
	case ITEM_OFF_CPU:
	case ITEM_STACK:
		return get_stream(merge, STREAM_TRACER, 0, 0);
	default:
		return get_stream(merge, STREAM_DIRECT, 0, item->tid);
	}
}

static int add_piece(struct merge *merge, struct stream *stream, const struct item *item)
{
	struct piece *piece;

	if (!stream->is_active) {
		if (VEC_PUSH(&merge->active, stream) ||
		    VEC_RESERVE(&merge->heap, merge->active.count))
			return -ENOMEM;
		stream->is_active = true;
	}
	piece = malloc(sizeof(*piece) + item->bytes);
	if (!piece)
		return -ENOMEM;
	piece->arrival = merge->arrivals++;
	piece->item = *item;
	memcpy(piece->payload, item + 1, item->bytes);
	if (stream_add(stream, piece)) {
		free(piece);
		return -ENOMEM;
	}
	merge->held_bytes += sizeof(*piece) + item->bytes;
	return 0;
}

int merge_add(struct merge *merge, const struct item *item)
{
	struct stream *stream = NULL;

	if (item->kind < ARRAY_SIZE(least_bytes) && item->bytes >= least_bytes[item->kind]) {
		if (item->kind == ITEM_BLOCK) {
			uint64_t id = *(const uint64_t *)(item + 1);

			return !id || idmap_insert(&merge->mapped_blocks, id) ? 0 : -ENOMEM;
		}
		stream = find_stream(merge, item);
	}
	if (!stream) {
		merge->context.counts.damaged++;
		return 0;
	}
	if (item->kind != ITEM_BASELINE)
		return add_piece(merge, stream, item);
	stream_set_baseline(stream, ((const struct slot_counts *)(item + 1))->fired);
	return 0;
}

/* At equal times ends come first, since what began then may have been waiting for them. */
static uint64_t rank(const struct stream *stream)
{
	uint16_t type = stream->next.type;
	bool ends = type == PROFTRACE_PROBE_TASK_END || type == PROFTRACE_PROBE_WAIT_BEGIN ||
		    type == PROFTRACE_PROBE_EFFECT_DONE || type == PROFTRACE_PROBE_OPERATION_END;

	return stream->next.time_ns << 1 | !ends;
}

static void sift_down(struct stream **heap, size_t count, size_t at)
{
	struct stream *moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && rank(heap[child + 1]) < rank(heap[child]);
		if (rank(moving) <= rank(heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void build_heap(struct merge *merge, uint64_t complete_ns)
{
	merge->heap.count = 0;
	for (size_t i = 0; i < merge->active.count; i++) {
		struct stream *stream = merge->active.items[i];

		/* A slot that was not in use when its block was mapped has counted from zero. */
		if (!stream->has_baseline && idmap_find(&merge->mapped_blocks, stream->block_id))
			stream->has_baseline = true;
		stream_accept(stream, complete_ns);
		if (stream->has_next || stream_advance(stream, &merge->context))
			merge->heap.items[merge->heap.count++] = stream;
	}
	for (size_t i = merge->heap.count / 2; i-- > 0;)
		sift_down(merge->heap.items, merge->heap.count, i);
}

static void take_event(struct merge *merge, struct event *event, const struct stream *stream)
{
	*event = stream->next;
	if (event->time_ns < merge->floor_ns) {
		event->time_ns = merge->floor_ns;
		if (event_is_counted(event)) {
			event->flags |= EVENT_LATE;
			merge->late++;
		}
	}
	merge->floor_ns = event->time_ns;
	merge->written += event_is_counted(event);
}

static void free_spent(struct merge *merge)
{
	while (merge->context.spent) {
		struct piece *piece = merge->context.spent;

		merge->context.spent = piece->next_spent;
		merge->held_bytes -= min_u64(merge->held_bytes, sizeof(*piece) + piece->item.bytes);
		free(piece);
	}
}

/* Keeps only streams with work in the list, and forgets those of threads that have exited. */
static void retire_streams(struct merge *merge)
{
	size_t kept = 0;

	for (size_t i = 0; i < merge->active.count; i++) {
		struct stream *stream = merge->active.items[i];

		stream->is_active = !stream_is_empty(stream);
		if (stream->is_active) {
			merge->active.items[kept++] = stream;
		} else if (stream->kind == STREAM_DIRECT && !stream->sequence[0] &&
			   !stream->sequence[1]) {
			idmap_remove(&merge->streams, stream->key);
			stream_free(stream, &merge->context);
		}
	}
	merge->active.count = kept;
}

void merge_release(struct merge *merge, uint64_t complete_ns, uint64_t horizon_ns,
		   const struct merge_sink *sink)
{
	struct event batch[BATCH_EVENTS];
	struct stream **heap = merge->heap.items;
	size_t count = 0;

	build_heap(merge, complete_ns);
	while (merge->heap.count && heap[0]->next.time_ns < horizon_ns) {
		take_event(merge, &batch[count++], heap[0]);
		if (!stream_advance(heap[0], &merge->context))
			heap[0] = heap[--merge->heap.count];
		if (merge->heap.count > 1)
			sift_down(heap, merge->heap.count, 0);
		if (count == BATCH_EVENTS) {
			sink->on_events(sink->context, batch, count);
			count = 0;
			free_spent(merge);
		}
	}
	if (count)
		sink->on_events(sink->context, batch, count);
	retire_streams(merge);
	free_spent(merge);
}

struct stream_counts merge_counts(const struct merge *merge)
{
	struct stream_counts counts = merge->context.counts;

	for (size_t i = 0; i < merge->active.count; i++)
		counts.fired -= stream_undelivered(merge->active.items[i]);
	return counts;
}

bool merge_end_is_unknown(const struct merge *merge)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&merge->streams, entry));) {
		const struct stream *stream = entry->pointer;
		bool mapped = idmap_find(&merge->mapped_blocks, stream->block_id);

		/* An exit hands over every stage, but not those of a block that has been
		 * overwritten. */
		if (stream->kind == STREAM_STAGED &&
		    (mapped ? stream->lanes_begun && !stream->has_counts :
			      stream->is_old || !merge->context.saw_exit))
			return true;
	}
	return false;
}

void merge_free(struct merge *merge)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&merge->streams, entry));)
		stream_free(entry->pointer, &merge->context);
	free_spent(merge);
	idmap_free(&merge->streams);
	idmap_free(&merge->mapped_blocks);
	VEC_FREE(&merge->active);
	VEC_FREE(&merge->heap);
}
