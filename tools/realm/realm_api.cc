#include "realm_api.h"

#include <cstring>

namespace adapter
{

RealmApi realm;
std::atomic<bool> realm_found;

namespace
{

template <typename Pointer>
void look_up(Pointer &pointer, const char *name, const char *&missing)
{
	pointer = reinterpret_cast<Pointer>(find_original(name));
	if (!pointer)
		missing = name;
}

bool look_up_api()
{
	const char *missing = nullptr;

#define LOOK_UP(name, type, mangled) look_up(realm.name, mangled, missing);
	REALM_API(LOOK_UP)
	/* We read Realm's structures, whose layouts differ from one version to the next. */
	if (realm.library_version && strcmp(realm.library_version(), REALM_VERSION)) {
		warn("built for Realm %s, but the program uses %s, so nothing is traced; rebuild "
		     "it "
		     "with `make REALM_DIR=...`",
		     REALM_VERSION, realm.library_version());
		return false;
	}
	if (missing) {
		warn("this Realm does not export %s, so nothing is traced", missing);
		return false;
	}
	realm_found.store(true, std::memory_order_release);
	return true;
}

/* The kinds of processor and memory in proftrace.h have Realm's values. */
bool describe()
{
	Machine machine = realm.machine();
	std::set<Processor> processors;
	std::set<Memory> memories;

	proftrace_node(*realm.node, *realm.last_node + 1, PROFTRACE_REALM_IDS);
	realm.all_memories(&machine, memories);
	for (Memory memory : memories)
		if (ID(memory).memory_owner_node() == unsigned(*realm.node))
			proftrace_memory(memory.id, realm.memory_kind(&memory),
					 realm.memory_capacity(&memory));
	realm.local_processors(&machine, processors);
	for (Processor processor : processors) {
		Affinities affinities;

		proftrace_processor(processor.id, realm.processor_kind(&processor));
		realm.affinities(&machine, affinities, processor, Memory(), true);
		for (const auto &affinity : affinities)
			proftrace_affinity(processor.id, affinity.m.id, affinity.bandwidth,
					   affinity.latency);
	}
	return true;
}

} // namespace

bool find_realm()
{
	static const bool found = look_up_api();

	return found;
}

void describe_machine()
{
	[[maybe_unused]] static const bool described = describe();
}

HOOK(void, start, "_ZN5Realm7Runtime5startEv", (void *runtime))
{
	if (active())
		describe_machine();
	original_start(runtime);
}

} // namespace adapter
