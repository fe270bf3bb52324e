/* Growable arrays that report a failed allocation instead of exiting. All zero is empty. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include <stdlib.h>

#define VEC(type)                       \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* `items_pointer` is the address of the array's pointer. Returns 0 or -ENOMEM. */
int vec_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_bytes);

/* Each of these yields 0 or -ENOMEM. */
#define VEC_RESERVE(vec, needed)                                                           \
	((needed) <= (vec)->capacity ? 0 :                                                 \
				       vec_grow(&(vec)->items, &(vec)->capacity, (needed), \
						sizeof(__typeof__(*(vec)->items))))
#define VEC_PUSH(vec, ...)                                          \
	__extension__({                                             \
		int vec_err = VEC_RESERVE(vec, (vec)->count + 1);   \
		if (!vec_err) {                                     \
			(vec)->items[(vec)->count] = (__VA_ARGS__); \
			(vec)->count++;                             \
		}                                                   \
		vec_err;                                            \
	})

#define VEC_SORT(vec, compare)                                                                   \
	((vec)->count > 1 ?                                                                      \
		 qsort((vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare) : \
		 (void)0)
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

#endif
