#include "export/nvtxw_backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/diag.h"

#define LIBRARY_NAME "libNvtxwBackend.so"

static int check(int32_t result, const char *action)
{
	if (!result)
		return 0;
	return DIAG_FAIL(EIO,
			 "the NVTXW backend could not %s (its error %d); try --format nvtxt, which "
			 "needs no backend",
			 action, (int)result);
}

static int open_library(struct nvtxw_backend *backend, const char *path)
{
	char found[PATH_MAX + sizeof(LIBRARY_NAME) + 2];
	struct stat status;

	if (!path)
		path = getenv("NVTXW_BACKEND");
	if (!path || !*path) {
		path = LIBRARY_NAME;
	} else if (!stat(path, &status)) {
		/* Without a slash, dlopen would search for the name and miss this file. */
		snprintf(found, sizeof(found), "%s%s%s", strchr(path, '/') ? "" : "./", path,
			 S_ISDIR(status.st_mode) ? "/" LIBRARY_NAME : "");
		path = found;
	}
	backend->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (backend->library)
		return 0;
	return DIAG_FAIL(ENOENT,
			 "cannot load the NVTXW backend: %s; give --backend the host-linux-x64 "
			 "folder of Nsight Systems 2024.5 or later, or use --format nvtxt",
			 dlerror());
}

static int get_table(nvtxw_get_interface *get_interface, const void **table)
{
	int32_t result = get_interface ? get_interface(NVTXW_VERSION, table) : -1;

	return check(!result && !*table ? -1 : result, "give version 2 of its interface");
}

static int bind_2024(struct nvtxw_backend *backend, nvtxw_load_2024 *load)
{
	nvtxw_get_interface *get_interface = NULL;
	const void *table = NULL;
	int err = check(load(NULL, &get_interface), "start");

	if (err)
		return err;
	backend->finish = (void (*)(void))dlsym(backend->library, "nvtxwUnloadImplementation");
	err = get_table(get_interface, &table);
	if (err)
		return err;
	backend->table_2024 = table;
	if (backend->table_2024->own_bytes < sizeof(*backend->table_2024))
		return check(-1, "give a whole table of functions");
	return 0;
}

int nvtxw_backend_load(struct nvtxw_backend *backend, const char *path)
{
	const void *table = NULL;
	void *entry;
	int err;

	*backend = (struct nvtxw_backend){ 0 };
	err = open_library(backend, path);
	if (err)
		return err;
	/* An old backend might export a function of the new name too, but not the reverse. */
	entry = dlsym(backend->library, "nvtxwLoadImplementation");
	if (entry)
		return bind_2024(backend, (nvtxw_load_2024 *)entry);
	entry = dlsym(backend->library, "nvtxwGetInterface");
	if (!entry)
		return DIAG_FAIL(ENOEXEC,
				 "%s is not an NVTXW backend; give --backend the " LIBRARY_NAME
				 " of Nsight Systems",
				 path ? path : "the library that was found");
	backend->finish = (void (*)(void))dlsym(backend->library, "nvtxwFinalize");
	err = get_table((nvtxw_get_interface *)entry, &table);
	backend->table_2026 = table;
	return err;
}

int nvtxw_backend_begin(struct nvtxw_backend *backend, const char *name, const char *config)
{
	const struct nvtxw_session settings = { sizeof(settings), name, config };
	void *session = NULL;
	int32_t result = backend->table_2024 ?
				 backend->table_2024->begin_session(&session, &settings) :
				 backend->table_2026->begin_session(&settings, &session);

	backend->session = result ? NULL : session;
	return check(result, "begin a session");
}

static int open_stream_2024(struct nvtxw_backend *backend, const char *name, const char *domain,
			    const struct nvtxw_schema *schemas, size_t schema_count)
{
	const struct nvtxw_table_2024 *table = backend->table_2024;
	const struct nvtxw_stream_2024 settings = { .own_bytes = sizeof(settings),
						    .name = name,
						    .domain = domain };
	void *stream = NULL;
	int err = check(table->open_stream(&stream, backend->session, &settings), "open a stream");

	backend->stream = err ? NULL : stream;
	for (size_t i = 0; i < schema_count && !err; i++)
		err = check(table->add_schema(stream, &schemas[i]), "register a schema");
	return err;
}

static int open_stream_2026(struct nvtxw_backend *backend, const char *name, const char *domain,
			    const struct nvtxw_schema *schemas, size_t schema_count)
{
	const struct nvtxw_table_2026 *table = backend->table_2026;
	const struct nvtxw_domain_2026 named = { sizeof(named), domain };
	struct nvtxw_stream_2026 settings = { .own_bytes = sizeof(settings),
					      .name = name,
					      .clock = NVTXW_CLOCK_REALTIME };
	void *stream = NULL;
	uint64_t id;
	int err = check(table->add_domain(backend->session, &named, &settings.domain),
			"register a domain");

	for (size_t i = 0; i < schema_count && !err; i++)
		err = check(table->add_schema(settings.domain, &schemas[i], &id),
			    "register a schema");
	if (!err)
		err = check(table->open_stream(backend->session, &settings, &stream),
			    "open a stream");
	backend->stream = err ? NULL : stream;
	return err;
}

int nvtxw_backend_open_stream(struct nvtxw_backend *backend, const char *name, const char *domain,
			      const struct nvtxw_schema *schemas, size_t schema_count)
{
	return (backend->table_2024 ? open_stream_2024 : open_stream_2026)(backend, name, domain,
									   schemas, schema_count);
}

/* For the functions that are called in the same way in both interfaces. */
#define EITHER(backend, function) \
	((backend)->table_2024 ? (backend)->table_2024->function : (backend)->table_2026->function)

int nvtxw_backend_write(struct nvtxw_backend *backend, const struct nvtxw_payload *payloads,
			size_t count)
{
	return check(EITHER(backend, write_event)(backend->stream, payloads, count),
		     "write an event");
}

int nvtxw_backend_close_stream(struct nvtxw_backend *backend)
{
	void *stream = backend->stream;

	backend->stream = NULL;
	return stream ? check(EITHER(backend, close_stream)(stream), "close a stream") : 0;
}

int nvtxw_backend_end(struct nvtxw_backend *backend)
{
	void *session = backend->session;

	backend->session = NULL;
	return session ? check(EITHER(backend, end_session)(session), "finish the report") : 0;
}

void nvtxw_backend_unload(struct nvtxw_backend *backend)
{
	if (backend->finish)
		backend->finish();
	if (backend->library)
		dlclose(backend->library);
	*backend = (struct nvtxw_backend){ 0 };
}
