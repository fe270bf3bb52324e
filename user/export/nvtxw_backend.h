/* A loaded NVTXW backend, with the differences between its two interfaces hidden. */
#ifndef EXPORT_NVTXW_BACKEND_H
#define EXPORT_NVTXW_BACKEND_H

#include "export/nvtxw_abi.h"

struct nvtxw_backend {
	void *library;
	void (*finish)(void); /* or NULL */
	/* One of the two is set. */
	const struct nvtxw_table_2024 *table_2024;
	const struct nvtxw_table_2026 *table_2026;
	void *session, *stream; /* or NULL */
};

/* Each of these returns 0, or reports its error and returns a negative errno. */

/* `path` is the library, its folder, or NULL for the environment's choice. Unload it either way. */
int nvtxw_backend_load(struct nvtxw_backend *backend, const char *path);
int nvtxw_backend_begin(struct nvtxw_backend *backend, const char *name, const char *config);
/* One stream is open at a time. */
int nvtxw_backend_open_stream(struct nvtxw_backend *backend, const char *name, const char *domain,
			      const struct nvtxw_schema *schemas, size_t schema_count);
int nvtxw_backend_write(struct nvtxw_backend *backend, const struct nvtxw_payload *payloads,
			size_t count);
/* These two do nothing if there is no stream or session. */
int nvtxw_backend_close_stream(struct nvtxw_backend *backend);
int nvtxw_backend_end(struct nvtxw_backend *backend);
void nvtxw_backend_unload(struct nvtxw_backend *backend);

#endif
