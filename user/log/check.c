#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/diag.h"
#include "base/text.h"
#include "log/checker.h"
#include "log/marks.h"

#define SHOWN_PER_RULE 10
#define MAX_FILES 65536

static void print_rule(FILE *out, unsigned int rule)
{
	if (rule == LOG_RULE_FORMAT)
		fputs("rule format: ", out);
	else if (rule >= LOG_RULE_NO_EDGE)
		fputs(rule == LOG_RULE_CYCLE ? "rule cycle: " : "rule no-edge: ", out);
	else
		fprintf(out, "rule %u: ", rule);
}

void check_fault(struct log_checker *checker, struct check_place place, unsigned int rule,
		 const char *format, ...)
{
	va_list arguments;

	if (checker->listener && place.number)
		checker->listener->fault(checker->listener, place.file, place.number, rule);
	if (++checker->faults[rule] > SHOWN_PER_RULE || !checker->out)
		return;
	if (place.number)
		fprintf(checker->out,
			"%s: record %" PRIu64 " (%s): ", checker->files.items[place.file],
			(uint64_t)place.number, log_layouts[place.type].name);
	print_rule(checker->out, rule);
	va_start(arguments, format);
	vfprintf(checker->out, format, arguments);
	va_end(arguments);
	fputc('\n', checker->out);
}

uint64_t *check_entry(struct log_checker *checker, struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry = idmap_insert(map, key);

	if (entry)
		return &entry->value;
	checker->out_of_memory |= key != 0;
	checker->nowhere = 0;
	return &checker->nowhere;
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct log_checker *checker = CONTAINER_OF(sink, struct log_checker, sink);

	if (checker->in_tail && !log_is_description(record))
		return log_tape_add(&checker->tail, record);
	if (!checker->in_tail && checker->tail.records)
		log_tape_free(&checker->tail);
	checker->here.number =
		checker->listener ? checker->listener->record : checker->here.number + UINT64_C(1);
	checker->here.type = record->type;
	check_record(checker, record);
	return checker->out_of_memory ? log_out_of_memory() : 0;
}

static int begin_tail(struct log_sink *sink)
{
	struct log_checker *checker = CONTAINER_OF(sink, struct log_checker, sink);

	log_tape_free(&checker->tail);
	checker->in_tail = true;
	return 0;
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	(void)now_ns;
	CONTAINER_OF(sink, struct log_checker, sink)->in_tail = false;
	return 0;
}

static int close_file(struct log_sink *sink)
{
	struct log_checker *checker = CONTAINER_OF(sink, struct log_checker, sink);
	struct log_tape tail = checker->tail;

	checker->tail = (struct log_tape){ 0 };
	checker->in_tail = false;
	log_tape_play(&tail, sink);
	log_tape_free(&tail);
	check_file_claims(checker);
	return sink->error;
}

struct log_sink *log_checker_sink(struct log_checker *checker, const char *name)
{
	static const struct log_sink_ops ops = { put, begin_tail, end_tail, close_file };
	char shown[1024];
	char *copy;

	if (checker->files.count == MAX_FILES) {
		diag_error("cannot check more than %d logs at once", MAX_FILES);
		return NULL;
	}
	copy = strdup(text_for_terminal(shown, sizeof(shown), name));
	if (!copy || VEC_PUSH(&checker->files, copy)) {
		free(copy);
		log_out_of_memory();
		return NULL;
	}
	checker->sink = (struct log_sink){ .ops = &ops };
	checker->here = (struct check_place){ .file = checker->files.count - 1 };
	checker->machine_node = LOG_NONE;
	checker->first_claim = checker->claims.count;
	return &checker->sink;
}

int64_t log_checker_finish(struct log_checker *checker)
{
	const struct check_place everywhere = { 0 };
	int64_t total = 0;

	if (!checker->out_of_memory) {
		check_claims(checker);
		check_times(checker);
		check_graph(checker);
	}
	if (checker->out_of_memory)
		return checker->sink.error ?: log_out_of_memory();
	if (checker->colours < 2)
		check_fault(checker, everywhere, 4,
			    "fewer than two variants, kinds and provenances are described");
	if (!checker->has_item)
		check_fault(checker, everywhere, 29, "there is no task, transfer or instance");
	for (unsigned int rule = 0; rule < LOG_RULE_COUNT; rule++) {
		total += (int64_t)checker->faults[rule];
		if (checker->out && checker->faults[rule] > SHOWN_PER_RULE) {
			print_rule(checker->out, rule);
			fprintf(checker->out, "and %" PRIu64 " more\n",
				checker->faults[rule] - SHOWN_PER_RULE);
		}
	}
	return total;
}

void log_checker_listen(struct log_checker *checker, struct log_fault_listener *listener)
{
	checker->listener = listener;
}

struct log_checker *log_checker_new(FILE *out)
{
	struct log_checker *checker = calloc(1, sizeof(*checker));

	if (checker)
		checker->out = out;
	return checker;
}

void log_checker_free(struct log_checker *checker)
{
	if (!checker)
		return;
	for (size_t i = 0; i < checker->files.count; i++)
		free(checker->files.items[i]);
	VEC_FREE(&checker->files);
	log_tape_free(&checker->tail);
	idmap_free(&checker->names);
	idmap_free(&checker->missed);
	idmap_free(&checker->operations);
	idmap_free(&checker->wait_owners);
	idmap_free(&checker->event_indices);
	idmap_free(&checker->barriers);
	idmap_free(&checker->regions);
	idmap_free(&checker->dimensions);
	idmap_free(&checker->instance_links);
	idmap_free(&checker->used_memories);
	idmap_free(&checker->busy_nodes);
	VEC_FREE(&checker->events);
	VEC_FREE(&checker->tasks);
	VEC_FREE(&checker->waits);
	VEC_FREE(&checker->calls);
	VEC_FREE(&checker->stretches);
	VEC_FREE(&checker->claims);
	VEC_FREE(&checker->edges);
	free(checker);
}
