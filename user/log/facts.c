#include "log/facts.h"

#include <string.h>

#include "base/jsonout.h"
#include "base/text.h"
#include "log/marks.h"

static const char *to_json(struct json_object *object, const struct log_facts *facts)
{
	jsonout_text(object, "proftrace", PROFTRACE_VERSION);
#define ADD_TEXT(name, bytes) jsonout_text(object, #name, facts->name);
#define ADD_NUMBER(name) jsonout_count(object, #name, facts->name);
#define ADD_FLAG(name) jsonout_flag(object, #name, facts->name);
	LOG_FACT_TEXTS(ADD_TEXT)
	LOG_FACT_NUMBERS(ADD_NUMBER)
	LOG_FACT_FLAGS(ADD_FLAG)
	return jsonout_finish(object);
}

int log_put_facts(struct log_sink *sink, const struct log_facts *facts)
{
	struct json_object *object = jsonout_begin();
	const char *text = to_json(object, facts);

	if (text)
		LOG_PUT(sink, LOG_PROVENANCE,
			.provenance = { LOG_FACTS_TAG << 16 | (facts->node & LOG_MAX_NODE), text });
	else if (!sink->error)
		sink->error = log_out_of_memory();
	json_object_put(object);
	return sink->error;
}

static void get_text(struct json_object *object, const char *key, char *out, size_t out_bytes)
{
	const char *text = json_object_get_string(json_object_object_get(object, key));

	text_to_utf8(out, out_bytes, text ? text : "");
}

bool log_get_facts(const struct log_record *record, struct log_facts *facts)
{
	struct json_object *object;
	bool found;

	if (record->type != LOG_PROVENANCE || record->provenance.id >> 16 != LOG_FACTS_TAG)
		return false;
	object = json_tokener_parse(record->provenance.text);
	found = json_object_object_get_ex(object, "proftrace", NULL);
#define GET_TEXT(name, bytes) get_text(object, #name, facts->name, bytes);
#define GET_NUMBER(name) \
	facts->name = json_object_get_uint64(json_object_object_get(object, #name));
#define GET_FLAG(name) facts->name = json_object_get_boolean(json_object_object_get(object, #name));
	if (found) {
		LOG_FACT_TEXTS(GET_TEXT)
		LOG_FACT_NUMBERS(GET_NUMBER)
		LOG_FACT_FLAGS(GET_FLAG)
	}
	json_object_put(object);
	return found;
}
