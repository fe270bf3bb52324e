#include "base/jsonout.h"
#include "cli/command.h"
#include "log/json.h"
#include "log/reader.h"

static int dump(const char *path)
{
	const struct log_header *header;
	struct log_reader *reader;
	struct log_record record;
	int status = log_reader_open(&reader, path, 0);

	if (status)
		return status;
	header = log_reader_header(reader);
	fputs("{\"record\":\"Header\",\"file\":", stdout);
	jsonout_print_string(stdout, path);
	printf(",\"version\":%u,\"writer\":", header->version);
	jsonout_print_string(stdout, header->writer);
	puts("}");
	while (!ferror_unlocked(stdout) && (status = log_reader_next(reader, &record)) > 0) {
		log_print_json(stdout, &record, header->version);
		putchar_unlocked('\n');
	}
	log_reader_close(reader);
	return status;
}

static int run(const void *settings, int argc, char **argv)
{
	int status = CLI_OK;

	(void)settings;
	if (!argc)
		return cli_usage_error("name a log to print, such as prof_0.gz");
	for (int i = 0; i < argc; i++)
		if (dump(argv[i]) < 0)
			status = CLI_FAILURE;
	return status;
}

static const struct cli_command command = {
	.name = "dump",
	.arguments = "LOG...",
	.summary = "Print a log's records as JSON, one on each line.",
	.examples = "  proftrace dump prof_0.gz | grep TaskKind\n",
	.rank = 80,
	.run = run,
};
CLI_COMMAND(command);
