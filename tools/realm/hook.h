/*
 * The adapter defines some of Realm's functions, so that the dynamic linker binds calls to it. It
 * refers to no Realm symbol itself: it is inherited by programs without Realm, and Python loads
 * Realm where the linker would not find it for us.
 *
 * A hook is a plain function with the mangled name of a member, and takes `this` first. Where a
 * version of Realm has no function with that very signature, the hook is simply never called.
 */
#ifndef REALM_HOOK_H
#define REALM_HOOK_H

#include <atomic>

namespace adapter
{

/* The definition that the program would use without the adapter, or null. */
void *find_original(const char *name);
/* For a function that the program has just called: its absence is as fatal as without us. */
void *require_original(const char *name);

template <typename Function>
struct Original;

template <typename Result, typename... Arguments>
struct Original<Result(Arguments...)> {
	const char *name;
	std::atomic<void *> address{ nullptr };

	Result operator()(Arguments... arguments)
	{
		void *found = address.load(std::memory_order_acquire);

		if (!found) {
			found = require_original(name);
			address.store(found, std::memory_order_release);
		}
		return reinterpret_cast<Result (*)(Arguments...)>(found)(arguments...);
	}
};

/* Begins the definition of `hook`, which reaches the function that it hides as original_HOOK. */
#define HOOK(Result, hook, mangled, parameters)                                         \
	__attribute__((visibility("default"))) Result hook parameters __asm__(mangled); \
	static Original<decltype(hook)> original_##hook{ mangled };                     \
	Result hook parameters

/* X(dimensions, coordinate type, its mangled letter) for each index space that Realm can build. */
#define EACH_COORDINATE(X, N) X(N, int, i) X(N, unsigned, j) X(N, long long, x)
#define EACH_INDEX_SPACE(X)   \
	EACH_COORDINATE(X, 1) \
	EACH_COORDINATE(X, 2) \
	EACH_COORDINATE(X, 3) \
	EACH_COORDINATE(X, 4) \
	EACH_COORDINATE(X, 5) \
	EACH_COORDINATE(X, 6) \
	EACH_COORDINATE(X, 7) \
	EACH_COORDINATE(X, 8) \
	EACH_COORDINATE(X, 9)

void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

} // namespace adapter

#endif
