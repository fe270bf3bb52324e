/* The thread that empties the rings and the stages into the backlog. It only moves bytes. */
#ifndef CAPTURE_DRAIN_H
#define CAPTURE_DRAIN_H

#include "attach/programs.h"
#include "attach/target.h"
#include "capture/snapshot.h"

struct drain;

/* These return 0 or a negative errno, and report nothing. Requests are carried out in order. */
int drain_start(struct drain **drain, const struct programs *programs, struct backlog *backlog);
/* Takes both, also on failure. */
int drain_watch(struct drain *drain, struct watched_block *watched, item_list *found);
/* Reads the blocks of a process for the last time. */
int drain_forget(struct drain *drain, uint64_t process);
/* If they say that its trace has ended, this also forgets its blocks. */
int drain_put_facts(struct drain *drain, const struct target_facts *facts);
/* Empties the rings once more, ends the backlog and frees the drain. */
void drain_stop(struct drain *drain);

#endif
