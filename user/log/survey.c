/* A survey is the mending filter with nothing behind it. What it would keep is what is known. */
#include "log/mender.h"

/*
 * An event that was set up before a window is kept if it waits for something inside it. Each pass
 * follows such chains against the order of the files one step further; the rest get stand-ins.
 */
#define MAX_PASSES 4

struct log_survey *log_survey_new(void)
{
	return calloc(1, sizeof(struct log_survey));
}

void log_survey_free(struct log_survey *survey)
{
	if (!survey)
		return;
	mend_ledger_free(&survey->ledger);
	idmap_free(&survey->instance_files);
	idmap_free(&survey->barrier_bases);
	free(survey);
}

int log_survey_open(struct log_sink **sink, const struct log_mend_options *options)
{
	return log_mend_open(sink, NULL, options);
}

void mend_join_survey(struct mender *mender)
{
	struct log_survey *survey = mender->options.survey;
	const struct idmap *instances = &mender->body.wanted_instances;

	for (int set = 0; set < MEND_SET_COUNT; set++) {
		const struct idmap *words = &mender->body.sets[set].words;
		struct idset *known = &survey->ledger.sets[set];

		for (const struct idmap_entry *word = idmap_next(words, NULL); word;
		     word = idmap_next(words, word)) {
			survey->grew |= set == MEND_DEFINED &&
					(word->value & ~idset_word(known, word->key));
			mender->out_of_memory |= idset_add_word(known, word->key, word->value) != 0;
		}
	}
	for (const struct idmap_entry *entry = idmap_next(instances, NULL); entry;
	     entry = idmap_next(instances, entry))
		mend_entry(mender, &survey->ledger.wanted_instances, entry->key);
	survey->totals.last_ns = max_u64(survey->totals.last_ns, mender->last_ns);
}

bool log_survey_again(struct log_survey *survey, size_t files)
{
	const struct idmap *wanted = &survey->ledger.wanted_instances;

	if (survey->grew && survey->dropped_early_events && ++survey->passes < MAX_PASSES) {
		survey->grew = survey->dropped_early_events = false;
		survey->totals.items = survey->records = 0;
		return true;
	}
	survey->lacks_files = survey->nodes > files;
	for (const struct idmap_entry *entry = idmap_next(wanted, NULL); entry;
	     entry = idmap_next(wanted, entry))
		survey->lacks_instances |= !idmap_find(&survey->instance_files, entry->key);
	return false;
}

const struct log_survey_totals *log_survey_totals(const struct log_survey *survey)
{
	return &survey->totals;
}
