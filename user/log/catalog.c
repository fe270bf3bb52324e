#include "log/catalog.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "log/marks.h"

static uint64_t content_hash(const struct log_record *record)
{
	uint64_t hash = record->type;

	LOG_EACH_FIELD (field, member, record) {
		struct log_bytes bytes = { (const uint8_t *)member, sizeof(uint64_t) };

		if (field->wire == LOG_WIRE_STRING) {
			const char *text = *(const char *const *)member ?: "";

			bytes = (struct log_bytes){ (const uint8_t *)text, strlen(text) };
		} else if (field->bytes == sizeof(bytes)) {
			memcpy(&bytes, member, sizeof(bytes));
		}
		hash = XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
	}
	return hash ?: 1;
}

int log_first_sight(struct idmap *seen, const struct log_record *record)
{
	struct idmap_entry *entry = idmap_insert(seen, content_hash(record));

	return entry ? !entry->value++ : log_out_of_memory();
}

int log_catalog_add(struct log_catalog *catalog, const struct log_record *record)
{
	int is_new;

	if (!log_is_description(record)) {
		catalog->has_facts |= log_get_facts(record, &catalog->facts);
		return 0;
	}
	if (record->type == LOG_PROVENANCE && log_provenance_class(record->provenance.id)) {
		if (catalog->names.records == LOG_MARKER_MEMORY) {
			log_tape_free(&catalog->old_names);
			catalog->old_names = catalog->names;
			catalog->names = (struct log_tape){ 0 };
		}
		return log_tape_add(&catalog->names, record);
	}
	is_new = log_first_sight(&catalog->contents, record);
	return is_new > 0 ? log_tape_add(&catalog->lasting, record) : is_new;
}

int log_catalog_play(const struct log_catalog *catalog, struct log_sink *sink)
{
	struct log_facts facts = catalog->facts;

	log_tape_play(&catalog->lasting, sink);
	log_tape_play(&catalog->old_names, sink);
	log_tape_play(&catalog->names, sink);
	/* These count only if the piece is cut off, and then the totals would be stale. */
	facts.has_events = false;
	facts.stop_ns = facts.start_ns;
	return catalog->has_facts ? log_put_facts(sink, &facts) : sink->error;
}

void log_catalog_free(struct log_catalog *catalog)
{
	log_tape_free(&catalog->lasting);
	log_tape_free(&catalog->old_names);
	log_tape_free(&catalog->names);
	idmap_free(&catalog->contents);
}
