/*
 * What we know about a trace as a whole, as JSON in one Provenance string per file. The model
 * puts it once at the start, so that a cut-off log has it, and again in every tail. The last
 * counts.
 */
#ifndef LOG_FACTS_H
#define LOG_FACTS_H

#include "log/sink.h"

/* X(member and JSON key). Keys that a reader does not know are ignored, and missing ones are 0. */
#define LOG_FACT_NUMBERS(X)                                                                    \
	X(node)                                                                                \
	X(pid)                                                                                 \
	X(origin_realtime_ns)  /* the wall clock at the log's time 0 */                        \
	X(origin_monotonic_ns) /* CLOCK_MONOTONIC then */                                      \
	X(start_ns)	       /* the part of the log's time that was traced, or the window */ \
	X(stop_ns)                                                                             \
	X(fired)                                                                               \
	X(written)                                                                             \
	X(lost)                                                                                \
	X(descriptions_lost)                                                                   \
	X(late)                                                                                \
	X(evicted)                                                                             \
	X(unknown_records)                                                                     \
	X(start_missed_ns) /* how long the process had run before it was traced */             \
	X(exit_status)                                                                         \
	X(exit_signal)                                                                         \
	X(piece) /* counts from 1 under --rotate and --last */

#define LOG_FACT_FLAGS(X)                                                                      \
	X(has_events)  /* fired, written and lost are known; in a window, for the whole run */ \
	X(realm_ids)   /* ids mean the same in every node's log */                             \
	X(exited)      /* the process ended during the trace */                                \
	X(has_status)  /* and exit_status or exit_signal says how */                           \
	X(end_unknown) /* it died before its last events could be read */                      \
	X(provisional) /* the tracer had not finished */                                       \
	X(repaired)                                                                            \
	X(window) /* a part of a longer trace */

#define LOG_FACT_TEXTS(X)                            \
	X(command, 1024)                             \
	X(host, 256)                                 \
	X(measured, 128) /* as --measure takes it */ \
	X(missing, 512)	 /* a sentence from repair, or why the trace ended early */

#define LOG_FACT_NUMBER(name) uint64_t name;
#define LOG_FACT_FLAG(name) bool name;
#define LOG_FACT_TEXT(name, bytes) char name[bytes];

struct log_facts {
	LOG_FACT_NUMBERS(LOG_FACT_NUMBER)
	LOG_FACT_FLAGS(LOG_FACT_FLAG)
	LOG_FACT_TEXTS(LOG_FACT_TEXT)
};

/* Texts may be any bytes. Returns the sink's error. */
int log_put_facts(struct log_sink *sink, const struct log_facts *facts);

/* Fills `facts` and returns true if the record holds them. Safe on any record of any log. */
bool log_get_facts(const struct log_record *record, struct log_facts *facts);

#endif
