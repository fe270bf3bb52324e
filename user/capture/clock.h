/* Turning the cycle counter into CLOCK_MONOTONIC, along a line through paired readings. */
#ifndef CAPTURE_CLOCK_H
#define CAPTURE_CLOCK_H

#include <stdint.h>

#include "base/vec.h"

struct clock_pair {
	uint64_t cycles, ns;
};

/* One function serves every thread, so converted times keep the order of the counter. */
typedef VEC(struct clock_pair) clock_line;

/* A straight piece of the line. All zero holds no time. */
struct clock_piece {
	struct clock_pair start;
	uint64_t cycles;
	uint64_t slope; /* nanoseconds per cycle, shifted left by 32 */
};

struct clock_pair clock_read_pair(void);
/* Forgets readings from long before this one. Returns 0 or -ENOMEM. */
int clock_extend(clock_line *line, struct clock_pair pair);
/* For a time outside the line, a piece that gives its nearest end. */
struct clock_piece clock_find_piece(const clock_line *line, uint64_t cycles);

/* `piece` remembers where the last call was. */
static inline uint64_t clock_convert(const clock_line *line, struct clock_piece *piece,
				     uint64_t cycles)
{
	if (cycles - piece->start.cycles >= piece->cycles)
		*piece = clock_find_piece(line, cycles);
	return piece->start.ns +
	       (uint64_t)((__uint128_t)(cycles - piece->start.cycles) * piece->slope >> 32);
}

#endif
