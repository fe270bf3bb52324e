/*
 * Finding the kernel fields that the BPF programs read, in the running kernel's BTF. libbpf's CO-RE
 * would do the same, but it searches all types once per structure, which doubled the time to
 * attach.
 */
#ifndef ATTACH_LAYOUT_H
#define ATTACH_LAYOUT_H

#include "bpf/shared.h"

#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

/* Reports a failure. */
int layout_read(struct kernel_layout *layout);

#endif
