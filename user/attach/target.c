#include "attach/target.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/diag.h"

/* No loader takes this long to protect a file's relocations. */
#define LOADER_PATIENCE_NS NS_PER_S

#define HOLDING_LIBRARY "libproftrace-wait.so"

struct scan {
	struct target *target;
	struct target_rules *rules;
	bool waiting;
	uint64_t late_staged_ns; /* when a header's sites were attached, if that was late */
	bool found_block;
	bool was_denied;
	bool is_held;
	uint64_t last_file, last_file_start;
	int failure;
};

static uint64_t file_key(const struct mapping *mapping)
{
	return XXH3_64bits_withSeed(&mapping->inode, sizeof(mapping->inode), mapping->device) | 1;
}

struct writable_copies {
	uint64_t file;
	int count;
	bool last;
};

static int count_writable(const struct mapping *mapping, void *context)
{
	struct writable_copies *copies = context;

	if (file_key(mapping) == copies->file) {
		copies->count += mapping->writable;
		copies->last = mapping->writable;
	}
	return 0;
}

/* Whether a semaphore raised now would be the one that the program reads. */
static bool is_settled(const struct target *target, const struct binary *binary,
		       const struct mapping *mapping)
{
	struct writable_copies copies = { .file = file_key(mapping) };

	if (!binary->semaphores_mapped_twice ||
	    clock_ns(CLOCK_MONOTONIC) > target->checked_ns + LOADER_PATIENCE_NS)
		return true;
	process_visit_mappings(&target->process, count_writable, &copies);
	return copies.count == 1 && copies.last;
}

/* Whether this group of the file is attached for every process, or for each on its own. */
static bool shares_links(const struct target_rules *rules, const struct binary *binary,
			 enum site_group group)
{
	if (!rules->binaries.request.programs->features.pid_filter)
		return true;
	return (rules->everywhere[group] || binary->named) && !binary->semaphores_mapped_twice;
}

int target_attach_ahead(struct target_rules *rules, struct binary *binary)
{
	int err = 0;

	for (int group = 0; !err && !binary->semaphores_mapped_twice && group < GROUP_COUNT;
	     group++)
		if (plan_sites(&binary->plan, group).count && shares_links(rules, binary, group))
			err = binary_attach_everywhere(&rules->binaries, binary, group);
	return err;
}

static int attach_group(struct scan *scan, struct binary *binary, enum site_group group)
{
	struct target *target = scan->target;
	uint64_t attached_ns;
	int err;

	if (!plan_sites(&binary->plan, group).count)
		return 0;
	if (shares_links(scan->rules, binary, group)) {
		err = binary_attach_everywhere(&scan->rules->binaries, binary, group);
		attached_ns = binary->everywhere_ns[group];
	} else {
		err = binary_attach_to(&scan->rules->binaries, binary, group,
				       (pid_t)KEY_PID(target->facts.key), &target->links);
		attached_ns = clock_ns(CLOCK_MONOTONIC);
	}
	if (group == GROUP_STAGED && (!target->staged_ns || attached_ns < target->staged_ns))
		target->staged_ns = attached_ns;
	if (scan->waiting || attached_ns <= target->checked_ns)
		return err;
	/* A header has missed something only if it turns out to have used a block. */
	if (group == GROUP_STAGED)
		scan->late_staged_ns = attached_ns;
	else
		missed_file(&target->missed, binary, attached_ns - target->checked_ns);
	return err;
}

/* Whether a link for every process was there before this one's program was loaded. */
static bool was_shared_at_exec(const struct target *target, const struct binary *binary)
{
	bool shared = false;

	for (int group = 0; target->facts.has_execed && group < GROUP_COUNT; group++) {
		uint64_t since_ns = max_u64(binary->everywhere_ns[group], binary->held_ns[group]);

		shared |= since_ns && since_ns < target->born_ns;
	}
	return shared;
}

static const struct attachment *find_attachment(const struct target *target,
						const struct binary *binary)
{
	for (size_t i = 0; i < target->binaries.count; i++)
		if (target->binaries.items[i].binary == binary)
			return &target->binaries.items[i];
	return NULL;
}

static int attach_binary(struct scan *scan, struct binary *binary)
{
	struct target *target = scan->target;
	const struct attachment *known = find_attachment(target, binary);
	struct attachment fresh = { binary, clock_ns(CLOCK_MONOTONIC) };
	int err;

	missed_file(&target->missed, binary, 0);
	/* With a link in place during the exec, the kernel has raised the wrong copy. */
	if (binary->semaphores_mapped_twice &&
	    ((known && known->since_ns < target->born_ns) || was_shared_at_exec(target, binary)))
		diag_warn("process %d runs %s again, whose probes with semaphores now stay off; "
			  "link it with -Wl,-z,separate-loadable-segments",
			  target->process.pid, binary->path);
	if (known)
		return 0;
	err = VEC_PUSH(&target->binaries, fresh);
	binary->users += !err;
	for (int group = 0; !err && group < GROUP_COUNT; group++)
		err = attach_group(scan, binary, group);
	target->announced = false;
	return err;
}

