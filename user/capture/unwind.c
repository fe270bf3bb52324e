#include "capture/unwind.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "capture/frames.h"

#define MAX_FRAMES 64
#define MAX_CACHED_FRAMES 65536
#define INCOMPLETE "[incomplete stack]"
/* libdw wants a process and a thread, but only ever hands them back to us. */
#define ANY_ID 1

#ifdef __aarch64__
#define DWARF_REGISTERS 32
#define CONTEXT_PC 32
#define CONTEXT_INDEX(number) (number)
#else
#define DWARF_REGISTERS 17
#define CONTEXT_PC 16
/* For each DWARF register, its place in pt_regs. */
static const uint8_t context_index[DWARF_REGISTERS] = { 10, 12, 11, 5, 13, 14, 4, 19, 9,
							8,  7,	6,  3, 2,  1,  0, 16 };
#define CONTEXT_INDEX(number) context_index[number]
#endif

struct walk {
	struct unwinder *unwinder;
	size_t length;
	int frames;
	Dwarf_Addr last;
};

static int find_elf(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	int fd = fcntl((int)(intptr_t)*userdata, F_DUPFD_CLOEXEC, 3);

	(void)module, (void)name, (void)base, (void)path;
	/* Read, not mapped: a file that shrinks would raise SIGBUS. */
	*elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	return fd;
}

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	(void)dwfl;
	if (*thread)
		return 0;
	*thread = unwinder;
	return ANY_ID;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *result, void *context)
{
	const struct unwinder *unwinder = context;
	uint64_t offset = address - unwinder->copy->address;
	size_t bytes = unwinder->copy_bytes - offsetof(struct stack_copy, pages);

	(void)dwfl;
	if (offset >= bytes || offset % sizeof(*result) ||
	    !(unwinder->copy->readable >> (offset / STACK_PAGE_BYTES) & 1))
		return false;
	memcpy(result, (const char *)unwinder->copy->pages + offset, sizeof(*result));
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	const struct unwinder *unwinder = context;
	Dwarf_Word registers[DWARF_REGISTERS];

	for (int i = 0; i < DWARF_REGISTERS; i++)
		registers[i] = unwinder->copy->registers[CONTEXT_INDEX(i)];
	dwfl_thread_state_register_pc(thread, unwinder->copy->registers[CONTEXT_PC]);
	return dwfl_thread_state_registers(thread, 0, DWARF_REGISTERS, registers);
}

static void forget_frames(struct unwinder *unwinder)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&unwinder->frames, entry));)
		free(entry->pointer);
	idmap_free(&unwinder->frames);
}

static void reset(struct unwinder *unwinder)
{
	forget_frames(unwinder);
	dwfl_end(unwinder->dwfl);
	unwinder->dwfl = NULL;
}

/* By a library that was loaded later, where an unloaded one had been. */
static bool is_replaced(const module_list *modules, size_t index)
{
	for (size_t i = index + 1; i < modules->count; i++)
		if (modules->items[i].start < modules->items[index].end &&
		    modules->items[index].start < modules->items[i].end)
			return true;
	return false;
}

static void start_session(struct unwinder *unwinder)
{
	/* Separate debugging files are looked for only by build id, under /usr/lib/debug. */
	static const Dwfl_Callbacks files = { .find_elf = find_elf,
					      .find_debuginfo = dwfl_build_id_find_debuginfo };
	static const Dwfl_Thread_Callbacks threads = { .next_thread = next_thread,
						       .memory_read = read_memory,
						       .set_initial_registers = set_registers };

	unwinder->dwfl = dwfl_begin(&files);
	for (size_t i = 0; unwinder->dwfl && i < unwinder->modules.count; i++) {
		const struct module *module = &unwinder->modules.items[i];
		Dwfl_Module *reported = is_replaced(&unwinder->modules, i) ?
						NULL :
						dwfl_report_module(unwinder->dwfl, module->name,
								   module->start, module->end);
		void **userdata;

		if (dwfl_module_info(reported, &userdata, NULL, NULL, NULL, NULL, NULL, NULL))
			*userdata = (void *)(intptr_t)module->fd;
	}
	if (unwinder->dwfl && !dwfl_report_end(unwinder->dwfl, NULL, NULL))
		dwfl_attach_state(unwinder->dwfl, NULL, ANY_ID, &threads, unwinder);
}

static const char *frame_lines(struct unwinder *unwinder, Dwarf_Addr address)
{
	struct idmap_entry *entry;

	if (unwinder->frames.count >= MAX_CACHED_FRAMES)
		forget_frames(unwinder);
	entry = idmap_insert(&unwinder->frames, address);
	if (entry && !entry->pointer)
		entry->pointer = frames_describe(unwinder->dwfl, address);
	return entry ? entry->pointer : NULL;
}

static int visit_frame(Dwfl_Frame *frame, void *context)
{
	struct walk *walk = context;
	Dwarf_Addr address;
	const char *lines;
	bool exact;

	if (walk->frames++ == MAX_FRAMES || !dwfl_frame_pc(frame, &address, &exact))
		return DWARF_CB_ABORT;
	/* A return address may already be on the next line, or in the next function. */
	walk->last = address - !exact;
	lines = frame_lines(walk->unwinder, walk->last);
	if (!lines || walk->length + strlen(lines) + sizeof(INCOMPLETE) > UNWIND_MAX_TEXT_BYTES)
		return DWARF_CB_ABORT;
	walk->length =
		(size_t)(stpcpy(walk->unwinder->text + walk->length, lines) - walk->unwinder->text);
	return DWARF_CB_OK;
}

/* libdw also stops quietly where a return address cannot be read. The true end says it has none. */
static bool is_outermost(Dwfl *dwfl, Dwarf_Addr address)
{
	Dwarf_Addr bias;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(dwfl_addrmodule(dwfl, address), &bias);
	Dwarf_Op space[3];
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	size_t steps;
	bool outermost;

	if (!cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return false;
	outermost = !dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL), space,
					  &rule, &steps) &&
		    !steps && rule == space;
	free(frame);
	return outermost;
}

void unwinder_update(struct unwinder *unwinder, struct modules *modules, uint64_t process)
{
	if (modules_take(modules, process, &unwinder->modules))
		reset(unwinder);
}

const char *unwinder_describe(struct unwinder *unwinder, const struct stack_copy *copy,
			      size_t bytes)
{
	struct walk walk = { .unwinder = unwinder };

	unwinder->copy = copy;
	unwinder->copy_bytes = min_u64(bytes, sizeof(*copy));
	if (!unwinder->dwfl)
		start_session(unwinder);
	if (!unwinder->dwfl ||
	    dwfl_getthread_frames(unwinder->dwfl, ANY_ID, visit_frame, &walk) == DWARF_CB_ABORT ||
	    !walk.length || !is_outermost(unwinder->dwfl, walk.last))
		memcpy(unwinder->text + walk.length, INCOMPLETE, sizeof(INCOMPLETE));
	else
		unwinder->text[walk.length - 1] = '\0';
	return unwinder->text;
}

void unwinder_exec(struct unwinder *unwinder, uint64_t time_ns)
{
	size_t kept = 0;

	reset(unwinder);
	for (size_t i = 0; i < unwinder->modules.count; i++) {
		if (unwinder->modules.items[i].found_ns < time_ns)
			close(unwinder->modules.items[i].fd);
		else
			unwinder->modules.items[kept++] = unwinder->modules.items[i];
	}
	unwinder->modules.count = kept;
}

void unwinder_free(struct unwinder *unwinder)
{
	reset(unwinder);
	module_list_free(&unwinder->modules);
}
