/* The block's list of descriptions, which gives real names to a tracer that attaches late. */
#ifndef PROFTRACE_CATALOG_H
#define PROFTRACE_CATALOG_H

#include "record.h"
#include "table.h"

/* Whether the catalog already ends with this description of the record's subject. */
PROFTRACE_API int proftrace_catalog_repeats(struct proftrace_block *block, const uint64_t *record)
{
	uint32_t type = PROFTRACE_RECORD_TYPE(record[0]);
	uint64_t subject = proftrace_mix(proftrace_mix(type) + record[2]);
	uint64_t content = 1;
	long index;
	int repeats;

	if (type == PROFTRACE_PROBE_AFFINITY)
		subject = proftrace_mix(subject + record[3]);
	for (uint32_t i = 0; i < PROFTRACE_RECORD_WORDS(record[0]); i++)
		content = proftrace_mix(content + record[i]);
	index = PROFTRACE_TABLE_ADD(block->described, subject);
	if (index < 0)
		return 0;
	repeats = block->described.values[index] == content;
	block->described.values[index] = content;
	PROFTRACE_RELEASE(block->described.keys[index], subject);
	return repeats;
}

PROFTRACE_RARE void proftrace_catalog_add(struct proftrace_block *block, const uint64_t *record)
{
	uint64_t words = PROFTRACE_RECORD_WORDS(record[0]);
	uint64_t at;

	if (proftrace_catalog_repeats(block, record))
		return;
	at = PROFTRACE_ADD(block->header.catalog_words, words);
	if (at > PROFTRACE_CATALOG_WORDS - words) {
		PROFTRACE_ADD(block->header.catalog_overflows, 1);
		return;
	}
	__builtin_memcpy(&block->catalog[at + 1], record + 1, 8 * (words - 1));
	PROFTRACE_RELEASE(block->catalog[at], record[0]);
}

PROFTRACE_RARE void proftrace_describe(struct proftrace_block *block, struct proftrace_call call)
{
	uint64_t record[PROFTRACE_MAX_RECORD_WORDS] = { 0 };
	struct proftrace_payload payload = { NULL, 0, 0 };

	if (call.tail == PROFTRACE_TAIL_NAME)
		payload = proftrace_name_payload(call.arguments[call.numbers]);
	record[0] = PROFTRACE_RECORD_HEADER(call.type, proftrace_record_words(&call, &payload),
					    call.cls, payload.flags, 0);
	proftrace_record_fill(record, &call, &payload);
	proftrace_catalog_add(block, record);
}

/* The record at word `*at`, which then moves past it; NULL at the end. */
PROFTRACE_API const uint64_t *proftrace_catalog_next(const struct proftrace_block *block,
						     uint32_t *at)
{
	const uint64_t *record = &block->catalog[*at];
	uint32_t words = *at < PROFTRACE_CATALOG_WORDS ?
				 PROFTRACE_RECORD_WORDS(PROFTRACE_ACQUIRE(*record)) :
				 0;

	if (words < 3 || words > PROFTRACE_CATALOG_WORDS - *at)
		return NULL;
	*at += words;
	return record;
}

/* A forked child knows what its parent knew. */
PROFTRACE_RARE void proftrace_catalog_inherit(struct proftrace_block *block,
					      const struct proftrace_block *parent)
{
	const uint64_t *record;
	uint32_t at = 0;

	while ((record = proftrace_catalog_next(parent, &at)))
		proftrace_catalog_add(block, record);
	for (size_t i = 0; i < PROFTRACE_CAPACITY(parent->instances); i++) {
		uint64_t instance = PROFTRACE_ACQUIRE(parent->instances.keys[i]);

		if (instance)
			PROFTRACE_TABLE_PUT(block->instances, instance,
					    parent->instances.values[i]);
	}
}

#endif
