/* A record as one line of JSON. */
#ifndef LOG_JSON_H
#define LOG_JSON_H

#include <stdio.h>

#include "log/records.h"

/* The fields that format `version` has, after "record". No newline. Errors are left in `out`. */
void log_print_json(FILE *out, const struct log_record *record, unsigned int version);
/* With its quotes. A byte that is not UTF-8 becomes the text \xNN. */
void log_print_json_string(FILE *out, const char *text);

#endif
