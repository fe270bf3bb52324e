/*
 * Subgraphs. Realm instantiates one by starting each of its operations through the public calls,
 * but merges their events where no hook sees it. So the result is taken to follow all of them.
 */
#include <algorithm>

#include "context.h"
#include "realm_api.h"

namespace adapter
{
namespace
{

template <typename Instantiate>
Event probe_instantiation(Instantiate instantiate)
{
	if (!tracing(PROFTRACE_CLASS_DEPS))
		return instantiate();

	std::vector<uint64_t> parts;
	Context inside = current_context();

	inside.subgraph_parts = &parts;

	ScopedContext collecting(inside);
	Event done = instantiate();

	/* Another node's subgraph starts its operations there. */
	if (!parts.empty())
		proftrace_event_merge(done.id, parts.data(),
				      std::min<size_t>(parts.size(), UINT32_MAX));
	return done;
}

} // namespace

HOOK(Event, instantiate,
     "_ZNK5Realm8Subgraph11instantiateEPKvmRKNS_19ProfilingRequestSetENS_5EventEi",
     (const void *subgraph, const void *arguments, size_t size, const ProfilingRequestSet &requests,
      Event precondition, int priority))
{
	return note_subgraph_part(probe_instantiation([&] {
		return original_instantiate(subgraph, arguments, size, requests, precondition,
					    priority);
	}));
}

HOOK(Event, instantiate_with_ports,
     "_ZNK5Realm8Subgraph11instantiateEPKvmRKNS_19ProfilingRequestSetERKSt6vectorINS_5EventESaIS7_"
     "EERS9_S7_i",
     (const void *subgraph, const void *arguments, size_t size, const ProfilingRequestSet &requests,
      const std::vector<Event> &inputs, std::vector<Event> &outputs, Event precondition,
      int priority))
{
	return note_subgraph_part(probe_instantiation([&] {
		return original_instantiate_with_ports(subgraph, arguments, size, requests, inputs,
						       outputs, precondition, priority);
	}));
}

} // namespace adapter
