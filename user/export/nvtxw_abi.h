/*
 * The binary interface of an NVTXW backend, as far as proftrace calls it. There are two, which ask
 * for the same version number, so the exported symbol tells them apart: the one of 2024
 * (nvtxwLoadImplementation) and the one of 2026 (nvtxwGetInterface).
 */
#ifndef EXPORT_NVTXW_ABI_H
#define EXPORT_NVTXW_ABI_H

#include <stddef.h>
#include <stdint.h>

#define NVTXW_VERSION 2
#define NVTXW_CLOCK_REALTIME 12
/* The caller chooses schema ids from here to below 2^32. */
#define NVTXW_FIRST_SCHEMA_ID (UINT64_C(1) << 24)

enum nvtxw_entry_flag {
	NVTXW_POINTER = 1 << 1,
	NVTXW_ZERO_TERMINATED = 2 << 4,
	NVTXW_MESSAGE = 1 << 10,
	NVTXW_TIMESTAMP = 2 << 10,
	NVTXW_RANGE_BEGIN = 1 << 12,
	NVTXW_RANGE_END = 2 << 12,
};

enum nvtxw_entry_type {
	NVTXW_UINT64 = 18,
	NVTXW_ARGB = 69,
	NVTXW_STRING = 75,
};

struct nvtxw_entry {
	uint64_t flags, type;
	const char *name, *description;
	uint64_t array_detail, offset;
	const void *semantics, *reserved;
};

/* Which members of a schema are set. */
enum nvtxw_schema_member {
	NVTXW_HAS_NAME = 1 << 1,
	NVTXW_HAS_TYPE = 1 << 2,
	NVTXW_HAS_FLAGS = 1 << 3,
	NVTXW_HAS_ENTRIES = 1 << 4,
	NVTXW_HAS_ENTRY_COUNT = 1 << 5,
	NVTXW_HAS_BYTES = 1 << 6,
	NVTXW_HAS_ID = 1 << 8,
};

#define NVTXW_STATIC 1
#define NVTXW_DYNAMIC 2
/* A schema's flag: another payload of the event points to this one. */
#define NVTXW_REFERENCED (1 << 2)

struct nvtxw_schema {
	uint64_t members;
	const char *name;
	uint64_t type, flags;
	const struct nvtxw_entry *entries;
	size_t entry_count, bytes, alignment;
	uint64_t id;
	void *extension;
};

struct nvtxw_payload {
	uint64_t schema_id;
	size_t bytes; /* SIZE_MAX for "as the schema says" */
	const void *data;
};

struct nvtxw_session {
	size_t own_bytes;
	const char *name, *config;
};

/* All zero promises no order. */
struct nvtxw_order {
	int16_t interleaving, type;
	int32_t skid_type;
	int64_t skid;
};

/* Every function returns 0 for success. Handles are one pointer wide. */
typedef int32_t nvtxw_get_interface(int32_t version, const void **table);
typedef int32_t nvtxw_load_2024(const char *config, nvtxw_get_interface **get_interface);

struct nvtxw_stream_2024 {
	size_t own_bytes;
	const char *name, *domain, *scope;
	struct nvtxw_order order;
};

struct nvtxw_table_2024 {
	size_t own_bytes;
	int32_t (*begin_session)(void **session, const struct nvtxw_session *settings);
	int32_t (*end_session)(void *session);
	int32_t (*open_stream)(void **stream, void *session,
			       const struct nvtxw_stream_2024 *settings);
	int32_t (*close_stream)(void *stream);
	void (*add_scope)(void);
	int32_t (*add_schema)(void *stream, const struct nvtxw_schema *schema);
	void (*add_enum)(void);
	int32_t (*write_event)(void *stream, const struct nvtxw_payload *payloads, size_t count);
};

struct nvtxw_domain_2026 {
	size_t own_bytes;
	const char *name;
};

struct nvtxw_stream_2026 {
	size_t own_bytes;
	const char *name;
	void *domain;
	uint64_t scope, clock;
	struct nvtxw_order order;
};

/* More functions follow these. */
struct nvtxw_table_2026 {
	int32_t (*begin_session)(const struct nvtxw_session *settings, void **session);
	int32_t (*end_session)(void *session);
	int32_t (*add_domain)(void *session, const struct nvtxw_domain_2026 *settings,
			      void **domain);
	void (*add_category)(void), (*add_string)(void), (*add_resource)(void), (*add_scope)(void);
	int32_t (*add_schema)(void *domain, const struct nvtxw_schema *schema, uint64_t *id);
	void (*add_enum)(void), (*add_counter)(void), (*add_clock)(void);
	int32_t (*open_stream)(void *session, const struct nvtxw_stream_2026 *settings,
			       void **stream);
	int32_t (*close_stream)(void *stream);
	int32_t (*write_event)(void *stream, const struct nvtxw_payload *payloads, size_t count);
};

_Static_assert(sizeof(struct nvtxw_entry) == 64 && sizeof(struct nvtxw_schema) == 80 &&
		       sizeof(struct nvtxw_payload) == 24 && sizeof(struct nvtxw_session) == 24,
	       "NVIDIA fixes these layouts");
_Static_assert(sizeof(struct nvtxw_stream_2024) == 48 && sizeof(struct nvtxw_table_2024) == 72 &&
		       sizeof(struct nvtxw_stream_2026) == 56 &&
		       offsetof(struct nvtxw_table_2026, write_event) == 13 * sizeof(void *),
	       "NVIDIA fixes these layouts");

#endif
