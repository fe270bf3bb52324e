#include "attach/types.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"

/* What follows a type of each kind: once, and for each of its members. */
static const struct {
	uint8_t once, each;
} trailers[BTF_KIND_ENUM64 + 1] = {
	[BTF_KIND_INT] = { sizeof(uint32_t), 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
};

/* Linux 6.16 lets it be mapped. Before, it comes a page at a time. */
static int load(struct types *types, int fd)
{
	struct stat status;
	bool copies;
	void *data;

	if (fstat(fd, &status))
		return -errno;
	types->bytes = (size_t)status.st_size;
	data = mmap(NULL, types->bytes, PROT_READ, MAP_PRIVATE, fd, 0);
	copies = data == MAP_FAILED;
	if (copies)
		data = mmap(NULL, types->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	if (data == MAP_FAILED)
		return -errno;
	types->data = data;
	for (size_t done = 0; copies && done < types->bytes;) {
		ssize_t got = read(fd, types->data + done, types->bytes - done);

		if (got <= 0)
			return got ? -errno : -EBADMSG;
		done += (size_t)got;
	}
	return 0;
}

static int find_sections(struct types *types)
{
	const struct btf_header *header = (const struct btf_header *)types->data;

	if (types->bytes < sizeof(*header) || header->magic != BTF_MAGIC || !header->str_len ||
	    (header->hdr_len | header->type_off) % sizeof(uint32_t) ||
	    (uint64_t)header->hdr_len + header->type_off + header->type_len > types->bytes ||
	    (uint64_t)header->hdr_len + header->str_off + header->str_len > types->bytes)
		return -EBADMSG;
	types->next = types->data + header->hdr_len + header->type_off;
	types->end = types->next + header->type_len;
	types->names = types->data + header->hdr_len + header->str_off;
	types->name_bytes = header->str_len;
	return types->names[types->name_bytes - 1] ? -EBADMSG : 0;
}

int types_open(struct types *types, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err = fd < 0 ? -errno : 0;

	*types = (struct types){ 0 };
	if (fd < 0)
		return err;
	err = load(types, fd);
	close(fd);
	return err ? err : find_sections(types);
}

void types_close(struct types *types)
{
	if (types->data)
		munmap(types->data, types->bytes);
	VEC_FREE(&types->index);
}

static bool index_next(struct types *types)
{
	const struct btf_type *type = (const struct btf_type *)types->next;
	size_t left = (size_t)(types->end - types->next);
	size_t bytes = sizeof(*type);

	if (left < bytes || btf_kind(type) >= ARRAY_SIZE(trailers))
		return false;
	bytes += trailers[btf_kind(type)].once +
		 (size_t)trailers[btf_kind(type)].each * btf_vlen(type);
	if (left < bytes || VEC_PUSH(&types->index, type))
		return false;
	types->next += bytes;
	return true;
}

const struct btf_type *types_get(struct types *types, uint32_t id)
{
	while (types->index.count < id)
		if (!index_next(types))
			return NULL;
	return id ? types->index.items[id - 1] : NULL;
}

const char *types_name(const struct types *types, uint32_t offset)
{
	return offset < types->name_bytes ? types->names + offset : "";
}
