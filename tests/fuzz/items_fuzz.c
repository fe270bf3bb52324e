/*
 * Any items give events in time order, with fired = written + lost. An item is four bytes (kind,
 * words, thread, time) and its payload. A payload word is 8 bytes, or a small number in one.
 */
#include "base/common.h"
#include "support/merge_trial.h"

#define WHOLE_WORD 0xff
#define RECORD_HEADER 0xfe
#define SEGMENT_FIELDS 0xfd

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
	const uint8_t *at, *end;
};

static uint64_t take(struct input *input, size_t bytes)
{
	uint64_t value = 0;

	bytes = min_u64(bytes, (size_t)(input->end - input->at));
	memcpy(&value, input->at, bytes);
	input->at += bytes;
	return value;
}

static uint64_t take_word(struct input *input)
{
	uint64_t first = take(input, 1);
	uint64_t rest = first < SEGMENT_FIELDS ? 0 : take(input, first == WHOLE_WORD ? 8 : 4);

	if (first == RECORD_HEADER)
		return PROFTRACE_RECORD_HEADER(rest & 0xff, rest >> 8 & 0x3f, rest >> 16 & 7,
					       rest >> 19 & 3, rest >> 24);
	if (first == SEGMENT_FIELDS)
		return (uint64_t)(sizeof(struct proftrace_segment) / 8) << 56 | (rest & 1) << 48 |
		       (rest >> 1 & 3) << 32 | rest >> 24;
	return first == WHOLE_WORD ? rest : first;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, data + size };
	struct merge_trial trial;

	merge_trial_open(&trial);
	while (input.at < input.end) {
		struct {
			struct item item;
			uint64_t payload[UINT8_MAX];
		} next;

		next.item = (struct item){ .kind = take(&input, 1) % (ITEM_MARKER + 1) };
		next.item.bytes = (uint16_t)(8 * take(&input, 1));
		next.item.tid = take(&input, 1) % 4;
		next.item.time_ns = 5000 * take(&input, 1);
		for (size_t i = 0; i < next.item.bytes / 8U; i++)
			next.payload[i] = take_word(&input);
		if (next.item.kind == ITEM_MARKER)
			merge_trial_release(&trial, next.item.time_ns, next.item.time_ns / 2);
		else
			merge_trial_add(&trial, &next.item);
	}
	merge_trial_close(&trial);
	return 0;
}
