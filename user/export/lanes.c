#include "export/lanes.h"

static int heap_push(lanes_heap *heap, uint64_t key, uint32_t lane)
{
	int err = VEC_RESERVE(heap, heap->count + 1);
	size_t at;

	if (err)
		return err;
	for (at = heap->count++; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = (struct lanes_entry){ key, lane };
	return 0;
}

static uint32_t heap_pop(lanes_heap *heap)
{
	struct lanes_entry *items = heap->items;
	struct lanes_entry last = items[--heap->count];
	uint32_t lane = items[0].lane;
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
		if (child + 1 < heap->count && items[child + 1].key < items[child].key)
			child++;
		if (last.key <= items[child].key)
			break;
		items[at] = items[child];
	}
	items[at] = last;
	return lane;
}

int lanes_take(struct lanes *lanes, uint64_t start, uint64_t stop, uint32_t *lane)
{
	while (lanes->busy.count && lanes->busy.items[0].key <= start) {
		uint32_t released = heap_pop(&lanes->busy);
		int err = heap_push(&lanes->idle, released, released);

		if (err)
			return err;
	}
	*lane = lanes->idle.count ? heap_pop(&lanes->idle) : lanes->count++;
	return heap_push(&lanes->busy, stop, *lane);
}

void lanes_free(struct lanes *lanes)
{
	VEC_FREE(&lanes->busy);
	VEC_FREE(&lanes->idle);
	lanes->count = 0;
}
