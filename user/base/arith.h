/* Small arithmetic: binary search, safe sums and shares. */
#ifndef BASE_ARITH_H
#define BASE_ARITH_H

#include <stddef.h>
#include <stdint.h>

/* How many of `count` indices meet `condition`, which must hold for a prefix of them. */
#define COUNT_WHILE(index, count, condition)                                        \
	__extension__({                                                             \
		size_t search_low = 0;                                              \
		size_t search_high = (count);                                       \
		while (search_low < search_high) {                                  \
			size_t index = search_low + (search_high - search_low) / 2; \
			if (condition)                                              \
				search_low = (index) + 1;                           \
			else                                                        \
				search_high = (index);                              \
		}                                                                   \
		search_low;                                                         \
	})

/* The same, but faster where the prefix is short. */
#define COUNT_FEW_WHILE(index, count, condition)                             \
	__extension__({                                                      \
		size_t search_bound = (count);                               \
		for (size_t index = 1; (index) < search_bound; (index) *= 2) \
			if (!(condition))                                    \
				search_bound = (index);                      \
		COUNT_WHILE(index, search_bound, condition);                 \
	})

/* Sums stop at the largest number that every JSON reader with 64-bit integers takes. */
static inline void add_capped(uint64_t *sum, uint64_t amount)
{
	if (__builtin_add_overflow(*sum, amount, sum) || *sum > INT64_MAX)
		*sum = INT64_MAX;
}

/* a - b, or 0 if b is larger. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static inline double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

#endif
