/* Tasks: each function is registered behind a trampoline, which sees it begin and end. */
#include <cstring>
#include <dlfcn.h>
#include <typeinfo>

#include <realm/codedesc.h>

#include "context.h"
#include "kinds.h"
#include "operations.h"

namespace adapter
{

__attribute__((noinline)) Context &current_context()
{
	static thread_local Context context __attribute__((tls_model("initial-exec")));

	/* Keeps the compiler from treating two calls as one. */
	__asm__ volatile("");
	return context;
}

namespace
{

using CodeCopy = Copy<CodeDescriptor, &RealmApi::code_copy, &RealmApi::code_destroy>;

/* A GPU task may take a stream as well. For any other, that passes on an unused register. */
using TaskFunction = void(const void *arguments, size_t size, const void *user_data,
			  size_t user_data_size, Processor processor, void *stream);

/* Put in front of the program's user data, which stays as well aligned as malloc left it. */
struct alignas(max_align_t) Prefix {
	TaskFunction *function;
	uint32_t kind;
};

/* Bit N: the program has a function for reserved task id N. Realm runs nothing for the others. */
std::atomic<unsigned> reserved_ids_in_use;

struct RunningTask {
	uint64_t task;

	~RunningTask()
	{
		current_context() = {};
		proftrace_task_end(task);
	}
};

void trampoline(const void *arguments, size_t size, const void *user_data, size_t user_data_size,
		Processor processor, void *stream)
{
	const auto *prefix = static_cast<const Prefix *>(user_data);
	RunningTask running = { realm.current_task().id };
	uint32_t kind =
		prefix->kind == LEGION_META_KIND ? legion_meta_kind(arguments, size) : prefix->kind;

	user_data_size -= sizeof(*prefix);
	current_context() = { running.task, nullptr, false, false };
	proftrace_task_begin(running.task, kind, processor.id);
	prefix->function(arguments, size, user_data_size ? prefix + 1 : nullptr, user_data_size,
			 processor, stream);
}

/* By name, since dynamic_cast would refer to Realm's type information. */
template <typename Implementation>
Implementation *find_implementation(const CodeDescriptor &code, const char *type_name)
{
	for (CodeImplementation *implementation : code.implementations())
		if (!strcmp(typeid(*implementation).name(), type_name))
			return static_cast<Implementation *>(implementation);
	return nullptr;
}

/* The pointer that Realm will call. Adds one if the code only names a library and a symbol. */
FunctionPointerImplementation *find_pointer(CodeDescriptor &code)
{
	auto *pointer = find_implementation<FunctionPointerImplementation>(
		code, "N5Realm29FunctionPointerImplementationE");
	auto *named = find_implementation<DSOReferenceImplementation>(
		code, "N5Realm26DSOReferenceImplementationE");

	if (pointer || !named)
		return pointer;

	void *library = dlopen(named->dso_name.empty() ? nullptr : named->dso_name.c_str(),
			       RTLD_NOW | RTLD_LOCAL);
	void *function = library ? dlsym(library, named->symbol_name.c_str()) : nullptr;

	if (!function)
		return nullptr;
	pointer = static_cast<FunctionPointerImplementation *>(operator new(sizeof(*pointer)));
	realm.function_construct(pointer, reinterpret_cast<void (*)()>(function));
	code.add_implementation(pointer);
	return pointer;
}

enum class Reach {
	THIS_NODE,
	ALL_NODES,
	OTHER_NODE
};

void warn_untraced(unsigned task_id, const char *reason)
{
	static std::atomic<bool> warned;

	if (!warned.exchange(true))
		warn("task %u, and any other like it, is not traced: %s", task_id, reason);
}

/* Calls `original(code, user data, its size)`, with the trampoline in place where it can be. */
template <typename Register>
Event register_wrapped(unsigned task_id, Reach reach, const CodeDescriptor &code,
		       const void *user_data, size_t user_data_size, Register original)
{
	describe_machine();
	if (task_id < Processor::TASK_ID_FIRST_AVAILABLE)
		reserved_ids_in_use |= 1U << task_id;
	if (task_id == RESPONSE_TASK_ID)
		stop_requesting();
	/* The prefix holds an address, which means nothing to another process. */
	if (reach == Reach::OTHER_NODE || (reach == Reach::ALL_NODES && *realm.last_node)) {
		warn_untraced(task_id, "it is registered across nodes; let each node register it");
		return original(code, user_data, user_data_size);
	}

	CodeCopy copy(code);

	/* Realm insists on this even with a single node, and cannot do it for the trampoline. */
	if (reach == Reach::ALL_NODES && !realm.code_is_portable(copy.get()))
		realm.code_make_portable(copy.get());

	FunctionPointerImplementation *pointer = find_pointer(*copy.get());

	if (!pointer) {
		warn_untraced(task_id, "its code is not a compiled function");
		return original(code, user_data, user_data_size);
	}

	Prefix prefix = { reinterpret_cast<TaskFunction *>(pointer->fnptr),
			  declare_kind(task_id, reinterpret_cast<const void *>(pointer->fnptr)) };
	std::string data(reinterpret_cast<const char *>(&prefix), sizeof(prefix));

	if (user_data_size)
		data.append(static_cast<const char *>(user_data), user_data_size);
	pointer->fnptr = reinterpret_cast<void (*)()>(trampoline);
	return original(*copy.get(), data.data(), data.size());
}

/* Programs make their first tasks wait for the registration. */
Event note_registration(Event registered)
{
	if (registered.exists())
		proftrace_event_trigger(registered.id, 0);
	return registered;
}

Event note_spawn(Event task, unsigned task_id, Event precondition)
{
	if (!tracing(PROFTRACE_CLASS_DEPS))
		return task;
	if (task_id >= Processor::TASK_ID_FIRST_AVAILABLE ||
	    (task_id != Processor::TASK_ID_PROCESSOR_NOP && reserved_ids_in_use & 1U << task_id))
		proftrace_task_create(task.id, task_id, precondition.id);
	else
		proftrace_event_trigger(task.id, precondition.id);
	return note_subgraph_part(task);
}

} // namespace

HOOK(Event, register_task,
     "_ZNK5Realm9Processor13register_taskEjRKNS_14CodeDescriptorERKNS_19ProfilingRequestSetEPKvm",
     (const Processor *processor, unsigned task_id, const CodeDescriptor &code,
      const ProfilingRequestSet &requests, const void *user_data, size_t user_data_size))
{
	auto original = [&](const CodeDescriptor &given, const void *data, size_t size) {
		return original_register_task(processor, task_id, given, requests, data, size);
	};

	if (!active())
		return original(code, user_data, user_data_size);

	bool local = ID(*processor).proc_owner_node() == unsigned(*realm.node);

	return note_registration(register_wrapped(task_id,
						  local ? Reach::THIS_NODE : Reach::OTHER_NODE,
						  code, user_data, user_data_size, original));
}

HOOK(Event, register_task_by_kind,
     "_ZN5Realm9Processor21register_task_by_kindENS0_4KindEbjRKNS_14CodeDescriptorERKNS_19"
     "ProfilingRequestSetEPKvm",
     (Processor::Kind kind, bool global, unsigned task_id, const CodeDescriptor &code,
      const ProfilingRequestSet &requests, const void *user_data, size_t user_data_size))
{
	auto original = [&](const CodeDescriptor &given, const void *data, size_t size) {
		return original_register_task_by_kind(kind, global, task_id, given, requests, data,
						      size);
	};

	if (!active())
		return original(code, user_data, user_data_size);
	return note_registration(register_wrapped(task_id,
						  global ? Reach::ALL_NODES : Reach::THIS_NODE,
						  code, user_data, user_data_size, original));
}

HOOK(Event, spawn, "_ZNK5Realm9Processor5spawnEjPKvmNS_5EventEi",
     (const Processor *processor, unsigned task_id, const void *arguments, size_t size,
      Event precondition, int priority))
{
	if (task_id == RESPONSE_TASK_ID && take_response(arguments, size))
		return Event();
	return note_spawn(
		original_spawn(processor, task_id, arguments, size, precondition, priority),
		task_id, precondition);
}

HOOK(Event, spawn_profiled,
     "_ZNK5Realm9Processor5spawnEjPKvmRKNS_19ProfilingRequestSetENS_5EventEi",
     (const Processor *processor, unsigned task_id, const void *arguments, size_t size,
      const ProfilingRequestSet &requests, Event precondition, int priority))
{
	return note_spawn(original_spawn_profiled(processor, task_id, arguments, size, requests,
						  precondition, priority),
			  task_id, precondition);
}

} // namespace adapter
