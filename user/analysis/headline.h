/* The first lines of a report, for the end of a trace. */
#ifndef ANALYSIS_HEADLINE_H
#define ANALYSIS_HEADLINE_H

#include <stddef.h>

/*
 * Prints the largest findings of one run's finished logs to stderr. Logs that would take more than
 * a moment only get a pointer to `proftrace report`. It opens files with the caller's rights.
 */
void headline_print(const char *const *paths, size_t path_count);

#endif
