#include "operations.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <mutex>
#include <string>
#include <unordered_map>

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

/* A request that has not been probed yet, because its call or its operation has not ended. */
struct Unanswered {
	uint64_t operation; /* 0 until the call ends */
	std::string early_response;
	uint64_t early_response_ns;
};

std::mutex unanswered_lock;
uint64_t last_serial;

/* By serial. Never destroyed, because Realm's threads may outlive the exit handlers. */
std::unordered_map<uint64_t, Unanswered> &unanswered()
{
	static auto *all = new std::unordered_map<uint64_t, Unanswered>;

	return *all;
}

uint64_t now_ns()
{
	timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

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
void probe_response(uint64_t operation, const void *data, size_t size, uint64_t age_ns)
{
	Response response(data, size);
	OperationTimeline times;
	OperationMemoryUsage usage;
	OperationCopyInfo copy;

	if (!response.read(times) || times.start_time == OperationTimeline::INVALID_TIMESTAMP)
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

bool wants_request()
{
	return tracing(PROFTRACE_CLASS_DATA) && !requesting_stopped && !current_context().issuing;
}

Request::Request(const ProfilingRequestSet &program_requests, unsigned extras)
    : requests(program_requests), issuing({ current_context().task, nullptr, false, true })
{
	std::unique_lock guard(unanswered_lock);

	serial = ++last_serial;
	unanswered()[serial] = {};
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

bool Request::started(Event done, Event precondition)
{
	if (!done.exists() || done == precondition)
		return false;

	std::unique_lock guard(unanswered_lock);
	const std::string &early = unanswered()[serial].early_response;
	OperationFinishEvent finish;
	bool is_operation = early.empty() || Response(early.data(), early.size()).read(finish);

	guard.unlock();
	if (is_operation)
		operation = done.id;
	else
		proftrace_event_trigger(done.id, precondition.id);
	return is_operation;
}

Request::~Request()
{
	std::unique_lock guard(unanswered_lock);
	Unanswered &entry = unanswered()[serial];

	if (operation && entry.early_response.empty()) {
		entry.operation = operation;
		return;
	}

	Unanswered answered = std::move(entry);

	unanswered().erase(serial);
	guard.unlock();
	if (operation)
		probe_response(operation, answered.early_response.data(),
			       answered.early_response.size(),
			       now_ns() - answered.early_response_ns);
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

	std::unique_lock guard(unanswered_lock);
	auto entry = unanswered().find(ticket.serial);

	if (entry == unanswered().end())
		return true;

	uint64_t operation = entry->second.operation;

	if (!operation) {
		entry->second = { 0, std::string(bytes, size), now_ns() };
		return true;
	}
	unanswered().erase(entry);
	guard.unlock();
	probe_response(operation, response, size, 0);
	return true;
}

} // namespace adapter
