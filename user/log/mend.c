#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "log/mender.h"

bool mend_has(const struct mender *mender, enum mend_set set, uint64_t id)
{
	return idset_has(&mender->body.sets[set], id) || idset_has(&mender->tail.sets[set], id) ||
	       (mender->options.survey && idset_has(&mender->options.survey->ledger.sets[set], id));
}

void mend_add(struct mender *mender, enum mend_set set, uint64_t id)
{
	mender->out_of_memory |= idset_add(&mender->ledger->sets[set], id) != 0;
}

struct idmap_entry *mend_entry(struct mender *mender, struct idmap *map, uint64_t key)
{
	struct idmap_entry *entry = idmap_insert(map, key);

	mender->out_of_memory |= key && !entry;
	return entry;
}

void mend_ledger_free(struct mend_ledger *ledger)
{
	for (int set = 0; set < MEND_SET_COUNT; set++)
		idset_free(&ledger->sets[set]);
	idmap_free(&ledger->wanted_instances);
	*ledger = (struct mend_ledger){ 0 };
}

static int status(struct mender *mender)
{
	if (mender->out_of_memory)
		return mender->sink.error ?: log_out_of_memory();
	return mender->next ? mender->next->error : 0;
}

/* What the tracer or an earlier repair found missing still is. */
static void add_missing(struct log_facts *facts, const char *missing)
{
	char both[2 * sizeof(facts->missing)];

	if (strstr(facts->missing, missing))
		return;
	snprintf(both, sizeof(both), "%s%s%s", facts->missing, facts->missing[0] ? "; " : "",
		 missing);
	text_to_utf8(facts->missing, sizeof(facts->missing), both);
}

static void put_facts(struct mender *mender)
{
	const struct log_mend_options *options = &mender->options;
	struct log_facts facts = mender->facts;

	facts.node = mender->marker.node;
	facts.stop_ns = facts.stop_ns > facts.start_ns ? facts.stop_ns : mender->last_ns;
	facts.provisional &= !mender->last_tail;
	facts.piece = options->piece ?: facts.piece;
	if (options->window) {
		facts.window = true;
		facts.start_ns = max_u64(facts.start_ns, options->from_ns);
		facts.stop_ns = max_u64(facts.start_ns, min_u64(facts.stop_ns, options->to_ns));
	}
	if (options->missing) {
		/* The facts at the start of a log come before anything was counted. */
		facts.has_events &= facts.fired != 0;
		facts.repaired = true;
		add_missing(&facts, options->missing);
	}
	log_put_facts(mender->next, &facts);
}

static void drop_tail(struct mender *mender)
{
	mend_ledger_free(&mender->tail);
	mender->has_tail = false;
}

static int put(struct log_sink *sink, const struct log_record *record)
{
	struct mender *mender = CONTAINER_OF(sink, struct mender, sink);
	struct log_record copy = *record;

	if (!mender->next)
		mender->options.survey->records++;
	if (mender->has_tail)
		drop_tail(mender);
	if (record->type == LOG_PROVENANCE && mender->partial &&
	    log_get_facts(record, &mender->facts)) {
		if (mender->next && !mender->in_tail)
			put_facts(mender);
	} else {
		mend_record(mender, &copy);
	}
	return status(mender);
}

static int begin_tail(struct log_sink *sink)
{
	struct mender *mender = CONTAINER_OF(sink, struct mender, sink);

	drop_tail(mender);
	mender->in_tail = true;
	mender->ledger = &mender->tail;
	return log_begin_tail(mender->next);
}

static void conclude(struct mender *mender)
{
	mend_invent_rest(mender);
	if (mender->partial)
		put_facts(mender);
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	struct mender *mender = CONTAINER_OF(sink, struct mender, sink);

	mender->last_ns = max_u64(mender->last_ns, now_ns);
	conclude(mender);
	mender->in_tail = false;
	mender->has_tail = true;
	mender->ledger = &mender->body;
	return status(mender) ?: log_end_tail(mender->next, now_ns);
}

static void free_mender(struct mender *mender)
{
	for (struct idmap_entry *entry = idmap_next(&mender->texts, NULL); entry;
	     entry = idmap_next(&mender->texts, entry))
		free(entry->pointer);
	idmap_free(&mender->texts);
	mend_ledger_free(&mender->body);
	mend_ledger_free(&mender->tail);
	log_marker_free(&mender->marker);
	idmap_free(&mender->own_barrier_bases);
	idmap_free(&mender->barrier_ends);
	idmap_free(&mender->caller_indices);
	VEC_FREE(&mender->callers);
	free(mender);
}

static int close_mender(struct log_sink *sink)
{
	struct mender *mender = CONTAINER_OF(sink, struct mender, sink);
	int err;

	if (!mender->next) {
		mend_join_survey(mender);
	} else if (!sink->error && !mender->has_tail && !mender->in_tail) {
		/* What is invented for one file must not be invented again for the next. */
		if (mender->informed)
			mender->ledger = &mender->options.survey->ledger;
		conclude(mender);
	}
	sink->error = sink->error ?: status(mender);
	err = log_close_next(sink, mender->next) ?: sink->error;
	free_mender(mender);
	return err;
}

int log_mend_open(struct log_sink **sink, struct log_sink *next,
		  const struct log_mend_options *options)
{
	static const struct log_sink_ops ops = { put, begin_tail, end_tail, close_mender };
	struct mender *mender = calloc(1, sizeof(*mender));
	struct log_survey *survey = options->survey;

	*sink = NULL;
	if (!mender) {
		log_close(next);
		return log_out_of_memory();
	}
	mender->sink.ops = &ops;
	mender->next = mender->marker.sink = next;
	mender->options = *options;
	if (!options->window) {
		mender->options.from_ns = 0;
		mender->options.to_ns = LOG_NONE;
	}
	mender->partial = options->window || options->missing;
	mender->informed = survey && next;
	mender->ledger = &mender->body;
	mender->barrier_bases = survey ? &survey->barrier_bases : &mender->own_barrier_bases;
	mender->totals = survey ? &survey->totals : &mender->own_totals;
	mender->next_serial = LOG_FIRST_MENDED_EVENT;
	*sink = &mender->sink;
	return 0;
}

void log_mend_last_tail(struct log_sink *sink)
{
	CONTAINER_OF(sink, struct mender, sink)->last_tail = true;
}
