#include "events.h"

#include "proftrace.h"

#define IDS_PER_BATCH (UINT64_C(1) << 16)
/* Apart from another runtime's counters and pointers, and from Realm's events and barriers. */
#define COUNTED (UINT64_C(0x6) << 60)
#define DERIVED (UINT64_C(0x7) << 60)
#define DERIVED_MASK ((UINT64_C(1) << 60) - 1)
#define MAX_SET_SIZE 128

uint64_t event_new(void)
{
	static uint64_t batches = COUNTED;
	static __thread uint64_t next;

	if (next % IDS_PER_BATCH == 0)
		next = __atomic_add_fetch(&batches, IDS_PER_BATCH, __ATOMIC_RELAXED);
	return next++;
}

uint64_t event_derive(uint64_t region, uint64_t number)
{
	return DERIVED |
	       ((region * UINT64_C(0x9e3779b97f4a7c15) + number * UINT64_C(0xd6e8feb86659fd93)) &
		DERIVED_MASK);
}

uint64_t event_set_take(event_set *set)
{
	uint64_t event = set->count ? set->items[0] : 0;

	if (set->count > 1) {
		event = event_new();
		proftrace_event_merge(event, set->items, (uint32_t)set->count);
	}
	set->count = 0;
	return event;
}

void event_set_add(event_set *set, uint64_t event)
{
	if (!event)
		return;
	if (set->count == MAX_SET_SIZE || VEC_RESERVE(set, set->count + 1)) {
		uint64_t merged;

		if (set->count < 2)
			return;
		merged = event_set_take(set);
		set->items[set->count++] = merged;
	}
	set->items[set->count++] = event;
}
