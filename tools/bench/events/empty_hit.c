/* `empty_hit PROGRAM ARGUMENT...` runs it with an empty BPF program on each site: the floor of a
 * hit. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/kernel.h"
#include "attach/link.h"
#include "attach/usdt.h"
#include "base/diag.h"

static int attach_sites(link_list *links, int fd)
{
	struct kernel_features features;
	struct usdt_file file;
	int err = usdt_open(&file, fd);
	int program;

	kernel_detect(&features);
	program =
		kernel_load_empty_program(0, features.multi_uprobes ? BPF_ATTACH_UPROBE_MULTI : 0);
	for (size_t i = 0; !err && i < file.sites.count; i++) {
		const struct usdt_site *site = &file.sites.items[i];
		struct link_sites sites = { &site->offset, &site->semaphore_offset,
					    &(uint64_t){ 0 }, 1 };

		err = links_attach(links, program, features.multi_uprobes, fd, &sites, 0);
	}
	usdt_close(&file);
	return err;
}

int main(int argc, char **argv)
{
	link_list links = { 0 };
	int status = 1;

	if (argc < 2 || attach_sites(&links, open(argv[1], O_RDONLY | O_CLOEXEC))) {
		diag_error("cannot attach; run it as root, with the path of a program");
	} else if (fork()) {
		wait(&status);
	} else {
		execv(argv[1], argv + 1);
		_exit(1);
	}
	links_close(&links);
	return status != 0;
}
