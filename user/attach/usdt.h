/* The USDT sites of an ELF file. The file is untrusted, and may change while it is read. */
#ifndef ATTACH_USDT_H
#define ATTACH_USDT_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/idmap.h"
#include "base/vec.h"

#define USDT_MAX_NOTE_BYTES (16U << 20)
#define USDT_MAX_SYMBOL_BYTES (512U << 20)
#define USDT_MAX_HEADERS 4096U

struct usdt_site {
	const char *provider, *name, *arguments;
	uint64_t address;
	uint64_t offset;	   /* in the file */
	uint64_t semaphore_offset; /* in the file; 0 for none */
	bool has_nop10;		   /* the 10-byte nop of the kernel's fast path follows it */
};

struct usdt_file {
	Elf *elf;
	VEC(struct usdt_site) sites; /* by offset; without those that the linker dropped */
	char interpreter[256];	     /* empty for a static program or a library */
	/*
	 * A page with a semaphore is mapped writable twice, as lld and mold do. Until the loader
	 * has protected the first copy, the kernel would raise the semaphore there, where nobody
	 * looks.
	 */
	bool semaphores_mapped_twice;
	struct idmap symbols; /* from a name's hash to its address; filled on first use */
	bool symbols_read;
	uint64_t tls_bytes;
};

/* -ENOEXEC: no program or library for this machine. -E2BIG: past a limit. `fd` must stay open. */
int usdt_open(struct usdt_file *file, int fd);
void usdt_close(struct usdt_file *file);

/* For an argument_scope, with the file as its context. */
const char *usdt_find_symbol(void *context, const char *name, uint64_t *address);

#endif
