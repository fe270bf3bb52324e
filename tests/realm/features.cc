/*
 * features SCENARIO [Realm's options]: plain Realm, for what the stencil does not use. Each
 * scenario checks what Realm gave it, and aborts if that is not what an untraced program gets.
 */
#include <atomic>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <thread>
#include <unistd.h>

#include <realm.h>

using namespace Realm;
using namespace Realm::ProfilingMeasurements;

#define CHECK(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

#define TASK(name)                                                                      \
	void name([[maybe_unused]] const void *arguments, [[maybe_unused]] size_t size, \
		  [[maybe_unused]] const void *data, [[maybe_unused]] size_t data_size, \
		  [[maybe_unused]] Processor here)

enum {
	SCENARIO = Processor::TASK_ID_FIRST_AVAILABLE,
	WORK,
	WAIT,
	FAIL,
	RESPOND,
	FIRST_FREE_ID
};

using Space = IndexSpace<1>;
using Spaces = std::vector<Space>;
using Fields = std::vector<CopySrcDstField>;

static const ProfilingRequestSet no_requests;
static std::atomic<int> work_done;
static std::atomic<int> last_status;

/* It shares the only CPU with the scenario, so it runs only while that waits. */
static TASK(work)
{
	CHECK(!data && !data_size);
	work_done++;
}

static TASK(wait_for_event)
{
	static_cast<const Event *>(arguments)->wait();
}

static TASK(fail)
{
	Processor::report_execution_fault(1234, nullptr, 0);
}

static TASK(respond)
{
	ProfilingResponse response(arguments, size);
	OperationStatus status;

	/* What the adapter asks for must not show up here. */
	CHECK(!response.has_measurement<OperationTimeline>());
	CHECK(response.get_measurement(status) && response.user_data_size() == sizeof(UserEvent));
	last_status = status.result;
	static_cast<const UserEvent *>(response.user_data())->trigger();
}

/* A request of the program's own. */
struct Status {
	ProfilingRequestSet requests;
	UserEvent answered = UserEvent::create_user_event();

	explicit Status(Processor here)
	{
		requests.add_request(here, RESPOND, &answered, sizeof(answered))
			.add_measurement<OperationStatus>();
	}

	int result() const
	{
		answered.wait();
		CHECK(requests.request_count() == 1);
		return last_status;
	}
};

static Event spawn_work(Processor here, Event after = Event::NO_EVENT)
{
	return here.spawn(WORK, nullptr, 0, after);
}

static bool is_poisoned(Event event)
{
	bool poisoned;

	event.wait_faultaware(poisoned);
	return poisoned;
}

static Memory system_memory()
{
	return Machine::MemoryQuery(Machine::get_machine()).only_kind(Memory::SYSTEM_MEM).first();
}

static InstanceLayoutGeneric *layout(Space space, size_t field_bytes)
{
	const int order[] = { 0 };

	return InstanceLayoutGeneric::choose_instance_layout<1, int>(
		space, InstanceLayoutConstraints(std::vector<size_t>{ field_bytes }, 0), order);
}

/* Cell x holds the int value(x). */
template <typename Value>
static RegionInstance make_instance(Space space, Value value)
{
	RegionInstance instance;

	RegionInstance::create_instance(instance, system_memory(), *layout(space, sizeof(int)),
					no_requests)
		.wait();
	for (int x = space.bounds.lo; x <= space.bounds.hi; x++)
		AffineAccessor<int, 1>(instance, 0)[x] = value(x);
	return instance;
}

static RegionInstance make_instance(Space space)
{
	return make_instance(space, [](int x) { return x; });
}

static Fields field(RegionInstance instance)
{
	return { CopySrcDstField().set_field(instance, 0, sizeof(int)) };
}

