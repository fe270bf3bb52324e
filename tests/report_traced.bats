#!/usr/bin/env bats
# `report` and `diff` on traces of real runs whose plan is known.

load helpers
load report/helpers

setup() {
	common_setup
	need_root
}

# traced LOG SOLVE_US
traced() {
	"$PROFTRACE" --force -o "$1" -- "$BUILD/tests/report/planned" "$2"
}

# traced_on_plan LOG SOLVE_US: false if the machine stretched the sleeps, and so really changed the run.
traced_on_plan() {
	traced "$@" && "$PROFTRACE" report --json "$1" | jq -e --argjson solve "$2" '
		{load: 4000, solve: $solve} as $us | all(.tasks[]; .p50_ns < 1080 * $us[.name]) and
		.run.length_ns < 1200 * 40 * ($us | add)'
}

@test "a trace ends with its findings, and its report has the plan's counts and path" {
	run -0 traced run.gz 8000
	assert_contains "$output" 'A serial chain of 80 tasks'
	assert_contains "$output" 'proftrace report run.gz'
	"$PROFTRACE" report --json run.gz >report.json
	jq -e '.events | .fired > 0 and .fired == .written and .lost == 0' report.json
	jq -e '[.tasks[] | {(.name): .count}] | add == {load: 80, solve: 40}' report.json
	jq -e '.critical_path | .explained_share == 1 and
		[.steps[] | select(.type == "task" and .item_type == "task").name] ==
			[range(40) | "load", "solve"]' report.json
}

@test "the findings of a rotated trace say that they are of its last piece" {
	run -0 "$PROFTRACE" --rotate 100M -- "$BUILD/examples/pipeline" 5
	assert_contains "$output" 'in the last part of the trace:'
}

@test "tasks with waits and ranges have the counts and times of legion_prof statistics" {
	"$PROFTRACE" -q -o run.gz -- "$BUILD/examples/pipeline" 5
	agrees_with_legion_prof run.gz 3
}

@test "--what-if predicts a real run" {
	traced slow.gz 24000
	traced fast.gz 12000
	"$PROFTRACE" report --json fast.gz >fast.json
	# About 0.5. A sleep may end late, so the factor is the one that the two runs really had.
	factor=$("$PROFTRACE" report --json slow.gz |
		jq -s 'map(.tasks[] | select(.name == "solve").running_ns) | .[1] / .[0]' - fast.json)
	"$PROFTRACE" report --json --what-if "solve=$factor" slow.gz >slow.json
	jq -sc '{before: .[0].run.length_ns, predicted: .[0].what_if.predicted_ns, real: .[1].run.length_ns}' slow.json fast.json
	# The rest of the path is delayed differently in each run, so that difference is taken out.
	jq -se 'def rest: .run.length_ns - (.tasks[] | select(.name == "solve").critical_ns);
		(.[0].what_if.predicted_ns - (.[0] | rest) + (.[1] | rest)) / .[1].run.length_ns |
		. > 0.95 and . < 1.05' slow.json fast.json
}

@test "diff finds a kind made 30 % slower, and nothing in an unchanged run" {
	wait_until traced_on_plan first.gz 10000
	wait_until traced_on_plan second.gz 10000
	wait_until traced_on_plan slower.gz 13000
	"$PROFTRACE" diff first.gz second.gz
	"$PROFTRACE" diff --json --fail-above 10 first.gz second.gz | jq -e '.run.flags == 0'
	run -1 "$PROFTRACE" diff --fail-above 10 first.gz slower.gz
	[[ ${lines[4]} =~ slower\ +solve ]]
}
