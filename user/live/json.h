/* The parts that the JSON of `top` and of `status` share. */
#ifndef LIVE_JSON_H
#define LIVE_JSON_H

#include "base/jsonout.h"
#include "live/snapshot.h"

/* In hexadecimal, as a string, since JSON readers round 64-bit numbers. 0 becomes null. */
void live_json_id(json_object *to, const char *key, uint64_t id);
/* LIVE_UNKNOWN becomes null. */
void live_json_time(json_object *to, const char *key, uint64_t ns);

/* Who the process is, its counts, and what the snapshot lacks. */
void live_json_process(json_object *to, const struct live_target *target,
		       const struct live_snapshot *snapshot);
/* Prints one line and frees the object. Returns 0 or -ENOMEM. */
int live_json_print(json_object *object, FILE *out);

#endif
