/* Protobuf messages, built field by field in memory with nanopb. All zero is empty. */
#ifndef EXPORT_PROTO_H
#define EXPORT_PROTO_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

struct proto {
	VEC(uint8_t) bytes;
	bool failed; /* memory ran out; it passes to any message that holds this one */
};

void proto_varint(struct proto *message, uint32_t field, uint64_t value);
void proto_fixed64(struct proto *message, uint32_t field, uint64_t value);
/* Protobuf's strings are UTF-8, so any other byte becomes the text \xNN. */
void proto_string(struct proto *message, uint32_t field, const char *text);
/* Adds `inner` as a field, and empties it for its next use. */
void proto_nest(struct proto *message, uint32_t field, struct proto *inner);
void proto_free(struct proto *message);

#endif
