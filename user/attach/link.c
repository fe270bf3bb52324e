#include "attach/link.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attach/kernel.h"
#include "base/common.h"

#define MAX_CLOSERS 16

int link_create_multi(int program, const char *path, const struct link_sites *sites, pid_t pid)
{
	/* The link_create member of bpf_attr, which libbpf has only from release 1.3. */
	const struct {
		uint32_t program, target, attach_type, flags;
		uint64_t path, offsets, semaphores, cookies;
		uint32_t count, uprobe_flags, pid, unused;
	} attributes = {
		.program = (uint32_t)program,
		.attach_type = BPF_ATTACH_UPROBE_MULTI,
		.path = (uintptr_t)path,
		.offsets = (uintptr_t)sites->offsets,
		.semaphores = (uintptr_t)sites->semaphores,
		.cookies = (uintptr_t)sites->cookies,
		.count = (uint32_t)sites->count,
		.pid = (uint32_t)pid,
	};
	long fd = syscall(SYS_bpf, BPF_LINK_CREATE, &attributes, sizeof(attributes));

	return fd < 0 ? -errno : (int)fd;
}

static int uprobe_event_type(void)
{
	FILE *file = fopen(UPROBE_TYPE_PATH, "re");
	char text[16] = "";
	bool read;

	if (!file)
		return -errno;
	read = fgets(text, sizeof(text), file);
	fclose(file);
	return read ? (int)strtol(text, NULL, 10) : -EIO;
}

static int create_perf_link(int program, const char *path, const struct link_sites *sites,
			    size_t index)
{
	int type = uprobe_event_type();
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = (uint32_t)type,
		.config = sites->semaphores[index] << 32,
		.uprobe_path = (uintptr_t)path,
		.probe_offset = sites->offsets[index],
	};
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = sites->cookies[index]);
	int event;
	int link;

	if (type < 0)
		return type;
	if (sites->semaphores[index] >> 32)
		return -EFBIG;
	/* The program runs on every CPU, although the event names one. */
	event = (int)syscall(SYS_perf_event_open, &attributes, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	if (event < 0)
		return -errno;
	link = bpf_link_create(program, event, BPF_PERF_EVENT, &options);
	close(event);
	return link;
}

int links_attach(link_list *links, int program, bool multi, int file,
		 const struct link_sites *sites, pid_t pid)
{
	size_t count = multi ? min_u64(sites->count, 1) : sites->count;
	char path[40];

	if (VEC_RESERVE(links, links->count + count))
		return -ENOMEM;
	/* The file may have no name, or one that means something else outside its container. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	for (size_t i = 0; i < count; i++) {
		int link = multi ? link_create_multi(program, path, sites, pid) :
				   create_perf_link(program, path, sites, i);

		if (link < 0)
			return link;
		links->items[links->count++] = link;
	}
	return 0;
}

void links_move(link_list *to, link_list *from)
{
	for (size_t i = 0; i < from->count; i++)
		if (VEC_PUSH(to, from->items[i]))
			close(from->items[i]);
	VEC_FREE(from);
}

struct closing {
	const link_list *links;
	size_t next;
};

static void *close_links(void *argument)
{
	struct closing *closing = argument;
	size_t index;

	while ((index = __atomic_fetch_add(&closing->next, 1, __ATOMIC_RELAXED)) <
	       closing->links->count)
		close(closing->links->items[index]);
	return NULL;
}

void links_close(link_list *links)
{
	struct closing closing = { links, 0 };
	pthread_t closers[MAX_CLOSERS];
	size_t started = 0;

	while (started + 1 < min_u64(links->count, MAX_CLOSERS) &&
	       !pthread_create(&closers[started], NULL, close_links, &closing))
		started++;
	close_links(&closing);
	while (started)
		pthread_join(closers[--started], NULL);
	VEC_FREE(links);
}
