/* A kind is named after its function, or else after the Legion task that it is a variant of. */
#include "kinds.h"

#include <cstring>
#include <map>
#include <mutex>

#include "context.h"
#include "legion.inc"
#include "realm_api.h"
#include "symbol.h"

namespace adapter
{
namespace
{

constexpr uint32_t FIRST_EXTRA_KIND = 0xf0000000;
constexpr size_t LEGION_NAME_TAG = 0;

const char *const meta_task_names[] = { "Unknown", BUILT_LEGION_META_TASKS };

struct LegionTask {
	std::string name;
	std::vector<uint32_t> kinds;
};

struct Kinds {
	std::map<uint32_t, std::map<const void *, uint32_t>> by_task_id;
	std::map<const void *, LegionTask> legion_tasks;
	uint32_t next_extra = FIRST_EXTRA_KIND;
};

std::mutex kinds_lock;

/* Never destroyed, because Realm's threads may outlive the exit handlers. */
Kinds &kinds()
{
	static Kinds *all = new Kinds;

	return *all;
}

/* The names come from Legion's headers, so they hold only for that very version. */
bool declare_meta_kinds()
{
	auto *version = reinterpret_cast<const char *(*)()>(
		find_original("_ZN6Legion7Runtime18get_legion_versionEv"));

	if (!version || strcmp(version(), BUILT_LEGION_VERSION))
		return false;
	for (size_t i = 0; i < std::size(meta_task_names); i++)
		proftrace_task_kind(LEGION_META_KIND + i,
				    (std::string("Legion: ") + meta_task_names[i]).c_str());
	return true;
}

bool runs_meta_tasks(const std::string &name)
{
	if (name != "Legion::Internal::Runtime::legion_runtime_task" &&
	    name != "Legion::Internal::Runtime::application_processor_runtime_task")
		return false;

	static const bool declared = declare_meta_kinds();

	return declared;
}

} // namespace

uint32_t declare_kind(uint32_t task_id, const void *function)
{
	const void *legion_task = current_context().legion_task;
	std::unique_lock guard(kinds_lock);
	auto &functions = kinds().by_task_id[task_id];

	if (auto known = functions.find(function); known != functions.end())
		return known->second;

	uint32_t kind = functions.empty() ? task_id : kinds().next_extra++;
	LegionTask *owner = legion_task ? &kinds().legion_tasks[legion_task] : nullptr;
	std::string name;
	bool meta = false;

	functions[function] = kind;
	if (!owner || owner->name.empty()) {
		/* This takes the loader's lock, which a registering constructor already holds. */
		guard.unlock();
		name = function_name(function);
		meta = runs_meta_tasks(name);
		guard.lock();
	}
	if (owner)
		owner->kinds.push_back(kind);
	proftrace_task_kind(kind, (owner && !owner->name.empty() ? owner->name : name).c_str());
	return functions[function] = meta ? LEGION_META_KIND : kind;
}

uint32_t legion_meta_kind(const void *arguments, size_t size)
{
	uint32_t number = UINT32_MAX;

	if (size >= sizeof(number))
		memcpy(&number, arguments, sizeof(number));
	return LEGION_META_KIND + (number < std::size(meta_task_names) - 1 ? number + 1 : 0);
}

/* Every way of registering a Legion variant ends in this constructor, which registers with Realm.
 */
HOOK(void, construct_variant,
     "_ZN6Legion8Internal11VariantImplC1EjPNS0_8TaskImplERKNS_20TaskVariantRegistrarEmbRKN5Realm14"
     "CodeDescriptorEPKvm",
     (void *variant, unsigned id, void *task, const void *registrar, size_t return_size,
      bool has_return_size, const void *code, const void *data, size_t data_size))
{
	ScopedContext registering({ current_context().task, task, false, false });

	original_construct_variant(variant, id, task, registrar, return_size, has_return_size, code,
				   data, data_size);
}

/* The name may come before or after the task's variants. */
HOOK(void, attach_information, "_ZN6Legion8Internal8TaskImpl27attach_semantic_informationEmjPKvmbb",
     (void *task, size_t tag, unsigned source, const char *text, size_t size, bool is_mutable,
      bool send_to_owner))
{
	if (tag == LEGION_NAME_TAG && size && active()) {
		std::string name(text, strnlen(text, size));
		std::lock_guard guard(kinds_lock);
		LegionTask &named = kinds().legion_tasks[task];

		if (named.name != name)
			for (uint32_t kind : named.kinds)
				proftrace_task_kind(kind, name.c_str());
		named.name = name;
	}
	original_attach_information(task, tag, source, text, size, is_mutable, send_to_owner);
}

} // namespace adapter
