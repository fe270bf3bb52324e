/* Feeds items to a merge, and aborts unless its events are as in model/event.h and its counts add
 * up. */
#ifndef SUPPORT_MERGE_TRIAL_H
#define SUPPORT_MERGE_TRIAL_H

#include "capture/merge.h"

struct merge_trial {
	struct merge merge;
	clock_line clock;
	uint64_t last_ns, counted, checksum;
};

void merge_trial_open(struct merge_trial *trial);
void merge_trial_add(struct merge_trial *trial, const struct item *item);
void merge_trial_release(struct merge_trial *trial, uint64_t complete_ns, uint64_t horizon_ns);
/* Releases the rest first. */
void merge_trial_close(struct merge_trial *trial);

#endif
