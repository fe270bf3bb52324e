#include "capture/block.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/common.h"

_Static_assert(sizeof(struct proftrace_block_header) == 256, "released layout");
_Static_assert(sizeof(struct proftrace_block) == 4039168, "released layout");
_Static_assert(sizeof(struct proftrace_slot) == 20480, "released layout");
_Static_assert(sizeof(struct proftrace_segment) == 96, "released layout");
_Static_assert(sizeof(struct proftrace_semaphores) == 640, "released layout");

static bool header_fits(const struct proftrace_block_header *header, uint64_t bytes)
{
	return header->magic == PROFTRACE_BLOCK_MAGIC && header->version && header->id &&
	       header->slots_offset >= sizeof(struct proftrace_block) &&
	       header->slots_offset <= bytes && header->slots_offset % 8 == 0 &&
	       header->slot_bytes % 8 == 0 && header->slot_bytes >= sizeof(struct proftrace_slot) &&
	       header->slot_count <= BLOCK_MAX_SLOTS &&
	       (uint64_t)header->slot_bytes * header->slot_count <= bytes - header->slots_offset;
}

int block_map(struct block *block, int fd, pid_t own_pid)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs system;
	struct stat status;
	void *shared;

	*block = (struct block){ 0 };
	/* Reading a file that shrinks, or one made of huge pages, could raise SIGBUS. */
	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstatfs(fd, &system) ||
	    system.f_type != TMPFS_MAGIC || fstat(fd, &status) ||
	    (uint64_t)status.st_size > BLOCK_MAX_BYTES ||
	    pread(fd, &block->header, sizeof(block->header), 0) != sizeof(block->header))
		return -EBADMSG;
	if (!block->header.magic)
		return -EAGAIN;
	if (!header_fits(&block->header, (uint64_t)status.st_size))
		return -EBADMSG;
	if (block->header.pid != (uint64_t)own_pid)
		return -ECHILD;
	shared = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return -errno;
	block->shared = shared;
	block->bytes = (size_t)status.st_size;
	return 0;
}

void block_unmap(struct block *block)
{
	if (block->shared)
		munmap((void *)block->shared, block->bytes);
	block->shared = NULL;
}

uint32_t block_slots_used(const struct block *block)
{
	return (uint32_t)min_u64(BLOCK_LOAD(block->shared->header.slots_used),
				 block->header.slot_count);
}

const struct proftrace_slot *block_slot(const struct block *block, uint32_t index)
{
	return (const void *)((const char *)block->shared + block->header.slots_offset +
			      (size_t)index * block->header.slot_bytes);
}

uint32_t block_running(const struct proftrace_slot *slot,
		       struct proftrace_running running[PROFTRACE_STACK_DEPTH])
{
	uint32_t depth = (uint32_t)min_u64(BLOCK_LOAD(slot->depth), PROFTRACE_STACK_DEPTH);

	memcpy(running, &slot->stack[1], depth * sizeof(*running));
	return depth;
}

uint32_t block_next_description(const struct block *block, uint32_t *at,
				uint64_t record[PROFTRACE_MAX_RECORD_WORDS])
{
	while (*at < PROFTRACE_CATALOG_WORDS) {
		const uint64_t *shared = &block->shared->catalog[*at];
		uint64_t header = BLOCK_LOAD(*shared);
		uint32_t words = PROFTRACE_RECORD_WORDS(header);

		if (words < 2 || words > PROFTRACE_CATALOG_WORDS - *at)
			break;
		*at += words;
		if (words > PROFTRACE_MAX_RECORD_WORDS ||
		    PROFTRACE_RECORD_CLASS(header) != PROFTRACE_CLASS_ALWAYS)
			continue;
		memcpy(record, shared, words * sizeof(*record));
		record[0] = header;
		return words;
	}
	return 0;
}

uint64_t block_table_next(const uint64_t *keys, const void *values, size_t capacity, size_t *at,
			  void *value, size_t value_bytes)
{
	while (*at < capacity) {
		size_t index = (*at)++;
		uint64_t key = BLOCK_LOAD(keys[index]);

		if (!key || key == PROFTRACE_KEY_BUSY)
			continue;
		memcpy(value, (const char *)values + index * value_bytes, value_bytes);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (BLOCK_LOAD(keys[index]) == key)
			return key;
	}
	return 0;
}
