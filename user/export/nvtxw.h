/* A report for Nsight Systems, written by NVIDIA's NVTXW backend. */
#ifndef EXPORT_NVTXW_H
#define EXPORT_NVTXW_H

#include "export/nvtxw_backend.h"
#include "export/timeline.h"

#define NVTXW_EXTENSION ".nsys-rep"

struct nvtxw_options {
	const char *path;  /* ends in NVTXW_EXTENSION; the backend overwrites it */
	const char *merge; /* a report to start from, or NULL */
	uint64_t zero_time_ns;
};

/* These return 0, or report their error and return a negative errno. */
int nvtxw_check_merge(const char *merge);
int nvtxw_write(const struct timeline *timeline, struct nvtxw_backend *backend,
		const struct nvtxw_options *options);

#endif