/* Negative if the mapping is new but cannot be opened, or if it has been dealt with. */
static int open_if_new(struct scan *scan, const struct mapping *mapping)
{
	struct target *target = scan->target;
	int fd;

	if (idmap_find(&target->seen, file_key(mapping)))
		return -EEXIST;
	fd = process_open_mapping(&target->process, mapping);
	if (fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM)
		scan->failure = fd == -ENOMEM ? fd : -EMFILE;
	scan->was_denied |= fd == -EACCES || fd == -EPERM;
	return fd;
}

static int visit_code(const struct mapping *mapping, void *context)
{
	struct scan *scan = context;
	int fd = mapping->executable ? open_if_new(scan, mapping) : -1;
	struct binary *binary;
	int err;

	scan->is_held |= !strcmp(basename(mapping->path), HOLDING_LIBRARY);
	if (fd < 0)
		return 0;
	err = binaries_get(&scan->rules->binaries, fd, mapping->path, &binary);
	if (binary && !is_settled(scan->target, binary, mapping)) {
		scan->target->needs_scan = true;
		return 0;
	}
	if (binary)
		err = attach_binary(scan, binary);
	if (err)
		scan->failure = -EIO;
	if (mapping->inode == scan->target->unsearched.inode)
		scan->target->unsearched.inode = 0;
	return idmap_insert(&scan->target->seen, file_key(mapping)) ? 0 : -ENOMEM;
}

static int visit_for_stacks(const struct mapping *mapping, void *context)
{
	struct scan *scan = context;
	const struct target_listener *listener = &scan->rules->listener;
	struct target_code code = { scan->target->facts.key, 0, mapping->end, mapping->path, -1 };
	uint64_t key = (file_key(mapping) + mapping->start) << 1;

	if (!mapping->offset && file_key(mapping) != scan->last_file) {
		scan->last_file = file_key(mapping);
		scan->last_file_start = mapping->start;
	}
	if (!mapping->executable || file_key(mapping) != scan->last_file ||
	    idmap_find(&scan->target->seen, key))
		return 0;
	code.start = scan->last_file_start;
	code.fd = process_open_mapping(&scan->target->process, mapping);
	if (code.fd >= 0) {
		listener->on_code(listener->context, &code);
		close(code.fd);
	}
	return idmap_insert(&scan->target->seen, key) ? 0 : -ENOMEM;
}

static int visit_block(const struct mapping *mapping, void *context)
{
	struct scan *scan = context;
	struct target *target = scan->target;
	const struct target_listener *listener = &scan->rules->listener;
	struct target_block block = { target->facts.key, -1, target->process.own_pid,
				      target->staged_ns, scan->late_staged_ns != 0 };
	int err;

	if (mapping_is_block(mapping))
		block.fd = open_if_new(scan, mapping);
	if (block.fd < 0)
		return 0;
	err = listener->on_block(listener->context, &block);
	close(block.fd);
	/* A launched process makes its block, and then waits for us before it uses it. */
	scan->found_block |= err && err != -ECHILD && err != -EAGAIN;
	if (err == -EAGAIN)
		return 0;
	return idmap_insert(&target->seen, file_key(mapping)) ? 0 : -ENOMEM;
}

static void announce(struct target *target, const struct target_listener *listener)
{
	struct target_facts *facts = &target->facts;
	pid_t reader = target->process.reader;
	struct rank rank = rank_of(reader);

	if (rank.known)
		facts->rank = rank;
	if (!facts->attached_ns)
		facts->attached_ns = clock_ns(CLOCK_MONOTONIC);
	facts->clock_offset_ns =
		process_clock_offset_ns(reader) - process_clock_offset_ns(getpid());
	process_command(&target->process, facts->command, sizeof(facts->command));
	listener->on_facts(listener->context, facts);
	target->announced = true;
}

static int hold_binaries(const struct target *target, struct target_rules *rules)
{
	int err = 0;

	for (size_t i = 0; !err && i < target->binaries.count; i++) {
		struct binary *binary = target->binaries.items[i].binary;

		for (int group = 0; !err && binary->fd >= 0 && group < GROUP_COUNT; group++)
			if (!shares_links(rules, binary, group))
				err = binary_hold(&rules->binaries, binary, group);
	}
	return err ? -EIO : 0;
}

