/*
 * Heat flow along a rod, in plain Realm: stencil [CELLS [STEPS]] [Realm's options].
 *
 * The rod is cut into tiles, each with an instance of its own. In every step a task updates each
 * tile, and copies carry the cells at its ends to its neighbours. At the end the tiles are gathered
 * and compared with a serial run. Nothing here knows about proftrace.
 */
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include <realm.h>

using namespace Realm;

namespace
{

enum {
	MAIN_TASK = Processor::TASK_ID_FIRST_AVAILABLE,
	HEAT_TASK,
	RELAX_TASK,
	MEASURE_TASK,
	LAYOUT_TASK,
	VERIFY_TASK,
};

constexpr int TILES = 4;
constexpr int SOURCE_SPACING = 97;

struct Problem {
	int cells = 400000;
	int steps = 50;
};

/* Step N reads field N % 2 and writes the other. A tile also holds one cell of each neighbour. */
struct Tile {
	Rect<1> cells;
	RegionInstance instance;
	int step;
};

struct Result {
	Problem problem;
	RegionInstance instance;
	IndexSpace<1> ends;
};

std::atomic<int> failures;

template <typename Arguments>
const Arguments &unpack(const void *arguments)
{
	return *static_cast<const Arguments *>(arguments);
}

template <typename Arguments>
Event spawn(Processor processor, int task, const Arguments &arguments, Event after)
{
	return processor.spawn(task, &arguments, sizeof(arguments), after);
}

double relaxed(double left, double middle, double right)
{
	return (left + 2 * middle + right) / 4;
}

void place_heat_sources(const void *arguments, size_t, const void *, size_t, Processor)
{
	const Tile &tile = unpack<Tile>(arguments);
	AffineAccessor<double, 1> heat(tile.instance, 0);

	for (int x = tile.cells.lo; x <= tile.cells.hi; x++)
		if (x % SOURCE_SPACING == 0)
			heat[x] = 100;
}

void relax_tile(const void *arguments, size_t, const void *, size_t, Processor)
{
	const Tile &tile = unpack<Tile>(arguments);
	AffineAccessor<double, 1> now(tile.instance, tile.step % 2);
	AffineAccessor<double, 1> next(tile.instance, 1 - tile.step % 2);

	for (int x = tile.cells.lo; x <= tile.cells.hi; x++)
		next[x] = relaxed(now[x - 1], now[x], now[x + 1]);
}

void measure_ends(const void *arguments, size_t, const void *, size_t, Processor)
{
	const Result &result = unpack<Result>(arguments);

	failures += result.ends.volume() != size_t(result.problem.cells / TILES * 2);
}

void check_layout(const void *arguments, size_t, const void *, size_t, Processor)
{
	const Result &result = unpack<Result>(arguments);

	failures +=
		result.instance.get_layout()->bytes_used < result.problem.cells * sizeof(double);
}

void verify_result(const void *arguments, size_t, const void *, size_t, Processor)
{
	const Result &result = unpack<Result>(arguments);
	const int cells = result.problem.cells;
	AffineAccessor<double, 1> heat(result.instance, 0);
	std::vector<double> now(cells + 2), next(cells + 2);

	for (int x = 0; x < cells; x += SOURCE_SPACING)
		now[x + 1] = 100;
	for (int step = 0; step < result.problem.steps; step++, now.swap(next))
		for (int x = 1; x <= cells; x++)
			next[x] = relaxed(now[x - 1], now[x], now[x + 1]);
	for (int x = 0; x < cells; x++)
		if (std::abs(heat[x] - now[x + 1]) > 1e-9)
			failures++;
}

std::vector<CopySrcDstField> field(RegionInstance instance, int id)
{
	return { CopySrcDstField().set_field(instance, id, sizeof(double)) };
}

Event create_instance(RegionInstance &instance, Rect<1> cells, int fields, Event after)
{
	Memory memory = Machine::MemoryQuery(Machine::get_machine())
				.local_address_space()
				.only_kind(Memory::SYSTEM_MEM)
				.first();
	std::map<FieldID, size_t> sizes;

	for (int id = 0; id < fields; id++)
		sizes[id] = sizeof(double);
	return RegionInstance::create_instance(instance, memory, cells, sizes, 0,
					       ProfilingRequestSet(), after);
}

Event copy(Rect<1> cells, const Tile &from, RegionInstance to, int to_field, Event after)
{
	return IndexSpace<1>(cells).copy(field(from.instance, from.step % 2), field(to, to_field),
					 ProfilingRequestSet(), after);
}

class Rod
{
	std::vector<Processor> processors;
	Tile tiles[TILES];
	Event ready[TILES];

	Processor owner(int tile) const
	{
		return processors[tile % processors.size()];
	}

