/*
 * libomp has libgomp's entry points, but must be preloaded to get the calls. So before any other
 * constructor has run (we are linked with -z initfirst), the program is executed again with libomp
 * preloaded. If it then turns out to need an entry point that libomp lacks, it would run on half of
 * each runtime, so it is executed a third time, as it was.
 *
 * The end of LD_PRELOAD says which attempt this is, and is cut off again for the program's
 * children. The C library's own constructor has not run yet either, so getenv and dlopen are out of
 * bounds.
 */
#include "libgomp.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "symbols.h"

#define PRELOAD "LD_PRELOAD="
/* The loader skips empty entries. */
#define TRYING_LIBOMP ":libomp.so.5:::"
#define KEEPING_LIBGOMP ":::::"
#define NO_EVENTS                                                                             \
	"proftrace: warning: no OpenMP events will be seen: GCC's libgomp reports none, and " \
	"LLVM's "

extern void GOMP_barrier(void) __attribute__((weak, visibility("default")));
extern void __kmpc_barrier(void) __attribute__((weak, visibility("default")));

static bool explained, libomp_started, restore_affinity;
static cpu_set_t affinity[8];

static bool is_libgomp(const char *path)
{
	const char *slash = strrchr(path, '/');

	return !strncmp(slash ? slash + 1 : path, "libgomp", 7);
}

static bool in_libgomp(const void *address)
{
	struct segment segment;

	return address && symbols_find_segment((uintptr_t)address, &segment) &&
	       is_libgomp(segment.path);
}

static const ElfW(Dyn) * dynamic_entry(const struct link_map *object, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry;
	return NULL;
}

static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag)
{
	const ElfW(Dyn) *entry = dynamic_entry(object, tag);
	ElfW(Addr) address = entry ? entry->d_un.d_ptr : 0;

	/* The loader relocates only some of these. */
	return (const void *)(address && address < object->l_addr ? address + object->l_addr :
								    address);
}

/* The name of a symbol version, if it is one that the object wants from libgomp. */
static const char *libgomp_version(const struct link_map *object, ElfW(Half) index)
{
	const char *strings = dynamic_table(object, DT_STRTAB);
	const ElfW(Verneed) *file = dynamic_table(object, DT_VERNEED);

	for (; file;
	     file = file->vn_next ? (const void *)((const char *)file + file->vn_next) : NULL) {
		const ElfW(Vernaux) *version = (const void *)((const char *)file + file->vn_aux);

		for (int i = 0; i < file->vn_cnt && is_libgomp(strings + file->vn_file); i++) {
			if (version->vna_other == index)
				return strings + version->vna_name;
			version = (const void *)((const char *)version + version->vna_next);
		}
	}
	return NULL;
}

