#!/usr/bin/env bats
# `report` and `diff` as commands, on written logs. report_traced.bats has real runs.

load helpers
load report/helpers

setup() {
	common_setup
	"$BUILD/bench/stencil_log" 3200 run.gz
}

# renamed OLD NEW FILE: a plain copy of run.gz, with a kind's name changed.
renamed() {
	zcat run.gz | OLD=$1 NEW=$2 perl -0pe 's/\Q$ENV{OLD}\E\0/$ENV{NEW}\0/g' >"$3"
}

@test "the JSON has the promised keys, and the steps tile the run" {
	"$PROFTRACE" report --json run.gz >report.json
	jq -e '.events == null and .effects == [] and
		([.tasks[] | .name] == ["residual", "restrict", "smooth", "exchange"]) and
		all(.tasks[]; .count == 800) and .tasks[0].waiting_ns == 200 * 500' report.json
	jq -e '.critical_path | .steps as $s | .length_ns == ([$s[] | .stop_ns - .start_ns] | add) and
		all(range(1; $s | length); $s[.].start_ns == $s[. - 1].stop_ns) and
		([$s[].type] | unique) == ["queued", "task"] and .explained_share == 1' report.json
}

@test "counts and times agree with legion_prof statistics" {
	agrees_with_legion_prof run.gz 4
}

@test "the page opens with the findings, and fits a terminal" {
	run -0 "$PROFTRACE" report run.gz
	assert_equal "${lines[2]}" Findings
	[[ ${lines[3]} == *'%  A serial chain of 400 tasks'* ]]
	(($(wc -L <<<"$output") <= 100))
	[[ $output != *$'\033'* ]]
}

@test "every format version, plain or compressed, gives the same report" {
	"$PROFTRACE" report --csv --table steps run.gz | cut -d, -f1-4 >expected
	zcat run.gz >plain
	"$PROFTRACE" report --csv --table steps plain | cut -d, -f1-4 | cmp - expected
	for version in 1008 1009 1010 1011; do
		"$PROFTRACE" export --format legion --log-version "$version" -o "$version.gz" run.gz
		"$PROFTRACE" report --csv --table steps "$version.gz" | cut -d, -f1-4 | cmp - expected
	done
}

@test "each CSV table has the keys and rows of its JSON" {
	"$PROFTRACE" report --json run.gz >report.json
	for table in tasks processors findings nodes; do
		"$PROFTRACE" report --csv --table "$table" run.gz >table.csv
		assert_equal "$(head -n 1 table.csv)" "$(jq -r ".${table}[0] | keys_unsorted | join(\",\")" report.json)"
		assert_equal "$(($(wc -l <table.csv) - 1))" "$(jq ".$table | length" report.json)"
	done
	assert_equal "$("$PROFTRACE" report --csv run.gz | cut -d, -f1,2 | sed -n 2p)" residual,800
}

@test "a name stays text in JSON, CSV and the terminal" {
	local name=$'=a,"b"\033[2J'
	renamed smooth "$name" odd
	"$PROFTRACE" report --json odd | jq -e --arg name "$name" '.tasks[2].name == $name'
	assert_contains "$("$PROFTRACE" report --csv odd)" "\"'=a,\"\"b\"\"\\x1b[2J\",800,"
	run -0 "$PROFTRACE" report --what-if "$name=0.5" odd
	assert_contains "$output" '=a,"b"\x1b[2J'
	[[ $output != *$'\033'* ]]
}

@test "--what-if predicts the log of the changed run" {
	"$BUILD/bench/stencil_log" 3200 slow.gz 100
	actual=$("$PROFTRACE" report --json slow.gz | jq .run.length_ns)
	for change in smooth=2 ' Smooth = 200% ' smooth=2x; do
		"$PROFTRACE" report --json --what-if "$change" run.gz |
			jq -e ".what_if | (.predicted_ns / $actual - 1 | fabs) < 0.001 and .changes[0].name == \"smooth\""
	done
	[[ $("$PROFTRACE" report --csv --what-if smooth=2 run.gz) == predicted_ns,* ]]
	run -2 "$PROFTRACE" report --what-if smooth=2 --what-if SMOOTH=3 run.gz
	assert_contains "$output" "names 'smooth' twice"
}

@test "mistakes get a message that names them" {
	run -2 "$PROFTRACE" report --what-if smoth=0.5 run.gz
	assert_contains "$output" "named 'smoth'; the largest are 'residual', 'restrict', 'smooth'"
	for change in smooth smooth= smooth=-1 smooth=nan smooth=0,5; do
		run -2 "$PROFTRACE" report --what-if "$change" run.gz
		assert_contains "$output" KIND=FACTOR
	done
	run -2 "$PROFTRACE" report --table task run.gz
	assert_contains "$output" 'choose from run, events, findings'
	run -1 "$PROFTRACE" report run.gz run.gz
	assert_contains "$output" 'both node 0'
	head -c 20000 run.gz >cut.gz
	run -1 "$PROFTRACE" report cut.gz
	assert_contains "$output" 'proftrace repair'
	run -2 "$PROFTRACE" diff run.gz
	run -2 "$PROFTRACE" diff --fail-above ten run.gz run.gz
	run -1 "$PROFTRACE" diff run.gz 'none_*.gz'
	assert_contains "$output" 'no log matches'
}

@test "parts of one trace are refused together, and say what they hold" {
	"$PROFTRACE" export --to 1ms -o part.1.gz run.gz
	"$PROFTRACE" export --from 1ms --to 2ms -o part.2.gz run.gz
	run -1 "$PROFTRACE" report part.*.gz
	assert_contains "$output" 'part.1.gz and part.2.gz are parts of one trace'
	assert_contains "$output" 'name one part for each process'
	assert_contains "$("$PROFTRACE" report part.2.gz)" 'a longer trace, from 1.00 ms to 2.00 ms'
}

@test "slow reading shows a progress bar, on a terminal only" {
	need script
	"$BUILD/bench/stencil_log" 100000 long.gz
	cat >slowly <<-'END'
		{ head -c 1000000 long.gz; sleep 1; tail -c +1000001 long.gz; } | "$PROFTRACE" report /dev/stdin
	END
	assert_contains "$(TERM=xterm script -qec 'sh slowly' /dev/null)" 'reading    ['
	run -0 --separate-stderr sh slowly
	assert_equal "${stderr-}" ''
	assert_contains "$output" '100,000 tasks'
}

@test "diff ranks the slower kind first, and --fail-above decides the status" {
	"$BUILD/bench/stencil_log" 3200 slow.gz 30
	"$PROFTRACE" diff --json run.gz 'slo?.gz' |
		jq -e '.run.flags == 1 and (.changes[0] | .name == "smooth" and .verdict == "slower" and
			(.change - 0.3 | fabs) < 0.001)'
	run -0 "$PROFTRACE" diff run.gz slow.gz
	[[ ${lines[4]} =~ slower\ +smooth\ +\+30% ]]
	run -1 "$PROFTRACE" diff --fail-above 20% run.gz slow.gz
	assert_contains "$output" "'smooth' takes over 20% more time"
	"$PROFTRACE" diff --fail-above 40 run.gz slow.gz
	"$PROFTRACE" diff --fail-above 0 run.gz run.gz
	"$PROFTRACE" diff --fail-above 5 slow.gz run.gz
}

@test "diff shows a renamed kind as gone and new, which is no regression" {
	renamed smooth relax other
	run -0 "$PROFTRACE" diff --csv --fail-above 10 run.gz other
	assert_contains "$output" smooth,task,gone,true
	assert_contains "$output" relax,task,new,true
}
