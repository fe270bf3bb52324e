/* Copies, reductions and fills, which all reach Realm as one of two forms of IndexSpace::copy. */
#include <algorithm>

#include <realm/indexspace.h>

#include "operations.h"

namespace adapter
{
namespace
{

using Fields = std::vector<CopySrcDstField>;
using Indirections = std::vector<const void *>;
using CopyFunction = Event(const void *space, const Fields &sources, const Fields &targets,
			   const Indirections &indirections, const ProfilingRequestSet &requests,
			   Event precondition, int priority);

/* 0 for a sparse space, whose points may not be known yet. Realm then tells the size at the end. */
template <int N, typename T>
size_t dense_volume(const void *untyped)
{
	if constexpr (N <= REALM_MAX_DIM) {
		const auto *space = static_cast<const IndexSpace<N, T> *>(untyped);

		if (space->dense())
			return space->bounds.volume();
	}
	return 0;
}

struct Transfer {
	std::vector<std::pair<uint64_t, uint64_t>>
		instances; /* source and target, each pair once */
	size_t point_bytes = 0;
	bool is_fill = true;

	Transfer(const Fields &sources, const Fields &targets)
	{
		for (size_t i = 0; i < std::min(sources.size(), targets.size()); i++) {
			const CopySrcDstField &source = sources[i], &target = targets[i];

			point_bytes += target.size;
			is_fill &= !source.inst.exists() && source.indirect_index < 0;
			if (source.indirect_index < 0 && target.indirect_index < 0)
				instances.emplace_back(source.inst.id, target.inst.id);
		}
		std::sort(instances.begin(), instances.end());
		instances.erase(std::unique(instances.begin(), instances.end()), instances.end());
	}

	void probe(uint64_t operation, size_t volume, Event precondition) const
	{
		auto [source, target] = instances.empty() ? std::pair(0UL, 0UL) : instances[0];

		if (is_fill)
			proftrace_fill_create(operation, target, volume * point_bytes,
					      precondition.id);
		else
			proftrace_copy_create(operation, source, target, volume * point_bytes,
					      precondition.id);
		for (size_t i = 1; i < instances.size(); i++)
			proftrace_operation_instances(operation, instances[i].first,
						      instances[i].second);
	}
};

__attribute__((noinline)) Event
probe_copy(Original<CopyFunction> &original, size_t (*volume_of)(const void *), const void *space,
	   const Fields &sources, const Fields &targets, const Indirections &indirections,
	   const ProfilingRequestSet &requests, Event precondition, int priority)
{
	if (!wants_request())
		return original(space, sources, targets, indirections, requests, precondition,
				priority);

	/* Read first, because one form takes over the fields. */
	Transfer transfer(sources, targets);
	size_t volume = volume_of(space);
	Request request(requests, (volume ? 0 : Request::SIZE) |
					  (indirections.empty() ? 0 : Request::INSTANCES));
	Event done = original(space, sources, targets, indirections, request.all(), precondition,
			      priority);

	if (request.started(done, precondition))
		transfer.probe(done.id, volume, precondition);
	return done;
}

} // namespace

/* `fields` and `base` are the parts of the mangled name that differ between the two forms. */
#define HOOK_COPY(hook, N, T, letter, fields, base)                                              \
	HOOK(Event, hook,                                                                        \
	     "_ZNK5Realm10IndexSpaceILi" #N "E" #letter "E4copyE" fields                         \
	     "RKS2_IPKNS_15CopyIndirectionILi" #N "E" #letter "E4BaseESaI" base                  \
	     "EERKNS_19ProfilingRequestSetENS_5EventEi",                                         \
	     (const void *space, const Fields &sources, const Fields &targets,                   \
	      const Indirections &indirections, const ProfilingRequestSet &requests,             \
	      Event precondition, int priority))                                                 \
	{                                                                                        \
		return note_subgraph_part(probe_copy(original_##hook, dense_volume<N, T>, space, \
						     sources, targets, indirections, requests,   \
						     precondition, priority));                   \
	}

#define FIELDS "St6vectorINS_15CopySrcDstFieldESaIS3_EE"
#define HOOK_COPIES(N, T, letter)                                           \
	HOOK_COPY(copy_##N##letter, N, T, letter, "RK" FIELDS "S7_", "SC_") \
	HOOK_COPY(copy_moving_##N##letter, N, T, letter, "O" FIELDS "S6_", "SB_")

EACH_INDEX_SPACE(HOOK_COPIES)

} // namespace adapter
