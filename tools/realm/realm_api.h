/* The parts of Realm that the adapter uses itself, looked up when the program first calls Realm. */
#ifndef REALM_API_H
#define REALM_API_H

#include <set>
#include <vector>

#include <realm/id.h>
#include <realm/instance.h>
#include <realm/machine.h>
#include <realm/runtime.h>

#include "hook.h"
#include "proftrace.h"

namespace Realm
{
class FunctionPointerImplementation;
class ProfilingRequest;
class ProfilingResponse;
} // namespace Realm

namespace adapter
{

using namespace Realm;

using Affinities = std::vector<Machine::ProcessorMemoryAffinity>;

/* X(our name, type, mangled name) */
// clang-format off
#define REALM_API(X)                                                                            \
	X(library_version, const char *(), "_ZN5Realm7Runtime19get_library_versionEv")          \
	X(runtime, Runtime(), "_ZN5Realm7Runtime11get_runtimeEv")                               \
	X(node, const int, "_ZN5Realm7Network10my_node_idE")                                    \
	X(last_node, const int, "_ZN5Realm7Network11max_node_idE")                              \
	X(has_triggered, bool(const Event *, bool &),                                           \
	  "_ZNK5Realm5Event24has_triggered_faultawareERb")                                      \
	X(current_task, Event(), "_ZN5Realm9Processor24get_current_finish_eventEv")             \
	X(current_processor, Processor(), "_ZN5Realm9Processor23get_executing_processorEv")     \
	X(processor_kind, Processor::Kind(const Processor *), "_ZNK5Realm9Processor4kindEv")    \
	X(memory_kind, Memory::Kind(const Memory *), "_ZNK5Realm6Memory4kindEv")                \
	X(memory_capacity, size_t(const Memory *), "_ZNK5Realm6Memory8capacityEv")              \
	X(instance_memory, Memory(const RegionInstance *),                                      \
	  "_ZNK5Realm14RegionInstance12get_locationEv")                                         \
	X(machine, Machine(), "_ZN5Realm7Machine11get_machineEv")                               \
	X(local_processors, void(const Machine *, std::set<Processor> &),                       \
	  "_ZNK5Realm7Machine20get_local_processorsERSt3setINS_9ProcessorESt4lessIS2_ESaIS2_EE")\
	X(all_memories, void(const Machine *, std::set<Memory> &),                              \
	  "_ZNK5Realm7Machine16get_all_memoriesERSt3setINS_6MemoryESt4lessIS2_ESaIS2_EE")       \
	X(affinities, int(const Machine *, Affinities &, Processor, Memory, bool),              \
	  "_ZNK5Realm7Machine21get_proc_mem_affinityERSt6vectorINS0_23ProcessorMemoryAffinityE" \
	  "SaIS2_EENS_9ProcessorENS_6MemoryEb")                                                 \
	X(code_copy, void(CodeDescriptor *, const CodeDescriptor &),                            \
	  "_ZN5Realm14CodeDescriptorC1ERKS0_")                                                  \
	X(code_destroy, void(CodeDescriptor *), "_ZN5Realm14CodeDescriptorD1Ev")                \
	X(code_is_portable, bool(const CodeDescriptor *),                                       \
	  "_ZNK5Realm14CodeDescriptor28has_portable_implementationsEv")                         \
	X(code_make_portable, bool(CodeDescriptor *),                                           \
	  "_ZN5Realm14CodeDescriptor30create_portable_implementationEv")                        \
	X(function_construct, void(FunctionPointerImplementation *, void (*)()),                \
	  "_ZN5Realm29FunctionPointerImplementationC1EPFvvE")                                   \
	X(requests_copy, void(ProfilingRequestSet *, const ProfilingRequestSet &),              \
	  "_ZN5Realm19ProfilingRequestSetC1ERKS0_")                                             \
	X(requests_destroy, void(ProfilingRequestSet *), "_ZN5Realm19ProfilingRequestSetD1Ev")  \
	X(requests_add, ProfilingRequest &(ProfilingRequestSet *, Processor, unsigned,          \
					   const void *, size_t, int, bool),                    \
	  "_ZN5Realm19ProfilingRequestSet11add_requestENS_9ProcessorEjPKvmib")                  \
	X(response_construct, void(ProfilingResponse *, const void *, size_t),                  \
	  "_ZN5Realm17ProfilingResponseC1EPKvm")                                                \
	X(response_find, bool(const ProfilingResponse *, int, int &, int &),                    \
	  "_ZNK5Realm17ProfilingResponse7find_idEiRiS1_")
// clang-format on

struct RealmApi {
#define REALM_API_MEMBER(name, type, mangled) std::add_pointer_t<type> name;
	REALM_API(REALM_API_MEMBER)
};

extern RealmApi realm;
extern std::atomic<bool> realm_found;

bool find_realm();

/* Whether this is the Realm that we were built for. If not, hooks only pass their calls on. */
inline bool active()
{
	return realm_found.load(std::memory_order_acquire) || find_realm();
}

inline bool tracing(proftrace_class measurement)
{
	return proftrace_enabled(measurement) && active();
}

/* Fires the node, processor, memory and affinity probes, the first time that it is called. */
void describe_machine();

/* Room for an object that only Realm's own functions construct and destroy. */
template <typename Object>
class Storage
{
	alignas(Object) unsigned char bytes[sizeof(Object)];

      public:
	Object *get()
	{
		return reinterpret_cast<Object *>(bytes);
	}
};

/* Realm's deep copy of one of its objects. */
template <typename Object, auto RealmApi::*copy, auto RealmApi::*destroy>
struct Copy : Storage<Object> {
	explicit Copy(const Object &source)
	{
		(realm.*copy)(this->get(), source);
	}
	Copy(const Copy &) = delete;
	~Copy()
	{
		(realm.*destroy)(this->get());
	}
};

} // namespace adapter

#endif
