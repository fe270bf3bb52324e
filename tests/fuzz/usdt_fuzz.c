/* Any file gives sites that lie within it, and arguments that the BPF program can evaluate. */
#include <sys/mman.h>
#include <unistd.h>

#include "attach/argument.h"
#include "attach/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void parse_arguments(struct usdt_file *file, const struct usdt_site *site)
{
	struct argument_scope scope = { site->address, usdt_find_symbol, file };
	char text[ARGUMENT_MAX_BYTES];
	struct site_argument parsed;

	for (const char *rest = site->arguments; (rest = argument_next(rest, text));)
		if (!argument_parse(text, &scope, &parsed) &&
		    (parsed.base >= REGISTER_SLOTS || parsed.index >= REGISTER_SLOTS ||
		     parsed.scale > 3 || !parsed.bytes || parsed.bytes > 8))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("elf", 0);
	struct idmap headers = { 0 };
	struct usdt_file file;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (!usdt_open(&file, fd) && !plan_find_headers(&file, &headers)) {
		for (size_t i = 0; i < file.sites.count; i++) {
			if (file.sites.items[i].offset >= size)
				abort();
			parse_arguments(&file, &file.sites.items[i]);
		}
	}
	idmap_free(&headers);
	usdt_close(&file);
	close(fd);
	return 0;
}
