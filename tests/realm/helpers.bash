# shellcheck shell=bash
# Shared by the tests of Realm and Legate. Load it after helpers.

# shellcheck disable=SC2034
{
	ADAPTER=$BUILD/lib/libproftrace-realm.so
	STENCIL=${BUILD%/sanitize}/realm/stencil
	FEATURES=${BUILD%/sanitize}/realm/features
}

# records LOG: the log as one JSON array. Ids become strings, since jq would round them.
records() {
	"$PROFTRACE" dump "$1" | sed -E 's/([a-z0-9]":)([0-9]{16,})/\1"\2"/g' | jq -s .
}

# query FILTER [FILE]: runs jq on what `records` gave, by default in records.json.
query() {
	jq -rc 'def rows($name): map(select(.record == $name));
		def count($name): rows($name) | length;
		def names: rows("TaskKind") | map({ key: "\(.task_id)", value: .name }) | from_entries;
		def tasks: names as $names | rows("TaskInfo") | map(.name = $names["\(.task_id)"]);
		def tally: group_by(.) | map("\(.[0]) \(length)") | join(", ");
		'"$1" "${2:-records.json}"
}

task_counts() {
	query 'tasks | map(.name) | tally'
}
