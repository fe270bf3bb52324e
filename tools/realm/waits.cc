/* Waits that block. They are probed even with no tracer, to explain a hang afterwards. */
#include "context.h"
#include "realm_api.h"

namespace adapter
{
namespace
{

struct BlockedTask {
	uint64_t task, event;

	~BlockedTask()
	{
		proftrace_wait_end(task, event);
	}
};

/* `wait` returns whether the event has fired. The caller's copy of that may be gone by then. */
template <typename Wait>
bool probe_timed_wait(Event event, Wait wait)
{
	Context context = current_context();
	bool poisoned;

	/* Each of Realm's waits may be built on another. */
	if (context.waiting || !active() || realm.has_triggered(&event, poisoned))
		return wait();

	ScopedContext aside({ 0, nullptr, true, false });

	/* Task 0 stands for the thread, which a task that we do not know shares with others. */
	if (!context.task && realm.current_processor().exists())
		return wait();

	proftrace_wait_begin(context.task, event.id);

	BlockedTask blocked = { context.task, event.id };

	if (!wait()) {
		blocked.event = 0;
		return false;
	}
	/* A task behind a poisoned event is dropped without a call that we could see. */
	if (tracing(PROFTRACE_CLASS_DEPS) && realm.has_triggered(&event, poisoned) && poisoned)
		proftrace_operation_cancel(event.id);
	return true;
}

template <typename Wait>
void probe_wait(const Event *event, Wait wait)
{
	probe_timed_wait(*event, [&] {
		wait();
		return true;
	});
}

} // namespace

HOOK(void, wait, "_ZNK5Realm5Event4waitEv", (const Event *event))
{
	probe_wait(event, [&] { original_wait(event); });
}

HOOK(void, wait_faultaware, "_ZNK5Realm5Event15wait_faultawareERb",
     (const Event *event, bool &poisoned))
{
	probe_wait(event, [&] { original_wait_faultaware(event, poisoned); });
}

HOOK(void, external_wait, "_ZNK5Realm5Event13external_waitEv", (const Event *event))
{
	probe_wait(event, [&] { original_external_wait(event); });
}

HOOK(void, external_wait_faultaware, "_ZNK5Realm5Event24external_wait_faultawareERb",
     (const Event *event, bool &poisoned))
{
	probe_wait(event, [&] { original_external_wait_faultaware(event, poisoned); });
}

HOOK(bool, timed_wait, "_ZNK5Realm5Event18external_timedwaitEx",
     (const Event *event, long long max_ns))
{
	return probe_timed_wait(*event, [&] { return original_timed_wait(event, max_ns); });
}

HOOK(bool, timed_wait_faultaware, "_ZNK5Realm5Event29external_timedwait_faultawareERbx",
     (const Event *event, bool &poisoned, long long max_ns))
{
	return probe_timed_wait(
		*event, [&] { return original_timed_wait_faultaware(event, poisoned, max_ns); });
}

} // namespace adapter