	/* Fetches the neighbour's cell at `x`, once both tiles have reached this step. */
	Event fetch(int tile, int neighbour, int x) const
	{
		if (neighbour < 0 || neighbour == TILES)
			return ready[tile];
		return copy(Rect<1>(x, x), tiles[neighbour], tiles[tile].instance,
			    tiles[tile].step % 2,
			    Event::merge_events(ready[tile], ready[neighbour]));
	}

      public:
	explicit Rod(int cells)
	{
		Machine::ProcessorQuery query(Machine::get_machine());

		for (Processor processor :
		     query.local_address_space().only_kind(Processor::LOC_PROC))
			processors.push_back(processor);
		for (int i = 0; i < TILES; i++) {
			Tile &tile = tiles[i];
			const double cold = 0;

			tile.cells = Rect<1>(cells / TILES * i, cells / TILES * (i + 1) - 1);
			tile.step = 0;

			Rect<1> held(tile.cells.lo[0] - 1, tile.cells.hi[0] + 1);
			Event created = create_instance(tile.instance, held, 2, Event::NO_EVENT);
			Event filled = IndexSpace<1>(held).fill(
				{ field(tile.instance, 0)[0], field(tile.instance, 1)[0] },
				ProfilingRequestSet(), &cold, sizeof(cold), created);

			ready[i] = spawn(owner(i), HEAT_TASK, tile, filled);
		}
	}

	void step()
	{
		Event fetched[TILES];

		for (int i = 0; i < TILES; i++)
			fetched[i] = Event::merge_events(fetch(i, i - 1, tiles[i].cells.lo[0] - 1),
							 fetch(i, i + 1, tiles[i].cells.hi[0] + 1));
		for (int i = 0; i < TILES; i++) {
			ready[i] = spawn(owner(i), RELAX_TASK, tiles[i], fetched[i]);
			tiles[i].step++;
		}
	}

	Event finished() const
	{
		return Event::merge_events(ready, TILES);
	}

	/* The first and last tiles together, which is a sparse space. */
	Event find_ends(IndexSpace<1> &ends, Event after) const
	{
		return IndexSpace<1>::compute_union(tiles[0].cells, tiles[TILES - 1].cells, ends,
						    ProfilingRequestSet(), after);
	}

	Event gather_and_destroy(RegionInstance result, Event after)
	{
		for (int i = 0; i < TILES; i++) {
			ready[i] = copy(tiles[i].cells, tiles[i], result, 0, after);
			tiles[i].instance.destroy(ready[i]);
		}
		return finished();
	}
};

void run_stencil(const void *arguments, size_t, const void *, size_t, Processor here)
{
	const auto start = std::chrono::steady_clock::now();
	Result result = { unpack<Problem>(arguments), {}, {} };
	Rod rod(result.problem.cells);

	for (int step = 0; step < result.problem.steps; step++)
		rod.step();

	/* The result gets its memory, and the partition runs, only when the steps are over. */
	UserEvent stepped = UserEvent::create_user_event();
	Event allocated =
		create_instance(result.instance, Rect<1>(0, result.problem.cells - 1), 1, stepped);
	Event partitioned = rod.find_ends(result.ends, stepped);
	Event measured = spawn(here, MEASURE_TASK, result, result.ends.make_valid());
	Event described = spawn(here, LAYOUT_TASK, result, result.instance.fetch_metadata(here));

	stepped.trigger(rod.finished());
	rod.gather_and_destroy(result.instance, allocated).wait();

	std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

	spawn(here, VERIFY_TASK, result, Event::merge_events(partitioned, measured, described))
		.wait();
	result.ends.destroy();
	result.instance.destroy();
	printf("%d cells, %d steps: %s\nseconds %.6f\n", result.problem.cells, result.problem.steps,
	       failures ? "WRONG" : "correct", elapsed.count());
}

} // namespace

int main(int argc, char **argv)
{
	Runtime runtime;
	Problem problem;

	if (argc > 1 && argv[1][0] != '-') {
		problem.cells = atoi(argv[1]) / TILES * TILES;
		if (argc > 2 && argv[2][0] != '-')
			problem.steps = atoi(argv[2]);
	}
	if (problem.cells <= 0 || problem.steps <= 0) {
		fprintf(stderr, "usage: stencil [CELLS [STEPS]], with at least %d cells\n", TILES);
		return 2;
	}
	if (!runtime.init(&argc, &argv))
		return 1;
	runtime.register_task(MAIN_TASK, run_stencil);
	runtime.register_task(HEAT_TASK, place_heat_sources);
	runtime.register_task(RELAX_TASK, relax_tile);
	runtime.register_task(MEASURE_TASK, measure_ends);
	runtime.register_task(LAYOUT_TASK, check_layout);
	runtime.register_task(VERIFY_TASK, verify_result);

	Processor first = Machine::ProcessorQuery(Machine::get_machine())
				  .only_kind(Processor::LOC_PROC)
				  .first();

	runtime.shutdown(runtime.collective_spawn(first, MAIN_TASK, &problem, sizeof(problem)));
	return runtime.wait_for_shutdown() || failures;
}
