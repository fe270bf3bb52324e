/* The loaded BPF programs and their maps. */
#ifndef ATTACH_PROGRAMS_H
#define ATTACH_PROGRAMS_H

#include "attach/kernel.h"
#include "attach/link.h"
#include "base/idmap.h"
#include "bpf/shared.h"

struct programs {
	struct kernel_features features;
	struct bpf_object *object;
	link_list tracepoints;
	link_list rings;		     /* one per CPU, then the lifetime ring */
	const struct bpf_failures *failures; /* live */
	int on_site;
	int processes, instrumented, direct_threads, site_specs, notice_ring;
	struct idmap specs; /* from a spec's hash to its index */
};

/* Loads them, makes the rings and starts following processes. Reports a failure. */
int programs_open(struct programs *programs, const struct bpf_settings *settings,
		  uint32_t ring_bytes);
void programs_close(struct programs *programs);

/* The index of a spec, which equal sites share, or a negative errno. */
int programs_add_spec(struct programs *programs, const struct site_spec *spec);

/* Starts tracing a process, unless the programs already do. Returns its key, or 0. */
uint64_t programs_add_process(const struct programs *programs, pid_t pid);
/* From now on, its threads' times off the CPU are measured, if that was asked for. */
void programs_mark_instrumented(const struct programs *programs, uint64_t key);
/* Its key, or 0 if it is not traced or has exited. */
uint64_t programs_find_process(const struct programs *programs, pid_t pid);
void programs_remove_process(const struct programs *programs, pid_t pid);

#endif
