/* Waits from two call paths, one through an inlined function, and one under very large frames. */
#include <stdint.h>
#include <string.h>

#ifdef PLAIN_SDT
#include "../../tools/examples/plain_sdt.h"
#else
#include "proftrace.h"
#endif

#define ROUNDS 50
/* Keeps a call from becoming a jump, which would leave no frame. */
#define KEEP_FRAME() __asm__ __volatile__("" ::: "memory")

static uint64_t next_event = 100;

static inline __attribute__((always_inline)) void inlined_wait(void)
{
	uint64_t event = next_event++;

	proftrace_wait_begin(1, event); /* the wait */
	proftrace_wait_end(1, event);
}

static __attribute__((noinline)) void wait_for_input(void)
{
	inlined_wait(); /* the inlined call */
	KEEP_FRAME();
}

static __attribute__((noinline)) void left_path(void)
{
	wait_for_input();
	__asm__ __volatile__("nop");
}

static __attribute__((noinline)) void right_path(void)
{
	wait_for_input();
	KEEP_FRAME();
}

static __attribute__((noinline)) void huge_frame(void)
{
	char room[65536];

	memset(room, 1, sizeof(room));
	wait_for_input();
	__asm__ __volatile__("" : : "r"(room) : "memory");
}

int main(void)
{
	proftrace_task_kind(1, "waiter");
	proftrace_task_begin(1, 1, 0);
	for (int i = 0; i < ROUNDS; i++) {
		left_path();
		right_path();
	}
	huge_frame();
	proftrace_task_end(1);
	return 0;
}
