/*
 * Times of copies, fills and partitions, which only a profiling request can see. Realm delivers the
 * response by spawning a task; the hook on spawn reads ours on the spot, and no task is made.
 */
#ifndef REALM_OPERATIONS_H
#define REALM_OPERATIONS_H

#include <realm/profiling.h>

#include "context.h"
#include "realm_api.h"

namespace adapter
{

/* A reserved id with no use. Realm ignores such a task, should a response ever get past us. */
constexpr unsigned RESPONSE_TASK_ID = Processor::TASK_ID_FIRST_AVAILABLE - 1;

/* For a program that has a task of its own with that id. */
void stop_requesting();

/* False if these arguments of a task are no response of ours. */
bool take_response(const void *response, size_t size);

/* Whether to add a request: a tracer wants it, and the hook on an outer call has not added one. */
bool wants_request();

/*
 * The program's requests and ours, for one call.
 *
 * An operation is known by the event that the call returns. That may be a merge of Realm's own
 * finish event with others, so merges are not probed while the call lasts.
 */
class Request
{
      public:
	enum Extra {
		SIZE = 1,
		INSTANCES = 2
	};

	Request(const ProfilingRequestSet &program_requests, unsigned extras);
	/* Probes a response that has overtaken the call, so fire the create probe first. */
	~Request();

	const ProfilingRequestSet &all()
	{
		return *requests.get();
	}

	/* Takes the call's result. False if Realm did the work in the call, with no operation. */
	bool started(Event done, Event precondition);

      private:
	Copy<ProfilingRequestSet, &RealmApi::requests_copy, &RealmApi::requests_destroy> requests;
	ScopedContext issuing;
	uint64_t serial;
	uint64_t operation = 0;
};

} // namespace adapter

#endif
