/* --measure stacks: a copy of the registers and of the top of the stack, to be unwound later. */
#ifndef BPF_STACKS_H
#define BPF_STACKS_H

#include "arguments.h"
#include "processes.h"

#ifdef __TARGET_ARCH_arm64
#define STACK_POINTER 31
#else
#define STACK_POINTER 19
#endif

static __noinline void send_stack(struct pt_regs *context)
{
	const struct direct_thread *thread = current_direct_thread();
	void *ring = this_cpu_ring();
	struct stack_copy *copy;
	struct item *item = NULL;
	__u64 pages = 0;

	if (!thread)
		return;
	if (ring)
		item = item_reserve(ring, ITEM_STACK, thread->process, thread->tid, sizeof(*copy));
	if (!item) {
		COUNT_FAILURE(measurements);
		return;
	}
	copy = (struct stack_copy *)(item + 1);
	bpf_probe_read_kernel(copy->registers, sizeof(*context), context);
	copy->address = copy->registers[STACK_POINTER] & ~(STACK_PAGE_BYTES - 1ULL);
	copy->readable = 0;
	/* A page that was never touched, inside a large frame, must not hide those above it. */
#pragma unroll
	for (__u64 i = 0; i < STACK_PAGES; i++) {
		if (!bpf_probe_read_user(copy->pages[i], STACK_PAGE_BYTES,
					 (const void *)(copy->address + i * STACK_PAGE_BYTES))) {
			copy->readable |= 1 << i;
			pages = i + 1;
		}
	}
	item->bytes = sizeof(*copy) - (STACK_PAGES - pages) * STACK_PAGE_BYTES;
	item_submit(ring, item, sizeof(*copy));
}

#endif
