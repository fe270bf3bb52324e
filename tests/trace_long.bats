#!/usr/bin/env bats
# Long runs: the flight recorder, rotation, windows, and flat memory.

load helpers
load tracing/helpers

@test "--last saves on each SIGUSR1, with names, and drops what is old" {
	start_paused "$STAGED" task_kind 1 long pause ready task_begin 1 1 0 tasks 100 old paced 2500 1 steady \
		work saved 1 steady task_end 1
	start_tracer -p "$PID" --last 1s
	release ready
	reached saved
	[[ ! -e prof_0.gz ]]
	kill -USR1 "$TRACER"
	wait_until test -s prof_0.gz
	kill -USR1 "$TRACER"
	wait_until test -s prof_0.0002.gz
	release saved
	finish "$TRACER"
	assert_equal "$(echo prof_*)" "prof_0.0002.gz prof_0.gz"
	assert_equal "$(report '[.tasks[].name] | sort | join(" ")')" "long steady"
	assert_contains "$(marked_tasks)" "long ["
	judge_partial prof_0.gz
	judge_partial prof_0.0002.gz
}

@test "--last saves when the target dies of a signal, and not when it ends well" {
	traces 0 --last 10s -- "$STAGED" tasks 10 a
	assert_said 'ended well'
	[[ ! -e prof_0.gz ]]
	ulimit -c 0
	traces 139 --last 200K -- "$STAGED" tasks 10 old paced 100 1000 a task_kind 1 crashing tasks 7 last task_begin 1 1 0 raise 11
	assert_exact 200035
	assert_equal "$(report '[.tasks[].name] | sort | join(" ")') $(fact exit_signal)" "a crashing last 11"
	assert_contains "$(kinds)" last=7
	(($(stat -c %s prof_0.gz) < 2 * 200 * 1024))
	judge_partial prof_0.gz
}

@test "--slow-task saves while the slow task is still running" {
	start_tracer --last 10s --slow-task 200ms -- "$STAGED" tasks 10 quick task_kind 1 stuck task_begin 1 1 0 \
		pause ready task_end 1
	wait_until has_kinds "quick=10 stuck=1"
	assert_said "task 'stuck' has lasted"
	release ready
	finish "$TRACER"
	assert_equal "$(marked_tasks)" "stuck [clipped]"
	judge_partial prof_0.gz
}

@test "--rotate gives pieces that open alone, with names, and that together hold every task" {
	traces 0 --rotate 64K -- "$STAGED" task_kind 1 long task_begin 1 1 0 thread paced 100 200 a end wait task_end 1
	assert_exact 40002
	pieces=(prof_0.*.gz)
	((${#pieces[@]} >= 3))
	for piece in "${pieces[@]}"; do
		"$PROFTRACE" check "$piece"
		# If a piece fills just as the run ends, the last one has no task.
		[[ $piece == "${pieces[-1]}" && -z $(kinds "$piece") ]] ||
			assert_contains "$(kinds "$piece")" long=1
		(($(stat -c %s "$piece") < 2 * 64 * 1024))
		report '.tasks[] | select(.name == "a") | .count - .clipped, .clipped / 2' "$piece" >>counts
	done
	# A task on an edge is in both pieces.
	assert_equal "$(jq -s add counts)" 20000
	judge_partial "${pieces[1]}"
	judge_partial "${pieces[-1]}"
}

@test "--keep leaves only the newest pieces" {
	traces 0 --rotate 64K --keep 2 -- "$STAGED" tasks 1 first paced 100 400 a tasks 1 last
	assert_exact
	pieces=(prof_*)
	assert_equal "${#pieces[@]}" 2
	[[ ${pieces[0]} > prof_0.0002.gz ]]
	assert_contains "$(kinds "${pieces[0]}") $(kinds "${pieces[1]}")" last=1
	judge_partial "${pieces[0]}"
}

@test "a window of a traced log clips the tasks on its edges" {
	traces 0 -- "$STAGED" tasks 1 before task_kind 1 long task_begin 1 1 0 sleep 20 tasks 3 inside sleep 20 \
		task_end 1 tasks 1 after
	read -r from to < <(records TaskInfo 'select(.stop - .start >= 40000000) | "\(.start + 1000) \(.stop - 1000)"')
	"$PROFTRACE" export --from "${from}ns" --to "${to}ns" -o window.gz prof_0.gz
	assert_equal "$(kinds window.gz)" "inside=3 long=1"
	assert_contains "$(marked_tasks window.gz)" "long ["
	judge_partial window.gz
}

# bats test_tags=plain
@test "ever-new ids and short-lived threads leave the memory of both sides flat" {
	memory_stays_flat "$STAGED" 1000 1000
}