static int scan_mappings(struct scan *scan)
{
	struct target *target = scan->target;
	int err = process_visit_mappings(&target->process, visit_code, scan);

	if (!err && target->process.reader != target->process.pid)
		err = hold_binaries(target, scan->rules);
	if (!err && target->binaries.count &&
	    scan->rules->binaries.request.classes & MEASURE_STACKS)
		err = process_visit_mappings(&target->process, visit_for_stacks, scan);
	/* Only now, so that what a block says is running was still running once we listened. */
	if (!err && target->staged_ns)
		err = process_visit_mappings(&target->process, visit_block, scan);
	if (scan->late_staged_ns && scan->found_block)
		missed_for_certain(&target->missed, scan->late_staged_ns - target->checked_ns);
	/* We may have attached while it was being loaded, but none of its code has run yet. */
	if (scan->waiting && scan->is_held && !target->has_waited)
		missed_excuse(&target->missed);
	target->facts.missed_ns = missed_ns(&target->missed);
	if (target->binaries.count && !target->announced) {
		programs_mark_instrumented(scan->rules->binaries.request.programs,
					   target->facts.key);
		announce(target, &scan->rules->listener);
	}
	return err ? err : scan->failure;
}

int target_check(struct target *target, struct target_rules *rules, bool waiting)
{
	struct scan scan = { .target = target, .rules = rules, .waiting = waiting };
	struct process before = target->process;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	int err = process_read(&target->process, (pid_t)KEY_PID(target->facts.key));

	if (err)
		return err == -EACCES || err == -EPERM ? -EACCES : -ESRCH;
	/* Reading the mappings holds up a process that is changing them, so it is done seldom. */
	if (waiting || target->needs_scan || before.code_kib != target->process.code_kib ||
	    before.reader != target->process.reader) {
		target->needs_scan = false;
		err = scan_mappings(&scan);
	}
	/* CAP_PERFMON shows the mappings of another user's process, but not their files. */
	if (!err && scan.was_denied && !target->binaries.count)
		err = -EACCES;
	target->has_waited |= waiting;
	if (!target->needs_scan)
		target->checked_ns = now_ns;
	if (err == -ENOMEM || err == -EMFILE)
		return DIAG_FAIL(-err, "cannot look at process %d: %s; raise the limit",
				 target->process.pid, strerror(-err));
	return err == -EPERM ? -EACCES : err;
}

int target_expect(struct target *target, struct target_rules *rules, struct binary *binary)
{
	struct scan scan = { .target = target, .rules = rules, .waiting = true };

	programs_mark_instrumented(rules->binaries.request.programs, target->facts.key);
	return attach_binary(&scan, binary);
}

int target_end_program(struct target *target, struct target_rules *rules, uint64_t time_ns)
{
	const struct program_name *name = &target->unsearched;
	int fd = name->inode ? process_open_path((pid_t)name->parent, name->path, name->inode) : -1;
	struct binary *binary = NULL;
	int err = fd < 0 ? 0 : binaries_get(&rules->binaries, fd, name->path, &binary);

	if (!binary || find_attachment(target, binary))
		return err;
	err = target_attach_ahead(rules, binary);
	for (int group = 0; group < GROUP_COUNT; group++) {
		uint64_t since_ns = binary->everywhere_ns[group];
		uint64_t unseen_until_ns = since_ns ? min_u64(since_ns, time_ns) : time_ns;

		if (plan_sites(&binary->plan, group).count && unseen_until_ns > target->born_ns)
			missed_for_certain(&target->missed, unseen_until_ns - target->born_ns);
	}
	target->facts.missed_ns = missed_ns(&target->missed);
	return err;
}

static void drop_binaries(struct target *target, link_list *links)
{
	links_move(links, &target->links);
	for (size_t i = 0; i < target->binaries.count; i++)
		target->binaries.items[i].binary->users--;
	VEC_FREE(&target->binaries);
}

void target_exec(struct target *target, const struct target_rules *rules,
		 const struct exec_notice *exec, link_list *links)
{
	/* A child that did not wait after its fork came from vfork or posix_spawn, only to exec. */
	if (target->facts.has_execed || target->has_waited)
		missed_next_program(&target->missed);
	idmap_free(&target->seen);
	target->needs_scan = target->facts.has_execed = true;
	target->announced = target->has_waited = false;
	target->born_ns = target->checked_ns = exec->notice.time_ns;
	target->unsearched = exec->program;
	if (target->staged_ns)
		rules->listener.on_exec(rules->listener.context, target->facts.key);
	/* A link for one process goes by its main thread, which has just been replaced. */
	if (exec->notice.kind == NOTICE_EXEC_BY_THREAD)
		drop_binaries(target, links);
}

void target_free(struct target *target, link_list *links)
{
	drop_binaries(target, links);
	idmap_free(&target->seen);
	missed_free(&target->missed);
	free(target);
}
