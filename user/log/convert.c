#include "log/convert.h"

#include <stdlib.h>

#include "base/common.h"
#include "log/marks.h"
#include "log/roles.h"

struct converter {
	struct log_sink sink;
	unsigned int version;
	uint64_t *dropped;
	struct log_marker marker; /* its sink is the next one */
	uint64_t marked_event;
	unsigned int event_marks;
};

static void to_external_event(struct converter *converter, struct log_record *record)
{
	const uint64_t event = log_value(record, LOG_ROLE_EVENT);
	const unsigned int marks = event == converter->marked_event ? converter->event_marks : 0;
	const char *name = record->type == LOG_MAKE_VALID ? "make_valid" : "fetch_metadata";
	struct log_external external = { event, log_actor(record), log_act_time(record),
					 log_value(record, LOG_ROLE_STOP),
					 log_value(record, LOG_ROLE_PROVENANCE) };

	if (!external.provenance)
		external.provenance =
			log_mark_name(&converter->marker, LOG_CLASS_EFFECT, name, marks);
	*record = (struct log_record){ .type = LOG_EXTERNAL_EVENT, .external = external };
}

/* For a record that the format lacks: whether another can take its place. */
static bool replace(struct converter *converter, struct log_record *record)
{
	const struct log_record old = *record;

	if (log_shape(record) == LOG_SHAPE_EFFECT && log_value(record, LOG_ROLE_EVENT)) {
		to_external_event(converter, record);
	} else if (old.type == LOG_INST_USAGE && old.inst_usage.index >= 0) {
		record->type = LOG_OLD_INST_USAGE;
		record->old_usage =
			(struct log_old_usage){ old.inst_usage.inst, old.inst_usage.op_id,
						old.inst_usage.index, old.inst_usage.field };
	} else if (old.type == LOG_OLD_INST_USAGE) {
		/* The old record says neither who used it, nor when, nor how. */
		record->type = LOG_INST_USAGE;
		record->inst_usage =
			(struct log_inst_usage){ .inst = old.old_usage.inst,
						 .fevent = old.old_usage.inst,
						 .op_id = old.old_usage.op_id,
						 .stop = LOG_NONE,
						 .field = old.old_usage.field,
						 .index = (int32_t)old.old_usage.index };
	}
	return record->type != old.type;
}

/* For a record that the format has: whether it can take these values, once adjusted. */
static bool adjust(unsigned int version, struct log_record *record)
{
	if (record->type == LOG_MACHINE)
		record->machine.version = version;
	if (version >= 1010)
		return true;
	/* An I/O processor is the other kind whose tasks may overlap. */
	if (record->type == LOG_PROC && record->proc.kind == LOG_PROC_EXTERNAL)
		record->proc.kind = LOG_PROC_IO;
	/* Field spaces had 32 bits in some records, and must agree in the others. */
	if (version < 1009 && record->type == LOG_FIELD_SPACE)
		record->field_space.fspace_id &= UINT32_MAX;
	if (version < 1009 && record->type == LOG_FIELD)
		record->field.fspace_id &= UINT32_MAX;
	return log_shape(record) != LOG_SHAPE_EVENT || log_value(record, LOG_ROLE_EVENT);
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct converter *converter = CONTAINER_OF(sink, struct converter, sink);
	const unsigned int version = converter->version;
	const unsigned int marks = log_event_marks(record);
	struct log_record copy = *record;

	if (marks) {
		converter->marked_event = record->provenance.id;
		converter->event_marks = marks;
	}
	if (LOG_IN(log_layouts[record->type].versions, version) ? adjust(version, &copy) :
								  replace(converter, &copy))
		return log_put(converter->marker.sink, &copy);
	converter->dropped[record->type]++;
	return 0;
}

static int close_converter(struct log_sink *sink)
{
	struct converter *converter = CONTAINER_OF(sink, struct converter, sink);
	int err = log_close_next(sink, converter->marker.sink);

	log_marker_free(&converter->marker);
	free(converter);
	return err;
}

int log_convert_open(struct log_sink **sink, struct log_sink *next, unsigned int version,
		     uint64_t dropped[LOG_TYPE_COUNT])
{
	static const struct log_sink_ops ops = { .put = put, .close = close_converter };
	struct converter *converter = calloc(1, sizeof(*converter));

	*sink = NULL;
	if (!converter) {
		log_close(next);
		return log_out_of_memory();
	}
	*converter = (struct converter){
		.sink.ops = &ops, .version = version, .dropped = dropped, .marker.sink = next
	};
	*sink = &converter->sink;
	return 0;
}
