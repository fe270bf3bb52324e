/* Reading a BPF ring up to a noted end, which libbpf's reader cannot do. */
#ifndef CAPTURE_RING_H
#define CAPTURE_RING_H

#include <stdbool.h>

#include "capture/backlog.h"

struct ring {
	unsigned long *consumer;
	const unsigned long *producer;
	size_t bytes;
	unsigned long end;
};

/* Returns 0 or a negative errno. */
int ring_map(struct ring *ring, int fd);
void ring_unmap(struct ring *ring);

void ring_note_end(struct ring *ring);
/* Moves items up to the noted end. Returns false if one of them is still being written. */
bool ring_drain(struct ring *ring, struct backlog *backlog);
/* Whether it is past the mark at which the programs wake us, which they do only once. */
bool ring_is_filling(const struct ring *ring);

#endif
