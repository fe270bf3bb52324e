/* One followed process: attaching to the files that it maps, and finding its blocks. */
#ifndef ATTACH_TARGET_H
#define ATTACH_TARGET_H

#include "attach/binary.h"
#include "attach/missed.h"
#include "attach/process.h"
#include "attach/rank.h"

/* What attach hands on about a process. Times are CLOCK_MONOTONIC. */
struct target_facts {
	uint64_t key;
	uint64_t attached_ns;
	uint64_t missed_ns;	 /* at most this long, it could fire probes unseen */
	uint64_t ended_ns;	 /* 0 while it is traced */
	int64_t clock_offset_ns; /* its CLOCK_MONOTONIC less ours */
	struct rank rank;
	int status;	 /* as from wait(), or -1 if it has not exited */
	bool has_execed; /* during the trace */
	bool wants_log;	 /* even if it stays idle */
	bool unwanted;	 /* the session never got going */
	char command[1024];
};

struct target_block {
	uint64_t key;
	int fd;
	pid_t own_pid;
	uint64_t attached_ns; /* since when its process's stages have been handed over */
	bool late;	      /* a module has only just been attached, and may have fired unseen */
};

/* A mapped program or library, from its first byte to the end of its code. */
struct target_code {
	uint64_t key;
	uint64_t start, end;
	const char *path;
	int fd;
};

struct target_listener {
	/* Comes after the blocks that were found with it, again when it changes, and at the end. */
	void (*on_facts)(void *context, const struct target_facts *facts);
	/* Returns whether a probe has used it yet, or an errno: -EAGAIN to be asked again. */
	int (*on_block)(void *context, const struct target_block *block);
	/* The process has a new program, and its old blocks will not change any more. */
	void (*on_exec)(void *context, uint64_t key);
	/* Only for --measure stacks. */
	void (*on_code)(void *context, const struct target_code *code);
	void *context;
};

struct target_rules {
	struct binaries binaries;
	struct target_listener listener;
	/* Attaching everywhere catches a new process's first event, but slows unrelated ones too.
	 */
	bool everywhere[GROUP_COUNT];
};

struct attachment {
	struct binary *binary;
	uint64_t since_ns;
};

struct target {
	struct target_facts facts;
	struct process process;
	uint64_t born_ns;    /* or the time of its last exec */
	uint64_t checked_ns; /* when it was last known to map no new file */
	uint64_t staged_ns;
	uint64_t next_check_ns;
	struct missed missed;
	struct program_name unsearched; /* its program, until that has been looked at */
	bool has_waited;		/* for us, since its start or its exec */
	bool needs_scan;
	bool announced;
	struct idmap seen; /* mapped files that have been dealt with */
	VEC(struct attachment) binaries;
	link_list links;
};

/*
 * Attaches to what is new. `waiting`: a module of the process is waiting for this, and has missed
 * nothing. Returns -ESRCH if it is gone and -EACCES if we may not look; reports any other failure.
 */
int target_check(struct target *target, struct target_rules *rules, bool waiting);
/* Attaches to a file that the process is about to run. Reports a failure. */
int target_expect(struct target *target, struct target_rules *rules, struct binary *binary);
/*
 * Its program has ended, by an exit or an exec. If that was too soon for a look, this still finds
 * out whether it had probes, and attaches to them for later processes. Reports a failure.
 */
int target_end_program(struct target *target, struct target_rules *rules, uint64_t time_ns);
/* Moves links that no longer work to `links`. */
void target_exec(struct target *target, const struct target_rules *rules,
		 const struct exec_notice *exec, link_list *links);
/* Moves its links to `links`. */
void target_free(struct target *target, link_list *links);

/* Attaches those of a file's sites that are shared by all processes. Reports a failure. */
int target_attach_ahead(struct target_rules *rules, struct binary *binary);

#endif
