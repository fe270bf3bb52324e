/* Any events give a valid log, after every flush and at the end. */
#include "support/ordeal.h"

#define FLUSH_TYPE 0

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct model_settings settings = { .start_ns = 10, .spool_path = "/tmp/log" };
	struct model_totals totals = { 0 };
	uint64_t time_ns = settings.start_ns;
	struct model *model;
	struct tape tape;
	int flushes = 0;

	if (!size)
		return 0;
	settings.limit = data[0] & 15;
	settings.node = data[0] >> 4 & 1;
	settings.node_count = 1 + (data[0] >> 4 & 3);
	tape_init(&tape);
	if (model_open(&model, &tape.sink, &settings))
		abort();
	for (size_t at = 1; at + ORDEAL_GARBAGE_BYTES <= size; at += ORDEAL_GARBAGE_BYTES) {
		struct simulated_event garbage = ordeal_garbage(&data[at], &time_ns);

		garbage.event.list = garbage.list;
		if (model_event(model, &garbage.event))
			abort();
		if (garbage.event.type == FLUSH_TYPE && flushes++ < 4 &&
		    (model_flush(model, time_ns + data[at + 1] * UINT64_C(8000000), &totals) ||
		     tape_faults(&tape, 1)))
			abort();
	}
	if (model_close(model, time_ns, &totals, NULL) || tape_faults(&tape, 1))
		abort();
	tape_free(&tape);
	return 0;
}
