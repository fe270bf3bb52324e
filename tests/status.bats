#!/usr/bin/env bats
# `status` on programs that hung before anybody looked.
# shellcheck disable=SC2016 # The variables in single quotes are those of jq.

load helpers
load live/helpers

explain() {
	"$PROFTRACE" status --json -d 10ms -p "$1" >status.json
}

shows() {
	explain "$PID" && jq -e "$1" status.json >/dev/null
}

says() {
	"$PROFTRACE" status -p "$PID" | grep "$1"
}

@test "it names each task, its producer and the cycle" {
	set_scene hang
	explain "$PID"
	holds status.json '[.running[] | [.id, .name, .state, .processor]] ==
		[["0x32", "exchange", "running", "GPU 0x2"], ["0x31", "solve", "suspended", "GPU 0x2"]]'
	holds status.json '[.blocked[] | [.id, .event, .producer.name, .producer.state]] == [
		["0x11", "0x12", "exchange", "blocked"], ["0x12", "0x13", "solve", "blocked"],
		["0x13", "0x11", "solve", "blocked"], ["0x14", "0x12", "exchange", "blocked"],
		["0x15", "0x31", "solve", "suspended"], ["0x16", "0x99", null, null],
		["0x17", "0x40", "fetch_metadata of 0x7", "pending"]]'
	holds status.json '.cycles == [["0x11", "0x12", "0x13"]] and .tasks_ended_while_watched == 0'
	holds status.json '[.waiting[].producer.id, .effects[].started_by] == ["0x32", "0x17"]'

	run -0 "$PROFTRACE" status -d 10ms -p "$PID"
	assert_contains "$output" $'a cycle of waits:\n  solve (0x11) waits for exchange (0x12)\n'
	assert_contains "$output" "An unknown producer is"
	assert_contains "$output" "Task probes read no clock"
	[[ $output != *$'\033'* ]]
}

@test "times reach back to before the watch, and no further than the truth" {
	local start_ns ready_ns asked_ns
	need /proc/self/sched
	start_ns=$(date +%s%N)
	set_scene hang
	ready_ns=$(date +%s%N)
	wait_until shows '.running[0] | .at_least_ns > 3e8 and .thread_state == "asleep"'
	asked_ns=$(date +%s%N)
	explain "$PID"
	holds status.json --argjson least $((asked_ns - ready_ns)) --argjson age $(($(date +%s%N) - start_ns)) '
		all(.running[]; .at_least_ns <= $age and .at_least_ns <= .at_most_ns)
		and all(.blocked[], .waiting[], .effects[]; .for_ns > $least and .for_ns < $age + 2e7)'
}

@test "a task whose id is used again is not said to have run all along" {
	set_scene busy
	wait_until shows '.tasks_ended_while_watched > 0 and any(.running[]; .name == "solve")'
	holds status.json '.cycles == [] and .watched_ns as $watched | all(.running[];
		if .name == "spin" then .at_least_ns >= $watched else .at_least_ns == 0 end)'
	wait_until says "It is moving"
}

@test "it works after the main thread has exited" {
	set_scene leaderless
	wait_until grep -q '^State:.Z' "/proc/$PID/status"
	explain "$PID"
	holds status.json '(.cycles | length) == 1 and .running[0].thread_state != null'
}

@test "threads in another PID namespace get our numbers" {
	local inner
	need_root
	set_scene hang unshare --pid --fork --kill-child
	inner=$(pgrep -P "$PID")
	explain "$inner"
	[[ -d /proc/$inner/task/$(jq '.running[0].tid' status.json) ]]
}

@test "a long chain of waits is no cycle, and overflow is admitted" {
	set_scene overflow
	explain "$PID"
	holds status.json '.cycles == [] and (.blocked | length) + .missed.blocked == 40000'
	"$PROFTRACE" status -d 10ms -p "$PID" >text
	grep -q '^Incomplete: .* blocked tasks may be missing' text
}

@test "it explains an unchanged Realm program" {
	local program=${BUILD%/sanitize}/realm/hang
	need "$program"
	start env LD_PRELOAD="$BUILD/lib/libproftrace-realm.so" "$program"
	wait_until shows '.blocked_tasks == 3 and .waiting_threads == 1 and (.cycles | length) == 1'
	holds status.json '[.blocked[] | [.name, .producer.name]] | sort ==
		[["forgotten", null], ["ping", "pong"], ["pong", "ping"]]'
	holds status.json '.waiting[0].producer.name == "ping"'
}
