#include "symbols.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "frames.h"
#include "stack.h"

#define MAX_SCOPE_DEPTH 64

/* Loaded privately, so that a program without OpenMP gets no library and no symbol from us. */
#define LIBDW_FUNCTIONS(X)              \
	X(dwarf_attr)                   \
	X(dwarf_child)                  \
	X(dwarf_decl_file)              \
	X(dwarf_decl_line)              \
	X(dwarf_diename)                \
	X(dwarf_formaddr)               \
	X(dwarf_get_units)              \
	X(dwarf_getfuncs)               \
	X(dwarf_getlocation)            \
	X(dwarf_getsrc_die)             \
	X(dwarf_getsrclines)            \
	X(dwarf_haspc)                  \
	X(dwarf_lineaddr)               \
	X(dwarf_lineendsequence)        \
	X(dwarf_lineno)                 \
	X(dwarf_linesrc)                \
	X(dwarf_onesrcline)             \
	X(dwarf_siblingof)              \
	X(dwarf_tag)                    \
	X(dwfl_begin)                   \
	X(dwfl_build_id_find_debuginfo) \
	X(dwfl_module_addrinfo)         \
	X(dwfl_module_getdwarf)         \
	X(dwfl_module_getelf)           \
	X(dwfl_report_end)              \
	X(dwfl_report_offline)

#define DECLARE_POINTER(function) __typeof__(function) *function;
static struct {
	LIBDW_FUNCTIONS(DECLARE_POINTER)
	bool loaded;
} dw;

/* Present in C++ programs. */
extern char *__cxa_demangle(const char *name, char *out, size_t *bytes, int *status)
	__attribute__((weak, visibility("default")));

struct file {
	char *path;
	Dwfl_Module *module; /* NULL if it cannot be read */
};

static VEC(struct file) files;

static bool uses_libc_malloc(void)
{
	struct segment allocator, libc;

	return symbols_find_segment((uintptr_t)dlsym(RTLD_DEFAULT, "malloc"), &allocator) &&
	       symbols_find_segment((uintptr_t)dlsym(RTLD_DEFAULT, "gnu_get_libc_version"),
				    &libc) &&
	       allocator.start == libc.start;
}

/*
 * libdwarf, which Realm for one exports, has other functions under libdw's names. libdw must then
 * prefer its own, but that also binds it to the C library's malloc, whatever the program's is.
 */
static void *open_libdw(void)
{
	const char *name = "libdw.so.1";

	if (!dlsym(RTLD_DEFAULT, "dwarf_dealloc"))
		return dlopen(name, RTLD_NOW);
	if (!uses_libc_malloc() || dlopen(name, RTLD_LAZY | RTLD_NOLOAD))
		return NULL;
	return dlopen(name, RTLD_NOW | RTLD_DEEPBIND);
}

void symbols_init(void)
{
	void *library = open_libdw();

	dw.loaded = library;
#define LOAD_POINTER(function) \
	dw.loaded = dw.loaded && (dw.function = (__typeof__(function) *)dlsym(library, #function));
	LIBDW_FUNCTIONS(LOAD_POINTER)
	dlerror();
}

static int match_segment(struct dl_phdr_info *object, size_t bytes, void *argument)
{
	struct segment *segment = argument;

	(void)bytes;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_LOAD && segment->start - start < header->p_memsz) {
			*segment = (struct segment){ start, start + header->p_memsz,
						     object->dlpi_addr, object->dlpi_name };
			return 1;
		}
	}
	return 0;
}

bool symbols_find_segment(uintptr_t address, struct segment *segment)
{
	*segment = (struct segment){ .start = address };
	return dl_iterate_phdr(match_segment, segment);
}

