/* Our reader of the kernel's types, against libbpf's. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "attach/layout.h"
#include "attach/types.h"

static void every_type_of_this_kernel_is_where_libbpf_finds_it(void **state)
{
	struct btf *btf = btf__parse_raw(KERNEL_BTF_PATH);
	struct types types;

	(void)state;
	assert_non_null(btf);
	assert_int_equal(types_open(&types, KERNEL_BTF_PATH), 0);
	for (uint32_t id = 1; id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		assert_memory_equal(types_get(&types, id), type, sizeof(*type));
		assert_string_equal(types_name(&types, type->name_off),
				    btf__name_by_offset(btf, type->name_off));
	}
	assert_null(types_get(&types, btf__type_cnt(btf)));
	assert_null(types_get(&types, 0));
	types_close(&types);
	btf__free(btf);
}

static void a_file_that_is_cut_off_is_refused(void **state)
{
	struct btf *btf = btf__new_empty();
	int fd = memfd_create("btf", 0);
	struct types types;
	const void *raw;
	uint32_t bytes;
	char path[32];

	(void)state;
	btf__add_int(btf, "int", 4, 0);
	raw = btf__raw_data(btf, &bytes);
	assert_int_equal(write(fd, raw, bytes), bytes);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	for (uint32_t kept = bytes; kept; kept--) {
		assert_int_equal(ftruncate(fd, kept), 0);
		assert_int_equal(types_open(&types, path), kept == bytes ? 0 : -EBADMSG);
		types_close(&types);
	}
	close(fd);
	btf__free(btf);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_type_of_this_kernel_is_where_libbpf_finds_it),
		cmocka_unit_test(a_file_that_is_cut_off_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
