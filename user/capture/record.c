#include "capture/record.h"

#include <string.h>

#include "base/common.h"
#include "base/probe.h"
#include "base/text.h"

/* Writers cut a name at the limit, which may fall inside a character. */
static void drop_partial_character(char *name)
{
	size_t start = PROFTRACE_MAX_NAME_BYTES - 1;

	while (start > PROFTRACE_MAX_NAME_BYTES - 3 && (name[start] & 0xc0) == 0x80)
		start--;
	if ((name[start] & 0xc0) == 0xc0 && !text_character_bytes(name + start))
		name[start] = '\0';
}

static const char *decode_name(char *name, size_t bytes, uint32_t flags)
{
	size_t last = min_u64(bytes - 1, PROFTRACE_MAX_NAME_BYTES);

	if (flags)
		return flags & PROFTRACE_RECORD_NULL ? "(null)" : "(unreadable)";
	name[last] = '\0';
	if (last == PROFTRACE_MAX_NAME_BYTES && strlen(name) == last)
		drop_partial_character(name);
	return name;
}

bool record_decode(uint64_t *record, struct event *event)
{
	const struct probe *probe = &probe_table[PROFTRACE_RECORD_TYPE(record[0])];
	uint32_t words = PROFTRACE_RECORD_WORDS(record[0]);
	uint32_t fixed = 2U + probe->numbers;

	if (!probe->name || probe->cls != PROFTRACE_RECORD_CLASS(record[0]) ||
	    words < fixed + (probe->tail != PROFTRACE_TAIL_NONE))
		return false;
	event->type = probe->type;
	event->flags = 0;
	event->text = NULL;
	event->list = NULL;
	event->list_length = 0;
	for (uint32_t i = 0; i < PROFTRACE_MAX_ARGUMENTS; i++)
		event->args[i] = i < probe->numbers ? record[2 + i] : 0;
	if (probe->tail == PROFTRACE_TAIL_NAME) {
		event->text = decode_name((char *)(record + fixed), (size_t)(words - fixed) * 8,
					  PROFTRACE_RECORD_FLAGS(record[0]));
	} else if (probe->tail == PROFTRACE_TAIL_LIST) {
		event->list = record + fixed + 1;
		event->list_length = words - fixed - 1;
	}
	return true;
}
