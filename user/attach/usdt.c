#include "attach/usdt.h"

#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/common.h"

#ifdef __aarch64__
#define THIS_MACHINE EM_AARCH64
#define NOP "\x1f\x20\x03\xd5"
#else
#define THIS_MACHINE EM_X86_64
#define NOP "\x90"
#endif
#define NOP10 "\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00"
#define NOP_BYTES (sizeof(NOP) - 1)

#define NOTE_TYPE_USDT 3
#define AMBIGUOUS (UINT64_C(1) << 63)

struct layout {
	int fd;
	VEC(GElf_Phdr) loads;
	uint64_t base; /* where .stapsdt.base is now, or 0 */
	Elf_Scn *notes;
};

/* The file offset of an address in a segment with this permission, or 0. */
static uint64_t file_offset(const struct layout *layout, uint64_t address, uint32_t permission)
{
	for (size_t i = 0; i < layout->loads.count; i++) {
		const GElf_Phdr *load = &layout->loads.items[i];

		if (load->p_flags & permission && address - load->p_vaddr < load->p_filesz)
			return address - load->p_vaddr + load->p_offset;
	}
	return 0;
}

static bool is_mapped_twice(const struct layout *layout, uint64_t offset)
{
	uint64_t page_bytes = (uint64_t)getpagesize();
	int copies = 0;

	for (size_t i = 0; i < layout->loads.count; i++) {
		const GElf_Phdr *load = &layout->loads.items[i];

		copies += load->p_flags & PF_W && load->p_filesz &&
			  load->p_offset / page_bytes <= offset / page_bytes &&
			  offset / page_bytes <= (load->p_offset + load->p_filesz - 1) / page_bytes;
	}
	return copies > 1;
}

static int read_segments(struct usdt_file *file, struct layout *layout)
{
	size_t count;
	int err = 0;

	if (elf_getphdrnum(file->elf, &count) || count > USDT_MAX_HEADERS)
		return -ENOEXEC;
	for (size_t i = 0; !err && i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(file->elf, (int)i, &header))
			return -ENOEXEC;
		if (header.p_type == PT_LOAD)
			err = VEC_PUSH(&layout->loads, header);
		if (header.p_type == PT_TLS && header.p_align)
			file->tls_bytes = (header.p_vaddr + header.p_memsz + header.p_align - 1) /
						  header.p_align * header.p_align -
					  header.p_vaddr;
		if (header.p_type == PT_INTERP && header.p_filesz < sizeof(file->interpreter) &&
		    pread(layout->fd, file->interpreter, header.p_filesz, (off_t)header.p_offset) <
			    0)
			return -ENOEXEC;
	}
	return err;
}

static int find_sections(const struct usdt_file *file, struct layout *layout)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names) ||
	    !gelf_getshdr(elf_getscn(file->elf, names), &header))
		return 0;
	if (header.sh_size > USDT_MAX_NOTE_BYTES || header.sh_flags & SHF_COMPRESSED)
		return -E2BIG;
	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(file->elf, names, header.sh_name);

		if (name && !strcmp(name, ".stapsdt.base"))
			layout->base = header.sh_addr;
		if (name && !strcmp(name, ".note.stapsdt") && header.sh_type == SHT_NOTE) {
			if (header.sh_size > USDT_MAX_NOTE_BYTES)
				return -E2BIG;
			layout->notes = section;
		}
	}
	return 0;
}

static const char *take_string(const char **at, const char *end)
{
	const char *start = *at;
	const char *nul = memchr(start, '\0', (size_t)(end - start));

	*at = nul ? nul + 1 : end;
	return nul ? start : NULL;
}

static int add_site(struct usdt_file *file, const struct layout *layout, const char *at,
		    size_t bytes)
{
	const char *end = at + bytes;
	struct usdt_site site = { 0 };
	char code[NOP_BYTES + sizeof(NOP10) - 1] = "";
	struct {
		uint64_t site, base, semaphore;
	} addresses;
	uint64_t moved;

	if (bytes < sizeof(addresses))
		return 0;
	memcpy(&addresses, at, sizeof(addresses));
	at += sizeof(addresses);
	site.provider = take_string(&at, end);
	site.name = take_string(&at, end);
	site.arguments = take_string(&at, end);
	/* prelink moves a file without changing its notes. A linker that drops the base writes 0.
	 */
	moved = layout->base && addresses.base ? layout->base - addresses.base : 0;
	site.address = addresses.site + moved;
	site.offset = file_offset(layout, site.address, PF_X);
	/* A breakpoint anywhere but on a nop could break the program. Dropped code fails here too.
	 */
	if (!site.arguments || !site.offset ||
	    pread(layout->fd, code, sizeof(code), (off_t)site.offset) < 0 ||
	    memcmp(code, NOP, NOP_BYTES) != 0)
		return 0;
	/* The kernel refuses one that crosses a page. */
	site.has_nop10 = !memcmp(code + NOP_BYTES, NOP10, sizeof(NOP10) - 1) &&
			 site.offset % 4096 + sizeof(code) <= 4096;
	if (addresses.semaphore)
		site.semaphore_offset = file_offset(layout, addresses.semaphore + moved, PF_W);
	if (site.semaphore_offset)
		file->semaphores_mapped_twice |= is_mapped_twice(layout, site.semaphore_offset);
	return VEC_PUSH(&file->sites, site);
}

