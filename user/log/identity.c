#include "log/identity.h"

#include <errno.h>
#include <sys/stat.h>

#include "log/facts.h"
#include "log/reader.h"

static void learn(struct log_identity *identity, const struct log_record *record)
{
	struct log_facts facts;

	if (record->type == LOG_MACHINE) {
		identity->has_node = true;
		identity->node = record->machine.node_id;
	} else if (record->type == LOG_ZERO_TIME) {
		identity->zero_time_ns = record->zero_time.zero_time;
	} else if (log_get_facts(record, &facts)) {
		identity->is_piece = facts.piece;
	}
}

int log_identify(struct log_identity *identity, const char *path)
{
	struct log_reader *reader;
	struct log_record record;
	struct stat file;
	int status;

	*identity = (struct log_identity){ 0 };
	if (!stat(path, &file) && !S_ISREG(file.st_mode))
		return 0;
	status = log_reader_open(&reader, path, LOG_READ_QUIETLY);
	if (status)
		return status;
	/* Every writer puts these among the descriptions that start a log. */
	while ((status = log_reader_next(reader, &record)) > 0 &&
	       !(identity->has_node && record.type > LOG_OPERATION))
		learn(identity, &record);
	log_reader_close(reader);
	return status < 0 && status != -EBADMSG ? status : 0;
}

bool log_find_twins(const struct log_identity *logs, size_t count, size_t *first, size_t *second)
{
	for (*second = 1; *second < count; ++*second)
		for (*first = 0; logs[*second].has_node && *first < *second; ++*first)
			if (logs[*first].has_node && logs[*first].node == logs[*second].node)
				return true;
	return false;
}

bool log_are_lone_pieces(const struct log_identity *logs, size_t count)
{
	size_t first, second;

	for (size_t i = 0; i < count; i++)
		if (!logs[i].is_piece)
			return false;
	return log_find_twins(logs, count, &first, &second);
}
