#include "capture/clock.h"

#include <string.h>

#include "base/common.h"
#include "proftrace/system.h"

#define REMEMBERED_NS (5 * NS_PER_S)

struct clock_pair clock_read_pair(void)
{
	struct clock_pair best = { 0 };
	uint64_t narrowest = UINT64_MAX;

	/* An interrupt can fall between two readings, but hardly in every try. */
	for (int i = 0; i < 4; i++) {
		uint64_t before = proftrace_cycles(1);
		uint64_t ns = clock_ns(CLOCK_MONOTONIC);
		uint64_t width = proftrace_cycles(1) - before;

		if (width <= narrowest) {
			narrowest = width;
			best = (struct clock_pair){ before + width / 2, ns };
		}
	}
	return best;
}

int clock_extend(clock_line *line, struct clock_pair pair)
{
	size_t half = line->count / 2;

	/* The counter starts again after a suspend. */
	if (line->count && pair.cycles <= line->items[line->count - 1].cycles) {
		line->count = 0;
	} else if (half > 2 &&
		   line->items[half + 1].ns + REMEMBERED_NS < line->items[line->count - 1].ns) {
		line->count -= half;
		memmove(line->items, line->items + half, line->count * sizeof(pair));
	}
	return VEC_PUSH(line, pair);
}

struct clock_piece clock_find_piece(const clock_line *line, uint64_t cycles)
{
	const struct clock_pair *pairs = line->items;
	size_t low = 0;
	size_t high = line->count - 1;
	uint64_t length;

	if (cycles < pairs[low].cycles || cycles >= pairs[high].cycles)
		return (struct clock_piece){
			.start = pairs[cycles < pairs[low].cycles ? low : high]
		};
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (pairs[middle].cycles <= cycles)
			low = middle;
		else
			high = middle;
	}
	length = pairs[high].cycles - pairs[low].cycles;
	return (struct clock_piece){
		pairs[low], length,
		(uint64_t)(((__uint128_t)(pairs[high].ns - pairs[low].ns) << 32) / length)
	};
}
