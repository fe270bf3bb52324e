/* `proftrace list`: the USDT probes of a file or of a running process. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "attach/plan.h"
#include "attach/process.h"
#include "base/caller.h"
#include "base/diag.h"
#include "base/probe.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"

struct settings {
	uint64_t pid;
	bool verbose;
};

static const struct cli_option options[] = {
	{ "pid", 'p', CLI_COUNT, offsetof(struct settings, pid), "PID",
	  "list the probes of a running process" },
	{ "verbose", 'v', CLI_FLAG, offsetof(struct settings, verbose), NULL,
	  "list every site, with its address and arguments" },
	{ 0 },
};

struct listing {
	const struct settings *settings;
	struct process process;
	struct idmap seen; /* by inode */
	size_t sites;
};

static int compare_names(const void *left, const void *right)
{
	const struct usdt_site *a = left;
	const struct usdt_site *b = right;
	int order = strcmp(a->provider, b->provider);

	return order ? order : strcmp(a->name, b->name);
}

static void print_safely(const char *format, const char *text)
{
	char safe[4096];

	printf(format, text_for_terminal(safe, sizeof(safe), text));
}

static void print_probe(const struct usdt_site *site, size_t count, const struct idmap *headers,
			bool verbose)
{
	bool ours = !strcmp(site->provider, PROVIDER);
	const struct probe *probe = ours ? probe_find(site->name) : NULL;
	const char *transport = plan_is_header_site(headers, site) ? "staged" : "direct";
	char name[512];

	/* The header's own plumbing is of interest only to those who ask. */
	if (ours && !probe && !verbose && plan_is_header_site(headers, site))
		return;
	snprintf(name, sizeof(name), "%s:%s", site->provider, site->name);
	print_safely("  %-36s", name);
	printf(" %-8s %-7s %zu site%s\n", probe ? probe_class_names[probe->cls] : "-",
	       ours ? transport : "-", count, count == 1 ? "" : "s");
	for (size_t i = 0; verbose && i < count; i++) {
		printf("    %#llx", (unsigned long long)site[i].address);
		print_safely(" %s\n", site[i].arguments);
	}
}

static int list_file(struct listing *listing, int fd, const char *path)
{
	struct idmap headers = { 0 };
	struct usdt_file file;
	int err = usdt_open(&file, fd);

	if (!err)
		err = plan_find_headers(&file, &headers);
	if (file.sites.count)
		print_safely("%s\n", path);
	VEC_SORT(&file.sites, compare_names);
	for (size_t first = 0, end = 0; first < file.sites.count; first = end) {
		while (end < file.sites.count &&
		       !compare_names(&file.sites.items[first], &file.sites.items[end]))
			end++;
		print_probe(&file.sites.items[first], end - first, &headers,
			    listing->settings->verbose);
	}
	listing->sites += file.sites.count;
	idmap_free(&headers);
	usdt_close(&file);
	close(fd);
	return err;
}

static int list_mapping(const struct mapping *mapping, void *context)
{
	struct listing *listing = context;
	struct idmap_entry *seen =
		mapping->executable ? idmap_insert(&listing->seen, mapping->inode) : NULL;
	int fd;

	if (!seen || seen->value == mapping->device + 1)
		return 0;
	seen->value = mapping->device + 1;
	fd = process_open_mapping(&listing->process, mapping);
	if (fd >= 0)
		list_file(listing, fd, mapping->path);
	return 0;
}

static int list_process(struct listing *listing, uint64_t pid)
{
	int err = pid > INT32_MAX ? -ESRCH : process_read(&listing->process, (pid_t)pid);

	if (!err)
		err = process_visit_mappings(&listing->process, list_mapping, listing);
	idmap_free(&listing->seen);
	return err ? process_report_error(err, pid) : 0;
}

static int list_path(struct listing *listing, const char *path)
{
	int fd = caller_open(path, O_RDONLY | O_NONBLOCK, 0);
	uint64_t pid;
	int err;

	if (fd == -ENOENT && !units_parse_count(path, &pid))
		return list_process(listing, pid);
	if (fd < 0)
		return DIAG_FAIL(-fd, "cannot read %s: %s; give the path of a program or library",
				 path, strerror(-fd));
	err = list_file(listing, fd, path);
	if (err == -E2BIG)
		return DIAG_FAIL(E2BIG,
				 "%s has more than %u MiB of notes, or too many sections; link it "
				 "with fewer",
				 path, USDT_MAX_NOTE_BYTES >> 20);
	return err ? DIAG_FAIL(-err,
			       "%s is no 64-bit program or library for this machine; give the path "
			       "of one",
			       path) :
		     0;
}

static int run(const void *untyped, int argc, char **argv)
{
	struct listing listing = { .settings = untyped };
	int err = 0;

	if (!listing.settings->pid && !argc)
		return cli_usage_error("name a file, or a process with -p");
	if (listing.settings->pid)
		err = list_process(&listing, listing.settings->pid);
	for (int i = 0; !err && i < argc; i++)
		err = list_path(&listing, argv[i]);
	if (!err && !listing.sites)
		err = DIAG_FAIL(ENOENT, "there are no probes; build the program with proftrace.h, "
					"or start it with `proftrace --adapter NAME -- CMD`");
	return err ? CLI_FAILURE : CLI_OK;
}

static const struct cli_command command = {
	.name = "list",
	.arguments = "(-p PID | FILE...)",
	.summary = "List the probes of a process, a program or a library.",
	.rank = 100,
	.options = options,
	.settings_bytes = sizeof(struct settings),
	.keeps_rights = true,
	.run = run,
};
CLI_COMMAND(command);
