#include "export/page.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/common.h"
#include "export/page_data.h"

/* Defines `name` as a file's text. mk/export.mk rebuilds this object when such a file changes. */
#define EMBED(name, file)                                                                  \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"user/export/page/" file "\"\n" \
		".byte 0\n.popsection");                                                   \
	extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT */

EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(page_format, "format.js");
EMBED(page_series, "series.js");
EMBED(page_load, "load.js");
EMBED(page_queries, "queries.js");
EMBED(page_layout, "layout.js");
EMBED(page_lanes, "lanes.js");
EMBED(page_surface, "surface.js");
EMBED(page_paint, "paint.js");
EMBED(page_panel, "panel.js");
EMBED(page_input, "input.js");
EMBED(page_main, "main.js");

/* Each after those that it imports. */
static const char *const modules[] = { page_format, page_series, page_load,    page_queries,
				       page_layout, page_lanes,	 page_surface, page_paint,
				       page_panel,  page_input,	 page_main };

/* Inline modules cannot import each other, so they are joined into one, without those words. */
static void write_module(const char *text, FILE *out)
{
	static const char import[] = "import ";
	static const char export[] = "export ";

	while (*text) {
		bool imports = !strncmp(text, import, strlen(import));
		const char *end = strchrnul(text, imports ? ';' : '\n');

		if (!strncmp(text, export, strlen(export)))
			text += strlen(export);
		if (!imports)
			fprintf(out, "%.*s\n", (int)(end - text), text);
		text = *end ? end + 1 : end;
	}
}

static void write_base64(const uint8_t *bytes, size_t count, FILE *out)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t i = 0; i < count; i += 3) {
		size_t taken = min_u64(count - i, 3);
		uint32_t bits = 0;

		for (size_t j = 0; j < 3; j++)
			bits = bits << 8 | (j < taken ? bytes[i + j] : 0);
		for (size_t j = 0; j < 4; j++)
			putc_unlocked(j <= taken ? digits[bits >> (18 - 6 * j) & 63] : '=', out);
	}
}

/* Copies the template up to a placeholder, and returns what follows that. */
static const char *write_until(const char *template, const char *placeholder, FILE *out)
{
	const char *found = strstr(template, placeholder);

	fwrite(template, 1, found - template, out);
	return found + strlen(placeholder);
}

/* All text from the logs is inside `packed`, so none of it can be taken for markup. */
static void write_html(const uint8_t *packed, size_t packed_bytes, FILE *out)
{
	const char *rest = write_until(page_html, "/*STYLE*/", out);

	fputs(page_css, out);
	rest = write_until(rest, "/*DATA*/", out);
	write_base64(packed, packed_bytes, out);
	rest = write_until(rest, "/*SCRIPT*/", out);
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		write_module(modules[i], out);
	fputs(rest, out);
}

int page_write(const struct timeline *timeline, FILE *out)
{
	page_bytes data = { 0 };
	int err = page_data_encode(timeline, &data);
	uLongf packed_bytes = compressBound(data.count);
	uint8_t *packed = err ? NULL : malloc(packed_bytes);

	if (packed && compress2(packed, &packed_bytes, data.items, data.count, 2) == Z_OK)
		write_html(packed, packed_bytes, out);
	else
		err = -ENOMEM;
	free(packed);
	VEC_FREE(&data);
	return err;
}
