#include "attach/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "attach/layout.h"
#include "attach/process.h"
#include "base/diag.h"
#include "base/units.h"

#define INITIAL_PID_NAMESPACE 0xeffffffcU

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"bpf_object_start: .incbin \"" BPF_OBJECT_PATH "\"\n"
	"bpf_object_end:\n"
	".popsection");
extern const char bpf_object_start[] __attribute__((visibility("hidden")));
extern const char bpf_object_end[] __attribute__((visibility("hidden")));

static int print_if_debugging(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return level != LIBBPF_DEBUG && getenv("PROFTRACE_DEBUG") ?
		       vfprintf(stderr, format, arguments) :
		       0;
}

static struct bpf_map *find_map(const struct programs *programs, const char *name)
{
	return bpf_object__find_map_by_name(programs->object, name);
}

static void leave_out_switches(const struct programs *programs)
{
	bpf_program__set_autoload(bpf_object__find_program_by_name(programs->object, "on_switch"),
				  false);
	bpf_map__set_max_entries(find_map(programs, "absences"), 1);
	bpf_map__set_max_entries(find_map(programs, "instrumented"), 1);
}

static int load(struct programs *programs, struct bpf_settings settings, uint32_t ring_bytes,
		int cpus)
{
	struct bpf_program *on_site;
	struct stat namespace;
	int err;

	programs->object = bpf_object__open_mem(
		bpf_object_start, (uintptr_t)bpf_object_end - (uintptr_t)bpf_object_start, NULL);
	if (!programs->object)
		return -errno;
	if (!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != INITIAL_PID_NAMESPACE)
		settings.pid_namespace = namespace.st_ino;
	settings.clock_offset_ns = process_clock_offset_ns(getpid());
	settings.wake_bytes = ring_bytes / RING_WAKE_FRACTION;
	on_site = bpf_object__find_program_by_name(programs->object, "on_site");
	if (programs->features.multi_uprobes)
		bpf_program__set_expected_attach_type(on_site, BPF_ATTACH_UPROBE_MULTI);
	err = bpf_map__set_initial_value(find_map(programs, ".rodata.settings"), &settings,
					 sizeof(settings));
	if (!err)
		err = bpf_map__set_max_entries(find_map(programs, "cpu_rings"), (uint32_t)cpus);
	if (!err && !(settings.classes & MEASURE_SCHED))
		leave_out_switches(programs);
	if (!err)
		err = bpf_object__load(programs->object);
	if (err)
		return err;
	programs->on_site = bpf_program__fd(on_site);
	programs->processes = bpf_map__fd(find_map(programs, "processes"));
	programs->instrumented = settings.classes & MEASURE_SCHED ?
					 bpf_map__fd(find_map(programs, "instrumented")) :
					 -1;
	programs->direct_threads = bpf_map__fd(find_map(programs, "direct_threads"));
	programs->site_specs = bpf_map__fd(find_map(programs, "site_specs"));
	programs->notice_ring = bpf_map__fd(find_map(programs, "notice_ring"));
	return 0;
}

static int map_failures(struct programs *programs)
{
	void *failures = mmap(NULL, sizeof(*programs->failures), PROT_READ, MAP_SHARED,
			      bpf_map__fd(find_map(programs, ".data.failures")), 0);

	if (failures == MAP_FAILED)
		return -errno;
	programs->failures = failures;
	return 0;
}

static int keep(link_list *list, int fd)
{
	if (fd < 0)
		return fd;
	if (!VEC_PUSH(list, fd))
		return 0;
	close(fd);
	return -ENOMEM;
}

static int make_rings(struct programs *programs, uint32_t ring_bytes, int cpus)
{
	uint32_t count = (uint32_t)cpus;
	uint32_t *keys = calloc(count, sizeof(*keys));
	int err = keys ? 0 : -ENOMEM;

	for (uint32_t cpu = 0; !err && cpu < count; cpu++) {
		keys[cpu] = cpu;
		err = keep(&programs->rings, bpf_map_create(BPF_MAP_TYPE_RINGBUF, "proftrace_cpu",
							    0, 0, ring_bytes, NULL));
	}
	/* In one call, since each update of a map of maps waits for every CPU. */
	if (!err)
		err = bpf_map_update_batch(bpf_map__fd(find_map(programs, "cpu_rings")), keys,
					   programs->rings.items, &count, NULL);
	free(keys);
	return err ? err :
		     keep(&programs->rings, fcntl(bpf_map__fd(find_map(programs, "lifetime_ring")),
						  F_DUPFD_CLOEXEC, 3));
}

