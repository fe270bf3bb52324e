/* Turning the begins and ends of spans into ranges that nest properly. */
#ifndef CAPTURE_SPANS_H
#define CAPTURE_SPANS_H

#include "attach/span.h"
#include "base/idmap.h"
#include "model/model.h"

/* The open spans of one process, by thread. All zero is empty. */
struct open_spans {
	struct idmap threads;
};

/* Passes a span's begin or end to the model. Returns the model's result. */
int spans_take(struct open_spans *open, const span_list *spans, const struct event *event,
	       struct model *model);
/* After a thread's exit or its loss of events, the model has ended its ranges. */
void spans_forget_thread(struct open_spans *open, uint32_t tid);
void spans_free(struct open_spans *open);

#endif
