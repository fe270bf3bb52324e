#!/usr/bin/env bats
# `top` for scripts. tests/top_screen.bats has the screen.

load helpers
load live/helpers

PROMTOOL=$PROFTRACE_CACHE/promtool-1/promtool

report() {
	"$PROFTRACE" top --json -i 20ms "$@" | jq '.processes[0]' >top.json
}

@test "totals equal the program's own, over exited threads and two modules" {
	set_scene quiet
	report -p "$PID"
	holds top.json '[.tasks_ended, .waits_begun, .effects_begun, .ranges_begun, .frames_ended]
		== [100007, 10001, 10001, 100000, 200]'
	holds top.json '[.running_tasks, .blocked_tasks, .pending_effects, .tasks_per_second] == [0, 1, 1, 0]'
	holds top.json '[.memories[] | [.name, .live_bytes / 1048576, .capacity_bytes, .live_instances]]
		== [["System 0x1", 6, 1073741824, 2], ["Memory 0x2", 4, 0, 2]]'
	holds top.json '[.processors[] | [.name, .blocked_tasks]] == [["CPU 0x1", 1], ["GPU 0x2", 0]]'
	holds top.json '[.frames[].number] == [range(74; 201)]'
	holds top.json 'all(.frames[]; .tasks_ended == 500 and .waits_begun == 50 and .length_ns > 0)'
	holds top.json '.missed | add == 0'
}

@test "samples find the busy processors and kinds, and switch no tracing on" {
	set_scene busy
	report -p "$PID" -i 1s
	holds top.json '.processors | map({ (.name | split(" ")[0]): . }) | add
		| .Thread.sampled_utilisation == 1 and .Thread.running_tasks == 1
		and .GPU.sampled_utilisation == 0 and .GPU.tasks_per_second == 0
		and .CPU.sampled_utilisation > 0 and .CPU.sampled_utilisation < 1'
	holds top.json '.tasks_per_second > 0 and .tasks_per_second == .processors[0].tasks_per_second'
	holds top.json '.kinds[0].name == "spin" and ([.kinds[].sampled_share] | add - 1 | fabs) < 0.001'
	assert_equal "$(cat busy.out)" ready
}

@test "the real promtool accepts the metrics, with odd names and several processes" {
	local quiet
	need "$PROMTOOL"
	set_scene quiet
	quiet=$PID
	set_scene busy
	"$PROFTRACE" top --prometheus -i 50ms -p "$quiet,$PID" -p "$quiet" >metrics.prom
	"$PROMTOOL" check metrics <metrics.prom
	grep -Fx "proftrace_tasks_ended_total{pid=\"$quiet\",process=\"subject\"} 100007" metrics.prom
	grep -F 'name="a\"b\\c\\x0a\\x1b[2J\\x09\\xff 漢字"} 1' metrics.prom
	assert_equal "$(sed 's/ [^ ]*$//' metrics.prom | sort | uniq -d)" ""
}

@test "text is printed without a terminal, and names stay text" {
	set_scene quiet
	run -0 "$PROFTRACE" top -p "$PID" -i 20ms
	assert_contains "$output" "~ marks what is sampled"
	assert_contains "$output" "100,007 tasks"
	assert_contains "$output" 'a"b\c\x0a\x1b[2J'
	[[ $output != *$'\033'* ]]
	report -p "$PID"
	holds top.json '.kinds[0].name == "a\"b\\c\n\u001b[2J\t\\xff 漢字"'
}

@test "full tables are reported" {
	set_scene overflow
	report -p "$PID"
	holds top.json '[.blocked_tasks + .missed.blocked, .pending_effects + .missed.effects,
		.live_bytes + .missed.instances] == [40000, 40000, 40000]'
	holds top.json '[.running_tasks, .suspended_tasks, .missed.tasks] == [1, 199, 74]'
	run -0 "$PROFTRACE" top --once -p "$PID" -i 20ms
	assert_contains "$output" "waits found the table full"
}

@test "a stream of reports follows an exec, and ends with the process" {
	local subject
	set_scene replace
	subject=$PID
	start "$PROFTRACE" top --json -n 0 -i 20ms -p "$subject" >stream
	wait_for_line stream '"tasks_ended":250,'
	kill -USR1 "$subject"
	wait_for_line stream '"blocked_tasks":7,'
	kill "$subject"
	finish "$PID"
	tail -n 1 stream | jq '.processes[0]' >last
	holds last '.exited and .tasks_ended == 0 and (.command | endswith("hang"))'
	holds last 'any(.kinds[]; .name == "solve") and (.processors | length) == 2'
}

@test "without -p it finds a process that starts later, but no watcher" {
	local watcher
	start "$PROFTRACE" top --json -n 0 -i 100ms >stream
	watcher=$PID
	wait_for_line stream processes
	set_scene hang
	wait_for_line stream "\"pid\":$PID,"
	"$PROFTRACE" top --json -i 20ms >all
	holds all "[.processes[].pid] | index($PID) != null and index($watcher) == null"
}

@test "a plain user sees their own processes, and is told about others" {
	local own
	need_root
	become_nobody
	set_scene quiet "${NOBODY[@]}"
	own=$PID
	set_scene hang
	"${NOBODY[@]}" "$PROFTRACE" top --json -i 20ms >all
	holds all "[.processes[] | select(.pid == ($own, $PID)) | .tasks_ended] == [100007]"
	"${NOBODY[@]}" "$PROFTRACE" status -d 10ms -p "$own" | grep '1 blocked'
	run -1 "${NOBODY[@]}" "$PROFTRACE" top -p "$PID"
	assert_contains "$output" "try again with sudo"
	run -1 setpriv --bounding-set=-all --inh-caps=-all "$PROFTRACE" top -p "$own"
	assert_contains "$output" "even root needs CAP_SYS_PTRACE"
}

@test "mistakes are explained" {
	local command
	start sleep 100
	for command in top status; do
		run -1 "$PROFTRACE" "$command" -p "$PID"
		assert_contains "$output" "it keeps no counters"
		run -1 "$PROFTRACE" "$command" -p 99999999999
		assert_contains "$output" "no such process"
		run -2 "$PROFTRACE" "$command" -p x
		run -2 "$PROFTRACE" "$command" "$PID"
	done
	run -2 "$PROFTRACE" status
	run -2 "$PROFTRACE" top -p ""
	run -2 "$PROFTRACE" top -i 0
	run -2 "$PROFTRACE" top --json --prometheus
	run -2 "$PROFTRACE" top --once -n 2
}
