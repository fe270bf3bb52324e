/* Any log that loads must go through every exporter, whole, as a window and summarised. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "export/nvtxt.h"
#include "export/page.h"
#include "export/perfetto.h"

static void export_window(const struct profile *profile, uint64_t from, uint64_t to, FILE *out)
{
	struct progress silent = { 0 };
	struct timeline timeline;

	if (timeline_build(&timeline, profile, from, to, &silent) || perfetto_write(&timeline, out))
		abort();
	nvtxt_write(&timeline, 0, out);
	if (timeline_summarise(&timeline, from ? 8 : UINT64_MAX) || page_write(&timeline, out))
		abort();
	timeline_free(&timeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct profile_options options = { .keep_ids = true };
	FILE *out = fopen("/dev/null", "we");
	int fd = memfd_create("log", MFD_CLOEXEC);
	struct profile profile;
	char path[32];

	if (!out || fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!profile_load(&profile, (const char *[]){ path }, 1, &options)) {
		export_window(&profile, 0, UINT64_MAX, out);
		export_window(&profile, profile.end / 4 + 1, profile.end / 2 + 2, out);
		profile_free(&profile);
	}
	close(fd);
	fclose(out);
	return 0;
}
