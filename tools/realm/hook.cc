#include "hook.h"

#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <new>

namespace adapter
{

void warn(const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "proftrace: Realm adapter: %s\n", text);
}

namespace
{

struct ModuleQuery {
	unsigned to_skip;
	char path[PATH_MAX];
};

int copy_module_path(dl_phdr_info *module, size_t, void *context)
{
	auto *query = static_cast<ModuleQuery *>(context);

	if (query->to_skip--)
		return 0;
	snprintf(query->path, sizeof(query->path), "%s", module->dlpi_name);
	return 1;
}

bool is_ours(void *address)
{
	Dl_info found, self;

	return dladdr(address, &found) && dladdr(reinterpret_cast<void *>(is_ours), &self) &&
	       found.dli_fbase == self.dli_fbase;
}

/* The library loaded with RTLD_LOCAL that had the last symbol. Its handle keeps it loaded. */
std::atomic<void *> last_library;

void *find_in(void *library, const char *name)
{
	void *address = dlsym(library, name);

	return address && !is_ours(address) ? address : nullptr;
}

void *find_in_local_libraries(const char *name)
{
	void *library = last_library.load();
	void *address = library ? find_in(library, name) : nullptr;

	/* One module at a time, because dlopen may not be called inside dl_iterate_phdr. */
	for (unsigned index = 1; !address; index++) {
		ModuleQuery query = { index, "" };

		if (!dl_iterate_phdr(copy_module_path, &query))
			break;
		library = dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD);
		if (!library)
			continue;
		address = find_in(library, name);
		if (address)
			last_library.store(library);
		else
			dlclose(library);
	}
	/* The program must not find our failed look-ups there. */
	dlerror();
	return address;
}

/*
 * Realm frees memory that our containers allocate, and the reverse, so our private copy of the C++
 * library has to use the program's operators.
 */
template <typename Function>
Function *program_operator(const char *name, Function *fallback)
{
	void *address = dlsym(RTLD_DEFAULT, name);

	if (!address)
		address = find_in_local_libraries(name);
	return address ? reinterpret_cast<Function *>(address) : fallback;
}

} // namespace

void *find_original(const char *name)
{
	void *address = dlsym(RTLD_NEXT, name);

	return address ? address : find_in_local_libraries(name);
}

void *require_original(const char *name)
{
	void *address = find_original(name);

	if (!address) {
		warn("the program calls %s, which no loaded library defines", name);
		abort();
	}
	return address;
}

} // namespace adapter

void *operator new(size_t size)
{
	static auto *allocate = adapter::program_operator<void *(size_t)>("_Znwm", malloc);

	return allocate(size);
}

void operator delete(void *memory) noexcept
{
	static auto *release = adapter::program_operator<void(void *)>("_ZdlPv", free);

	release(memory);
}

void operator delete(void *memory, size_t) noexcept
{
	operator delete(memory);
}
