/* A thread that inflates a long log while the reader's own parses it. */
#ifndef LOG_AHEAD_H
#define LOG_AHEAD_H

#include "log/input.h"

struct log_ahead;

/* The input is the thread's until it is stopped. NULL if there is no thread or memory to be had. */
struct log_ahead *log_ahead_start(struct log_input *input);
/* As log_input_read. `position` gets the input's, as it was after these bytes. */
ssize_t log_ahead_read(struct log_ahead *ahead, uint8_t *out, size_t room,
		       struct log_position *position);
/* Accepts NULL. */
void log_ahead_stop(struct log_ahead *ahead);

#endif
