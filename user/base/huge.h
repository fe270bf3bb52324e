/* Huge pages for large arrays, where page faults and TLB misses would be a fifth of the time. */
#ifndef BASE_HUGE_H
#define BASE_HUGE_H

#include <stddef.h>

/* A hint for a block from malloc, which lasts as the block grows. It ignores small ones and NULL.
 */
void huge_prefer(void *block);
/* calloc with that hint. */
void *huge_calloc(size_t count, size_t item_bytes);

#endif
