/* Completion queues. Realm does not say what a queue holds, so we keep track while traced. */
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "realm_api.h"

namespace adapter
{
namespace
{

/* Each wait on a queue lists its members, so beyond this many its cause is left unknown. */
constexpr size_t MAX_LISTED_MEMBERS = 1024;

struct Queue {
	std::unordered_set<uint64_t> members;
	Event nonempty; /* what Realm last gave for "not empty", until that fires */
};

using Queues = std::unordered_map<uint64_t, Queue>;

std::mutex queues_lock;
std::atomic<Queues *> queues;

/* Runs `change` on the queue while traced. Afterwards what we knew goes stale, and is dropped. */
template <typename Change>
void update(uint64_t id, Change change)
{
	bool traced = tracing(PROFTRACE_CLASS_DEPS);

	if (!traced && !queues.load(std::memory_order_relaxed))
		return;

	std::lock_guard guard(queues_lock);

	if (!traced) {
		delete queues.exchange(nullptr);
		return;
	}
	if (!queues)
		queues = new Queues;

	Queue &queue = (*queues)[id];

	if (bool poisoned; realm.has_triggered(&queue.nonempty, poisoned))
		queue.nonempty = Event();
	change(queue);
	if (queue.members.empty() && !queue.nonempty.exists())
		queues.load()->erase(id);
}

void note_nonempty(Queue &queue, Event nonempty)
{
	if (queue.nonempty == nonempty || queue.members.size() > MAX_LISTED_MEMBERS)
		return;

	std::vector<uint64_t> members(queue.members.begin(), queue.members.end());

	queue.nonempty = nonempty;
	proftrace_completion_queue(nonempty.id, members.data(), members.size());
}

/* A member that joins while somebody waits is one more input of that event. */
void note_member(const CompletionQueue *id, Event event)
{
	update(id->id, [&](Queue &queue) {
		uint64_t member = event.id;

		queue.members.insert(member);
		if (queue.nonempty.exists())
			proftrace_completion_queue(queue.nonempty.id, &member, 1);
	});
}

} // namespace

HOOK(void, add_event, "_ZN5Realm15CompletionQueue9add_eventENS_5EventE",
     (CompletionQueue * id, Event event))
{
	note_member(id, event);
	original_add_event(id, event);
}

HOOK(void, add_event_faultaware, "_ZN5Realm15CompletionQueue20add_event_faultawareENS_5EventE",
     (CompletionQueue * id, Event event))
{
	note_member(id, event);
	original_add_event_faultaware(id, event);
}

HOOK(size_t, pop_events, "_ZN5Realm15CompletionQueue10pop_eventsEPNS_5EventEm",
     (CompletionQueue * id, Event *events, size_t room))
{
	size_t count = original_pop_events(id, events, room);

	if (count)
		update(id->id, [&](Queue &queue) {
			/* The caller need not ask which events left. */
			if (!events)
				queue.members.clear();
			for (size_t i = 0; events && i < count; i++)
				queue.members.erase(events[i].id);
		});
	return count;
}

HOOK(Event, get_nonempty_event, "_ZN5Realm15CompletionQueue18get_nonempty_eventEv",
     (CompletionQueue * id))
{
	Event nonempty = original_get_nonempty_event(id);

	if (nonempty.exists())
		update(id->id, [&](Queue &queue) { note_nonempty(queue, nonempty); });
	return nonempty;
}

HOOK(void, destroy_queue, "_ZN5Realm15CompletionQueue7destroyENS_5EventE",
     (CompletionQueue * id, Event precondition))
{
	update(id->id, [](Queue &queue) { queue = {}; });
	original_destroy_queue(id, precondition);
}

} // namespace adapter
