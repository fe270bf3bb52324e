/* What can happen to a simulated run on its way to the model. */
#ifndef SUPPORT_ORDEAL_H
#define SUPPORT_ORDEAL_H

#include "model/model.h"
#include "support/simulation.h"
#include "support/tape.h"

enum ordeal_kind {
	ORDEAL_NONE,
	ORDEAL_EQUAL_TIMES,
	ORDEAL_LOSS,	     /* 1 % of the events, reported as capture does */
	ORDEAL_DROPS,	     /* the same in silence, with equal times */
	ORDEAL_WINDOW,	     /* a late attach and an early end */
	ORDEAL_CLASSES,	     /* only some are on */
	ORDEAL_TIGHT_LIMITS, /* with drops */
	ORDEAL_GARBAGE,
	ORDEAL_COUNT,
};

struct ordeal {
	enum ordeal_kind kind;
	uint64_t seed;
	/* Called after each tail, the last included. */
	void (*inspect)(const struct ordeal *ordeal, bool last);

	struct simulation simulation;
	struct tape tape;
	struct model_repairs repairs;
};

extern const char *const ordeal_names[ORDEAL_COUNT];

/* Set the first three members and zero the rest. Aborts if the model fails. */
void ordeal_run(struct ordeal *ordeal);
void ordeal_free(struct ordeal *ordeal);

#define ORDEAL_GARBAGE_BYTES 8
/* An event from arbitrary bytes, with few enough ids that they meet. It follows `*time_ns`. */
struct simulated_event ordeal_garbage(const uint8_t *bytes, uint64_t *time_ns);

#endif
