/* The timeline as one HTML file that needs nothing else. Its sources are in page/. */
#ifndef EXPORT_PAGE_H
#define EXPORT_PAGE_H

#include <stdio.h>

#include "export/timeline.h"

/* A browser's numbers are exact up to twice this: 52 days in nanoseconds. */
#define PAGE_MAX_VALUE (UINT64_C(1) << 52)

/* Returns 0 or -ENOMEM. A failed write is left in `out` for the caller to find. */
int page_write(const struct timeline *timeline, FILE *out);

#endif