static Dwfl_Module *open_file(const char *path)
{
	/* By build id only: the standard search may go to a debuginfod server. */
	static Dwfl_Callbacks callbacks;
	struct file file = { 0 };
	Dwfl *session;

	for (size_t i = 0; i < files.count; i++)
		if (!strcmp(files.items[i].path, path))
			return files.items[i].module;
	if (!dw.loaded || VEC_RESERVE(&files, files.count + 1) || !(file.path = strdup(path)))
		return NULL;
	callbacks.find_debuginfo = dw.dwfl_build_id_find_debuginfo;
	session = dw.dwfl_begin(&callbacks);
	if (session) {
		/* This maps the file and closes its descriptor. */
		file.module = dw.dwfl_report_offline(session, path, path, -1);
		dw.dwfl_report_end(session, NULL, NULL);
	}
	files.items[files.count++] = file;
	return file.module;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct place {
	const struct caller *caller;
	const char *file, *function, *unit_file;
	int line, function_line;
};

/*
 * Compilers move a construct's body to a function of their own, such as ".omp_outlined." or
 * "main._omp_fn.0". The one that its author knows is the last that starts before the line.
 */
static int consider_function(Dwarf_Die *function, void *argument)
{
	struct place *place = argument;
	const char *name = dw.dwarf_diename(function);
	const char *file;
	int line;

	if (!name || strchr(name, '.') || !strncmp(name, "__omp", 5) ||
	    !strcmp(name, "operator()") || !strncmp(name, "~<lambda", 8) ||
	    dw.dwarf_decl_line(function, &line) || line > place->line ||
	    line <= place->function_line)
		return DWARF_CB_OK;
	file = dw.dwarf_decl_file(function);
	/* DWARF 5 numbers the unit's own file 0, which older libdw takes for none. */
	if (!strcmp(base_name(file ? file : place->unit_file), base_name(place->file))) {
		place->function = name;
		place->function_line = line;
	}
	return DWARF_CB_OK;
}

static bool find_call(Dwarf_Die *scope, Dwarf_Addr return_address, int depth, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr returns_to;
	Dwarf_Die child;

	if (depth > MAX_SCOPE_DEPTH || dw.dwarf_child(scope, &child))
		return false;
	do {
		*call = child;
		if (dw.dwarf_tag(&child) != DW_TAG_call_site ?
			    find_call(&child, return_address, depth + 1, call) :
			    dw.dwarf_attr(&child, DW_AT_call_return_pc, &attribute) &&
				    !dw.dwarf_formaddr(&attribute, &returns_to) &&
				    returns_to == return_address)
			return true;
	} while (!dw.dwarf_siblingof(&child, &child));
	return false;
}

/* The address that the call passes first, or 0. In a loop, a register often holds it. */
static Dwarf_Addr find_body(Dwarf_Die *unit, Dwarf_Addr return_address, const struct place *place)
{
	Dwarf_Die call, argument;
	Dwarf_Attribute value;
	Dwarf_Op *step;
	unsigned int number;
	uintptr_t held;
	size_t count;

	if (!find_call(unit, return_address, 0, &call) || dw.dwarf_child(&call, &argument) ||
	    !dw.dwarf_attr(&argument, DW_AT_call_value, &value) ||
	    dw.dwarf_getlocation(&value, &step, &count) || count != 1)
		return 0;
	if (step->atom == DW_OP_addr)
		return step->number;
	number = step->atom - DW_OP_breg0;
	held = number < FRAMES_REGISTERS ? place->caller->registers[number] : 0;
	return held ? held + step->number - place->caller->return_address + return_address : 0;
}

/*
 * gcc often gives its call into the runtime the line of whatever came before. But the call passes
 * the construct's body, and the first line of that is the pragma's.
 */
static Dwarf_Line *find_body_line(Dwarf_Die *unit, Dwarf_Addr return_address,
				  const struct place *place)
{
	Dwarf_Addr body = find_body(unit, return_address, place), address;
	Dwarf_Lines *lines;
	size_t count;
	bool ends;

	if (!body || dw.dwarf_getsrclines(unit, &lines, &count))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dw.dwarf_onesrcline(lines, i);

		if (!dw.dwarf_lineaddr(line, &address) && address == body &&
		    !dw.dwarf_lineendsequence(line, &ends) && !ends)
			return line;
	}
	return NULL;
}

static bool find_place(Dwfl_Module *module, Dwarf_Addr address, struct place *place)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dw.dwfl_module_getdwarf(module, &bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Line *line;
	Dwarf_Die root;

	/* Unit by unit, since clang writes no index of addresses. */
	while (dwarf && !dw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL)) {
		if (dw.dwarf_haspc(&root, address - bias) != 1)
			continue;
		line = find_body_line(&root, address + 1 - bias, place) ?:
			       dw.dwarf_getsrc_die(&root, address - bias);
		if (!line || dw.dwarf_lineno(line, &place->line) || !place->line ||
		    !(place->file = dw.dwarf_linesrc(line, NULL, NULL)))
			return false;
		place->unit_file = dw.dwarf_diename(&root) ?: "";
		dw.dwarf_getfuncs(&root, consider_function, place, 0);
		return true;
	}
	return false;
}

static bool describe_in(Dwfl_Module *module, Dwarf_Addr address, const struct caller *caller,
			char *out, size_t out_bytes)
{
	struct place place = { .caller = caller };
	const char *symbol;
	char *demangled = NULL;
	Dwarf_Addr bias;
	GElf_Off offset = 0;
	GElf_Sym entry;
	bool placed;

	if (!dw.dwfl_module_getelf(module, &bias))
		return false;
	placed = find_place(module, address + bias, &place);
	symbol = place.function ?:
			 dw.dwfl_module_addrinfo(module, address + bias, &offset, &entry, NULL,
						 NULL, NULL);
	if (!symbol)
		return false;
	if (__cxa_demangle && !strncmp(symbol, "_Z", 2))
		demangled = __cxa_demangle(symbol, NULL, NULL, NULL);
	/* A long name must leave room for what tells its constructs apart. */
	if (placed)
		snprintf(out, out_bytes, "%.140s (%.70s:%d)", demangled ?: symbol,
			 base_name(place.file), place.line);
	else
		snprintf(out, out_bytes, "%.200s+%#lx", demangled ?: symbol, (unsigned long)offset);
	free(demangled);
	return true;
}

struct question {
	const char *path;
	Dwarf_Addr address;
	struct caller caller;
	char *out;
	size_t out_bytes;
	bool answered;
};

static void ask_libdw(void *argument)
{
	struct question *question = argument;
	Dwfl_Module *module = open_file(question->path);

	question->answered = module && describe_in(module, question->address, &question->caller,
						   question->out, question->out_bytes);
}

void symbols_describe(uintptr_t return_address, char *out, size_t out_bytes)
{
	struct question question = { .out = out, .out_bytes = out_bytes };
	/* Inside the call, as the next instruction may belong to another line. */
	uintptr_t address = return_address - 1;
	struct segment segment;

	if (!symbols_find_segment(address, &segment)) {
		snprintf(out, out_bytes, "%#lx", (unsigned long)address);
		return;
	}
	question.path = *segment.path ? segment.path : "/proc/thread-self/exe";
	question.address = address - segment.bias;
	frames_find_caller(return_address, &question.caller);
	if (!stack_call(ask_libdw, &question) || !question.answered)
		snprintf(out, out_bytes, "%.200s+%#lx",
			 base_name(*segment.path ? segment.path : program_invocation_name),
			 (unsigned long)question.address);
}
