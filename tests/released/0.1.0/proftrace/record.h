/* Encoding a probe call as a record. abi.h gives the layout. */
#ifndef PROFTRACE_RECORD_H
#define PROFTRACE_RECORD_H

#include "abi.h"
#include "shapes.h"
#include "system.h"

struct proftrace_call {
	uint32_t type;
	uint32_t cls;
	uint32_t numbers; /* how many arguments come before the tail */
	uint32_t tail;
	uint64_t arguments[PROFTRACE_MAX_ARGUMENTS];
};

/* The bytes that follow a record's numbers. */
struct proftrace_payload {
	const void *bytes;
	uint32_t length;
	uint32_t flags;
};

PROFTRACE_API struct proftrace_payload proftrace_name_payload(uint64_t address)
{
	struct proftrace_payload name = { (const void *)(uintptr_t)address, 0,
					  PROFTRACE_RECORD_NULL };

	if (address) {
		name.length = (uint32_t)proftrace_strnlen((const char *)name.bytes,
							  PROFTRACE_MAX_NAME_BYTES);
		name.flags = 0;
	}
	return name;
}

PROFTRACE_API uint32_t proftrace_record_words(const struct proftrace_call *call,
					      const struct proftrace_payload *payload)
{
	return 2 + call->numbers + (call->tail != PROFTRACE_TAIL_NONE) + payload->length / 8;
}

/* Fills in all but the header and the time. */
PROFTRACE_API void proftrace_record_fill(uint64_t *record, const struct proftrace_call *call,
					 const struct proftrace_payload *payload)
{
	uint64_t *rest = record + 2 + call->numbers;

	/* Not a loop, which some compilers would keep and feed from the stack. */
	if (call->numbers > 0)
		record[2] = call->arguments[0];
	if (call->numbers > 1)
		record[3] = call->arguments[1];
	if (call->numbers > 2)
		record[4] = call->arguments[2];
	if (call->numbers > 3)
		record[5] = call->arguments[3];
	if (call->numbers > 4)
		record[6] = call->arguments[4];
	if (call->tail == PROFTRACE_TAIL_NAME)
		rest[payload->length / 8] = 0;
	if (call->tail == PROFTRACE_TAIL_LIST)
		*rest++ = call->arguments[2];
	if (payload->length) {
		uint32_t length = payload->length;

		/* Told that the length is small, gcc would use a string instruction that is slow to
		 * start. */
		__asm__("" : "+r"(length));
		__builtin_memcpy(rest, payload->bytes, length);
	}
}

#endif