static TASK(events)
{
	UserEvent gate = UserEvent::create_user_event(), later = UserEvent::create_user_event();
	Event first = spawn_work(here, gate), second = spawn_work(here, gate);
	Event both = Event::merge_events(std::set<Event>{ first, second });
	Event nothing = here.spawn(Processor::TASK_ID_PROCESSOR_NOP, nullptr, 0, later);

	CHECK(Event::merge_events(first, Event::NO_EVENT) == first);
	later.trigger(both);
	gate.trigger();
	nothing.wait();

	Barrier barrier = Barrier::create_barrier(2);

	for (int phase = 0; phase < 3; phase++, barrier = barrier.advance_barrier()) {
		barrier.arrive(1, spawn_work(here));
		barrier.arrive();
		barrier.wait();
	}

	Reservation reservation = Reservation::create_reservation();
	Event released = Event::NO_EVENT;

	gate = UserEvent::create_user_event();
	for (int i = 0; i < 2; i++) {
		Event done = spawn_work(here, reservation.acquire(0, true, gate));

		reservation.release(done);
		released = Event::merge_events_ignorefaults(std::set<Event>{ released, done });
	}
	gate.trigger();
	released.wait();

	CompletionQueue queue = CompletionQueue::create_completion_queue(4);
	Event quick = spawn_work(here), popped;

	gate = UserEvent::create_user_event();
	queue.add_event_faultaware(gate);

	Event nonempty = queue.get_nonempty_event();

	queue.add_event(quick);
	nonempty.wait();
	CHECK(queue.pop_events(&popped, 1) == 1 && popped == quick);
	gate.trigger();
	CHECK(work_done == 8);
}

static TASK(faults)
{
	RegionInstance from = make_instance(Rect<1>(0, 9)), to = make_instance(Rect<1>(0, 9));
	UserEvent poison = UserEvent::create_user_event(), gate = UserEvent::create_user_event();
	Status dropped(here), cancelled(here), failed(here), not_copied(here);
	Event dropped_task = here.spawn(WORK, nullptr, 0, dropped.requests, poison);
	Event dropped_copy =
		Space(Rect<1>(0, 9)).copy(field(from), field(to), not_copied.requests, poison);
	Event survivor = spawn_work(here, Event::ignorefaults(poison));

	/* Realm drops this destruction, and the instance lives on. */
	to.destroy(poison);
	poison.cancel();
	CHECK(is_poisoned(dropped_task) && is_poisoned(dropped_copy) && !is_poisoned(survivor));
	dropped.answered.wait();
	not_copied.answered.wait();
	CHECK(last_status == OperationStatus::CANCELLED);

	Event cancelled_task = here.spawn(WORK, nullptr, 0, cancelled.requests, gate);

	cancelled_task.cancel_operation(nullptr, 0);
	gate.trigger();
	CHECK(is_poisoned(cancelled_task) && cancelled.result() == OperationStatus::CANCELLED);
	CHECK(is_poisoned(here.spawn(FAIL, nullptr, 0, failed.requests)));
	CHECK(failed.result() == OperationStatus::TERMINATED_EARLY);
	spawn_work(here).wait();
	CHECK(work_done == 2);
}

static TASK(copies)
{
	Space all = Rect<1>(0, 999);
	Space sparse(std::vector<Rect<1>>{ { 0, 9 }, { 500, 514 } });
	RegionInstance from = make_instance(all), to = make_instance(all, [](int) { return -1; });
	RegionInstance index = make_instance(Rect<1>(0, 6), [](int x) { return 900 + x; });
	AffineAccessor<int, 1> result(to, 0);
	const int seven = 7;
	Status copied(here);

	sparse.copy(field(from), field(to), copied.requests).wait();
	CHECK(copied.result() == OperationStatus::COMPLETED_SUCCESSFULLY);
	CHECK(result[514] == 514 && result[515] == -1);

	CopyIndirection<1>::Unstructured<1> gather(index, { all }, { from }, 0);

	/* The constructor leaves it unset. */
	gather.next_indirection = nullptr;
	Space(Rect<1>(0, 6))
		.copy({ CopySrcDstField().set_indirect(0, 0, sizeof(int)) }, field(to), { &gather },
		      no_requests)
		.wait();
	CHECK(result[6] == 906 && result[7] == 7);
	Space(Rect<1>(100, 102)).fill(field(to), no_requests, &seven, sizeof(seven)).wait();
	CHECK(result[102] == 7);
}

