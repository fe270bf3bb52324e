#include "export/proto.h"

#include <pb_encode.h>
#include <string.h>

#include "base/text.h"

/* A tag and a value or length, each at its longest. */
#define MAX_HEAD_BYTES 16

static pb_ostream_t begin_field(struct proto *message, uint32_t field, pb_wire_type_t type,
				size_t body_bytes)
{
	size_t room = MAX_HEAD_BYTES + body_bytes;
	pb_ostream_t stream = PB_OSTREAM_SIZING;

	if (VEC_RESERVE(&message->bytes, message->bytes.count + room))
		message->failed = true;
	else
		stream = pb_ostream_from_buffer(message->bytes.items + message->bytes.count, room);
	message->failed |= !pb_encode_tag(&stream, type, field);
	return stream;
}

static void end_field(struct proto *message, const pb_ostream_t *stream, bool encoded)
{
	message->failed |= !encoded;
	if (!message->failed)
		message->bytes.count += stream->bytes_written;
}

void proto_varint(struct proto *message, uint32_t field, uint64_t value)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_VARINT, 0);

	end_field(message, &stream, pb_encode_varint(&stream, value));
}

void proto_fixed64(struct proto *message, uint32_t field, uint64_t value)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_64BIT, 0);

	end_field(message, &stream, pb_encode_fixed64(&stream, &value));
}

static void add_bytes(struct proto *message, uint32_t field, const void *bytes, size_t count)
{
	pb_ostream_t stream = begin_field(message, field, PB_WT_STRING, count);

	end_field(message, &stream, pb_encode_string(&stream, bytes, count));
}

void proto_string(struct proto *message, uint32_t field, const char *text)
{
	const size_t length = strlen(text);
	const size_t room = length * strlen("\\xNN") + 1;
	char *escaped;

	if (text_is_utf8(text)) {
		add_bytes(message, field, text, length);
		return;
	}
	escaped = malloc(room);
	if (escaped)
		add_bytes(message, field, escaped, strlen(text_to_utf8(escaped, room, text)));
	message->failed |= !escaped;
	free(escaped);
}

void proto_nest(struct proto *message, uint32_t field, struct proto *inner)
{
	message->failed |= inner->failed;
	add_bytes(message, field, inner->bytes.items, inner->bytes.count);
	inner->bytes.count = 0;
}

void proto_free(struct proto *message)
{
	VEC_FREE(&message->bytes);
}
