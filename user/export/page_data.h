/*
 * What page/load.js reads: JSON, a NUL, then columns of numbers. A column is its length, then the
 * difference of each value from the one before, all as zigzag varints.
 */
#ifndef EXPORT_PAGE_DATA_H
#define EXPORT_PAGE_DATA_H

#include "export/timeline.h"

/* Busy processors are counted in these parts, so that a summary's means are whole numbers. */
#define PAGE_PROCESSOR_SCALE 256

typedef VEC(uint8_t) page_bytes;

/* Both append to `data`, and return 0 or -ENOMEM. */
int page_data_encode(const struct timeline *timeline, page_bytes *data);
int page_data_describe(const struct timeline *timeline, page_bytes *data);

#endif
