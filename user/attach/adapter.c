#include "attach/adapter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "attach/usdt.h"
#include "base/diag.h"

const struct adapter adapters[] = {
	{ "realm", { "librealm" }, "build it with `make REALM_DIR=...`" },
	{ "openmp", { "libomp.", "libiomp", "libgomp" }, "install libomp-dev and run `make`" },
	{ 0 },
};

bool adapter_choose(const char *name, unsigned int *chosen)
{
	for (int i = 0; adapters[i].name; i++) {
		if (!strcasecmp(name, adapters[i].name)) {
			*chosen |= 1U << i;
			return true;
		}
	}
	return !strcasecmp(name, "none");
}

bool adapter_find(const char *name, char path[PATH_MAX])
{
	static const char *const folders[] = { "../lib/proftrace", "lib" };
	char self[PATH_MAX - 64] = "";
	char *slash;

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0 || !(slash = strrchr(self, '/')))
		slash = self;
	*slash = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		snprintf(path, PATH_MAX, "%s/%s/libproftrace-%.16s.so", self, folders[i], name);
		if (!access(path, R_OK))
			return true;
	}
	return false;
}

static int append(const char *variable, const char *value)
{
	const char *before = getenv(variable);
	char *joined;
	int err;

	if (!before || !*before)
		return setenv(variable, value, 1) ? -errno : 0;
	if (asprintf(&joined, "%s:%s", before, value) < 0)
		return -ENOMEM;
	err = setenv(variable, joined, 1) ? -errno : 0;
	free(joined);
	return err;
}

static int preload(char *path)
{
	char *slash = strrchr(path, '/');
	int err;

	if (strchr(path, ':'))
		return DIAG_FAIL(EINVAL,
				 "the loader cannot preload %s, because of the colon in its path; "
				 "move proftrace",
				 path);
	/* A program built with AddressSanitizer would refuse to start behind a preloaded library.
	 */
	err = append("ASAN_OPTIONS", "verify_asan_link_order=0");
	if (err || !strchr(path, ' '))
		return err ? err : append("LD_PRELOAD", path);
	/* LD_PRELOAD is also split at spaces, but the search path is not. */
	*slash = '\0';
	err = append("LD_LIBRARY_PATH", path);
	return err ? err : append("LD_PRELOAD", slash + 1);
}

static bool has_file(const path_list *files, const char *prefix)
{
	for (size_t i = 0; i < files->count; i++)
		if (!strncmp(basename(files->items[i]), prefix, strlen(prefix)))
			return true;
	return false;
}

static bool is_wanted(const struct adapter *adapter, const path_list *files)
{
	bool linked = false;

	for (const char *const *runtime = adapter->runtimes; *runtime; runtime++)
		linked |= has_file(files, *runtime);
	return linked;
}

bool adapters_must_hold(const char *const *paths, size_t count)
{
	bool twice = false;

	for (size_t i = 0; !twice && i < count; i++) {
		int fd = open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		struct usdt_file file;

		if (fd < 0)
			continue;
		if (!usdt_open(&file, fd)) {
			twice = file.semaphores_mapped_twice;
			usdt_close(&file);
		}
		close(fd);
	}
	return twice;
}

int adapters_preload(unsigned int chosen, bool hold, const path_list *files)
{
	bool automatic = chosen == ADAPTERS_AUTOMATIC;
	char path[PATH_MAX];
	int err = 0;

	for (int i = 0; !err && adapters[i].name; i++) {
		const struct adapter *adapter = &adapters[i];
		bool found;

		if (automatic ? !is_wanted(adapter, files) : !(chosen >> i & 1))
			continue;
		found = adapter_find(adapter->name, path);
		/* A second copy, from another folder, would report everything twice. */
		if (has_file(files, basename(path)))
			continue;
		if (found)
			err = preload(path);
		else if (automatic)
			diag_warn("the command could use the %s adapter, but %s is missing or "
				  "unreadable; %s",
				  adapter->name, path, adapter->remedy);
		else
			err = DIAG_FAIL(ENOENT, "the %s adapter %s is missing or unreadable; %s",
					adapter->name, path, adapter->remedy);
	}
	if (!err && (hold || adapters_must_hold((const char *const *)files->items, files->count)) &&
	    adapter_find("wait", path))
		err = preload(path);
	return err;
}
