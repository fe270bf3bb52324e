/* Making the shared block, and telling a launching tracer about it. Every step may fail. */
#ifndef PROFTRACE_BLOCK_H
#define PROFTRACE_BLOCK_H

#include "state.h"
#include "table.h"

#define PROFTRACE_ATTACH_WAIT_NS UINT64_C(2000000000)

PROFTRACE_API void proftrace_nap(void)
{
	struct timespec pause = { 0, 100000 };

	proftrace_syscall(SYS_nanosleep, &pause, NULL);
}

/* Only the kernel knows whether the cycle counter is steady and the same on every CPU. */
PROFTRACE_RARE uint32_t proftrace_choose_clock(void)
{
	const char *wanted = proftrace_getenv("PROFTRACE_CLOCK");
	char source[32] = { 0 };
	long fd;

	if (wanted && !__builtin_strcmp(wanted, "monotonic"))
		return PROFTRACE_CLOCK_MONOTONIC;
	fd = proftrace_syscall(SYS_openat, (long)PROFTRACE_AT_FDCWD,
			       "/sys/devices/system/clocksource/clocksource0/current_clocksource",
			       (long)PROFTRACE_O_CLOEXEC);
	if (fd >= 0) {
		proftrace_syscall(SYS_read, fd, source, sizeof(source) - 1);
		proftrace_syscall(SYS_close, fd);
	}
	return __builtin_strcmp(source, PROFTRACE_CYCLE_CLOCKSOURCE) ? PROFTRACE_CLOCK_MONOTONIC :
								       PROFTRACE_CLOCK_CYCLES;
}

/* A sealed memfd of the block's size, or -1. */
PROFTRACE_RARE long proftrace_block_file(void)
{
	const long cloexec_and_sealing = 3;
	const long file_size_limit = 1;
	const long add_seals = 1033;
	const long seal_size = 7;
	const long duplicate_cloexec = 1030;
	uint64_t limit[2] = { 0, 0 };
	long moved;
	long fd;

	/* Growing a file past the limit would raise SIGXFSZ. */
	if (proftrace_syscall(SYS_prlimit64, 0L, file_size_limit, NULL, limit) ||
	    limit[0] < PROFTRACE_BLOCK_BYTES)
		return -1;
	fd = proftrace_syscall(SYS_memfd_create, PROFTRACE_BLOCK_NAME, cloexec_and_sealing);
	if (fd < 0)
		return -1;
	/* Out of the way of programs that count on which descriptor comes next. */
	moved = proftrace_syscall(SYS_fcntl, fd, duplicate_cloexec, 200L);
	if (moved < 0)
		moved = proftrace_syscall(SYS_fcntl, fd, duplicate_cloexec, 10L);
	proftrace_syscall(SYS_close, fd);
	if (moved >= 0 && (proftrace_syscall(SYS_ftruncate, moved, PROFTRACE_BLOCK_BYTES) ||
			   proftrace_syscall(SYS_fcntl, moved, add_seals, seal_size))) {
		proftrace_syscall(SYS_close, moved);
		return -1;
	}
	return moved;
}

/* The program may close our descriptor and reuse its number, so we mark it with a file offset. */
PROFTRACE_API long proftrace_block_mark(void)
{
	return (long)(proftrace_state_v1.block_id >> 2);
}

PROFTRACE_API void proftrace_block_close(void)
{
	const long from_current = 1;
	long fd = proftrace_state_v1.fd;

	if (proftrace_syscall(SYS_lseek, fd, 0L, from_current) == proftrace_block_mark())
		proftrace_syscall(SYS_close, fd);
}

PROFTRACE_RARE struct proftrace_block *proftrace_block_create(void)
{
	const long read_write = 3;
	const long shared = 1;
	const long no_core_dump = 16;
	struct proftrace_state *state = &proftrace_state_v1;
	struct proftrace_block_header *header;
	long fd = proftrace_block_file();
	long address;

	if (fd < 0)
		return NULL;
	address = proftrace_syscall(SYS_mmap, NULL, PROFTRACE_BLOCK_BYTES, read_write, shared, fd,
				    0L);
	if (address == -1) {
		proftrace_syscall(SYS_close, fd);
		return NULL;
	}
	proftrace_syscall(SYS_madvise, address, PROFTRACE_BLOCK_BYTES, no_core_dump);
	header = &((struct proftrace_block *)address)->header;
	header->created_ns = proftrace_clock_ns(PROFTRACE_CLOCK_ID_REALTIME);
	header->id = state->block_id =
		proftrace_mix(proftrace_mix(header->created_ns) + (uintptr_t)state) | 4;
	header->pid = (uint64_t)proftrace_syscall(SYS_getpid);
	header->version = PROFTRACE_BLOCK_VERSION;
	header->clock = state->clock = proftrace_choose_clock();
	header->slots_offset = PROFTRACE_SLOTS_OFFSET;
	header->slot_bytes = sizeof(struct proftrace_slot);
	header->slot_count = PROFTRACE_SLOTS;
	state->fd = (int)fd;
	proftrace_syscall(SYS_lseek, fd, proftrace_block_mark(), 0L);
	PROFTRACE_RELEASE(header->magic, PROFTRACE_BLOCK_MAGIC);
	return (struct proftrace_block *)address;
}

/* Under launch, waits until the tracer has attached to this module. It hangs up when it has. */
PROFTRACE_RARE void proftrace_block_announce(void)
{
	const long unix_domain = 1;
	const long stream = 1 | PROFTRACE_O_CLOEXEC | PROFTRACE_O_NONBLOCK;
	const char *name = proftrace_getenv(PROFTRACE_SOCKET_VARIABLE);
	struct {
		uint16_t family;
		char path[108];
	} address = { 1, { 0 } };
	size_t length = name ? proftrace_strnlen(name, sizeof(address.path) - 1) : 0;
	long fd = length ? proftrace_syscall(SYS_socket, unix_domain, stream, 0L) : -1;
	uint64_t deadline;
	long connected = -1;
	char reply;

	if (fd < 0)
		return;
	__builtin_memcpy(address.path + 1, name, length);
	deadline = proftrace_clock_ns(PROFTRACE_CLOCK_ID_MONOTONIC) + PROFTRACE_ATTACH_WAIT_NS;
	while (proftrace_clock_ns(PROFTRACE_CLOCK_ID_MONOTONIC) < deadline) {
		if (connected)
			connected = proftrace_syscall(SYS_connect, fd, &address, length + 3);
		if ((!connected && proftrace_syscall(SYS_read, fd, &reply, 1L) >= 0) ||
		    errno != EAGAIN)
			break;
		proftrace_nap();
	}
	proftrace_syscall(SYS_close, fd);
}

#endif
