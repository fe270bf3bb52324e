/*
 * Tests of the model as two texts. A script has one event a line: `TIME TID PROBE NUMBERS... TEXT`,
 * with `found` or `late` before the probe for those flags. `TIME flush` and `TIME close` end it.
 * The log is shown one record a line, with events as e1, e2... in order of appearance.
 */
#ifndef SUPPORT_SCRIPT_H
#define SUPPORT_SCRIPT_H

#include "model/model.h"
#include "support/tape.h"

/* Runs the script into a new tape. `settings` may be NULL. */
struct model_repairs script_run(struct tape *tape, const struct model_settings *settings,
				const char *script);
/* The caller frees it. It leaves out descriptions, and what every log starts with. */
char *script_show(const struct tape *tape);
/* Fails the cmocka test unless the log is valid and is shown as `expected`. */
struct model_repairs script_expect_with(const struct model_settings *settings, const char *script,
					const char *expected);
struct model_repairs script_expect(const char *script, const char *expected);

#endif
