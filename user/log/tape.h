/* Records kept in memory, encoded, to be put again later. All zero is empty. */
#ifndef LOG_TAPE_H
#define LOG_TAPE_H

#include "base/vec.h"
#include "log/sink.h"

struct log_tape {
	VEC(uint8_t) bytes;
	size_t records;
};

/* Returns 0 or -ENOMEM, reported. */
int log_tape_add(struct log_tape *tape, const struct log_record *record);
/* Returns the sink's error. */
int log_tape_play(const struct log_tape *tape, struct log_sink *sink);
void log_tape_free(struct log_tape *tape);

#endif