static int attach_tracepoints(struct programs *programs)
{
	struct bpf_program *program;
	int err = 0;

	bpf_object__for_each_program(program, programs->object)
	{
		const char *name = strchr(bpf_program__section_name(program), '/');
		/* Such a program was bound to its tracepoint when it was loaded. */
		bool typed = bpf_program__type(program) == BPF_PROG_TYPE_TRACING;

		if (!err && name && bpf_program__autoload(program))
			err = keep(&programs->tracepoints,
				   bpf_raw_tracepoint_open(typed ? NULL : name + 1,
							   bpf_program__fd(program)));
	}
	return err;
}

int programs_open(struct programs *programs, const struct bpf_settings *settings,
		  uint32_t ring_bytes)
{
	struct bpf_settings complete = *settings;
	int cpus = libbpf_num_possible_cpus();
	int err;

	*programs = (struct programs){ 0 };
	libbpf_set_print(print_if_debugging);
	kernel_detect(&programs->features);
	err = layout_read(&complete.layout);
	if (err)
		return err;
	err = cpus < 0 ? cpus : load(programs, complete, ring_bytes, cpus);
	if (!err)
		err = map_failures(programs);
	if (!err)
		err = attach_tracepoints(programs);
	if (err) {
		programs_close(programs);
		return DIAG_FAIL(-err,
				 "the kernel refused the BPF programs: %s; run `proftrace doctor`, "
				 "or set PROFTRACE_DEBUG=1 for the kernel's reasons",
				 strerror(-err));
	}
	err = make_rings(programs, ring_bytes, cpus);
	if (err) {
		programs_close(programs);
		return DIAG_FAIL(-err,
				 "cannot make %d rings of %s: %s; lower --ring-size, or raise the "
				 "limits on memory and open files",
				 cpus, units_bytes(ring_bytes).text, strerror(-err));
	}
	return 0;
}

void programs_close(struct programs *programs)
{
	links_close(&programs->tracepoints);
	links_close(&programs->rings);
	if (programs->failures)
		munmap((void *)programs->failures, sizeof(*programs->failures));
	bpf_object__close(programs->object);
	idmap_free(&programs->specs);
	*programs = (struct programs){ 0 };
}

int programs_add_spec(struct programs *programs, const struct site_spec *spec)
{
	uint64_t hash = XXH3_64bits(spec, sizeof(*spec)) | 1;
	struct idmap_entry *entry = idmap_find(&programs->specs, hash);
	uint32_t index = (uint32_t)programs->specs.count;
	int err;

	if (entry)
		return (int)entry->value;
	if (index == MAX_SITE_SPECS)
		return -E2BIG;
	err = bpf_map_update_elem(programs->site_specs, &index, spec, BPF_ANY);
	if (err)
		return err;
	entry = idmap_insert(&programs->specs, hash);
	if (!entry)
		return -ENOMEM;
	entry->value = index;
	return (int)index;
}

uint64_t programs_add_process(const struct programs *programs, pid_t pid)
{
	uint64_t key = KEY_MAKE((uint32_t)pid, clock_ns(CLOCK_MONOTONIC));

	if (!bpf_map_update_elem(programs->processes, &pid, &key, BPF_NOEXIST))
		return key;
	return programs_find_process(programs, pid);
}

void programs_mark_instrumented(const struct programs *programs, uint64_t key)
{
	uint32_t pid = KEY_PID(key);

	if (programs->instrumented < 0)
		return;
	bpf_map_update_elem(programs->instrumented, &pid, &key, BPF_ANY);
	/* If it has just exited, nobody else will remove it. */
	if (programs_find_process(programs, (pid_t)pid) != key)
		bpf_map_delete_elem(programs->instrumented, &pid);
}

uint64_t programs_find_process(const struct programs *programs, pid_t pid)
{
	uint64_t key;

	return bpf_map_lookup_elem(programs->processes, &pid, &key) ? 0 : key;
}

void programs_remove_process(const struct programs *programs, pid_t pid)
{
	bpf_map_delete_elem(programs->processes, &pid);
}
