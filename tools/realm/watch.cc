/*
 * Realm's public ways to hear of an event all go through a scheduler, so they tell us after the
 * tasks that the event released have started. We join its list of waiters instead. This is the only
 * file that depends on Realm's internal headers.
 */
#include "watch.h"

#include <realm/barrier_impl.h>
#include <realm/runtime_impl.h>

namespace adapter
{
namespace
{

class Waiter final : public EventWaiter
{
	Watcher *watcher;
	uint64_t subject;

      public:
	Waiter(Watcher *watcher, uint64_t subject) : watcher(watcher), subject(subject)
	{
	}

	void event_triggered(bool poisoned, TimeLimit) override
	{
		watcher(subject, poisoned);
		delete this;
	}

	/* The stream belongs to another copy of the C++ library, so it is left alone. */
	void print(std::ostream &) const override
	{
	}

	Event get_finish_event() const override
	{
		return Event();
	}
};

/* Realm does not export its look-up, and the one in the header would also create entries. */
template <typename Allocator>
struct TableReader : DynamicTable<Allocator> {
	static EventImpl *existing_entry(DynamicTable<Allocator> &table, uint64_t index)
	{
		constexpr size_t inner_bits = Allocator::INNER_BITS,
				 leaf_bits = Allocator::LEAF_BITS;
		auto *node = TableReader::extract_root(
			(table.*&TableReader::root_and_level).load_acquire());

		while (node->level) {
			uint64_t child = (index - node->first_index) >>
					 (leaf_bits + (node->level - 1) * inner_bits);

			node = static_cast<typename Allocator::INNER_TYPE *>(node)
				       ->elems[child]
				       .load_acquire();
		}
		return &static_cast<typename Allocator::LEAF_TYPE *>(node)
				->elems[index - node->first_index];
	}
};

template <typename Allocator>
EventImpl *existing_entry(DynamicTable<Allocator> &table, uint64_t index)
{
	return TableReader<Allocator>::existing_entry(table, index);
}

struct RuntimeReader : Runtime {
	static constexpr auto implementation = &RuntimeReader::impl;
};

EventImpl *existing_event(ID id)
{
	auto *runtime = static_cast<RuntimeImpl *>(realm.runtime().*RuntimeReader::implementation);

	if (id.is_barrier())
		return existing_entry(runtime->nodes[id.barrier_creator_node()].barriers,
				      id.barrier_barrier_idx());
	if (id.event_creator_node() != unsigned(*realm.node))
		return existing_entry(runtime->nodes[id.event_creator_node()].remote_events,
				      id.event_gen_event_idx());
	return existing_entry(runtime->local_events, id.event_gen_event_idx());
}

} // namespace

void watch(Event event, Watcher *watcher, uint64_t subject)
{
	bool poisoned = false;
	ID id(event);

	/* Asking also makes Realm create the entry for an event of another node. */
	if (realm.has_triggered(&event, poisoned))
		watcher(subject, poisoned);
	else
		existing_event(id)->add_waiter(id.event_generation(), new Waiter(watcher, subject));
}

} // namespace adapter
