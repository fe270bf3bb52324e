#include "capture/ring.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The data is mapped twice in a row, so that no record wraps. */
static size_t producer_bytes(const struct ring *ring)
{
	return (size_t)getpagesize() + 2 * ring->bytes;
}

int ring_map(struct ring *ring, int fd)
{
	struct bpf_map_info info = { 0 };
	uint32_t length = sizeof(info);
	int err = bpf_obj_get_info_by_fd(fd, &info, &length);
	void *pages;

	*ring = (struct ring){ .bytes = info.max_entries };
	if (err)
		return err;
	pages = mmap(NULL, (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (pages == MAP_FAILED)
		return -errno;
	ring->consumer = pages;
	pages = mmap(NULL, producer_bytes(ring), PROT_READ, MAP_SHARED, fd, getpagesize());
	if (pages == MAP_FAILED)
		return -errno;
	ring->producer = pages;
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->consumer)
		munmap(ring->consumer, (size_t)getpagesize());
	if (ring->producer)
		munmap((void *)ring->producer, producer_bytes(ring));
}

void ring_note_end(struct ring *ring)
{
	ring->end = __atomic_load_n(ring->producer, __ATOMIC_ACQUIRE);
}

bool ring_drain(struct ring *ring, struct backlog *backlog)
{
	const char *data = (const char *)ring->producer + getpagesize();
	unsigned long at = *ring->consumer;

	while (at != ring->end) {
		const uint32_t *header = (const uint32_t *)(data + (at & (ring->bytes - 1)));
		uint32_t length = __atomic_load_n(header, __ATOMIC_ACQUIRE);
		const struct item *item =
			(const struct item *)((const char *)header + BPF_RINGBUF_HDR_SZ);

		if (length & BPF_RINGBUF_BUSY_BIT)
			return false;
		if (!(length & BPF_RINGBUF_DISCARD_BIT))
			backlog_put(backlog, item, item + 1);
		at += BPF_RINGBUF_HDR_SZ + (((length & ~BPF_RINGBUF_DISCARD_BIT) + 7) & ~7U);
		__atomic_store_n(ring->consumer, at, __ATOMIC_RELEASE);
	}
	return true;
}

bool ring_is_filling(const struct ring *ring)
{
	return __atomic_load_n(ring->producer, __ATOMIC_ACQUIRE) - *ring->consumer >=
	       ring->bytes / RING_WAKE_FRACTION;
}