/* libomp has these, but aborts when one is called for a scan or a conditional lastprivate. */
static bool is_half_served(const char *name)
{
	static const char *const names[] = {
		"GOMP_loop_start",	    "GOMP_loop_ull_start",
		"GOMP_loop_ordered_start",  "GOMP_loop_ull_ordered_start",
		"GOMP_loop_doacross_start", "GOMP_loop_ull_doacross_start",
		"GOMP_sections2_start",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

/* The first symbol in a table of relocations that only libgomp has in full, or NULL. */
static const char *find_unserved(const struct link_map *object, ElfW(Sxword) table_tag,
				 ElfW(Sxword) size_tag)
{
	const ElfW(Rela) *relocations = dynamic_table(object, table_tag);
	const ElfW(Dyn) *size = dynamic_entry(object, size_tag);
	const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
	const ElfW(Half) *versions = dynamic_table(object, DT_VERSYM);
	const char *strings = dynamic_table(object, DT_STRTAB);

	if (!relocations || !size || !versions)
		return NULL;
	for (size_t i = 0; i < size->d_un.d_val / sizeof(*relocations); i++) {
		size_t symbol = ELF64_R_SYM(relocations[i].r_info);
		const char *name = strings + symbols[symbol].st_name;
		const char *version = symbol ? libgomp_version(object, versions[symbol]) : NULL;

		if (version &&
		    (is_half_served(name) || in_libgomp(dlvsym(RTLD_DEFAULT, name, version))))
			return name;
	}
	return NULL;
}

static const char *find_any_unserved(void)
{
	const char *name = NULL;

	for (const struct link_map *object = _r_debug.r_map; object && !name;
	     object = object->l_next)
		name = find_unserved(object, DT_JMPREL, DT_PLTRELSZ) ?:
			       find_unserved(object, DT_RELA, DT_RELASZ);
	return name;
}

/* The path that the program was started by gives it its name, unless that was a script's. */
static const char *own_path(char *buffer, size_t bytes)
{
	const char *started = (const char *)getauxval(AT_EXECFN);
	struct stat named, actual;
	ssize_t length;

	if (started && !stat(started, &named) && !stat("/proc/self/exe", &actual) &&
	    named.st_dev == actual.st_dev && named.st_ino == actual.st_ino)
		return started;
	length = readlink("/proc/self/exe", buffer, bytes - 1);
	buffer[length > 0 ? length : 0] = '\0';
	return buffer;
}

/* Returns only if it fails. */
static void execute_again(char **argv, char **environment, char **preload, const char *suffix)
{
	char *original = *preload;
	char path[4096];

	/* With no interpreter, the program is `ld.so PROGRAM`, whose arguments are gone. */
	if (getauxval(AT_BASE) && asprintf(preload, "%s%s", original, suffix) >= 0) {
		execve(own_path(path, sizeof(path)), argv, environment);
		free(*preload);
	}
	*preload = original;
}

static char **find_variable(char **environment, const char *prefix)
{
	for (; *environment; environment++)
		if (!strncmp(*environment, prefix, strlen(prefix)))
			return environment;
	return NULL;
}

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	if (length < suffix_length || strcmp(text + length - suffix_length, suffix))
		return false;
	memset(text + length - suffix_length, 0, suffix_length);
	return true;
}

static void check_libomp(char **argv, char **environment, char **preload)
{
	const char *unserved;

	explained = true;
	if (!__kmpc_barrier) {
		dprintf(STDERR_FILENO,
			NO_EVENTS "libomp.so.5, which can stand in for it, is missing; install it "
				  "(Debian: libomp5)\n");
		return;
	}
	unserved = find_any_unserved();
	if (!unserved) {
		dprintf(STDERR_FILENO, "proftrace: using LLVM's libomp in place of GCC's libgomp, "
				       "which reports no events\n");
		return;
	}
	dprintf(STDERR_FILENO,
		NO_EVENTS "libomp cannot stand in for it because it lacks %s%s; build the program "
			  "with clang -fopenmp%s\n",
		is_half_served(unserved) ? "part of " : "", unserved,
		is_half_served(unserved) ? "" : ", or install a newer libomp");
	execute_again(argv, environment, preload, KEEPING_LIBGOMP);
	dprintf(STDERR_FILENO, "proftrace: error: cannot start the program again: %m; "
			       "run it without the OpenMP adapter\n");
	_exit(126);
}

static __attribute__((constructor)) void choose_runtime(int argc, char **argv, char **environment)
{
	char **preload = environment ? find_variable(environment, PRELOAD) : NULL;
	int saved = errno;

	/* Loaded in any other way, we may be far into the program's run. */
	if (!preload || !strstr(*preload, "libproftrace-openmp"))
		return;
	if (cut_suffix(*preload, KEEPING_LIBGOMP))
		explained = true;
	else if (cut_suffix(*preload, TRYING_LIBOMP))
		check_libomp(argv, environment, preload);
	else if (!__kmpc_barrier && in_libgomp(GOMP_barrier))
		execute_again(argv, environment, preload, TRYING_LIBOMP);
	/* Given one of these, libgomp's constructor binds this thread, and libomp would see one
	 * CPU. */
	if (__kmpc_barrier && explained &&
	    (find_variable(environment, "OMP_PROC_BIND=") ||
	     find_variable(environment, "OMP_PLACES=") ||
	     find_variable(environment, "GOMP_CPU_AFFINITY=")))
		restore_affinity = !sched_getaffinity(0, sizeof(affinity), affinity);
	errno = saved;
}

void libgomp_note_libomp_start(void)
{
	libomp_started = true;
	if (restore_affinity)
		sched_setaffinity(0, sizeof(affinity), affinity);
}

static int match_libgomp(struct dl_phdr_info *object, size_t bytes, void *unused)
{
	return is_libgomp(object->dlpi_name);
}

static __attribute__((destructor)) void explain_silence(void)
{
	if (!explained && !libomp_started && dl_iterate_phdr(match_libgomp, NULL))
		dprintf(STDERR_FILENO, "proftrace: warning: no OpenMP events were seen: the "
				       "program loaded GCC's libgomp, "
				       "which reports none; to run it on LLVM's libomp, add --env "
				       "LD_PRELOAD=libomp.so.5\n");
}
