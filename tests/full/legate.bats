#!/usr/bin/env bats
# A cuPyNumeric script, traced through the Realm adapter while Legion writes its own profile.
# shellcheck disable=SC2016,SC2034 # jq has variables too, and bats reads the time limit

load ../helpers
load ../realm/helpers

BATS_TEST_TIMEOUT=600
PYTHON=$ROOT/tools/realm/legate-python.sh
SCRIPT=$ROOT/tools/realm/examples/jacobi.py

setup_file() {
	need_root
	need "$PROFTRACE_CACHE/legate-26.6.1/.complete" "$ADAPTER"
	cd "$BATS_FILE_TMPDIR" || return
	LEGATE_OPTIONS=--profile "$PROFTRACE" --strict --adapter realm -o ours.gz -- \
		"$PYTHON" "$SCRIPT" >traced.txt
	records ours.gz >ours.json
	records legate_0.prof >legion.json
}

setup() {
	common_setup
	ln -s "$BATS_FILE_TMPDIR"/{ours.gz,ours.json,legate_0.prof,legion.json,traced.txt} .
}

# Each task and meta task of Legion's profile, by finish event, with the name that we would give it.
LEGION_TASKS='(rows("TaskKind") | sort_by(.overwrite) | names) as $tasks
	| (rows("MetaDesc") | map({ key: "\(.lg_id)", value: "Legion: \(.name)" }) | from_entries) as $meta
	| (rows("TaskInfo") | map(.name = $tasks["\(.task_id)"]))
	+ (rows("MetaInfo") | map(.name = $meta["\(.lg_id)"]))'
OUR_TASKS='tasks | map(select(.name | startswith("Legion::Internal::") | not))'

@test "the script computes the same when traced" {
	run -0 "$PYTHON" "$SCRIPT"
	assert_contains "$output" "$(grep '^heat 105568\.' traced.txt || echo 'the right heat')"
}

@test "we see the same tasks as Legion, with the same names, on the same processors" {
	local identity='| map("\(.fevent) \(.proc_id) \(.name)") | sort[]'
	query "$LEGION_TASKS $identity" legion.json >legion.txt
	query "$OUR_TASKS $identity" ours.json >ours.txt
	diff legion.txt ours.txt
	# Four operations in each of 20 steps, on two CPUs.
	assert_equal "$(grep -c ' cupynumeric::BinaryOpTask$' ours.txt)" 160
}

@test "task times agree with Legion's" {
	local length='| sort_by(.fevent)[] | .stop - .start'
	# Realm's clock readings enclose ours. The clocks' rates may differ by a little.
	paste <(query "$LEGION_TASKS $length" legion.json) <(query "$OUR_TASKS $length" ours.json) |
		awk '{ print $1 - $2 + $1 / 200 }' | sort -g >gaps
	(($(wc -l <gaps) > 1000))
	awk 'NR == 1 { exit !($1 > -1000) }' gaps || fail "we overstate a task by $(head -n 1 gaps) ns"
	awk '{ gap[NR] = $1 } END { exit !(gap[int(NR / 2)] < 10000) }' gaps
}

@test "copies and fills agree with Legion's, and our partitions are among its own" {
	local transfers='rows("CopyInfo", "FillInfo")[] | "\(.record) \(.fevent) \(.size)"' partitions
	diff <(query "$transfers" legion.json | sort) <(query "$transfers" ours.json | sort)
	assert_contains "$(query "$transfers" ours.json)" CopyInfo
	partitions=$(query 'count("PartitionInfo")' ours.json)
	((partitions > 0 && partitions <= $(query 'count("PartitionInfo")' legion.json)))
}

@test "legion_prof opens our log, and report follows the critical path through the script's tasks" {
	judge_partial ours.gz
	"$PROFTRACE" --strict --adapter realm -o plain.gz -- "$PYTHON" "$SCRIPT"
	judge plain.gz
	"$PROFTRACE" report --json plain.gz >report.json
	jq -e '.critical_path.explained_share > 0.9' report.json
	jq -e 'any(.critical_path.steps[]; .name | startswith("cupynumeric::"))' report.json
}

@test "Legion's own log opens in legion_prof once it is converted" {
	assert_equal "$(head -n 1 legate_0.prof)" 'FileType: BinaryLegionProf v: 1011'
	run ! "$LEGION_PROF" statistics legate_0.prof
	"$PROFTRACE" export --format legion --log-version 1012 -o converted.gz legate_0.prof
	judge_partial converted.gz
	assert_equal "$(records converted.gz | query 'count("TaskInfo", "MetaInfo")' -)" \
		"$(query 'count("TaskInfo", "MetaInfo")' legion.json)"
}

@test "report agrees with legion_prof statistics on Legion's own log" {
	"$PROFTRACE" export --format legion --log-version 1012 -o converted.gz legate_0.prof
	"$LEGION_PROF" statistics converted.gz | awk '
		$1 == "Task" && $2 ~ /::/ { name = $2 }
		name && $1 == "Invocations:" { count = $2 }
		name && $1 == "Total" { print name, count, $3; name = "" }' | sort >theirs
	"$PROFTRACE" report --json legate_0.prof |
		jq -r '.tasks[] | "\(.name) \(.count) \((.running_ns + .waiting_ns) / 1000)"' | sort >ours
	assert_equal "$(cut -d' ' -f1,2 ours)" "$(cut -d' ' -f1,2 theirs)"
	assert_contains "$(cat ours)" 'cupynumeric::BinaryOpTask 160 '
	# It prints long times with four digits.
	paste ours theirs | awk '($3 - $6) ^ 2 > ($6 / 1000) ^ 2 { print; wrong = 1 } END { exit wrong }'
}

@test "repair mends Legion's own log wherever it is cut off" {
	local size percent
	size=$(stat -Lc %s legate_0.prof)
	for percent in 35 60 85 99; do
		head -c $((size * percent / 100)) legate_0.prof >cut.prof
		run -0 "$PROFTRACE" repair --force -o mended.gz cut.prof
		judge_partial mended.gz
		assert_equal "$(records mended.gz | query 'count("MetaInfo")' -)" \
			"$(records cut.prof | query 'count("MetaInfo")' -)"
	done
}
