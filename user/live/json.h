/* The parts that the JSON of `top` and of `status` share. */
#ifndef LIVE_JSON_H
#define LIVE_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "live/snapshot.h"

/* With a NULL key, these append to an array. They return what they added. */
json_object *live_json_add(json_object *to, const char *key, json_object *value);
json_object *live_json_object(json_object *to, const char *key);
json_object *live_json_array(json_object *to, const char *key);

/* NULL becomes null. */
void live_json_text(json_object *to, const char *key, const char *text);
/* In hexadecimal, as a string, since JSON readers round 64-bit numbers. 0 becomes null. */
void live_json_id(json_object *to, const char *key, uint64_t id);
void live_json_count(json_object *to, const char *key, uint64_t count);
/* LIVE_UNKNOWN becomes null. */
void live_json_time(json_object *to, const char *key, uint64_t ns);
void live_json_real(json_object *to, const char *key, double value);

/* Who the process is, its counts, and what the snapshot lacks. */
void live_json_process(json_object *to, const struct live_target *target,
		       const struct live_snapshot *snapshot);
/* Prints one line and frees the object. Returns 0 or -ENOMEM. */
int live_json_print(json_object *object, FILE *out);

#endif
