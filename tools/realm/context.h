/*
 * What the running task is doing. Realm's tasks are user-level threads, which give up their thread
 * only in a wait. So the waits put this aside and restore it, on whichever thread they resume.
 */
#ifndef REALM_CONTEXT_H
#define REALM_CONTEXT_H

#include <cstdint>
#include <vector>

namespace adapter
{

struct Context {
	uint64_t task;		 /* its finish event, or 0 outside any task that we know */
	const void *legion_task; /* the Legion task whose variant it is registering */
	bool waiting;
	bool issuing; /* inside a call that starts a traced copy, fill or partition */
	std::vector<uint64_t> *subgraph_parts = nullptr; /* of the one that it is instantiating */
};

/* Call it afresh after anything that may wait: the task may be on another thread by then. */
Context &current_context();

/* Passes on the event of an operation that has just been started. */
template <typename Event>
Event note_subgraph_part(Event done)
{
	if (auto *parts = current_context().subgraph_parts)
		parts->push_back(done.id);
	return done;
}

/* Sets the context until the end of the scope. Realm ends a task's fault with an exception. */
class ScopedContext
{
	Context outer = current_context();

      public:
	explicit ScopedContext(Context inner)
	{
		current_context() = inner;
	}
	ScopedContext(const ScopedContext &) = delete;
	~ScopedContext()
	{
		current_context() = outer;
	}
};

} // namespace adapter

#endif
