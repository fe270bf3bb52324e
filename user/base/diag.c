#include "base/diag.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static void say(const char *level, const char *format, va_list arguments)
{
	char message[4096];
	char safe[2 * sizeof(message)];
	int saved = errno;

	vsnprintf(message, sizeof(message), format, arguments);
	fprintf(stderr, "proftrace: %s%s\n", level, text_for_terminal(safe, sizeof(safe), message));
	errno = saved;
}

#define DEFINE_LEVEL(function, level)          \
	void function(const char *format, ...) \
	{                                      \
		va_list arguments;             \
		va_start(arguments, format);   \
		say(level, format, arguments); \
		va_end(arguments);             \
	}

DEFINE_LEVEL(diag_info, "")
DEFINE_LEVEL(diag_warn, "warning: ")
DEFINE_LEVEL(diag_error, "error: ")
