/* Where the page draws each item. */
#ifndef EXPORT_PAGE_LAYOUT_H
#define EXPORT_PAGE_LAYOUT_H

#include "export/timeline.h"

/* Past this, a band's last lane holds spans that overlap. */
#define PAGE_MAX_LANES 32

/* The parts of a row, from the top. page/layout.js has their heights. */
enum page_band {
	PAGE_RUNNING,
	PAGE_STALLS,
	PAGE_CALLS,
	PAGE_WAITS,
	PAGE_BAND_COUNT
};

/* An item, or what a task's waits leave of it. */
struct page_span {
	uint64_t start, stop;
	uint32_t item;
	uint16_t band, lane;
};

struct page_lane {
	uint32_t row, band;
	uint32_t span_count;
	uint32_t folded; /* how many more lanes it stands for */
};

struct page_layout {
	VEC(struct page_span) spans; /* by lane, then start */
	VEC(struct page_lane) lanes; /* from the top */
};

/* Returns 0 or -ENOMEM; free it either way. */
int page_layout_build(struct page_layout *layout, const struct timeline *timeline);
void page_layout_free(struct page_layout *layout);

#endif
