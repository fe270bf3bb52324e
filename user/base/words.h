/* Names and numbers as people are shown them. Use each as words_name(name).text. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <stdint.h>

struct words {
	char text[128];
};

/* Safe for a terminal. A long name loses its middle, since either end may tell it from others. */
struct words words_name(const char *name);
/* "1,234,567" */
struct words words_count(uint64_t count);
/* "1 task", "12 tasks" */
struct words words_of(uint64_t count, const char *one, const char *many);
/* "37%". Only none is "0%", and only all is "100%". */
struct words words_share(uint64_t part, uint64_t whole);
/* "+30%" */
struct words words_change(uint64_t before, uint64_t after);

#endif
