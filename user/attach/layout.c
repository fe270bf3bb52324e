#include "attach/layout.h"

#include <errno.h>
#include <string.h>

#include "attach/types.h"
#include "base/diag.h"

#define NOT_FOUND UINT32_MAX

#define DESCRIBE(structure, member, needed) \
	{ #structure, #member, needed, offsetof(struct kernel_layout, structure##_##member) },
static const struct field {
	const char *structure, *member;
	bool needed;
	size_t place;
} fields[] = { KERNEL_FIELDS(DESCRIBE) };

/* In bytes. It looks into members that have no name. */
static uint32_t find_member(struct types *types, const struct btf_type *type, const char *name)
{
	while (type && (btf_is_mod(type) || btf_is_typedef(type)))
		type = types_get(types, type->type);
	for (uint32_t i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		uint32_t within = strcmp(types_name(types, member->name_off), name) ? NOT_FOUND : 0;

		if (!member->name_off)
			within = find_member(types, types_get(types, member->type), name);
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
static size_t search(struct kernel_layout *layout, struct types *types, const struct btf_type *type)
{
	const char *name = types_name(types, type->name_off);
	size_t found = 0;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		if (name[0] != field->structure[0] || *place_of(layout, field) != NOT_FOUND ||
		    strcmp(name, field->structure) != 0)
			continue;
		*place_of(layout, field) = find_member(types, type, field->member);
		found += *place_of(layout, field) != NOT_FOUND;
		if (place_of(layout, field) == &layout->upid_nr)
			layout->upid_bytes = type->size;
	}
	return found;
}

int layout_read(struct kernel_layout *layout)
{
	struct types types;
	const struct btf_type *type;
	int err = types_open(&types, KERNEL_BTF_PATH);
	size_t found = 0;

	memset(layout, 0xff, sizeof(*layout));
	for (uint32_t id = 1; !err && found < ARRAY_SIZE(fields) && (type = types_get(&types, id));
	     id++)
		if (btf_is_struct(type))
			found += search(layout, &types, type);
	types_close(&types);
	if (err)
		return DIAG_FAIL(-err,
				 "cannot read the kernel's BTF in " KERNEL_BTF_PATH
				 ": %s; run `proftrace doctor`",
				 strerror(-err));
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
		if (field->needed && *place_of(layout, field) == NOT_FOUND)
			return DIAG_FAIL(
				ENOENT,
				"this kernel's struct %s has no member %s; use a newer proftrace",
				field->structure, field->member);
	return 0;
}
