/*
 * Dependent partitions. Realm has some 1,700 such functions, one for each pair of index space
 * types, which partitions.awk lists from its library. They all take up to five pointers or
 * integers, which we only pass on, and then the requests and the precondition.
 */
#include "operations.h"

namespace adapter
{
namespace
{

template <typename... Words>
__attribute__((noinline)) Event
probe_partition(Words... words, const ProfilingRequestSet &requests, Event precondition,
		Original<Event(Words..., const ProfilingRequestSet &, Event)> &original,
		proftrace_partition_kind kind)
{
	if (!wants_request())
		return original(words..., requests, precondition);

	Request request(requests, 0);
	Event done = original(words..., request.all(), precondition);

	if (request.started(done, precondition))
		proftrace_partition_create(done.id, kind, precondition.id);
	return done;
}

using Word = uintptr_t;

} // namespace

#define WORDS_2(X) X(a), X(b)
#define WORDS_3(X) WORDS_2(X), X(c)
#define WORDS_4(X) WORDS_3(X), X(d)
#define WORDS_5(X) WORDS_4(X), X(e)
#define AS_TYPE(name) Word
#define AS_PARAMETER(name) Word name
#define AS_ARGUMENT(name) name

#define PARTITION(hook, kind, words, mangled)                                                \
	HOOK(Event, hook, mangled,                                                           \
	     (WORDS_##words(AS_PARAMETER), const ProfilingRequestSet &requests,              \
	      Event precondition))                                                           \
	{                                                                                    \
		return probe_partition<WORDS_##words(AS_TYPE)>(                              \
			WORDS_##words(AS_ARGUMENT), requests, precondition, original_##hook, \
			PROFTRACE_PARTITION_##kind);                                         \
	}

#include "partitions.inc"

} // namespace adapter
