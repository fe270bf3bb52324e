/* Writing JSON: a string straight to a file, or a whole document as a tree of json-c objects. */
#ifndef BASE_JSONOUT_H
#define BASE_JSONOUT_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* With its quotes. Here and in a tree, a byte that is not UTF-8 becomes the text \xNN. */
void jsonout_print_string(FILE *out, const char *text);

/*
 * Starts a document, which json_object_put frees. A thread builds one at a time. A failed
 * allocation shows only at jsonout_finish, so NULL is as good as any object until then.
 */
json_object *jsonout_begin(void);
/* The document on one line, which lasts as long as `root`; NULL if memory ran out at any point. */
const char *jsonout_finish(json_object *root);

/* With a NULL key, these append to an array. */
json_object *jsonout_object(json_object *to, const char *key);
json_object *jsonout_array(json_object *to, const char *key);
void jsonout_text(json_object *to, const char *key, const char *text); /* NULL is null */
void jsonout_count(json_object *to, const char *key, uint64_t count);
void jsonout_signed(json_object *to, const char *key, int64_t value);
void jsonout_real(json_object *to, const char *key, double value);
void jsonout_flag(json_object *to, const char *key, bool flag);

#endif
