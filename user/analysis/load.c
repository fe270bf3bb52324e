/* Reads the logs of one run, in one pass each. */
#include <inttypes.h>
#include <string.h>

#include "analysis/loader.h"
#include "base/arith.h"
#include "base/diag.h"
#include "base/huge.h"
#include "base/progress.h"
#include "base/units.h"
#include "log/reader.h"

#define RECORDS_PER_TICK 16384

#define ADD_NOTE(loader, ...) \
	LOAD_ADD(loader, &(loader)->profile->notes, load_text(loader, __VA_ARGS__))

static void take_facts(struct loader *loader)
{
	const struct log_facts *facts = &loader->facts;
	struct profile_node *node = load_node(loader);

	node->has_counts = facts->has_events;
	node->fired = facts->fired;
	node->written = facts->written;
	node->lost = facts->lost;
	node->is_part = facts->window;
	node->command = load_text(loader, "%s", facts->command);
	node->measured = load_text(loader, "%s", facts->measured);
	if (facts->missing[0])
		ADD_NOTE(loader, "%s: %s", node->path, facts->missing);
	if (facts->provisional)
		ADD_NOTE(loader, "%s: the tracer had not finished, so the end may be missing",
			 node->path);
	if (facts->end_unknown)
		ADD_NOTE(loader, "%s: the process died before its last events could be read",
			 node->path);
	if (facts->window)
		ADD_NOTE(
			loader,
			"%s is a part of a longer trace, from %s to %s; the counts of events fired "
			"and lost are not for this part alone",
			node->path, units_duration(facts->start_ns).text,
			units_duration(facts->stop_ns).text);
	if (facts->start_missed_ns)
		ADD_NOTE(loader, "%s: the process ran for %s before it was traced", node->path,
			 units_duration(facts->start_missed_ns).text);
	if (facts->evicted)
		ADD_NOTE(loader, "%s: %" PRIu64 " open items were closed early to save memory",
			 node->path, facts->evicted);
	if (facts->descriptions_lost)
		ADD_NOTE(loader, "%s: %" PRIu64 " names or descriptions were lost", node->path,
			 facts->descriptions_lost);
}

/* A window marks what it clips at either edge alike, so only the time tells which it was. */
static void find_live_instances(struct loader *loader)
{
	struct profile *profile = loader->profile;

	for (size_t i = profile->instances.count;
	     i-- && profile->instances.items[i].node == profile->nodes.count - 1;) {
		struct profile_instance *instance = &profile->instances.items[i];

		if ((instance->flags & PROFILE_CLIPPED_STOP) &&
		    instance->destroy >= loader->facts.stop_ns)
			instance->flags |= PROFILE_STILL_LIVE;
	}
}

static void mark_extent(struct loader *loader)
{
	const struct profile *profile = loader->profile;

	LOAD_ADD(loader, &loader->extents,
		 (struct load_extent){ profile->items.count, profile->events.count,
				       profile->waits.count, profile->calls.count,
				       profile->stalls.count });
}

static void begin_node(struct loader *loader, const char *path, const struct log_header *header)
{
	struct profile_node node = { .path = load_text(loader, "%s", path),
				     .host = "",
				     .command = "",
				     .measured = "",
				     .writer = load_text(loader, "%s", header->writer),
				     .format = header->version,
				     .first_item = loader->profile->items.count };

	node.id = loader->profile->nodes.count;
	LOAD_ADD(loader, &loader->profile->nodes, node);
	mark_extent(loader);
	loader->ours = header->ours;
	loader->has_facts = loader->has_machine = false;
	loader->marked_event = 0;
	loader->event_marks = 0;
}

/* Returns the reader's errors, which it has reported; the loader's stay in loader->error. */
static int read_log(struct loader *loader, const char *path, struct progress *progress,
		    size_t path_count)
{
	struct log_reader *reader;
	struct log_record record;
	size_t earlier = loader->profile->nodes.count;
	int result = log_reader_open(&reader, path, 0);

	if (result)
		return result;
	begin_node(loader, path, log_reader_header(reader));
	for (size_t count = 0; !loader->error && (result = log_reader_next(reader, &record)) > 0;
	     count++) {
		uint64_t done;
		uint64_t total;

		load_record(loader, &record);
		if (count % RECORDS_PER_TICK)
			continue;
		huge_prefer(loader->profile->items.items);
		huge_prefer(loader->profile->events.items);
		huge_prefer(loader->profile->waits.items);
		log_reader_progress(reader, &done, &total);
		progress_show(progress, "reading",
			      ((double)earlier + ratio(done, total)) / (double)path_count);
	}
	log_reader_close(reader);
	if (loader->has_facts && !loader->error) {
		take_facts(loader);
		find_live_instances(loader);
	}
	return result < 0 ? result : 0;
}

