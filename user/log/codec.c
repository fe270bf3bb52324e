#include "log/codec.h"

#include <string.h>

#include "log/ids.h"

/*
 * Each record gets straight-line code of its own: the wire type is a constant in every call of the
 * three functions below, so their switches fold away.
 */
#define FOLDED static inline __attribute__((always_inline))

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

#define WIRE_BYTES(wire, bytes, text) bytes,
#define WIRE_TEXT(wire, bytes, text) text,
static const int wire_bytes[] = { LOG_WIRES(WIRE_BYTES) };
static const char *const wire_texts[] = { LOG_WIRES(WIRE_TEXT) };

static int declared_bytes(enum log_wire wire, unsigned int version)
{
	return wire == LOG_WIRE_FSPACE && version < 1009 ? 4 : wire_bytes[wire];
}

void log_print_header(FILE *out, unsigned int version, const char *writer)
{
	if (version < 1009)
		fputs(LOG_FILE_TYPE LOG_UNNUMBERED "\n", out);
	else
		fprintf(out, LOG_FILE_TYPE "%u\n%s\n", version, writer);
	for (int type = 0; type < LOG_TYPE_COUNT; type++) {
		const struct log_layout *layout = &log_layouts[type];

		if (!LOG_IN(layout->versions, version))
			continue;
		fprintf(out, "%s {id:%d", layout->name, type);
		for (size_t i = 0; i < layout->field_count; i++) {
			const struct log_field_layout *field = &layout->fields[i];

			if (LOG_IN(field->versions, version))
				fprintf(out, ", %s:%s:%d", field->name, wire_texts[field->wire],
					declared_bytes(field->wire, version));
		}
		fputs("}\n", out);
	}
	fputc('\n', out);
}

FOLDED size_t number_bytes(enum log_wire wire, const struct log_record *record,
			   unsigned int version)
{
	if (wire == LOG_WIRE_REDOP && record->inst_usage.privilege != LOG_PRIVILEGE_REDUCE)
		return 0;
	return declared_bytes(wire, version);
}

FOLDED const char *text_of(const void *member)
{
	const char *text = *(const char *const *)member;

	return text ? text : "";
}

FOLDED size_t field_bytes(enum log_wire wire, const void *member, const struct log_record *record,
			  unsigned int version)
{
	if (wire_bytes[wire] > 0)
		return number_bytes(wire, record, version);
	if (wire == LOG_WIRE_STRING)
		return strlen(text_of(member)) + 1;
	return ((const struct log_bytes *)member)->size + (wire == LOG_WIRE_UUID ? 4 : 0);
}

FOLDED uint8_t *put_field(uint8_t *out, enum log_wire wire, const void *member,
			  const struct log_record *record, unsigned int version)
{
	const struct log_bytes *bytes = member;

	if (wire == LOG_WIRE_BOOL) {
		*out = *(const uint64_t *)member != 0;
		return out + 1;
	}
	if (wire_bytes[wire] > 0)
		return mempcpy(out, member, number_bytes(wire, record, version));
	if (wire == LOG_WIRE_STRING)
		return (uint8_t *)stpcpy((char *)out, text_of(member)) + 1;
	if (wire == LOG_WIRE_UUID)
		out = mempcpy(out, &bytes->size, 4);
	return bytes->size ? mempcpy(out, bytes->data, bytes->size) : out;
}

FOLDED const uint8_t *get_number(const uint8_t *in, enum log_wire wire, uint64_t *member,
				 size_t bytes)
{
	uint64_t value = 0;

	memcpy(&value, in, bytes);
	if (wire == LOG_WIRE_I32)
		value = (uint64_t)(int64_t)(int32_t)value;
	*member = wire == LOG_WIRE_BOOL ? value != 0 : value;
	return in + bytes;
}

FOLDED const uint8_t *get_field(const uint8_t *in, const uint8_t *end, enum log_wire wire,
				void *member, const struct log_record *record,
				const struct log_dialect *dialect)
{
	uint64_t size = dialect->max_dim * (wire == LOG_WIRE_RECT ? 16 : 8);

	if (wire_bytes[wire] > 0)
		return get_number(in, wire, member, number_bytes(wire, record, dialect->version));
	if (wire == LOG_WIRE_STRING) {
		const uint8_t *nul = in < end ? memchr(in, 0, end - in) : NULL;

		*(const char **)member = (const char *)in;
		return (nul ? nul : end) + 1;
	}
	if (wire == LOG_WIRE_UUID)
		in = get_number(in, LOG_WIRE_U32, &size, 4);
	*(struct log_bytes *)member = (struct log_bytes){ in, size };
	return in > end || size > (uint64_t)(end - in) ? end + 1 : in + size;
}

#define SIZE(name, wire) size += field_bytes(LOG_WIRE_##wire, &fields->name, record, version);
#define SIZE_IN(name, wire, versions)  \
	if (LOG_IN(versions, version)) \
	SIZE(name, wire)
#define PUT(name, wire) out = put_field(out, LOG_WIRE_##wire, &fields->name, record, version);
#define PUT_IN(name, wire, versions)   \
	if (LOG_IN(versions, version)) \
	PUT(name, wire)
#define GET(name, wire) in = get_field(in, end, LOG_WIRE_##wire, &fields->name, record, dialect);
#define GET_IN(name, wire, versions)            \
	fields->name = 0;                       \
	if (LOG_IN(versions, dialect->version)) \
	GET(name, wire)

/* clang-format off */
#define CODEC(constant, member, name, versions)                                                   \
	static size_t encode_##member(uint8_t *restrict out, size_t room,                         \
				      const struct log_record *record, unsigned int version)      \
	{                                                                                         \
		const struct log_##member *fields = &record->member;                              \
		size_t size = sizeof(uint32_t);                                                   \
                                                                                                  \
		LOG_FIELDS_##member(SIZE, SIZE_IN)                                                \
		if (size > room)                                                                  \
			return size;                                                              \
		out = mempcpy(out, &record->type, sizeof(uint32_t));                              \
		LOG_FIELDS_##member(PUT, PUT_IN)                                                  \
		(void)out;                                                                        \
		return size;                                                                      \
	}                                                                                         \
	static const uint8_t *decode_##member(struct log_record *restrict record,                 \
					      const uint8_t *in, const uint8_t *end,              \
					      const struct log_dialect *dialect)                  \
	{                                                                                         \
		struct log_##member *fields = &record->member;                                    \
                                                                                                  \
		LOG_FIELDS_##member(GET, GET_IN)                                                  \
		return in;                                                                        \
	}
/* clang-format on */

LOG_RECORDS(CODEC, LOG_SKIP)

#define CODEC_ENTRY(constant, member, name, versions) { encode_##member, decode_##member },
static const struct {
	__typeof__(log_encode) *encode;
	__typeof__(log_decode) *decode;
} codecs[] = { LOG_RECORDS(CODEC_ENTRY, CODEC_ENTRY) };

size_t log_encode(uint8_t *out, size_t room, const struct log_record *record, unsigned int version)
{
	return codecs[record->type].encode(out, room, record, version);
}

const uint8_t *log_decode(struct log_record *record, const uint8_t *in, const uint8_t *end,
			  const struct log_dialect *dialect)
{
	return codecs[record->type].decode(record, in, end, dialect);
}