static TASK(instances)
{
	static int outside[250];
	RegionInstance external, old = make_instance(Rect<1>(0, 999)), smaller, too_big, late;
	ProfilingRequestSet may_fail;
	Barrier barrier = Barrier::create_barrier(1);

	RegionInstance::create_external_instance(
		external, system_memory(), *layout(Rect<1>(0, 249), sizeof(int)),
		ExternalMemoryResource(outside, sizeof(outside)), no_requests)
		.wait();
	old.redistrict(smaller, layout(Rect<1>(0, 499), sizeof(int)), no_requests).wait();
	may_fail.add_request(here, Processor::TASK_ID_PROCESSOR_NOP)
		.add_measurement<InstanceAllocResult>();
	CHECK(is_poisoned(RegionInstance::create_instance(
		too_big, system_memory(), *layout(Rect<1>(0, 1 << 30), 64), may_fail)));
	too_big.destroy();

	/* Enough events that Realm's table of them grows a level. */
	for (int i = 0; i < 70000; i++)
		UserEvent::create_user_event();

	UserEvent gate = UserEvent::create_user_event();
	Event ready = RegionInstance::create_instance(
		late, system_memory(), *layout(Rect<1>(0, 749), sizeof(int)), no_requests, gate);

	smaller.destroy(gate);
	external.destroy(barrier);
	gate.trigger(spawn_work(here));
	barrier.arrive(1, spawn_work(here, ready));
	spawn_work(here, barrier).wait();
	late.destroy();
}

static TASK(partitions)
{
	Space all = Rect<1>(0, 99), left = Rect<1>(0, 9), right = Rect<1>(50, 59), both, rest,
	      common;
	RegionInstance colours = make_instance(all, [](int x) { return x % 2; });
	RegionInstance pointers = make_instance(all, [](int x) { return 99 - x; });
	std::vector<FieldDataDescriptor<Space, int>> colour_field = { { all, colours, 0 } };
	std::vector<FieldDataDescriptor<Space, Point<1>>> pointer_field = { { all, pointers, 0 } };
	Spaces by_colour, images, preimages, equal;
	Status status(here);

	Space::compute_union(left, right, both, status.requests).wait();
	CHECK(status.result() == OperationStatus::COMPLETED_SUCCESSFULLY);
	Space::compute_difference(all, both, rest, no_requests).wait();
	all.create_subspaces_by_field(colour_field, { 0, 1 }, by_colour, no_requests).wait();
	Space::compute_intersection(rest, by_colour[0], common, no_requests).wait();
	all.create_subspaces_by_image(pointer_field, by_colour, images, no_requests).wait();
	all.create_subspaces_by_preimage(pointer_field, Spaces{ both }, preimages, no_requests)
		.wait();
	/* Realm needs no operation for this one. */
	all.create_equal_subspaces(4, 1, equal, no_requests).wait();
	CHECK(both.volume() == 20 && rest.volume() == 80 && common.volume() == 40);
	CHECK(images[0].contains(99) && preimages[0].contains(40) && equal[3].volume() == 25);
}

static bool is_asleep(pid_t thread)
{
	std::ifstream stat("/proc/self/task/" + std::to_string(thread) + "/stat");
	std::string line;

	return getline(stat, line) && line[line.rfind(')') + 2] == 'S';
}

