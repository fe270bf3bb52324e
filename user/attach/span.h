/* Pairs of another provider's probes that become nested calls, as --span describes them. */
#ifndef ATTACH_SPAN_H
#define ATTACH_SPAN_H

#include <stdbool.h>

#include "base/vec.h"
#include "bpf/shared.h"

#define SPAN_MAX_COUNT 255
#define SPAN_MAX_PARTS 16
#define SPAN_MAX_FILE_BYTES (1U << 20)

enum span_format {
	SPAN_LITERAL,
	SPAN_DECIMAL,
	SPAN_HEX,
	SPAN_TEXT,
	SPAN_FILE, /* text after its last slash */
};

struct span_part {
	uint8_t format, argument;
	uint16_t start, length; /* of a literal, in the template */
};

struct span_probe {
	char provider[64], name[128];
};

struct span {
	struct span_probe begin, end;
	bool flat;	   /* it never nests in itself, so a begin ends the one that is open */
	bool only_enables; /* no span at all: `begin` is attached just for its semaphore */
	char template[256];
	/* With no parts, a call is named by the arguments that read as text. */
	struct span_part parts[SPAN_MAX_PARTS];
	uint8_t part_count;
	uint8_t arguments;	     /* how many the template needs */
	uint8_t texts;		     /* a bit for each that it takes as text */
	bool found_begin, found_end; /* in some file; for the control thread */
};

typedef VEC(struct span) span_list;

/* `text` is a span, a preset's name, or a file of spans. Reports a mistake. */
int span_add(span_list *spans, const char *text);
/* As in other tracers, "gc-start" stands for "gc__start". */
bool span_probe_is(const struct span_probe *probe, const char *provider, const char *name);

#endif
