#include "analysis/percentiles.h"

#include "base/common.h"

/* Moves the values below `bound` to the front, without a branch to mispredict. */
static size_t move_below(uint64_t *values, size_t count, uint64_t bound)
{
	size_t below = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t value = values[i];

		values[i] = values[below];
		values[below] = value;
		below += value < bound;
	}
	return below;
}

/* Quickselect. It leaves no larger value before `rank`, and no smaller one after. */
static void select_rank(uint64_t *values, size_t count, size_t rank, uint64_t *random)
{
	while (count > 1) {
		uint64_t pivot;
		size_t below;

		*random = *random * UINT64_C(6364136223846793005) + 1;
		pivot = values[(*random >> 24) % count];
		below = move_below(values, count, pivot);
		if (rank < below) {
			count = below;
			continue;
		}
		/* The pivot is the least of these. Stepping over its equals makes progress. */
		if (!below) {
			below = move_below(values, count, pivot + 1);
			if (rank < below)
				return;
		}
		values += below;
		count -= below;
		rank -= below;
	}
}

struct percentiles percentiles_of(uint64_t *values, size_t count)
{
	struct percentiles out = { 0 };
	const struct {
		unsigned int percent;
		uint64_t *value;
	} wanted[] = { { 25, &out.p25 }, { 50, &out.p50 }, { 75, &out.p75 },
		       { 90, &out.p90 }, { 99, &out.p99 }, { 100, &out.max } };
	/* The seed changes only the speed. A fixed one would let a crafted log be slow. */
	uint64_t random = clock_ns(CLOCK_MONOTONIC);
	size_t done = 0;

	if (!count)
		return out;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		size_t rank = (count * wanted[i].percent + 99) / 100 - 1;

		select_rank(values + done, count - done, rank - done, &random);
		*wanted[i].value = values[rank];
		done = rank;
	}
	out.min = out.p25;
	for (size_t i = 0; i < count / 4; i++)
		out.min = min_u64(out.min, values[i]);
	return out;
}
