#include "attach/missed.h"

#include "base/common.h"

void missed_file(struct missed *missed, const void *file, uint64_t late_ns)
{
	struct missed_file fresh = { file, late_ns, true };

	for (size_t i = 0; i < missed->files.count; i++) {
		struct missed_file *known = &missed->files.items[i];

		if (known->file == file) {
			fresh.late_ns = max_u64(known->late_ns, late_ns);
			*known = fresh;
			return;
		}
	}
	if (late_ns && VEC_PUSH(&missed->files, fresh))
		missed_for_certain(missed, late_ns);
}

void missed_for_certain(struct missed *missed, uint64_t late_ns)
{
	missed->certain_ns = max_u64(missed->certain_ns, late_ns);
}

void missed_next_program(struct missed *missed)
{
	for (size_t i = 0; i < missed->files.count; i++)
		missed->files.items[i].excusable = false;
}

void missed_excuse(struct missed *missed)
{
	for (size_t i = 0; i < missed->files.count; i++)
		if (missed->files.items[i].excusable)
			missed->files.items[i].late_ns = 0;
}

uint64_t missed_ns(const struct missed *missed)
{
	uint64_t longest_ns = missed->certain_ns;

	for (size_t i = 0; i < missed->files.count; i++)
		longest_ns = max_u64(longest_ns, missed->files.items[i].late_ns);
	return longest_ns;
}

void missed_free(struct missed *missed)
{
	VEC_FREE(&missed->files);
}
