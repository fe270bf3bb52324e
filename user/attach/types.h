/*
 * The kernel's BTF, read in place and only as far as it is asked for. libbpf would copy and index
 * all of it, which takes a quarter of a trace's start, while the core structures come early.
 */
#ifndef ATTACH_TYPES_H
#define ATTACH_TYPES_H

#include <bpf/btf.h>
#include <stdint.h>

#include "base/vec.h"

struct types {
	char *data;
	size_t bytes;
	const char *next, *end; /* the types that are not indexed yet */
	const char *names;
	size_t name_bytes;
	VEC(const struct btf_type *) index;
};

/* Returns 0 or a negative errno. Close it either way. */
int types_open(struct types *types, const char *path);
void types_close(struct types *types);

/* Ids count from 1. NULL past the last type, or past one of a kind that is new to us. */
const struct btf_type *types_get(struct types *types, uint32_t id);
const char *types_name(const struct types *types, uint32_t offset);

#endif
