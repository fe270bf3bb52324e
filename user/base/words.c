#include "base/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/text.h"

#define NAME_BYTES 42

struct words words_name(const char *name)
{
	struct words out;
	char safe[1100];
	size_t length = strlen(text_for_terminal(safe, sizeof(safe), name));
	size_t head = NAME_BYTES / 2 - 1;
	size_t tail = length - (NAME_BYTES / 2 - 2);

	if (length <= NAME_BYTES) {
		memcpy(out.text, safe, length + 1);
		return out;
	}
	while ((safe[head] & 0xc0) == 0x80)
		head--;
	while ((safe[tail] & 0xc0) == 0x80)
		tail++;
	snprintf(out.text, sizeof(out.text), "%.*s...%.*s", (int)head, safe, NAME_BYTES,
		 safe + tail);
	return out;
}

struct words words_count(uint64_t count)
{
	struct words out;
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *end = out.text;

	for (int i = 0; i <= length; i++) {
		if (i && i < length && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	return out;
}

struct words words_of(uint64_t count, const char *one, const char *many)
{
	struct words out;

	snprintf(out.text, sizeof(out.text), "%.30s %s", words_count(count).text,
		 count == 1 ? one : many);
	return out;
}

struct words words_share(uint64_t part, uint64_t whole)
{
	struct words out;
	double percent = 100 * ratio(part, whole);

	if (part && percent < 1)
		return (struct words){ "<1%" };
	snprintf(out.text, sizeof(out.text), "%.0f%%", part < whole && percent > 99 ? 99 : percent);
	return out;
}

struct words words_change(uint64_t before, uint64_t after)
{
	struct words out;

	if (!before)
		return after ? (struct words){ "new" } : (struct words){ "+0%" };
	snprintf(out.text, sizeof(out.text), "%+.0f%%",
		 round(100 * (ratio(after, before) - 1)) + 0.0);
	return out;
}
