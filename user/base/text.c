#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

size_t text_character_bytes(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;
	uint32_t code;

	if (bytes[0] < 0x80)
		return bytes[0] != 0;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

bool text_is_utf8(const char *text)
{
	size_t length;

	while ((length = text_character_bytes(text)))
		text += length;
	return !*text;
}

/* C0, DEL, and the C1 controls, which some terminals also obey. */
static bool is_control(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

static char *escape(char *out, size_t out_bytes, const char *text, bool controls)
{
	size_t used = 0;

	while (*text) {
		size_t length = text_character_bytes(text);
		bool plain = length && !(controls && is_control(text));
		size_t needed = plain ? length : 4;

		if (used + needed >= out_bytes)
			break;
		if (plain)
			memcpy(out + used, text, length);
		else
			snprintf(out + used, 5, "\\x%02x", (unsigned char)*text);
		used += needed;
		text += plain ? length : 1;
	}
	out[used] = '\0';
	return out;
}

char *text_to_utf8(char *out, size_t out_bytes, const char *text)
{
	return escape(out, out_bytes, text, false);
}

char *text_for_terminal(char *out, size_t out_bytes, const char *text)
{
	return escape(out, out_bytes, text, true);
}

/* Text is UTF-8 whatever the user's locale says. If this is missing, that locale is used. */
static locale_t utf8_locale;

static void load_utf8_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static size_t character_columns(const char *text, size_t bytes)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	locale_t previous;
	wchar_t wide;
	int width;

	pthread_once(&once, load_utf8_locale);
	previous = uselocale(utf8_locale);
	width = mbrtowc(&wide, text, bytes, &(mbstate_t){ 0 }) == bytes ? wcwidth(wide) : -1;
	uselocale(previous);
	return width < 0 ? 1 : (size_t)width;
}

size_t text_fit(const char *text, size_t bytes, size_t most, size_t *columns)
{
	size_t at = 0;

	for (*columns = 0; at < bytes;) {
		size_t length = text_character_bytes(text + at) ?: 1;
		size_t width = length > 1 ? character_columns(text + at, length) : 1;

		if (*columns + width > most)
			break;
		*columns += width;
		at += length;
	}
	return at;
}

size_t text_columns(const char *text, size_t bytes)
{
	size_t columns;

	text_fit(text, bytes, SIZE_MAX, &columns);
	return columns;
}

size_t text_stem_length(const char *path, const char *extension)
{
	size_t length = strlen(path);
	size_t cut = strlen(extension);

	return length > cut && !strcasecmp(path + length - cut, extension) ? length - cut : length;
}

bool text_fill_pattern(char *out, size_t out_bytes, const char *pattern, size_t number)
{
	size_t length = 0;

	out[0] = '\0';
	for (const char *at = pattern; *at && length < out_bytes; at++)
		length += *at == '%' ? snprintf(out + length, out_bytes - length, "%zu", number) :
				       snprintf(out + length, out_bytes - length, "%c", *at);
	return length < out_bytes;
}

char *text_trim(char *text)
{
	size_t length;

	if (!strncmp(text, "\xef\xbb\xbf", 3))
		text += 3;
	while (isspace((unsigned char)*text))
		text++;
	length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}
