#include "log/sink.h"

#include <errno.h>

#include "base/diag.h"

int log_out_of_memory(void)
{
	return DIAG_FAIL(ENOMEM, "out of memory while handling a log");
}
