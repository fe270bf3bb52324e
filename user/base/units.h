/* Sizes, durations and numbers as people type and read them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

/* Each returns 0, -EINVAL or -ERANGE. Letter case and surrounding spaces do not matter. */
int units_parse_count(const char *text, uint64_t *count);
/* "4096", "64M", "1.5 GiB", "16kb": powers of 1024. */
int units_parse_bytes(const char *text, uint64_t *bytes);
/* "2.5" (seconds), "30s", "250 ms", "10us", "5min", "1h". A lone "m" is refused as ambiguous. */
int units_parse_duration(const char *text, uint64_t *ns);

struct units_text {
	char text[24];
};

/* Three significant digits: "1.25 ms", "64.0 MiB". Use as units_duration(ns).text. */
struct units_text units_duration(uint64_t ns);
struct units_text units_bytes(uint64_t bytes);

#endif
