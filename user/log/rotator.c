/* A piece ends with a tail. The next starts with the catalog, and is a window from that time on. */
#include "base/common.h"
#include "log/catalog.h"
#include "log/marks.h"
#include "log/series.h"

struct rotator {
	struct log_sink sink;
	struct log_series *series;
	struct log_catalog catalog;
	struct log_sink *piece, *writer; /* a mender and what is behind it; NULL between pieces */
	uint64_t body_records;
	bool in_tail, ending;
};

static int open_piece(struct rotator *rotator)
{
	struct log_mend_options options = { .window = true,
					    .from_ns = rotator->sink.horizon_ns,
					    .to_ns = LOG_NONE,
					    .ours = true,
					    .keeps_late_transfers = true };
	int err = log_series_next(rotator->series, &rotator->writer);

	options.piece = rotator->series->number;
	rotator->body_records = 0;
	return err								 ?:
		       log_mend_open(&rotator->piece, rotator->writer, &options) ?:
		       log_catalog_play(&rotator->catalog, rotator->piece);
}

/* An idle process must not push the pieces in which it worked off the disk. */
static bool is_full(const struct rotator *rotator)
{
	return rotator->body_records &&
	       log_writer_bytes(rotator->writer) >= rotator->series->settings.rotate_bytes;
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct rotator *rotator = CONTAINER_OF(sink, struct rotator, sink);
	int err = rotator->piece ? 0 : open_piece(rotator);

	if (!err && record->type <= LOG_OPERATION)
		err = log_catalog_add(&rotator->catalog, record);
	else if (!err && !rotator->in_tail && ++rotator->body_records % LOG_SIZE_CHECK_RECORDS == 0)
		sink->wants_tail = is_full(rotator);
	return err ?: log_put(rotator->piece, record);
}

static int begin_tail(struct log_sink *sink)
{
	struct rotator *rotator = CONTAINER_OF(sink, struct rotator, sink);
	int err = rotator->piece ? 0 : open_piece(rotator);

	if (err)
		return err;
	rotator->in_tail = true;
	rotator->ending = sink->wants_tail || is_full(rotator);
	sink->wants_detail = rotator->ending;
	if (rotator->ending)
		log_mend_last_tail(rotator->piece);
	return log_begin_tail(rotator->piece);
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	struct rotator *rotator = CONTAINER_OF(sink, struct rotator, sink);
	int err = log_end_tail(rotator->piece, now_ns);

	rotator->in_tail = false;
	if (!rotator->ending)
		return err;
	err = log_close(rotator->piece);
	rotator->piece = NULL;
	sink->horizon_ns = now_ns;
	return err;
}

static int close_rotator(struct log_sink *sink)
{
	struct rotator *rotator = CONTAINER_OF(sink, struct rotator, sink);
	int err = log_close_next(sink, rotator->piece);

	log_catalog_free(&rotator->catalog);
	free(rotator);
	return err;
}

int log_rotator_open(struct log_sink **sink, struct log_series *series)
{
	static const struct log_sink_ops ops = { put, begin_tail, end_tail, close_rotator };
	struct rotator *rotator = calloc(1, sizeof(*rotator));

	if (!rotator)
		return log_out_of_memory();
	rotator->sink.ops = &ops;
	rotator->series = series;
	rotator->sink.error = open_piece(rotator);
	if (rotator->sink.error)
		return log_close(&rotator->sink);
	*sink = &rotator->sink;
	return 0;
}
