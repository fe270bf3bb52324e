/*
 * Times of copies, fills and partitions, which only a profiling request can see. Realm delivers the
 * response by spawning a task; the hook on spawn reads ours on the spot, and no task is made.
 */
#ifndef REALM_OPERATIONS_H
#define REALM_OPERATIONS_H

#include <string>

#include <realm/profiling.h>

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
bool wants_request(const ProfilingRequestSet &requests);

/*
 * The program's requests and ours, for one call. Keep it until the operation's create probe has
 * fired: a response that overtakes the call is held back until then.
 */
class Request
{
      public:
	enum Extra {
		SIZE = 1,
		INSTANCES = 2
	};

	Request(const ProfilingRequestSet &program_requests, unsigned extras);
	~Request();

	const ProfilingRequestSet &all()
	{
		return *requests.get();
	}

      private:
	friend bool take_response(const void *response, size_t size);

	Copy<ProfilingRequestSet, &RealmApi::requests_copy, &RealmApi::requests_destroy> requests;
	uint64_t serial;
	Request *next;
	std::string early_response;
	uint64_t early_response_ns = 0;
};

} // namespace adapter

#endif
