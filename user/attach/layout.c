#include "attach/layout.h"

#include <bpf/btf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"

#define NOT_FOUND UINT32_MAX

#define DESCRIBE(structure, member, needed) \
	{ #structure, #member, needed, offsetof(struct kernel_layout, structure##_##member) },
static const struct field {
	const char *structure, *member;
	bool needed;
	size_t place;
} fields[] = { KERNEL_FIELDS(DESCRIBE) };

/* Mapping it, which Linux 6.16 allows, is much quicker than reading it a page at a time. */
static struct btf *load_btf(void)
{
	int fd = open(KERNEL_BTF_PATH, O_RDONLY | O_CLOEXEC);
	void *mapped = MAP_FAILED;
	struct stat status;
	struct btf *btf;

	if (fd >= 0 && !fstat(fd, &status))
		mapped = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (fd >= 0)
		close(fd);
	if (mapped == MAP_FAILED)
		return btf__parse_raw(KERNEL_BTF_PATH);
	btf = btf__new(mapped, (uint32_t)status.st_size);
	munmap(mapped, (size_t)status.st_size);
	return btf;
}

/* In bytes. It looks into members that have no name. */
static uint32_t find_member(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (uint32_t i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		uint32_t within =
			strcmp(btf__name_by_offset(btf, member->name_off), name) ? NOT_FOUND : 0;

		if (!member->name_off)
			within = find_member(btf,
					     btf__type_by_id(btf, (uint32_t)btf__resolve_type(
									  btf, member->type)),
					     name);
		if (within != NOT_FOUND)
			return btf_member_bit_offset(type, i) / 8 + within;
	}
	return NOT_FOUND;
}

static uint32_t *place_of(struct kernel_layout *layout, const struct field *field)
{
	return (uint32_t *)((char *)layout + field->place);
}

/* Returns how many fields it has found in this structure. */
static size_t search(struct kernel_layout *layout, const struct btf *btf,
		     const struct btf_type *type)
{
	const char *name = btf__name_by_offset(btf, type->name_off);
	size_t found = 0;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		if (name[0] != field->structure[0] || *place_of(layout, field) != NOT_FOUND ||
		    strcmp(name, field->structure) != 0)
			continue;
		*place_of(layout, field) = find_member(btf, type, field->member);
		found += *place_of(layout, field) != NOT_FOUND;
		if (place_of(layout, field) == &layout->upid_nr)
			layout->upid_bytes = type->size;
	}
	return found;
}

int layout_read(struct kernel_layout *layout)
{
	struct btf *btf = load_btf();
	size_t found = 0;

	if (!btf)
		return DIAG_FAIL(errno,
				 "cannot read the kernel's BTF in " KERNEL_BTF_PATH
				 ": %s; use a newer libbpf",
				 strerror(errno));
	memset(layout, 0xff, sizeof(*layout));
	for (uint32_t id = 1; found < ARRAY_SIZE(fields) && id < btf__type_cnt(btf); id++)
		if (btf_is_struct(btf__type_by_id(btf, id)))
			found += search(layout, btf, btf__type_by_id(btf, id));
	btf__free(btf);
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
		if (field->needed && *place_of(layout, field) == NOT_FOUND)
			return DIAG_FAIL(
				ENOENT,
				"this kernel's struct %s has no member %s; use a newer proftrace",
				field->structure, field->member);
	return 0;
}
