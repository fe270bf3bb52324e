/* A watched process: its shared blocks, and the names in them. It is never written or stopped. */
#ifndef LIVE_TARGET_H
#define LIVE_TARGET_H

#include "attach/process.h"
#include "base/idmap.h"
#include "capture/block.h"

#define LIVE_MAX_BLOCKS 64U
/* Of processors, of memories and of kinds, each. */
#define LIVE_MAX_NAMES 65536U

struct live_block {
	struct block block;
	uint64_t inode;
	uint32_t catalog_at;
	bool mapped; /* by the process, at the latest look */
};

struct live_described {
	uint64_t id, kind, capacity_bytes;
};

struct live_descriptions {
	VEC(struct live_described) list;
	struct idmap places; /* an index into the list, plus 1 */
};

struct live_target {
	struct process process;
	uint64_t started_ns;
	char command[256];
	bool exited;	     /* its blocks stay, with their last values */
	unsigned int execs;  /* times that its blocks were replaced */
	unsigned int unread; /* blocks that could not be read */
	int unread_error;    /* why, as a negative errno */
	VEC(struct live_block) blocks;
	struct idmap kind_names; /* by kind + 1 */
	struct live_descriptions processors, memories;
};

struct live_name {
	char text[PROFTRACE_MAX_NAME_BYTES + 1]; /* any bytes */
};

/* -ENODATA if the process has no block. Close accepts a target that failed to open. */
int live_target_open(struct live_target *target, pid_t pid);
/* The same, and on failure it tells the user why. */
int live_target_open_or_explain(struct live_target *target, uint64_t pid);
/* Notices new blocks and names, an exec and the exit. Returns 0 or a negative errno. */
int live_target_refresh(struct live_target *target);
void live_target_close(struct live_target *target);

const struct live_described *live_described(const struct live_descriptions *descriptions,
					    uint64_t id);
struct live_name live_kind_name(const struct live_target *target, uint64_t kind);
/* With proc 0, the thread is the processor; `tid` is 0 if that is not known. */
struct live_name live_processor_name(const struct live_target *target, uint64_t proc, uint32_t tid);
struct live_name live_memory_name(const struct live_target *target, uint64_t mem);

#endif
