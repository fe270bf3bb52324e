/* Perfetto's protobuf trace. */
#ifndef EXPORT_PERFETTO_H
#define EXPORT_PERFETTO_H

#include <stdio.h>

#include "export/timeline.h"

/* Returns 0 or -ENOMEM. A failed write is left in `out` for the caller to find. */
int perfetto_write(const struct timeline *timeline, FILE *out);

#endif
