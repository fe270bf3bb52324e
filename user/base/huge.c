#include "base/huge.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALLEST_BYTES (16 << 20)

void huge_prefer(void *block)
{
	size_t bytes = malloc_usable_size(block);
	size_t header = (uintptr_t)block % (size_t)getpagesize();

	/* It must cover the whole mapping, or realloc could no longer move it without a copy. */
	if (bytes >= SMALLEST_BYTES)
		madvise((char *)block - header, header + bytes, MADV_HUGEPAGE);
}

void *huge_calloc(size_t count, size_t item_bytes)
{
	void *block = calloc(count, item_bytes);

	huge_prefer(block);
	return block;
}
