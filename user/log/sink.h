/*
 * Where records go: a file, a checker, or a filter in front of another sink. One thread at a time.
 *
 * Records put between log_begin_tail and log_end_tail are provisional: they close what is still
 * open, so that body plus tail is a whole log. Ending a tail flushes. A tail is void as soon as
 * anything else is put or another begins; otherwise it is the final one at close. Descriptions are
 * never provisional (see log_is_description), so each is put once, wherever it is first needed.
 */
#ifndef LOG_SINK_H
#define LOG_SINK_H

#include "log/records.h"

struct log_sink;

/* Each returns 0 or a negative errno, which the sink has already reported. */
struct log_sink_ops {
	int (*put)(struct log_sink *sink, const struct log_record *record);
	int (*begin_tail)(struct log_sink *sink);
	int (*end_tail)(struct log_sink *sink, uint64_t now_ns);
	int (*close)(struct log_sink *sink); /* called even after an error; frees the sink */
};

struct log_sink {
	const struct log_sink_ops *ops;
	int error;	 /* the first failure; from then on, calls do nothing but return it */
	bool wants_tail; /* it asks for a flush before the next periodic one, to keep to a size */
	/* This tail will end a log for good, so it should not summarise. Read it once it has begun.
	 */
	bool wants_detail;
	/* Nothing that ended by this time will be used any more, so it may be left out. */
	uint64_t horizon_ns;
};

static inline int log_put(struct log_sink *sink, const struct log_record *record)
{
	if (!sink->error)
		sink->error = sink->ops->put(sink, record);
	return sink->error;
}

/* LOG_PUT(sink, LOG_POISON, .poison = { .result = event, ... }) */
#define LOG_PUT(sink, record_type, ...) \
	log_put(sink, &(const struct log_record){ .type = (record_type), __VA_ARGS__ })

static inline int log_begin_tail(struct log_sink *sink)
{
	if (!sink->error)
		sink->error = sink->ops->begin_tail(sink);
	return sink->error;
}

/* `now_ns` is the log's time at which the tail closed the open items. */
static inline int log_end_tail(struct log_sink *sink, uint64_t now_ns)
{
	sink->wants_tail = sink->wants_detail = false;
	if (!sink->error)
		sink->error = sink->ops->end_tail(sink, now_ns);
	return sink->error;
}

/* Waits until all is written, and frees the sink and those behind it. Accepts NULL. */
static inline int log_close(struct log_sink *sink)
{
	int earlier = sink ? sink->error : 0;
	int err = sink ? sink->ops->close(sink) : 0;

	return earlier ? earlier : err;
}

/* For filters: passes a failure on, so that `next` does not take half a log for the whole. */
static inline int log_close_next(const struct log_sink *filter, struct log_sink *next)
{
	if (next && !next->error)
		next->error = filter->error;
	return log_close(next);
}

/* For sinks: reports it, and returns -ENOMEM. */
int log_out_of_memory(void);

#endif
