#include "log/output.h"

#include <string.h>

#include "log/series.h"

struct log_output {
	struct log_series series;
	struct log_sink *sink;
};

static bool is_recorder(const struct log_output *output)
{
	return output->series.settings.last_ns || output->series.settings.last_bytes;
}

int log_output_open(struct log_output **out, const char *path,
		    const struct log_output_settings *settings)
{
	struct log_output *output = calloc(1, sizeof(*output));
	int err;

	*out = NULL;
	if (!output || !(output->series.path = strdup(path))) {
		free(output);
		return log_out_of_memory();
	}
	output->series.settings = *settings;
	if (is_recorder(output))
		err = log_recorder_open(&output->sink, &output->series);
	else if (settings->rotate_bytes)
		err = log_rotator_open(&output->sink, &output->series);
	else
		err = log_series_next(&output->series, &output->sink);
	if (err)
		log_output_free(output);
	else
		*out = output;
	return err;
}

int log_output_save(struct log_output *output)
{
	return is_recorder(output) && output->sink ? log_recorder_save(output->sink) : 0;
}

int log_output_close(struct log_output *output)
{
	int err = log_close(output->sink);

	output->sink = NULL;
	return err;
}

void log_output_free(struct log_output *output)
{
	if (!output)
		return;
	log_output_close(output);
	for (size_t i = 0; i < output->series.paths.count; i++)
		free(output->series.paths.items[i]);
	VEC_FREE(&output->series.paths);
	free(output->series.path);
	free(output);
}

struct log_sink *log_output_sink(struct log_output *output)
{
	return output->sink;
}

const char *const *log_output_paths(const struct log_output *output, size_t *count)
{
	*count = output->series.paths.count;
	return (const char *const *)output->series.paths.items;
}
