/* Saves the logs of an ordeal as final.gz and, after its last flush, provisional.gz. */
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "support/ordeal.h"

static void save(const struct ordeal *ordeal, bool last)
{
	if (tape_save(&ordeal->tape, last ? "final.gz" : "provisional.gz"))
		abort();
}

int main(int argc, char **argv)
{
	struct ordeal ordeal = { .inspect = save };

	while (argc == 3 && ordeal.kind < ORDEAL_COUNT &&
	       strcmp(ordeal_names[ordeal.kind], argv[1]) != 0)
		ordeal.kind++;
	if (argc != 3 || ordeal.kind == ORDEAL_COUNT || units_parse_count(argv[2], &ordeal.seed)) {
		fputs("usage: ordeal_logs ORDEAL SEED\n", stderr);
		return 2;
	}
	ordeal_run(&ordeal);
	ordeal_free(&ordeal);
	return 0;
}
