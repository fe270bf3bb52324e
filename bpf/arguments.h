/* Reading a site's arguments from the traced thread. */
#ifndef BPF_ARGUMENTS_H
#define BPF_ARGUMENTS_H

#include "kernel.h"
#include "shared.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_SITE_SPECS);
	__type(key, __u32);
	__type(value, struct site_spec);
} site_specs SEC(".maps");

struct site_values {
	__u64 values[MAX_SITE_ARGUMENTS];
	__u64 flags; /* of the record */
};

/* The verifier allows only constant offsets into the context, so this is a tree of branches. */
static __always_inline __u64 read_register(const void *context, __u32 number)
{
	__u64 value = 0;

#define REGISTER(n)                                                                   \
	case n:                                                                       \
		if ((n) < CONTEXT_WORDS)                                              \
			asm volatile("%0 = *(u64 *)(%1 + %2)"                         \
				     : "=r"(value)                                    \
				     : "r"(context), "i"(8 * ((n) % CONTEXT_WORDS))); \
		break;
#define FOUR_REGISTERS(n) REGISTER(n) REGISTER((n) + 1) REGISTER((n) + 2) REGISTER((n) + 3)
#define SIXTEEN_REGISTERS(n) \
	FOUR_REGISTERS(n) FOUR_REGISTERS((n) + 4) FOUR_REGISTERS((n) + 8) FOUR_REGISTERS((n) + 12)
	switch (number) {
		SIXTEEN_REGISTERS(0)
		SIXTEEN_REGISTERS(16)
		REGISTER(32)
	default:
		break;
	}
	return value;
}

/* Global, so that the verifier walks it once rather than for every path to it. May sleep. */
__noinline int read_argument(struct pt_regs *context, const struct site_argument *argument,
			     __u64 *result)
{
	__u32 unused_bits;
	__u64 value;

	if (!argument || !result)
		return -1;
	value = argument->offset + read_register(context, argument->base);
	if (argument->index != REGISTER_NONE)
		value += read_register(context, argument->index) << (argument->scale & 3);
	if (argument->per_thread)
		value += READ_FIELD(__u64, FIELD_AT(current_task(), task_struct_thread),
				    thread_struct_fsbase);
	if (argument->in_memory) {
		__u32 bytes = ((argument->bytes - 1) & 7) + 1;
		const void *address = (const void *)value;

		value = 0;
		if (bpf_copy_from_user(&value, bytes, address))
			return -1;
	}
	unused_bits = (64 - 8 * argument->bytes) & 63;
	value = value >> (argument->shift & 8) << unused_bits;
	value = argument->is_signed ? (__u64)((__s64)value >> unused_bits) : value >> unused_bits;
	*result = argument->narrow ? (__u32)value : value;
	return 0;
}

static __always_inline void read_arguments(struct pt_regs *context, const struct site_spec *spec,
					   struct site_values *out)
{
	*out = (struct site_values){ 0 };
#pragma unroll
	for (int i = 0; i < MAX_SITE_ARGUMENTS; i++) {
		if (i >= spec->count)
			break;
		if (read_argument(context, &spec->arguments[i], &out->values[i]))
			out->flags = PROFTRACE_RECORD_UNREADABLE;
	}
}

/* Brings in the pages of a short range, so that it can be read while a ring is reserved. */
static __always_inline void fault_in(__u64 address, __u64 bytes)
{
	char byte;

	bpf_copy_from_user(&byte, 1, (const void *)address);
	bpf_copy_from_user(&byte, 1, (const void *)(address + bytes / 2));
	bpf_copy_from_user(&byte, 1, (const void *)(address + bytes - 1));
}

#endif
