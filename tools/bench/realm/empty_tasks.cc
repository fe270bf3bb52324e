/*
 * empty_tasks COUNT plain|profiled [Realm's options]: prints the nanoseconds per task in chains of
 * empty tasks. With `profiled`, each has the request that PRealm adds, and its response is read.
 */
#include <chrono>
#include <cstdio>
#include <cstring>

#include <realm.h>

using namespace Realm;
using namespace Realm::ProfilingMeasurements;

namespace
{

enum {
	MAIN_TASK = Processor::TASK_ID_FIRST_AVAILABLE,
	EMPTY_TASK,
	RESPONSE_TASK
};

constexpr long CHAIN_LENGTH = 1000;

long count, responses;
bool profiled;

void empty(const void *, size_t, const void *, size_t, Processor)
{
}

void read_response(const void *arguments, size_t size, const void *, size_t, Processor)
{
	ProfilingResponse response(arguments, size);
	OperationTimeline timeline;

	responses += response.get_measurement(timeline);
}

Event spawn_empty(Processor here, Event after)
{
	if (!profiled)
		return here.spawn(EMPTY_TASK, nullptr, 0, after);

	ProfilingRequestSet requests;

	requests.add_request(here, RESPONSE_TASK, &after, sizeof(after), 1)
		.add_measurement<OperationTimeline>()
		.add_measurement<OperationProcessorUsage>()
		.add_measurement<OperationEventWaits>()
		.add_measurement<OperationFinishEvent>();
	return here.spawn(EMPTY_TASK, nullptr, 0, requests, after);
}

/* One processor does everything in turn, so the time is the sum of all costs. */
void run_chains(const void *, size_t, const void *, size_t, Processor here)
{
	const auto start = std::chrono::steady_clock::now();

	for (long chain = 0; chain < count / CHAIN_LENGTH; chain++) {
		Event last = Event::NO_EVENT;

		for (long i = 0; i < CHAIN_LENGTH; i++)
			last = spawn_empty(here, last);
		last.wait();
	}

	std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;

	printf("%.1f\n", elapsed.count() / count);
}

} // namespace

int main(int argc, char **argv)
{
	Runtime runtime;

	if (argc < 3 || (count = atol(argv[1]) / CHAIN_LENGTH * CHAIN_LENGTH) <= 0) {
		fprintf(stderr, "usage: empty_tasks COUNT plain|profiled\n");
		return 2;
	}
	profiled = !strcmp(argv[2], "profiled");
	if (!runtime.init(&argc, &argv))
		return 1;
	runtime.register_task(MAIN_TASK, run_chains);
	runtime.register_task(EMPTY_TASK, empty);
	runtime.register_task(RESPONSE_TASK, read_response);
	runtime.shutdown(
		runtime.collective_spawn_by_kind(Processor::LOC_PROC, MAIN_TASK, nullptr, 0, true));
	return runtime.wait_for_shutdown() || responses != (profiled ? count : 0);
}