static int compare_offsets(const void *a, const void *b)
{
	return compare_u64(((const struct usdt_site *)a)->offset,
			   ((const struct usdt_site *)b)->offset);
}

static int read_notes(struct usdt_file *file, const struct layout *layout)
{
	Elf_Data *data = elf_getdata(layout->notes, NULL);
	size_t kept = 0;
	size_t at = 0;
	size_t name;
	size_t body;
	GElf_Nhdr note;
	int err = 0;

	while (!err && data && data->d_buf && (at = gelf_getnote(data, at, &note, &name, &body)))
		if (note.n_type == NOTE_TYPE_USDT && note.n_namesz == sizeof("stapsdt") &&
		    !memcmp((char *)data->d_buf + name, "stapsdt", note.n_namesz))
			err = add_site(file, layout, (char *)data->d_buf + body, note.n_descsz);
	VEC_SORT(&file->sites, compare_offsets);
	/* A linker that folds equal functions leaves two notes for one site. */
	for (size_t i = 0; i < file->sites.count; i++)
		if (!kept || file->sites.items[kept - 1].offset != file->sites.items[i].offset)
			file->sites.items[kept++] = file->sites.items[i];
	file->sites.count = kept;
	return err;
}

/* libelf sizes its tables by the header alone, so that is checked first. */
static int check_header(int fd)
{
	Elf64_Ehdr header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    header.e_machine != THIS_MACHINE ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return -ENOEXEC;
	return (!header.e_shnum && header.e_shoff) || header.e_phnum > USDT_MAX_HEADERS ? -E2BIG :
											  0;
}

int usdt_open(struct usdt_file *file, int fd)
{
	struct layout layout = { .fd = fd };
	int err = check_header(fd);

	*file = (struct usdt_file){ 0 };
	if (err)
		return err;
	elf_version(EV_CURRENT);
	/* Not mapped: a file that shrinks would raise SIGBUS. */
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	err = file->elf ? read_segments(file, &layout) : -ENOEXEC;
	if (!err)
		err = find_sections(file, &layout);
	if (!err && layout.notes)
		err = read_notes(file, &layout);
	VEC_FREE(&layout.loads);
	if (err)
		usdt_close(file);
	return err;
}

void usdt_close(struct usdt_file *file)
{
	elf_end(file->elf);
	VEC_FREE(&file->sites);
	idmap_free(&file->symbols);
	*file = (struct usdt_file){ 0 };
}

static uint64_t hash_name(const char *name)
{
	return XXH3_64bits(name, strnlen(name, 1024)) | 1;
}

static void read_symbol_table(struct usdt_file *file, Elf_Scn *section, const GElf_Shdr *header)
{
	GElf_Shdr names;
	Elf_Data *data;
	GElf_Sym symbol;

	if (!gelf_getshdr(elf_getscn(file->elf, header->sh_link), &names) ||
	    names.sh_flags & SHF_COMPRESSED || header->sh_size > USDT_MAX_SYMBOL_BYTES ||
	    names.sh_size > USDT_MAX_SYMBOL_BYTES)
		return;
	data = elf_getdata(section, NULL);
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header->sh_link, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);
		struct idmap_entry *entry;

		if (!name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_OBJECT && type != STT_TLS))
			continue;
		/* A program's thread-local block ends at the thread pointer. */
		if (type == STT_TLS)
			symbol.st_value -= file->tls_bytes;
		entry = idmap_insert(&file->symbols, hash_name(name));
		if (entry)
			entry->value = entry->value && entry->value != symbol.st_value ?
					       AMBIGUOUS :
					       symbol.st_value;
	}
}

const char *usdt_find_symbol(void *context, const char *name, uint64_t *address)
{
	struct usdt_file *file = context;
	const struct idmap_entry *entry;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int tables = 0;

	while (!file->symbols_read && tables < 2 && (section = elf_nextscn(file->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
			read_symbol_table(file, section, &header);
			tables++;
		}
	}
	file->symbols_read = true;
	entry = idmap_find(&file->symbols, hash_name(name));
	if (!entry)
		return "its variable is not in the file's symbol table";
	if (entry->value == AMBIGUOUS)
		return "several variables have its name";
	*address = entry->value;
	return NULL;
}
