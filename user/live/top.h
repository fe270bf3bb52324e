/* What `top` shows of an interval: as text, as JSON, and in Prometheus's text format. */
#ifndef LIVE_TOP_H
#define LIVE_TOP_H

#include "live/panel.h"
#include "live/watch.h"

/* A line about the whole, then a table of the processes from `first` on. */
void live_top_processes(struct panel *panel, const struct live_watch *watch, size_t first,
			size_t most, size_t selected);
void live_top_details(struct panel *panel, const struct live_meter *meter);

/* Each returns 0 or -ENOMEM. */
int live_top_print_text(const struct live_watch *watch, FILE *out);
int live_top_print_json(const struct live_watch *watch, FILE *out);
int live_top_print_prometheus(const struct live_watch *watch, FILE *out);

/* The interactive screen, until the user leaves it. It reports its own errors. */
int live_top_screen(struct live_watch *watch);

#endif
