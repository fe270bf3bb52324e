/* Parsing the assembler operands that a USDT note gives as a site's arguments. */
#ifndef ATTACH_ARGUMENT_H
#define ATTACH_ARGUMENT_H

#include "bpf/shared.h"

struct argument_scope {
	uint64_t site_address;
	/* Finds a symbol's address, or its distance from the thread pointer. Returns NULL, or why
	 * it cannot. */
	const char *(*find_symbol)(void *context, const char *name, uint64_t *address);
	void *context;
};

#define ARGUMENT_MAX_BYTES 512

/* Copies the next argument, such as "-4@8(%rbp)", and returns the rest; NULL if there is none. */
const char *argument_next(const char *arguments, char argument[ARGUMENT_MAX_BYTES]);

/* Returns NULL, or why the argument cannot be read. */
const char *argument_parse(const char *text, const struct argument_scope *scope,
			   struct site_argument *argument);

#endif
