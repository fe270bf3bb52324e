/* The edges of the event graph: merges, user events, barriers, reservations and cancellation. */
#include <algorithm>

#include <realm/reservation.h>

#include "context.h"
#include "watch.h"

namespace adapter
{
namespace
{

static_assert(sizeof(Event) == sizeof(uint64_t), "a list of events is probed as a list of ids");

Event note_merge(Event result, const Event *events, size_t count)
{
	/* Where at most one input is still pending, Realm returns that one and makes no event. */
	if (tracing(PROFTRACE_CLASS_DEPS) && result.exists() && !current_context().issuing &&
	    std::find(events, events + count, result) == events + count)
		proftrace_event_merge(result.id, reinterpret_cast<const uint64_t *>(events),
				      std::min<size_t>(count, UINT32_MAX));
	return result;
}

Event note_acquire(Event granted, const Reservation *reservation, Event precondition)
{
	if (tracing(PROFTRACE_CLASS_DEPS) && granted.exists() && granted != precondition)
		proftrace_reservation_acquire(granted.id, reservation->id, precondition.id);
	return note_subgraph_part(granted);
}

void note_if_cancelled(uint64_t operation, bool poisoned)
{
	if (poisoned)
		proftrace_operation_cancel(operation);
}

} // namespace

HOOK(Event, merge, "_ZN5Realm5Event12merge_eventsEPKS0_m", (const Event *events, size_t count))
{
	return note_merge(original_merge(events, count), events, count);
}

HOOK(Event, merge_few, "_ZN5Realm5Event12merge_eventsES0_S0_S0_S0_S0_S0_",
     (Event a, Event b, Event c, Event d, Event e, Event f))
{
	Event events[] = { a, b, c, d, e, f };
	Event *end = std::remove(std::begin(events), std::end(events), Event());

	return note_merge(original_merge_few(a, b, c, d, e, f), events, end - events);
}

HOOK(Event, merge_ignoring_faults, "_ZN5Realm5Event25merge_events_ignorefaultsEPKS0_m",
     (const Event *events, size_t count))
{
	return note_merge(original_merge_ignoring_faults(events, count), events, count);
}

HOOK(Event, ignore_faults, "_ZN5Realm5Event12ignorefaultsES0_", (Event event))
{
	return note_merge(original_ignore_faults(event), &event, 1);
}

HOOK(void, trigger, "_ZNK5Realm9UserEvent7triggerENS_5EventEb",
     (const UserEvent *event, Event precondition, bool ignoring_faults))
{
	if (tracing(PROFTRACE_CLASS_DEPS))
		proftrace_event_trigger(event->id, precondition.id);
	original_trigger(event, precondition, ignoring_faults);
}

HOOK(void, poison, "_ZNK5Realm9UserEvent6cancelEv", (const UserEvent *event))
{
	if (tracing(PROFTRACE_CLASS_DEPS))
		proftrace_event_poison(event->id);
	original_poison(event);
}

/* The request may come too late to stop the operation, so its event has the answer. */
HOOK(void, cancel_operation, "_ZNK5Realm5Event16cancel_operationEPKvm",
     (const Event *event, const void *reason, size_t reason_size))
{
	if (tracing(PROFTRACE_CLASS_DEPS))
		watch(*event, note_if_cancelled, event->id);
	original_cancel_operation(event, reason, reason_size);
}

HOOK(void, arrive, "_ZNK5Realm7Barrier6arriveEjNS_5EventEPKvm",
     (const Barrier *barrier, unsigned count, Event precondition, const void *value,
      size_t value_size))
{
	if (tracing(PROFTRACE_CLASS_DEPS)) {
		uint64_t generation = ID(barrier->id).barrier_generation();

		proftrace_barrier_arrive(barrier->id, barrier->id - generation, generation,
					 precondition.id);
	}
	original_arrive(barrier, count, precondition, value, value_size);
}

HOOK(Event, acquire, "_ZNK5Realm11Reservation7acquireEjbNS_5EventE",
     (const Reservation *reservation, unsigned mode, bool exclusive, Event precondition))
{
	return note_acquire(original_acquire(reservation, mode, exclusive, precondition),
			    reservation, precondition);
}

HOOK(Event, try_acquire, "_ZNK5Realm11Reservation11try_acquireEbjbNS_5EventE",
     (const Reservation *reservation, bool retry, unsigned mode, bool exclusive,
      Event precondition))
{
	return note_acquire(original_try_acquire(reservation, retry, mode, exclusive, precondition),
			    reservation, precondition);
}

} // namespace adapter
