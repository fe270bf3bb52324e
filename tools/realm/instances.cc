/* Instances. They are probed even with no tracer, so that one that comes later knows those alive.
 */
#include <realm/inst_layout.h>

#include "watch.h"

namespace adapter
{
namespace
{

using Layout = InstanceLayoutGeneric;
using Requests = ProfilingRequestSet;
using Resource = ExternalInstanceResource;

void forget_if_failed(uint64_t instance, bool poisoned)
{
	if (poisoned)
		proftrace_instance_destroy(instance);
}

/* Realm drops a destruction whose precondition is poisoned. */
void forget_unless_failed(uint64_t instance, bool poisoned)
{
	forget_if_failed(instance, !poisoned);
}

void note_instance(RegionInstance instance, size_t size_bytes, Event ready, Event precondition)
{
	bool poisoned = false;
	bool decided = realm.has_triggered(&ready, poisoned);

	/* Legion finds out whether a memory is full by trying. */
	if (!instance.exists() || (decided && poisoned))
		return;
	describe_machine();
	proftrace_instance_create(instance.id, realm.instance_memory(&instance).id, size_bytes);
	if (ready.exists() && ready != precondition)
		proftrace_instance_ready(instance.id, ready.id, precondition.id);
	if (!decided)
		watch(ready, forget_if_failed, instance.id);
}

/* The size is read first, because one form of each call takes over the layout. */
template <typename Create>
Event probe_creation(RegionInstance &instance, const Layout &layout, Event precondition,
		     Create create)
{
	if (!active())
		return create();

	size_t size_bytes = layout.bytes_used;
	Event ready = create();

	note_instance(instance, size_bytes, ready, precondition);
	return ready;
}

/* Before Realm hears of it, so that the probe comes before the id can be used again. */
void note_destruction(const RegionInstance *instance, Event precondition)
{
	if (active())
		watch(precondition, forget_unless_failed, instance->id);
}

} // namespace

#define CREATE "_ZN5Realm14RegionInstance15create_instanceERS0_NS_6MemoryE"
#define CREATE_EXTERNAL "_ZN5Realm14RegionInstance24create_external_instanceERS0_NS_6MemoryE"
#define LAYOUT "NS_21InstanceLayoutGenericE"
#define RESOURCE "RKNS_24ExternalInstanceResourceE"
#define REQUESTS_AND_EVENT "RKNS_19ProfilingRequestSetENS_5EventE"

/* A layout is passed as a reference or, in the older form, as a pointer. */
#define HOOK_CREATION(form, passed_as)                                                             \
	HOOK(Event, create_##form, CREATE passed_as LAYOUT REQUESTS_AND_EVENT,                     \
	     (RegionInstance & instance, Memory memory, const Layout &layout,                      \
	      const Requests &requests, Event precondition))                                       \
	{                                                                                          \
		return probe_creation(instance, layout, precondition, [&] {                        \
			return original_create_##form(instance, memory, layout, requests,          \
						      precondition);                               \
		});                                                                                \
	}                                                                                          \
	HOOK(Event, create_external_##form,                                                        \
	     CREATE_EXTERNAL passed_as LAYOUT RESOURCE REQUESTS_AND_EVENT,                         \
	     (RegionInstance & instance, Memory memory, const Layout &layout,                      \
	      const Resource &resource, const Requests &requests, Event precondition))             \
	{                                                                                          \
		return probe_creation(instance, layout, precondition, [&] {                        \
			return original_create_external_##form(instance, memory, layout, resource, \
							       requests, precondition);            \
		});                                                                                \
	}

HOOK_CREATION(by_reference, "RK")
HOOK_CREATION(by_pointer, "P")

HOOK(void, destroy, "_ZNK5Realm14RegionInstance7destroyENS_5EventE",
     (const RegionInstance *instance, Event precondition))
{
	note_destruction(instance, precondition);
	original_destroy(instance, precondition);
}

HOOK(Event, redistrict, "_ZN5Realm14RegionInstance10redistrictERS0_PK" LAYOUT REQUESTS_AND_EVENT,
     (RegionInstance * old, RegionInstance &instance, const Layout *layout,
      const Requests &requests, Event precondition))
{
	note_destruction(old, precondition);
	return probe_creation(instance, *layout, precondition, [&] {
		return original_redistrict(old, instance, layout, requests, precondition);
	});
}

HOOK(Event, redistrict_many,
     "_ZN5Realm14RegionInstance10redistrictEPS0_PPK" LAYOUT
     "mPKNS_19ProfilingRequestSetENS_5EventE",
     (RegionInstance * old, RegionInstance *instances, const Layout **layouts, size_t count,
      const Requests *requests, Event precondition))
{
	note_destruction(old, precondition);

	Event ready =
		original_redistrict_many(old, instances, layouts, count, requests, precondition);

	/* They share one event, which only the first may define. */
	for (size_t i = 0; i < count && active(); i++)
		note_instance(instances[i], layouts[i]->bytes_used, ready,
			      i ? ready : precondition);
	return ready;
}

} // namespace adapter
