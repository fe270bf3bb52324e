/* Two tasks wait for each other's end, and a third for an event that nobody triggers. */
#include <realm.h>

using namespace Realm;

namespace
{

enum {
	PING_TASK = Processor::TASK_ID_FIRST_AVAILABLE,
	PONG_TASK,
	FORGOTTEN_TASK
};

Event ping_ends, pong_ends;

void ping(const void *, size_t, const void *, size_t, Processor)
{
	pong_ends.wait();
}

void pong(const void *, size_t, const void *, size_t, Processor)
{
	ping_ends.wait();
}

void forgotten(const void *, size_t, const void *, size_t, Processor)
{
	UserEvent::create_user_event().wait();
}

} // namespace

int main(int argc, char **argv)
{
	Runtime runtime;

	if (!runtime.init(&argc, &argv))
		return 1;
	runtime.register_task(PING_TASK, ping);
	runtime.register_task(PONG_TASK, pong);
	runtime.register_task(FORGOTTEN_TASK, forgotten);

	Processor cpu = Machine::ProcessorQuery(Machine::get_machine())
				.only_kind(Processor::LOC_PROC)
				.first();
	UserEvent go = UserEvent::create_user_event();

	ping_ends = cpu.spawn(PING_TASK, nullptr, 0, go);
	pong_ends = cpu.spawn(PONG_TASK, nullptr, 0, go);
	cpu.spawn(FORGOTTEN_TASK, nullptr, 0, go);
	go.trigger();
	ping_ends.external_wait();
	return 1;
}
