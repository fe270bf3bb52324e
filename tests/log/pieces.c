/* pieces whole|rotate|last SEED PATH: writes a simulated run in that way, and prints its files. */
#include <stdio.h>
#include <string.h>

#include "log/output.h"
#include "support/log_trial.h"

int main(int argc, char **argv)
{
	struct log_output_settings settings = { 0 };
	struct log_output *output;
	const char *const *paths;
	size_t count;
	int err;

	if (argc != 4)
		return 2;
	/* Behind a scribe, where a piece ends would depend on how far that process had got. */
	if (!strcmp(argv[1], "whole") && log_scribe_start(&settings.scribe))
		return 1;
	settings.rotate_bytes = strcmp(argv[1], "rotate") ? 0 : 24 << 10;
	settings.last_bytes = strcmp(argv[1], "last") ? 0 : 48 << 10;
	if (log_output_open(&output, argv[3], &settings))
		return 1;
	log_trial_run(&(struct log_trial){ .seed = strtoull(argv[2], NULL, 10), .steps = 30000 },
		      log_output_sink(output));
	err = log_output_save(output) ?: log_output_close(output);
	paths = log_output_paths(output, &count);
	for (size_t i = 0; i < count; i++)
		puts(paths[i]);
	log_output_free(output);
	log_scribe_stop(settings.scribe);
	return err != 0;
}
