#include "frames.h"

#include <stdbool.h>
#include <unwind.h>

/* The runtime's frames and ours lie between the program and here, and are few. */
#define MAX_FRAMES 32

struct walk {
	const void **addresses;
	size_t count, capacity;
};

static _Unwind_Reason_Code note_address(struct _Unwind_Context *frame, void *argument)
{
	struct walk *walk = argument;

	if (walk->count == walk->capacity)
		return _URC_END_OF_STACK;
	walk->addresses[walk->count++] = (const void *)_Unwind_GetIP(frame);
	return _URC_NO_REASON;
}

size_t frames_return_addresses(const void **addresses, size_t capacity)
{
	struct walk walk = { .addresses = addresses, .capacity = capacity };

	_Unwind_Backtrace(note_address, &walk);
	return walk.count;
}

/* The unwinder crashes when asked for any other. */
static bool survives_calls(int number)
{
#if defined(__x86_64__)
	return number == 3 || number == 6 || (number >= 12 && number <= 15);
#elif defined(__aarch64__)
	return number >= 19 && number <= 28;
#else
	return false;
#endif
}

struct search {
	struct caller *caller;
	int frames;
};

static _Unwind_Reason_Code read_registers(struct _Unwind_Context *frame, void *argument)
{
	struct search *search = argument;

	if (_Unwind_GetIP(frame) != search->caller->return_address)
		return ++search->frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
	for (int number = 0; number < FRAMES_REGISTERS; number++)
		if (survives_calls(number))
			search->caller->registers[number] = _Unwind_GetGR(frame, number);
	return _URC_END_OF_STACK;
}

void frames_find_caller(uintptr_t return_address, struct caller *caller)
{
	struct search search = { .caller = caller };

	*caller = (struct caller){ .return_address = return_address };
	_Unwind_Backtrace(read_registers, &search);
}