static void explain_repeated_node(const struct profile_node *a, const struct profile_node *b)
{
	if (a->is_part && b->is_part && a->zero_time_ns == b->zero_time_ns)
		diag_error(
			"%s and %s are parts of one trace, which cannot be joined, since each cut "
			"drops dependencies; name one part for each process, or trace without "
			"--rotate or --last to explain the whole run",
			a->path, b->path);
	else
		diag_error("%s and %s are both node %" PRIu32 ", so they are not parts of one run; "
			   "name one of them, or compare them with `proftrace diff`",
			   a->path, b->path, b->id);
}

/* Two logs of one node use the same ids for different things. Pieces do too, for barriers. */
static int refuse_repeated_node(const struct profile *profile, struct idmap *seen, bool quiet)
{
	const struct profile_node *node = &profile->nodes.items[profile->nodes.count - 1];
	struct idmap_entry *entry = idmap_insert(seen, (uint64_t)node->id + 1);

	if (!entry)
		return DIAG_FAIL(ENOMEM, "out of memory");
	if (!entry->value) {
		entry->value = profile->nodes.count;
		return 0;
	}
	if (!quiet)
		explain_repeated_node(&profile->nodes.items[entry->value - 1], node);
	return -EINVAL;
}

static void note_gaps(struct loader *loader)
{
	const struct profile *profile = loader->profile;
	uint64_t declared = 0;

	for (size_t i = 0; i < profile->nodes.count; i++)
		declared = max_u64(declared, profile->nodes.items[i].node_count);
	if (declared > profile->nodes.count)
		ADD_NOTE(loader, "only %zu of the job's %" PRIu64 " logs were read",
			 profile->nodes.count, declared);
	if (profile->mended_records)
		ADD_NOTE(loader,
			 "%" PRIu64 " impossible times or records with no owner were mended or "
			 "dropped; `proftrace check` says which",
			 profile->mended_records);
	if (profile->cyclic_edges)
		ADD_NOTE(loader, "%" PRIu64 " dependencies that form a cycle were ignored",
			 profile->cyclic_edges);
	if (profile->backward_edges)
		ADD_NOTE(loader,
			 "%" PRIu64 " effects come before their causes on other nodes, and no "
			 "constant correction of the clocks mends that",
			 profile->backward_edges);
}

static void free_ids(struct loader *loader)
{
	idtable_free(&loader->ids);
	idtable_free(&loader->operations);
	idmap_free(&loader->meta_tasks);
	VEC_FREE(&loader->inputs);
	VEC_FREE(&loader->arrivals);
	VEC_FREE(&loader->barriers);
	VEC_FREE(&loader->sites);
}

static void free_loader(struct loader *loader)
{
	free_ids(loader);
	for (size_t i = 0; i < NAMES_COUNT; i++)
		idmap_free(&loader->names[i]);
	for (size_t i = 0; i < PROFILE_TYPE_COUNT; i++)
		idmap_free(&loader->kinds[i]);
	idmap_free(&loader->processors);
	idmap_free(&loader->devices);
	idmap_free(&loader->channels);
	idmap_free(&loader->memories);
	idmap_free(&loader->backtraces);
	VEC_FREE(&loader->kind_ids);
	VEC_FREE(&loader->extents);
	VEC_FREE(&loader->spawns);
}

int profile_load(struct profile *profile, const char *const *paths, size_t path_count,
		 const struct profile_options *options)
{
	static void (*const stages[])(struct loader *) = {
		mark_extent, load_link,	  free_ids,  load_finish_names,
		load_align,  load_settle, note_gaps,
	};
	struct loader loader = { .profile = profile, .keep_ids = options->keep_ids };
	struct idmap seen_nodes = { 0 };
	struct progress progress;
	int err = path_count ? 0 : DIAG_FAIL(EINVAL, "no log to read");

	*profile = (struct profile){ .last_item = PROFILE_NONE };
	progress_start(&progress, options->progress);
	for (size_t i = 0; i < path_count && !err && !loader.error; i++) {
		err = read_log(&loader, paths[i], &progress, path_count);
		if (!err && !loader.error)
			err = refuse_repeated_node(profile, &seen_nodes, options->quiet);
	}
	for (size_t i = 0; i < ARRAY_SIZE(stages) && !err && !loader.error; i++) {
		progress_show(&progress, "linking", ratio(i, ARRAY_SIZE(stages)));
		stages[i](&loader);
	}
	progress_stop(&progress);
	if (loader.error)
		err = DIAG_FAIL(
			-loader.error,
			"%s; cut a window from the logs with `proftrace export --from --to`",
			loader.error == -ENOMEM ? "out of memory" :
						  "the logs hold over 2^30 items or 2^24 names");
	idmap_free(&seen_nodes);
	free_loader(&loader);
	if (err)
		profile_free(profile);
	return err;
}
