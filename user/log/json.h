/* A record as one line of JSON. */
#ifndef LOG_JSON_H
#define LOG_JSON_H

#include <stdio.h>

#include "log/records.h"

/* The fields that format `version` has, after "record". No newline. Errors are left in `out`. */
void log_print_json(FILE *out, const struct log_record *record, unsigned int version);

#endif
