/* Messages on stderr. Each is one line that starts "proftrace: ", with control bytes escaped. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include "base/common.h"

PRINTF_LIKE(1) void diag_info(const char *format, ...);
PRINTF_LIKE(1) void diag_warn(const char *format, ...);
/* Say what failed, on what, and what to try. */
PRINTF_LIKE(1) void diag_error(const char *format, ...);

/* Reports an error and yields -code, for `return DIAG_FAIL(errno, "...")`. */
#define DIAG_FAIL(code, ...)                     \
	__extension__({                          \
		int diag_code = (code);          \
		diag_error(__VA_ARGS__);         \
		diag_code > 0 ? -diag_code : -1; \
	})

#endif
