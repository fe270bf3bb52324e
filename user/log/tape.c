#include "log/tape.h"

#include <string.h>

#include "log/codec.h"

int log_tape_add(struct log_tape *tape, const struct log_record *record)
{
	size_t bytes = log_encode(NULL, 0, record, LOG_NEWEST_VERSION);

	if (VEC_RESERVE(&tape->bytes, tape->bytes.count + bytes))
		return log_out_of_memory();
	log_encode(tape->bytes.items + tape->bytes.count, bytes, record, LOG_NEWEST_VERSION);
	tape->bytes.count += bytes;
	tape->records++;
	return 0;
}

int log_tape_play(const struct log_tape *tape, struct log_sink *sink)
{
	struct log_dialect dialect = { .version = LOG_NEWEST_VERSION };
	const uint8_t *next = tape->bytes.items;

	for (size_t i = 0; i < tape->records && !sink->error; i++) {
		const uint8_t *end = tape->bytes.items + tape->bytes.count;
		struct log_record record;

		memcpy(&record.type, next, sizeof(uint32_t));
		next = log_decode(&record, next + sizeof(uint32_t), end, &dialect);
		if (record.type == LOG_MAX_DIM)
			dialect.max_dim = record.max_dim.max_dim;
		log_put(sink, &record);
	}
	return sink->error;
}

void log_tape_free(struct log_tape *tape)
{
	VEC_FREE(&tape->bytes);
	tape->records = 0;
}
