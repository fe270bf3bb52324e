/* Any bytes can be read, printed and checked; and what repair makes of them keeps every rule. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "log/check.h"
#include "log/json.h"
#include "log/reader.h"
#include "log/rewrite.h"

struct scratch {
	int fd;
	char path[32];
};

static const char *refill(struct scratch *file, const uint8_t *data, size_t size)
{
	if (!file->fd) {
		file->fd = memfd_create("log", 0);
		snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", file->fd);
	}
	if (ftruncate(file->fd, 0) || pwrite(file->fd, data, size, 0) != (ssize_t)size)
		abort();
	return file->path;
}

static int64_t print_and_check(const char *path)
{
	struct log_checker *checker;
	struct log_reader *reader;
	struct log_record record;
	struct log_sink *sink;
	int64_t faults;
	int status;

	if (log_reader_open(&reader, path, 0))
		return -1;
	checker = log_checker_new(stdout);
	sink = log_checker_sink(checker, path);
	while ((status = log_reader_next(reader, &record)) > 0) {
		log_print_json(stdout, &record, log_reader_header(reader)->version);
		log_put(sink, &record);
	}
	log_close(sink);
	faults = log_checker_finish(checker);
	log_checker_free(checker);
	log_reader_close(reader);
	return status ?: faults;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct scratch in, out;
	const char *input = refill(&in, data, size), *output = refill(&out, data, 0);
	struct log_rewrite job = { &input, &output, 1, .force = true, .repair = true };

	print_and_check(input);
	if (!log_rewrite(&job) && print_and_check(output))
		abort();
	job = (struct log_rewrite){ &input,
				    &output,
				    1,
				    .force = true,
				    .version = 1008 + size % 5,
				    .window = true,
				    .from_ns = size % 300,
				    .to_ns = 600 };
	log_rewrite(&job);
	return 0;
}
