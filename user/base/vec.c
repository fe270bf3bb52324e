#include "base/vec.h"

#include <errno.h>
#include <string.h>

#include "base/common.h"

int vec_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_bytes)
{
	size_t grown = max_u64(max_u64(needed, 4), *capacity + *capacity / 2);
	void *items;

	memcpy(&items, items_pointer, sizeof(items));
	items = reallocarray(items, grown, item_bytes);
	if (!items)
		return -ENOMEM;
	memcpy(items_pointer, &items, sizeof(items));
	*capacity = grown;
	return 0;
}
