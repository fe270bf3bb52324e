#include "base/jsonout.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Set by any failed allocation, so that a document with a hole in it is never used. */
static _Thread_local bool out_of_memory;

void jsonout_print_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	while (text && *text) {
		const unsigned char byte = *text;
		size_t length = text_character_bytes(text);

		if (!length)
			fprintf(out, "\\\\x%02x", byte);
		else if (byte == '"' || byte == '\\')
			fprintf(out, "\\%c", byte);
		else if (byte < 0x20 || byte == 0x7f)
			fprintf(out, "\\u%04x", byte);
		else if (byte == 0xc2 && (unsigned char)text[1] < 0xa0)
			fprintf(out, "\\u%04x", (unsigned char)text[1]);
		else
			fwrite_unlocked(text, 1, length, out);
		text += length ?: 1;
	}
	putc_unlocked('"', out);
}

json_object *jsonout_begin(void)
{
	out_of_memory = false;
	return json_object_new_object();
}

const char *jsonout_finish(json_object *root)
{
	if (!root || out_of_memory)
		return NULL;
	return json_object_to_json_string_ext(root, JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* To json-c, a NULL value is null. */
static json_object *attach(json_object *to, const char *key, json_object *value)
{
	if (to &&
	    !(key ? json_object_object_add(to, key, value) : json_object_array_add(to, value)))
		return value;
	json_object_put(value);
	out_of_memory = true;
	return NULL;
}

static json_object *add(json_object *to, const char *key, json_object *value)
{
	out_of_memory |= !value;
	return attach(to, key, value);
}

json_object *jsonout_object(json_object *to, const char *key)
{
	return add(to, key, json_object_new_object());
}

json_object *jsonout_array(json_object *to, const char *key)
{
	return add(to, key, json_object_new_array());
}

static json_object *new_string(const char *text)
{
	size_t room = 4 * strlen(text) + 1;
	char *valid = malloc(room);
	json_object *string =
		valid ? json_object_new_string(text_to_utf8(valid, room, text)) : NULL;

	free(valid);
	return string;
}

void jsonout_text(json_object *to, const char *key, const char *text)
{
	if (text)
		add(to, key, new_string(text));
	else
		attach(to, key, NULL);
}

void jsonout_count(json_object *to, const char *key, uint64_t count)
{
	add(to, key, json_object_new_uint64(count));
}

void jsonout_signed(json_object *to, const char *key, int64_t value)
{
	add(to, key, json_object_new_int64(value));
}

void jsonout_real(json_object *to, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", value);
	add(to, key, json_object_new_double_s(value, text));
}

void jsonout_flag(json_object *to, const char *key, bool flag)
{
	add(to, key, json_object_new_boolean(flag));
}
