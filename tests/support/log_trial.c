#include "support/log_trial.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "log/reader.h"
#include "model/model.h"
#include "support/simulation.h"

#define EVENTS_PER_FLUSH 700

static char folder[PATH_MAX];

int log_trial_enter(void **state)
{
	(void)state;
	snprintf(folder, sizeof(folder), "%s/proftrace-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int log_trial_leave(void **state)
{
	(void)state;
	return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void log_trial_run(const struct log_trial *trial, struct log_sink *sink)
{
	const struct model_settings settings = { .node_count = 1, .command = "simulation" };
	struct simulation simulation = { .random = trial->seed, .realm_ids = trial->seed % 3 == 0 };
	struct model_totals totals = { 0 };
	struct model *model;
	uint64_t now_ns = 0;

	simulation_run(&simulation, trial->steps);
	if (model_open(&model, sink, &settings))
		abort();
	for (size_t i = 0; i < simulation.events.count; i++) {
		struct simulated_event *next = &simulation.events.items[i];

		next->event.list = next->list;
		now_ns = next->event.time_ns;
		totals.fired = totals.written = i + 1;
		if (model_event(model, &next->event))
			break;
		if (!sink->wants_tail && totals.fired % EVENTS_PER_FLUSH)
			continue;
		if (model_flush(model, now_ns, &totals))
			break;
		if (trial->flushed)
			trial->flushed(trial->context, now_ns);
	}
	model_close(model, now_ns, &totals, NULL);
	simulation_free(&simulation);
}

void log_trial_load(struct tape *tape, const char *path, struct log_facts *facts)
{
	struct log_reader *reader;

	tape_init(tape);
	if (log_reader_open(&reader, path, 0) || log_reader_play(reader, &tape->sink, NULL))
		abort();
	log_reader_close(reader);
	for (size_t i = 0; facts && i < tape->body.count; i++)
		log_get_facts(&tape->body.items[i], facts);
}
