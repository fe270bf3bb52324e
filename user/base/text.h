/* Making untrusted bytes safe to store and to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the valid UTF-8 character at `text`, or 0 if there is none (or it is NUL). */
size_t text_character_bytes(const char *text);
bool text_is_utf8(const char *text);

/*
 * Both copy `text` into `out`, cut on a character boundary, and return `out`. Bytes that are not
 * UTF-8 become \xNN. For a terminal, so do control characters.
 */
char *text_to_utf8(char *out, size_t out_bytes, const char *text);
char *text_for_terminal(char *out, size_t out_bytes, const char *text);

/* How many of the bytes of `text` fit in `most` columns; `*columns` is how many those take. */
size_t text_fit(const char *text, size_t bytes, size_t most, size_t *columns);
size_t text_columns(const char *text, size_t bytes);

/* The length of `path` without `extension`, if it has that in any letter case after a name. */
size_t text_stem_length(const char *path, const char *extension);

/* Copies `pattern` with `number` for every %. Returns whether all of it fitted. */
bool text_fill_pattern(char *out, size_t out_bytes, const char *pattern, size_t number);

/* Drops a leading byte order mark and surrounding white space, in place. */
char *text_trim(char *text);

#endif
