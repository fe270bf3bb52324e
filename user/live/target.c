#include "live/target.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/kinds.h"
#include "capture/record.h"

#define NO_DESCRIPTOR                                                                           \
	"it has fired no probe since a fork, or it has closed the descriptor of its counters; " \
	"for the latter, "

static int describe(struct live_descriptions *descriptions, struct live_described described)
{
	struct idmap_entry *place = idmap_find(&descriptions->places, described.id);

	if (place) {
		descriptions->list.items[place->value - 1] = described;
		return 0;
	}
	if (!described.id || descriptions->list.count == LIVE_MAX_NAMES)
		return 0;
	if (VEC_PUSH(&descriptions->list, described) ||
	    !(place = idmap_insert(&descriptions->places, described.id)))
		return -ENOMEM;
	place->value = descriptions->list.count;
	return 0;
}

static int name_kind(struct live_target *target, uint32_t kind, const char *name)
{
	struct idmap_entry *entry;

	if (target->kind_names.count == LIVE_MAX_NAMES)
		return 0;
	entry = idmap_insert(&target->kind_names, (uint64_t)kind + 1);
	if (!entry)
		return -ENOMEM;
	free(entry->pointer);
	entry->pointer = strdup(name);
	return entry->pointer ? 0 : -ENOMEM;
}

static int read_catalog(struct live_target *target, struct live_block *block)
{
	uint64_t record[PROFTRACE_MAX_RECORD_WORDS];
	struct event event;
	int err = 0;

	while (!err && block_next_description(&block->block, &block->catalog_at, record)) {
		if (!record_decode(record, &event))
			continue;
		if (event.type == PROFTRACE_PROBE_TASK_KIND)
			err = name_kind(target, (uint32_t)event.args[0], event.text);
		else if (event.type == PROFTRACE_PROBE_PROCESSOR)
			err = describe(&target->processors,
				       (struct live_described){ event.args[0], event.args[1], 0 });
		else if (event.type == PROFTRACE_PROBE_MEMORY)
			err = describe(&target->memories,
				       (struct live_described){ event.args[0], event.args[1],
								event.args[2] });
	}
	return err;
}

/* Takes in the descriptions that were added since the last call. */
static int read_catalogs(struct live_target *target)
{
	int err = 0;

	for (size_t i = 0; !err && i < target->blocks.count; i++)
		err = read_catalog(target, &target->blocks.items[i]);
	return err;
}

static void forget_names(struct live_target *target)
{
	for (struct idmap_entry *entry = NULL; (entry = idmap_next(&target->kind_names, entry));)
		free(entry->pointer);
	idmap_free(&target->kind_names);
	idmap_free(&target->processors.places);
	idmap_free(&target->memories.places);
	VEC_FREE(&target->processors.list);
	VEC_FREE(&target->memories.list);
}

static int map_block(struct live_target *target, const struct mapping *mapping)
{
	struct live_block added = { .inode = mapping->inode, .mapped = true };
	int fd;
	int err;

	if (target->blocks.count == LIVE_MAX_BLOCKS)
		return -E2BIG;
	fd = process_open_mapping(&target->process, mapping);
	if (fd < 0)
		return fd;
	err = block_map(&added.block, fd, target->process.own_pid);
	close(fd);
	if (!err && (err = VEC_PUSH(&target->blocks, added)))
		block_unmap(&added.block);
	return err;
}

static int visit_mapping(const struct mapping *mapping, void *context)
{
	struct live_target *target = context;
	int err;

	if (!mapping_is_block(mapping))
		return 0;
	for (size_t i = 0; i < target->blocks.count; i++) {
		if (target->blocks.items[i].inode == mapping->inode) {
			target->blocks.items[i].mapped = true;
			return 0;
		}
	}
	err = map_block(target, mapping);
	/* A child has its parent's block mapped until its own first probe, but no descriptor. */
	if (err && err != -EAGAIN && err != -ECHILD && (err != -ESTALE || !target->blocks.count)) {
		target->unread++;
		target->unread_error = err;
	}
	return 0;
}

static void drop_unmapped_blocks(struct live_target *target)
{
	size_t kept = 0;

	for (size_t i = 0; i < target->blocks.count; i++) {
		if (target->blocks.items[i].mapped)
			target->blocks.items[kept++] = target->blocks.items[i];
		else
			block_unmap(&target->blocks.items[i].block);
	}
	if (kept == target->blocks.count)
		return;
	target->blocks.count = kept;
	target->execs++;
	forget_names(target);
	for (size_t i = 0; i < kept; i++)
		target->blocks.items[i].catalog_at = 0;
}

