#include "attach/span.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/diag.h"
#include "base/text.h"

#define SYNTAX "write it as PROVIDER:BEGIN,PROVIDER:END or PROVIDER:BEGIN,PROVIDER:END,NAME"

/* Each preset is its name and its text; an empty name ends them. */
__asm__(".pushsection .rodata\n"
	"span_presets: .incbin \"" PRESETS_PATH "\"\n"
	".byte 0\n"
	".popsection");
extern const char span_presets[] __attribute__((visibility("hidden")));

static const char *const format_names[] = {
	[SPAN_DECIMAL] = "}",
	[SPAN_HEX] = ":x}",
	[SPAN_TEXT] = ":s}",
	[SPAN_FILE] = ":file}",
};

bool span_probe_is(const struct span_probe *probe, const char *provider, const char *name)
{
	const char *wanted = probe->name;

	for (; *wanted && *name; wanted++, name++) {
		if (*wanted == '-' && !strncmp(name, "__", 2))
			name++;
		else if (*wanted != *name)
			return false;
	}
	return !*wanted && !*name && !strcmp(probe->provider, provider);
}

static bool parse_probe(char *text, struct span_probe *probe)
{
	int end = 0;

	if (!text)
		return false;
	text = text_trim(text);
	return sscanf(text, "%63[^: ]:%127[^: ]%n", probe->provider, probe->name, &end) == 2 &&
	       !text[end];
}

/* Returns the length of a field such as "{1:s}", or 0. */
static size_t parse_field(const char *text, struct span_part *part)
{
	if (text[1] < '0' || text[1] >= '0' + MAX_SITE_ARGUMENTS)
		return 0;
	for (size_t format = SPAN_DECIMAL; format < ARRAY_SIZE(format_names); format++) {
		if (!strncasecmp(text + 2, format_names[format], strlen(format_names[format]))) {
			*part = (struct span_part){ .format = (uint8_t)format,
						    .argument = (uint8_t)(text[1] - '0') };
			return 2 + strlen(format_names[format]);
		}
	}
	return 0;
}

static const char *parse_template(struct span *span)
{
	for (size_t at = 0, length; span->template[at]; at += length) {
		struct span_part *part = &span->parts[span->part_count];

		if (span->part_count++ == SPAN_MAX_PARTS)
			return "its name has too many parts";
		length = strcspn(span->template + at, "{");
		*part = (struct span_part){ .start = (uint16_t)at, .length = (uint16_t)length };
		if (length)
			continue;
		length = parse_field(span->template + at, part);
		if (!length)
			return "a field of its name must be {N}, {N:x}, {N:s} or {N:file}, with N "
			       "from 0 to 5";
		span->arguments = (uint8_t)max_u64(span->arguments, part->argument + 1U);
		span->texts |= (part->format >= SPAN_TEXT) << part->argument;
	}
	return __builtin_popcount(span->texts) > SPAN_MAX_TEXTS ?
		       "its name can take only three arguments as text" :
		       NULL;
}

static bool skip_keyword(char **line, const char *keyword)
{
	size_t length = strlen(keyword);
	bool found =
		!strncasecmp(*line, keyword, length) && isblank((unsigned char)(*line)[length]);

	*line += found ? length : 0;
	return found;
}

static const char *parse_span(char *line, struct span *span)
{
	span->only_enables = skip_keyword(&line, "enable");
	if (span->only_enables) {
		bool parsed = parse_probe(line, &span->begin);

		span->end = span->begin;
		return parsed ? NULL : "write it as enable PROVIDER:PROBE";
	}
	span->flat = skip_keyword(&line, "flat");
	if (!parse_probe(strsep(&line, ","), &span->begin) ||
	    !parse_probe(strsep(&line, ","), &span->end))
		return SYNTAX;
	if (span_probe_is(&span->begin, span->end.provider, span->end.name))
		return "its begin and its end must be different probes";
	if (line && snprintf(span->template, sizeof(span->template), "%s", text_trim(line)) >=
			    (int)sizeof(span->template))
		return "its name is longer than 255 bytes";
	return parse_template(span);
}

static bool same_probe(const struct span_probe *a, const struct span_probe *b)
{
	return span_probe_is(a, b->provider, b->name) || span_probe_is(b, a->provider, a->name);
}

static const char *add_line(span_list *spans, char *line)
{
	struct span span = { 0 };
	const char *problem = parse_span(line, &span);

	for (size_t i = 0; !problem && i < spans->count; i++) {
		const struct span *other = &spans->items[i];

		if (same_probe(&span.begin, &other->begin) ||
		    same_probe(&span.begin, &other->end) || same_probe(&span.end, &other->begin) ||
		    same_probe(&span.end, &other->end))
			problem = "one of its probes is already in another span";
	}
	if (!problem && (spans->count == SPAN_MAX_COUNT || VEC_PUSH(spans, span)))
		problem = "there can be at most 255 spans";
	return problem;
}

static int add_lines(span_list *spans, const char *text, const char *source)
{
	char *copy = strdup(text);
	char *rest = copy;
	size_t before = spans->count;
	const char *problem = NULL;
	int number = 0;

	for (char *line; !problem && (line = strsep(&rest, strchr(text, '\n') ? "\n" : "\r"));
	     number++) {
		line = text_trim(line);
		if (*line && *line != '#')
			problem = add_line(spans, line);
	}
	free(copy);
	if (problem && source != text)
		return DIAG_FAIL(EINVAL, "the span on line %d of %s is wrong: %s", number, source,
				 problem);
	if (problem)
		return DIAG_FAIL(EINVAL, "the span '%s' is wrong: %s", text, problem);
	return spans->count > before ?
		       0 :
		       DIAG_FAIL(EINVAL, "there is no span in '%s'; %s", source, SYNTAX);
}

static int add_file(span_list *spans, int fd, const char *path)
{
	char *text = calloc(1, SPAN_MAX_FILE_BYTES + 2);
	size_t length = 0;
	ssize_t got = text ? 1 : -1;
	int err;

	while (got > 0 && length <= SPAN_MAX_FILE_BYTES) {
		got = read(fd, text + length, SPAN_MAX_FILE_BYTES + 1 - length);
		length += got > 0 ? (size_t)got : 0;
	}
	if (got < 0)
		err = DIAG_FAIL(errno, "cannot read %s: %s; give --span a text file", path,
				strerror(errno));
	else if (length > SPAN_MAX_FILE_BYTES || strlen(text) != length)
		err = DIAG_FAIL(
			EINVAL,
			"%s is no UTF-8 text of at most 1 MiB; if it is UTF-16, save it as UTF-8",
			path);
	else
		err = add_lines(spans, text, path);
	free(text);
	close(fd);
	return err;
}

int span_add(span_list *spans, const char *text)
{
	char names[256] = "";
	int fd;

	for (const char *name = span_presets; *name;) {
		const char *lines = name + strlen(name) + 1;

		if (!strcasecmp(name, text))
			return add_lines(spans, lines, name);
		snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
			 *names ? ", " : "", name);
		name = lines + strlen(lines) + 1;
	}
	fd = caller_open(text, O_RDONLY, 0);
	if (fd >= 0)
		return add_file(spans, fd, text);
	if (strchr(text, ':'))
		return add_lines(spans, text, text);
	return DIAG_FAIL(
		ENOENT,
		"'%s' is neither a preset (%s) nor a file that can be read (%s); for a span, %s",
		text, names, strerror(-fd), SYNTAX);
}
