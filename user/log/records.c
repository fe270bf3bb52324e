#include "log/records.h"

#include "base/common.h"

#define SOME(name, wire, versions) { #name, LOG_WIRE_##wire, versions, sizeof(LOG_MEMBER_##wire) },
#define EVERY(name, wire) SOME(name, wire, LOG_ALL)
#define FIELDS(constant, member, name, versions)                                              \
	static const struct log_field_layout member##_fields[] = { LOG_FIELDS_##member(EVERY, \
										       SOME) };
#define LAYOUT(constant, member, name, versions) \
	{ #name, versions, member##_fields, ARRAY_SIZE(member##_fields) },

_Static_assert(sizeof(const char *) == sizeof(uint64_t), "record members must need no padding");

LOG_RECORDS(FIELDS, LOG_SKIP)

const struct log_layout log_layouts[LOG_TYPE_COUNT] = { LOG_RECORDS(LAYOUT, LAYOUT) };
