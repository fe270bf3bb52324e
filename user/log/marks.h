/*
 * How a format with no private records carries what we know. What is clipped or invented has
 * marks, which Legion Prof shows as text and our own readers find in an id:
 *
 *   task                              its variant_id; the TaskKind keeps the plain name
 *   copy, fill, partition, instance   its op_id
 *   call, external event              its provenance id; the text ends in " [marks]"
 *   any other event's definition      a Provenance whose id is the event, just before it
 *
 * Ids are made from content, so the logs of several nodes agree on them.
 */
#ifndef LOG_MARKS_H
#define LOG_MARKS_H

#include "base/idmap.h"
#include "log/facts.h"
#include "log/ids.h"
#include "log/sink.h"

/* Header line 2 of our logs starts with this, and goes on with the release. */
#define LOG_WRITER_PREFIX "proftrace "

/* X(constant, bit, key for JSON, words for people). Released: only append, up to bit 11. */
#define LOG_MARKS(X)                                                   \
	X(BEGAN_EARLIER, 0, "began_earlier", "began before the trace") \
	X(CUT_SHORT, 1, "cut_short", "cut short")                      \
	X(END_LOST, 2, "end_lost", "end lost")                         \
	X(BEGIN_LOST, 3, "begin_lost", "begin lost")                   \
	X(CLAMPED, 4, "clamped", "time adjusted")                      \
	X(CLIPPED, 5, "clipped", "clipped")                            \
	X(MOVED, 6, "moved", "moved from its processor")               \
	X(SUMMARY_WAIT, 7, "summary_wait", "waits summarised")         \
	X(INVENTED, 8, "invented", "invented")                         \
	X(INCOMPLETE, 9, "incomplete", "incomplete")

#define LOG_MARK_CONSTANT(constant, bit, key, words) LOG_MARK_##constant = 1 << (bit),
enum log_mark {
	LOG_MARKS(LOG_MARK_CONSTANT) LOG_MARK_MASK = 0xfff
};

/* What a Provenance string of ours names. Released: only append, up to 15. */
enum log_class {
	LOG_CLASS_OTHER,
	LOG_CLASS_FACTS,
	LOG_CLASS_RANGE,     /* a call: an application's range */
	LOG_CLASS_EFFECT,    /* an external event: an async effect */
	LOG_CLASS_STAND_IN,  /* an external event, for one that is defined outside the log */
	LOG_CLASS_LOSS,	     /* a call over the time in which events were lost */
	LOG_CLASS_FRAME,     /* a call over one frame */
	LOG_CLASS_PREEMPTED, /* a call: LOG_PREEMPTED_PREFIX and the process that took the CPU */
	LOG_CLASS_BLOCKED,   /* a call: asleep in the kernel */
};

#define LOG_LOSS_TEXT "events lost"
#define LOG_FRAME_TEXT "frame"
#define LOG_PREEMPTED_PREFIX "preempted by "
#define LOG_BLOCKED_TEXT "blocked in the kernel"

#define LOG_MARKED_VARIANT_TAG UINT64_C(0xf7)
#define LOG_MARKED_OP_TAG UINT64_C(0x7f70726f)
#define LOG_NAME_TAG UINT64_C(1)
#define LOG_FACTS_TAG UINT64_C(0x440070726f66)

/* These two hold in any log, since repair and windows also mark those of other writers. */
static inline unsigned int log_variant_marks(uint64_t variant_id)
{
	return variant_id >> 24 == LOG_MARKED_VARIANT_TAG ? variant_id & LOG_MARK_MASK : 0;
}

static inline unsigned int log_op_marks(uint64_t op_id)
{
	return op_id >> 32 == LOG_MARKED_OP_TAG ? op_id & LOG_MARK_MASK : 0;
}

/* These two only if the header says that the log is ours. The id is 2 + 4 + 12 + 46 bits. */
static inline enum log_class log_provenance_class(uint64_t id)
{
	return id >> 62 == LOG_NAME_TAG ? (enum log_class)(id >> 58 & 0xf) : LOG_CLASS_OTHER;
}

static inline unsigned int log_provenance_marks(uint64_t id)
{
	return id >> 62 == LOG_NAME_TAG ? id >> 46 & LOG_MARK_MASK : 0;
}

/* If the record marks the event `record->provenance.id`, its marks; otherwise 0. In any log. */
unsigned int log_event_marks(const struct log_record *record);

/* The length of a provenance's text without the marks at its end. */
size_t log_unmarked_length(const char *text, unsigned int marks);

struct log_marks_text {
	char text[192];
};

/* "cut short, clipped". Use as log_marks_text(marks).text. */
struct log_marks_text log_marks_text(unsigned int marks);

/* Whether a record names something for the whole log, and so outlives a tail or a window. */
bool log_is_description(const struct log_record *record);

/* A marker relies on no description that it put more than this many ago. */
#define LOG_MARKER_MEMORY 65536

/*
 * Makes the ids above, and puts each one's description before its first use. Set `sink` and
 * `node`, and zero the rest. Texts must be UTF-8. Failures are left in sink->error.
 */
struct log_marker {
	struct log_sink *sink;
	uint64_t node;
	struct idmap described; /* bounded: a description that was forgotten is put again */
};

/* A variant_id; 0 without marks. `name` is the kind's. The caller puts the TaskKind. */
uint64_t log_mark_task(struct log_marker *marker, uint64_t task_id, const char *name,
		       unsigned int marks);
/* An op_id for a copy, fill, partition or instance. `marks` is not 0. */
uint64_t log_mark_operation(struct log_marker *marker, unsigned int marks);
/* A provenance id. */
uint64_t log_mark_name(struct log_marker *marker, enum log_class name_class, const char *text,
		       unsigned int marks);
/* Call just before putting the event's definition. It does nothing without marks. */
void log_mark_event(struct log_marker *marker, uint64_t event, unsigned int marks);
/* Defines `event` as having fired at `time_ns`. `why` is shown, as "fired before the trace". */
void log_mark_stand_in(struct log_marker *marker, uint64_t event, uint64_t actor, uint64_t time_ns,
		       const char *why);
void log_marker_free(struct log_marker *marker);

#endif
