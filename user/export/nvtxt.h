/* NVTXT, the text that Nsight Systems' ImportNvtxt turns into a report. */
#ifndef EXPORT_NVTXT_H
#define EXPORT_NVTXT_H

#include <stdio.h>

#include "export/timeline.h"

/* Adds `zero_time_ns` to every time. A failed write is left in `out` for the caller to find. */
void nvtxt_write(const struct timeline *timeline, uint64_t zero_time_ns, FILE *out);

#endif
