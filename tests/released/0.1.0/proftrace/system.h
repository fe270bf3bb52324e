/*
 * What the probes need from the C library and the processor. The including program may have hidden
 * these declarations with its feature macros, so they are made here under names of our own.
 */
#ifndef PROFTRACE_SYSTEM_H
#define PROFTRACE_SYSTEM_H

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#include "inline.h"

#define PROFTRACE_OUT_OF_LINE static __attribute__((noinline, unused))
#define PROFTRACE_RARE static __attribute__((noinline, unused, cold))
/* For a function with a site. gold fails to link if --gc-sections drops what a note points to. */
#if __has_attribute(retain)
#define PROFTRACE_HAS_SITE __attribute__((retain))
#else
#define PROFTRACE_HAS_SITE
#endif
/* One per ELF module: weak symbols would not merge under RTLD_LOCAL or -Bsymbolic anyway. */
#define PROFTRACE_PER_MODULE __attribute__((weak, used, visibility("hidden")))
#define PROFTRACE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define PROFTRACE_LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define PROFTRACE_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define PROFTRACE_STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)
#define PROFTRACE_RELEASE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
#define PROFTRACE_ADD(field, value) __atomic_fetch_add(&(field), (value), __ATOMIC_RELAXED)
#define PROFTRACE_SWAP_IF(field, old, value) __sync_bool_compare_and_swap(&(field), (old), (value))
/* Orders this thread's accesses against its own signal handlers. */
#define PROFTRACE_BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* None of these is a cancellation point. */
long proftrace_syscall(long number, ...) __asm__("syscall");
int proftrace_clock_gettime(int clock, struct timespec *now) __asm__("clock_gettime");
char *proftrace_getenv(const char *name) __asm__("secure_getenv");
size_t proftrace_strnlen(const char *text, size_t most) __asm__("strnlen");

/* The kernel's numbers, which are the same on both architectures. */
enum {
	PROFTRACE_CLOCK_ID_REALTIME = 0,
	PROFTRACE_CLOCK_ID_MONOTONIC = 1,
	PROFTRACE_CLOCK_ID_REALTIME_COARSE = 5,
	PROFTRACE_O_NONBLOCK = 04000,
	PROFTRACE_O_CLOEXEC = 02000000,
	PROFTRACE_AT_FDCWD = -100
};

PROFTRACE_API uint64_t proftrace_clock_ns(int clock)
{
	struct timespec now = { 0, 0 };

	proftrace_clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#ifdef __x86_64__

#define PROFTRACE_CYCLE_CLOCKSOURCE "tsc\n"

/* With `ordered`, the counter is not read ahead of the load that let this thread go on. */
PROFTRACE_API uint64_t proftrace_cycles(int ordered)
{
	uint32_t low;
	uint32_t high;

	if (ordered)
		__asm__ __volatile__("lfence" ::: "memory");
	__asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
}

/* One instruction, so that a signal handler cannot come between its load and its store. */
#define PROFTRACE_INCREMENT(field) __asm__ __volatile__("incq %0" : "+m"(field) : : "memory")
/* Orders earlier stores before later ones. */
#define PROFTRACE_STORE_FENCE() PROFTRACE_BARRIER()

#define PROFTRACE_LOAD_TLS(symbol, result)                                               \
	__asm__ __volatile__("movq " symbol "@gottpoff(%%rip), %0\n\tmovq %%fs:(%0), %0" \
			     : "=r"(result)                                              \
			     :                                                           \
			     : "memory")

#else

#define PROFTRACE_CYCLE_CLOCKSOURCE "arch_sys_counter\n"

PROFTRACE_API uint64_t proftrace_cycles(int ordered)
{
	uint64_t cycles;

	if (ordered)
		__asm__ __volatile__("isb" ::: "memory");
	__asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(cycles));
	return cycles;
}

#define PROFTRACE_INCREMENT(field) __atomic_fetch_add(&(field), 1, __ATOMIC_RELEASE)
#define PROFTRACE_STORE_FENCE() __asm__ __volatile__("dmb ishst" ::: "memory")

#define PROFTRACE_LOAD_TLS(symbol, result)                                          \
	do {                                                                        \
		uint64_t proftrace_base;                                            \
		__asm__ __volatile__("adrp %0, :gottprel:" symbol "\n\t"            \
				     "ldr %0, [%0, #:gottprel_lo12:" symbol "]\n\t" \
				     "mrs %1, tpidr_el0\n\tldr %0, [%1, %0]"        \
				     : "=r"(result), "=r"(proftrace_base)           \
				     :                                              \
				     : "memory");                                   \
	} while (0)

#endif

#endif
