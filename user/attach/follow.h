/* The set of traced processes, as they come, load libraries, exec and go. One thread only. */
#ifndef ATTACH_FOLLOW_H
#define ATTACH_FOLLOW_H

#include <limits.h>

#include "attach/command.h"
#include "attach/target.h"

struct follow_settings {
	enum follow_mode mode;
	uint32_t classes;
	span_list spans; /* borrowed */
	/* The filters of FOLLOW_MATCHES: NULL, empty and ANY_USER let all pass. */
	const char *comm;
	char cgroup[PATH_MAX];
	uint32_t uid;
	struct rank rank; /* for a process that is gone before we can read its own */
};

struct follow {
	struct follow_settings settings;
	struct programs *programs;
	struct target_rules rules;
	struct ring_buffer *notices;
	struct idmap targets; /* by key */
	link_list stale_links;
	uint64_t next_survey_ns;
	bool found_probes;
	bool failed; /* something that was asked for cannot be had; it has been reported */
	bool warned_hidden;
};

/* Functions that return an error have reported it. */
int follow_open(struct follow *follow, struct programs *programs,
		const struct follow_settings *settings, const struct target_listener *listener);
/* Ends the trace of every process, and returns at once. Without `keep`, nobody wants it. */
void follow_stop(struct follow *follow, bool keep);
/* Detaches, which may take a while. Accepts a zeroed or half-open `follow`. */
void follow_close(struct follow *follow);

/* Attaches to running processes. Without `patient`, each must have probes already. */
int follow_attach(struct follow *follow, const pid_list *pids, bool patient);
/* Follows a child that is about to run these files. */
int follow_child(struct follow *follow, pid_t pid, const path_list *files);
/* Attaches ahead to a file that a process may come to run. */
int follow_file(struct follow *follow, const char *path);
/* Attaches to a process that has asked for it, if it is one of ours. */
void follow_greet(struct follow *follow, pid_t pid, bool still_waits);

/* Does what is due. Call it when the notice ring is readable, or after the time that it returns. */
uint64_t follow_step(struct follow *follow);
/* How many processes are followed, and how many of them have probes. */
size_t follow_count(const struct follow *follow, size_t *instrumented);

#endif
