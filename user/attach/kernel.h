/* What this kernel and our rights allow. Features are found by trying them. */
#ifndef ATTACH_KERNEL_H
#define ATTACH_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

/* From Linux 6.6, and newer than the headers that we may be built with. */
#define BPF_ATTACH_UPROBE_MULTI 48

struct kernel_features {
	bool multi_uprobes; /* one link for many sites, quick to detach */
	bool pid_filter;    /* such a link can be limited to one process */
	bool fast_nop10;    /* the 10-byte nop becomes a call, and the red zone is kept */
};

struct kernel_requirement {
	const char *name;
	/* Returns NULL if it is met, or else the cause and the remedy. */
	const char *(*check)(void);
};

/* In the order in which to check them; ends with a NULL name. */
extern const struct kernel_requirement kernel_requirements[];

/* Reports the first requirement that is not met. */
int kernel_check(void);
void kernel_detect(struct kernel_features *features);
/* A uprobe program that does nothing. Returns its descriptor or a negative errno. */
int kernel_load_empty_program(unsigned int flags, int attach_type);

#endif
