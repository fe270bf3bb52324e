/* Reads the symbol table itself, since libelf would be loaded into every program that we enter. */
#include "symbol.h"

#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace adapter
{
namespace
{

class MappedFile
{
	void *start = MAP_FAILED;
	size_t size = 0;

      public:
	explicit MappedFile(const char *path)
	{
		int fd = open(path, O_RDONLY | O_CLOEXEC);
		struct stat status;

		if (fd < 0)
			return;
		if (!fstat(fd, &status))
			start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
		if (start != MAP_FAILED)
			size = status.st_size;
		close(fd);
	}
	MappedFile(const MappedFile &) = delete;
	~MappedFile()
	{
		if (size)
			munmap(start, size);
	}

	/* Null unless the file holds `count` items there. */
	template <typename Item>
	const Item *array(uint64_t offset, uint64_t count) const
	{
		if (!size || offset > size || offset % alignof(Item) ||
		    count > (size - offset) / sizeof(Item))
			return nullptr;
		return reinterpret_cast<const Item *>(static_cast<const char *>(start) + offset);
	}
};

std::string find_in_table(const MappedFile &file, const Elf64_Shdr &table, const Elf64_Shdr &names,
			  uint64_t address)
{
	uint64_t count = table.sh_size / sizeof(Elf64_Sym);
	const auto *symbols = file.array<Elf64_Sym>(table.sh_offset, count);
	const auto *text = file.array<char>(names.sh_offset, names.sh_size);

	for (uint64_t i = 0; symbols && text && i < count; i++) {
		uint64_t name = symbols[i].st_name;

		if (symbols[i].st_value == address && name < names.sh_size &&
		    ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
			return { text + name, strnlen(text + name, names.sh_size - name) };
	}
	return "";
}

std::string find_in_file(const char *path, uint64_t address)
{
	MappedFile file(path);
	const auto *header = file.array<Elf64_Ehdr>(0, 1);

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG))
		return "";
	const auto *sections = file.array<Elf64_Shdr>(header->e_shoff, header->e_shnum);

	for (unsigned i = 0; sections && i < header->e_shnum; i++)
		if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum)
			return find_in_table(file, sections[i], sections[sections[i].sh_link],
					     address);
	return "";
}

void erase_all(std::string &text, const char *part)
{
	for (size_t at; (at = text.find(part)) != std::string::npos;)
		text.erase(at, strlen(part));
}

/* Leaves out what all task functions have in common. */
std::string readable(const std::string &symbol)
{
	/* Link-time optimisation adds suffixes, and "f" alone would demangle to "float". */
	std::string name = symbol.substr(0, symbol.find('.'));
	char *demangled =
		name.rfind("_Z", 0) ? nullptr : abi::__cxa_demangle(name.c_str(), 0, 0, nullptr);

	if (!demangled)
		return name;
	name = demangled;
	free(demangled);
	erase_all(name, "(anonymous namespace)::");
	erase_all(name,
		  "(void const*, unsigned long, void const*, unsigned long, Realm::Processor)");
	erase_all(name, "::_FUN");
	if (!name.rfind("void ", 0))
		name.erase(0, strlen("void "));
	return name;
}

} // namespace

std::string function_name(const void *function)
{
	link_map *module;
	Dl_info found;
	char place[256];

	if (!dladdr1(function, &found, reinterpret_cast<void **>(&module), RTLD_DL_LINKMAP)) {
		snprintf(place, sizeof(place), "%p", function);
		return place;
	}
	if (found.dli_saddr == function)
		return readable(found.dli_sname);

	bool in_executable = !*module->l_name;
	uint64_t address = reinterpret_cast<uintptr_t>(function) - module->l_addr;
	std::string symbol =
		find_in_file(in_executable ? "/proc/thread-self/exe" : module->l_name, address);

	if (!symbol.empty())
		return readable(symbol);
	snprintf(place, sizeof(place), "%s+0x%" PRIx64,
		 in_executable ? program_invocation_short_name : basename(found.dli_fname),
		 address);
	return place;
}

} // namespace adapter