static int find_blocks(struct live_target *target)
{
	target->unread = 0;
	for (size_t i = 0; i < target->blocks.count; i++)
		target->blocks.items[i].mapped = false;
	return process_visit_mappings(&target->process, visit_mapping, target);
}

int live_target_open(struct live_target *target, pid_t pid)
{
	int err;

	*target = (struct live_target){ 0 };
	err = process_read(&target->process, pid);
	if (!err)
		err = find_blocks(target);
	if (err)
		return err;
	if (!target->blocks.count)
		return target->unread ? target->unread_error : -ENODATA;
	target->started_ns = process_started_ns(target->process.pid);
	process_command(&target->process, target->command, sizeof(target->command));
	return read_catalogs(target);
}

int live_target_open_or_explain(struct live_target *target, uint64_t pid)
{
	int err = live_target_open(target, pid <= INT_MAX ? (pid_t)pid : -1);
	const char *reason = strerror(-err);
	bool root = !geteuid();

	if (!err)
		return 0;
	if (err == -ESRCH)
		reason = "there is no such process; `proftrace top --once` lists those with probes";
	else if ((err == -EACCES || err == -EPERM) && root)
		reason = "even root needs CAP_SYS_PTRACE for that, and the consent of any security "
			 "module; in a container, grant it, or watch from the host";
	else if (err == -EACCES || err == -EPERM)
		reason = "it is another user's, or may not be inspected; try again with sudo";
	else if (err == -ENODATA)
		reason = "it keeps no counters; it needs proftrace.h or a preloaded adapter, and "
			 "must have fired a probe";
	else if (err == -ESTALE)
		reason = root ? NO_DESCRIPTOR "even root needs CAP_SYS_ADMIN" :
				NO_DESCRIPTOR "try again with sudo";
	else if (err == -EBADMSG)
		reason = "it has overwritten its counters; look for a stray write in the program";
	return DIAG_FAIL(-err, "cannot watch process %" PRIu64 ": %s", pid, reason);
}

/* False once the process is gone, even if another has its number. */
static bool is_alive(struct live_target *target)
{
	struct process process;

	if (process_read(&process, target->process.pid) ||
	    process_started_ns(process.pid) != target->started_ns)
		return false;
	target->process = process;
	return true;
}

int live_target_refresh(struct live_target *target)
{
	char command[sizeof(target->command)];
	pid_t reader;
	int err;

	target->exited = target->exited || !is_alive(target);
	if (target->exited)
		return read_catalogs(target);
	reader = target->process.reader;
	err = find_blocks(target);
	process_command(&target->process, command, sizeof(command));
	/* A thread that was just ending showed neither, which must not pass for an exec. */
	target->exited = !is_alive(target);
	if (!err && !target->exited && target->process.reader == reader) {
		drop_unmapped_blocks(target);
		memcpy(target->command, command, sizeof(command));
	}
	return read_catalogs(target);
}

void live_target_close(struct live_target *target)
{
	for (size_t i = 0; i < target->blocks.count; i++)
		block_unmap(&target->blocks.items[i].block);
	VEC_FREE(&target->blocks);
	forget_names(target);
}

const struct live_described *live_described(const struct live_descriptions *descriptions,
					    uint64_t id)
{
	const struct idmap_entry *place = idmap_find(&descriptions->places, id);

	return place ? &descriptions->list.items[place->value - 1] : NULL;
}

struct live_name live_kind_name(const struct live_target *target, uint64_t kind)
{
	const char *known = idmap_pointer(&target->kind_names, kind + 1);
	struct live_name name;

	if (known && *known)
		snprintf(name.text, sizeof(name.text), "%s", known);
	else
		snprintf(name.text, sizeof(name.text), "kind %" PRIu64, kind);
	return name;
}

struct live_name live_processor_name(const struct live_target *target, uint64_t proc, uint32_t tid)
{
	const struct live_described *described = live_described(&target->processors, proc);
	struct live_name name = { "Thread" };

	if (proc)
		snprintf(name.text, sizeof(name.text), "%s 0x%" PRIx64,
			 kinds_processor_name(described ? described->kind : UINT64_MAX), proc);
	else if (tid)
		snprintf(name.text, sizeof(name.text), "Thread %" PRIu32, tid);
	return name;
}

struct live_name live_memory_name(const struct live_target *target, uint64_t mem)
{
	const struct live_described *described = live_described(&target->memories, mem);
	struct live_name name;

	snprintf(name.text, sizeof(name.text), "%s 0x%" PRIx64,
		 kinds_memory_name(described ? described->kind : 0), mem);
	return name;
}