/* Waits from a thread outside Realm. The work cannot run before this task blocks. */
static TASK(timed_waits)
{
	UserEvent finished = UserEvent::create_user_event();
	Event worked = spawn_work(here);
	std::atomic<pid_t> in_last_wait{ 0 };
	std::thread outside([&] {
		bool poisoned;

		CHECK(!worked.external_timedwait(1000));
		CHECK(!worked.external_timedwait_faultaware(poisoned, 1000));
		in_last_wait = gettid();
		CHECK(worked.external_timedwait_faultaware(poisoned, 600'000'000'000) && !poisoned);
		CHECK(worked.external_timedwait(0));
		finished.trigger();
	});

	while (!in_last_wait || !is_asleep(in_last_wait))
		std::this_thread::yield();
	finished.wait();
	outside.join();
}

/* A task and then a fill, twice: as part of another subgraph, and alone. */
static TASK(subgraphs)
{
	using Definition = SubgraphDefinition;
	RegionInstance instance = make_instance(Rect<1>(0, 9));
	Definition inner, outer;
	Subgraph part, whole;

	inner.tasks.resize(1);
	inner.tasks[0].proc = here;
	inner.tasks[0].task_id = WORK;
	inner.copies.resize(1);
	inner.copies[0].space = Space(Rect<1>(0, 9));
	inner.copies[0].srcs = { CopySrcDstField().set_fill(7) };
	inner.copies[0].dsts = field(instance);
	inner.dependencies.resize(1);
	inner.dependencies[0].src_op_kind = Definition::OPKIND_TASK;
	inner.dependencies[0].tgt_op_kind = Definition::OPKIND_COPY;
	Subgraph::create_subgraph(part, inner, no_requests).wait();
	outer.instantiations.resize(1);
	outer.instantiations[0].subgraph = part;
	Subgraph::create_subgraph(whole, outer, no_requests).wait();

	Event first = whole.instantiate(nullptr, 0, no_requests);

	spawn_work(here, part.instantiate(nullptr, 0, no_requests, first)).wait();
	CHECK((work_done == 3 && AffineAccessor<int, 1>(instance, 0)[9] == 7));
}

namespace solver
{
template <int N>
TASK(sweep)
{
	CHECK(data_size == 4 && !memcmp(data, "abc", 4) && uintptr_t(data) % 16 == 0);
	CHECK(size == 3 && !memcmp(arguments, "xy", 3));
}
} // namespace solver

/* A global registration needs a function that the executable exports. */
extern "C" TASK(exported_task)
{
}

static TASK(names)
{
	Processor utility = Machine::ProcessorQuery(Machine::get_machine())
				    .only_kind(Processor::UTIL_PROC)
				    .first();
	CodeDescriptor by_name(TypeConv::from_cpp_type<Processor::TaskFuncPtr>());
	const int id = FIRST_FREE_ID;

	here.register_task(id, CodeDescriptor(solver::sweep<2>), no_requests, "abc", 4).wait();
	utility.register_task(id, CodeDescriptor(solver::sweep<3>), no_requests, "abc", 4).wait();
	here.spawn(id, "xy", 3).wait();
	utility.spawn(id, "xy", 3).wait();
	Processor::register_task_by_kind(Processor::LOC_PROC, true, id + 1,
					 CodeDescriptor(exported_task), no_requests)
		.wait();
	by_name.add_implementation(new DSOReferenceImplementation("", "exported_task"));
	here.spawn(id + 1, nullptr, 0).wait();
	here.spawn(id + 2, nullptr, 0, here.register_task(id + 2, by_name, no_requests)).wait();
	ProcessorGroup::create_group(&here, 1).spawn(WORK, nullptr, 0).wait();
}

static void pause_at(const char *place)
{
	printf("%s\n", place);
	fflush(stdout);
	CHECK(getchar() == '\n');
}

/* Stops with a blocked task, a pending effect and two instances, until it reads a line. */
static TASK(hang)
{
	Space all = Rect<1>(0, 999), sparse;
	RegionInstance from = make_instance(all), to = make_instance(all);
	UserEvent gate = UserEvent::create_user_event();

	make_instance(Rect<1>(0, 9)).destroy();
	Space::compute_union(Rect<1>(0, 9), Rect<1>(20, 29), sparse, no_requests, gate);

	Event valid = sparse.make_valid();
	Event waiter = here.spawn(WAIT, &valid, sizeof(valid), Event::NO_EVENT, 1);

	spawn_work(here).wait();
	pause_at("hanging");
	gate.trigger();
	waiter.wait();
	for (int i = 0; i < 100; i++)
		all.copy(field(from), field(to), no_requests, spawn_work(here)).wait();
}

int main(int argc, char **argv)
{
	const std::map<std::string, Processor::TaskFuncPtr> scenarios = {
		{ "events", events },
		{ "faults", faults },
		{ "copies", copies },
		{ "instances", instances },
		{ "partitions", partitions },
		{ "names", names },
		{ "hang", hang },
		{ "timed_waits", timed_waits },
		{ "subgraphs", subgraphs },
	};
	Runtime runtime;

	CHECK(argc > 1 && scenarios.count(argv[1]) && runtime.init(&argc, &argv));
	runtime.register_task(SCENARIO, scenarios.at(argv[1]));
	runtime.register_task(WORK, work);
	runtime.register_task(WAIT, wait_for_event);
	runtime.register_task(FAIL, fail);
	runtime.register_task(RESPOND, respond);
	runtime.collective_spawn_by_kind(Processor::LOC_PROC, SCENARIO, nullptr, 0, true)
		.external_wait();
	puts("done");
	runtime.shutdown(Event::NO_EVENT, 7);
	return runtime.wait_for_shutdown();
}
