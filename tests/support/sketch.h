/* Small logs with known answers, written in memory for the analyses to load. */
#ifndef SUPPORT_SKETCH_H
#define SUPPORT_SKETCH_H

#include "analysis/report.h"
#include "base/common.h"
#include "log/marks.h"

#define SKETCH_NODES 4
/* The event of each node's main thread, which lasts for the whole log. */
#define MAIN(node) (1000000 + (node))

struct sketch {
	struct log_sink *log; /* of the node being written */
	struct log_marker marker;
	int64_t skew_ns; /* added to its times */
	size_t node_count;
	int fds[SKETCH_NODES];
	char paths[SKETCH_NODES][32];
	struct profile profile;
	struct report report;
};

/* A task, copy or effect. Unset, `creator` is the node's main thread, and `ready` is `create`. */
struct sketch_item {
	uint64_t id;
	const char *name;
	uint64_t cpu, create, ready, start, stop, after, creator;
	bool orphan; /* it has no creator */
	unsigned int marks;
};

/* Ends the log before, if there is one. Start from a zeroed sketch. */
void sketch_node(struct sketch *sketch, int64_t zero_time_ns, int64_t skew_ns);
#define TASK(sketch, ...) sketch_task(sketch, &(struct sketch_item){ __VA_ARGS__ })
void sketch_task(struct sketch *sketch, const struct sketch_item *task);
#define COPY(sketch, bytes, ...) sketch_copy(sketch, bytes, &(struct sketch_item){ __VA_ARGS__ })
void sketch_copy(struct sketch *sketch, uint64_t bytes, const struct sketch_item *copy);
void sketch_wait(struct sketch *sketch, uint64_t task, uint64_t start, uint64_t ready,
		 uint64_t stop, uint64_t event);
void sketch_call(struct sketch *sketch, uint64_t task, enum log_class class, const char *text,
		 uint64_t start, uint64_t stop);
/* Up to two logs of records made from any bytes, with ids and times that often collide. */
void sketch_scramble(struct sketch *sketch, const uint8_t *bytes, size_t size);

/* Loads the logs and builds the report. It aborts unless the report adds up. */
void sketch_analyse(struct sketch *sketch);
void sketch_free(struct sketch *sketch);

#endif
