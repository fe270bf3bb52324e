#include "operations.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <mutex>

namespace adapter
{
namespace
{

using namespace ProfilingMeasurements;

/* The user data of our requests, which ends each response. */
struct Ticket {
	uint64_t magic;
	uint64_t serial;
};

constexpr uint64_t TICKET_MAGIC = 0x70726f6674726163;

std::atomic<bool> requesting_stopped;

std::mutex calls_lock;
uint64_t last_serial;
Request *calls_in_progress;

uint64_t now_ns()
{
	timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Deriving is the way to name protected members. */
struct RequestReader : ProfilingRequest {
	static constexpr auto task_id = &RequestReader::response_task_id;
};

struct RequestSetReader : ProfilingRequestSet {
	static constexpr auto list = &RequestSetReader::requests;
};

class Response
{
	Storage<ProfilingResponse> index;
	const char *bytes;

      public:
	Response(const void *data, size_t size) : bytes(static_cast<const char *>(data))
	{
		realm.response_construct(index.get(), data, size);
	}

	template <typename Measurement>
	bool read(Measurement &measurement)
	{
		int offset, size;

		if (!realm.response_find(index.get(), Measurement::ID, offset, size))
			return false;

		Serialization::FixedBufferDeserializer reader(bytes + offset, size);

		return reader >> measurement;
	}
};

/* A gather or scatter names its instances in a way that only Realm can read. */
void probe_instances(uint64_t operation, const OperationCopyInfo &copy)
{
	for (const auto &group : copy.inst_info) {
		size_t sources = group.src_insts.size(), targets = group.dst_insts.size();

		for (size_t i = 0; sources && targets && i < std::max(sources, targets); i++)
			proftrace_operation_instances(operation, group.src_insts[i % sources].id,
						      group.dst_insts[i % targets].id);
	}
}

/* Realm responds as the operation completes, so that time is `age_ns` ago. */
void probe_response(const void *data, size_t size, uint64_t age_ns)
{
	Response response(data, size);
	OperationFinishEvent finish;
	OperationTimeline times;
	OperationMemoryUsage usage;
	OperationCopyInfo copy;

	/* A trivial partition is done within the call, and has no event. */
	if (!response.read(finish) || !response.read(times))
		return;

	uint64_t operation = finish.finish_event.id;

	if (times.start_time == OperationTimeline::INVALID_TIMESTAMP)
		return proftrace_operation_cancel(operation);
	if (response.read(copy))
		probe_instances(operation, copy);
	if (response.read(usage))
		proftrace_operation_size(operation, usage.size);

	auto ago = [&](long long time) {
		return age_ns + std::max(times.complete_time - time, 0LL);
	};

	proftrace_operation_timeline(operation, ago(times.ready_time), ago(times.start_time),
				     age_ns);
}

} // namespace

void stop_requesting()
{
	if (!requesting_stopped.exchange(true))
		warn("the program uses the reserved task id %u, so copies, fills and partitions "
		     "are "
		     "not traced",
		     RESPONSE_TASK_ID);
}

bool wants_request(const ProfilingRequestSet &requests)
{
	if (!tracing(PROFTRACE_CLASS_DATA) || requesting_stopped)
		return false;

	const auto &list = requests.*RequestSetReader::list;

	return list.empty() || list.back()->*RequestReader::task_id != RESPONSE_TASK_ID;
}

Request::Request(const ProfilingRequestSet &program_requests, unsigned extras)
    : requests(program_requests)
{
	std::unique_lock guard(calls_lock);

	serial = ++last_serial;
	next = calls_in_progress;
	calls_in_progress = this;
	guard.unlock();

	Ticket ticket = { TICKET_MAGIC, serial };
	auto processor = ID::make_processor(*realm.node, 0).convert<Processor>();
	ProfilingRequest &request = realm.requests_add(requests.get(), processor, RESPONSE_TASK_ID,
						       &ticket, sizeof(ticket), 0, false);

	request.add_measurement<OperationFinishEvent>().add_measurement<OperationTimeline>();
	if (extras & SIZE)
		request.add_measurement<OperationMemoryUsage>();
	if (extras & INSTANCES)
		request.add_measurement<OperationCopyInfo>();
}

Request::~Request()
{
	std::unique_lock guard(calls_lock);
	Request **link = &calls_in_progress;

	while (*link != this)
		link = &(*link)->next;
	*link = next;
	guard.unlock();
	if (!early_response.empty())
		probe_response(early_response.data(), early_response.size(),
			       now_ns() - early_response_ns);
}

bool take_response(const void *response, size_t size)
{
	const char *bytes = static_cast<const char *>(response);
	Ticket ticket;

	if (size < sizeof(ticket) || !active())
		return false;
	memcpy(&ticket, bytes + size - sizeof(ticket), sizeof(ticket));
	if (ticket.magic != TICKET_MAGIC)
		return false;

	std::unique_lock guard(calls_lock);

	for (Request *call = calls_in_progress; call; call = call->next) {
		if (call->serial == ticket.serial) {
			call->early_response.assign(bytes, size);
			call->early_response_ns = now_ns();
			return true;
		}
	}
	guard.unlock();
	probe_response(response, size, 0);
	return true;
}

} // namespace adapter
