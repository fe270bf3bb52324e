#!/usr/bin/env bats
# What happens to the target and to the log when the tracer is stopped, killed or starved.
# shellcheck disable=SC2016

load helpers
load tracing/helpers

@test "attach and detach cycles under load leave the target as it was" {
	survives_cycles 10 "$STAGED"
	rm ./*.go ./*.reached
	survives_cycles 5 "$GUARDED"
}

@test "processes do not wait for ever for a stopped tracer, which then says that it missed them" {
	start_tracer -- sh -c 'echo >begin.reached; until [ -e begin.go ]; do sleep 0.01; done
		"$1" tasks 5 gone & "$1" tasks 10 missed pause ready tasks 1 seen; exit 6' sh "$STAGED" >out
	reached begin
	freeze "$TRACER"
	release begin
	reached ready
	wait_for_line out '^fired 10$'
	kill -CONT "$TRACER"
	wait_until has_attached_to "$STAGED"
	release ready
	finish "$TRACER" 6
	assert_equal "$(kinds) $(fact 'start_missed_ns > 0')" "seen=1 true"
	assert_said "warning: process [0-9]+ gave up waiting for the tracer"
}

@test "a target that is stopped can be attached to and detached from" {
	start_paused "$STAGED" task_kind 1 running task_begin 1 1 0 work ready 200 a semaphores
	freeze "$PID"
	traces 0 -p "$PID" -d 100ms
	assert_contains "$(kinds)" running=1
	kill -CONT "$PID"
	release ready
	finish "$PID"
	assert_equal "$(head -n 1 out)" "semaphores 0"
}

nobody_writes() {
	[[ -z $(find /proc/[0-9]*/fd -lname "$PWD/$1" 2>/dev/null) ]]
}

# bats test_tags=core
@test "after SIGKILL of the tracer the log opens as it is, and the target goes on as if untraced" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ./*.go ./*.reached prof_0.gz
		start_paused "$subject" pause ready task_kind 1 open task_begin 1 1 0 tasks 500 ended \
			pause killed tasks 5000 untraced semaphores exit 9
		start_tracer --force -p "$PID"
		release ready
		wait_until has_kinds "ended=500 open=1"
		kill -KILL "$TRACER"
		finish "$TRACER" 137
		release killed
		finish "$PID" 9
		assert_equal "$(<out)" $'semaphores 0\nfired 11001'
		wait_until nobody_writes prof_0.gz
		assert_equal "$(kinds) $(fact provisional)" "ended=500 open=1 true"
		judge prof_0.gz
	done
}

has_begun_log() {
	[[ $(fact written 2>/dev/null) -gt 0 ]]
}

@test "a launched command outlives a killed tracer, and its later processes do not wait" {
	start_tracer -- sh -c '"$1" work ready 100 a; "$1" tasks 1 b semaphores' sh "$STAGED" >out
	reached ready
	wait_until has_begun_log
	kill -KILL "$TRACER"
	finish "$TRACER" 137
	release ready
	wait_for_line out '^semaphores 0$'
	wait_until nobody_writes prof_0.gz
	judge prof_0.gz
}

@test "a leaf function's red zone is untouched, also under a seccomp filter" {
	[[ $(uname -m) == x86_64 ]] || skip "only x86-64 has a red zone"
	traces 0 --quiet -- "$PROGRAMS/operands" red_zone 2000
	assert_exact 6000
	traces 0 --quiet --force --binary "$PROGRAMS/operands" -- "$DIRECT" filter uprobe exec "$PROGRAMS/operands" red_zone 2000
	assert_exact 6000
	traces 0 --quiet --force -- "$STAGED" filter uprobe tasks 20000 a
	assert_exact 40000
}

@test "a full disk ends the trace with an error, the command runs on, and repair gives a log" {
	mkdir disk
	wrapped 125 unshare --mount --propagation private sh -c 'mount -t tmpfs -o size=256k none disk
		"$@"; status=$?; cp disk/prof_0.gz full.gz; exit $status' sh \
		"$PROFTRACE" -o disk -- "$STAGED" tasks 100 first sleep 700 paced 100 1000 a
	assert_equal "$(<out)" "fired 200200"
	assert_said 'error: .*No space left'
	run -0 "$PROFTRACE" repair full.gz -o prof_0.gz
	assert_contains "$(kinds)" first=100
	[[ -n $(fact missing) ]]
	judge_partial prof_0.gz
}

@test "a limit on the file size is an error too, and no signal" {
	wrapped 125 sh -c 'ulimit -Sf 200; exec "$@"' sh "$PROFTRACE" -- sh -c 'ulimit -Sf unlimited; exec "$@"' sh \
		"$STAGED" paced 100 1000 a
	assert_equal "$(<out)" "fired 200000"
	assert_said 'error: .*File too large'
}

@test "a log that is cut at any byte is repaired" {
	traces 0 -- "$BUILD/examples/pipeline" 100 3 0
	size=$(stat -c %s prof_0.gz)
	for bytes in $((size / 3)) $((size / 2 + 1)) $((size - 1)); do
		head -c $bytes prof_0.gz >cut.gz
		run -1 "$PROFTRACE" check cut.gz
		"$PROFTRACE" repair --force cut.gz -o mended.gz
		assert_equal "$(fact repaired mended.gz)" true
		judge_partial mended.gz
	done
	assert_equal "$(kinds mended.gz)" "$(kinds)"
}

@test "a closed stderr and a closed pipe cost no log" {
	"$PROFTRACE" -- "$STAGED" tasks 10 a >out 2>&-
	assert_equal "$(kinds)" a=10
	"$PROFTRACE" --force -- "$STAGED" tasks 20 a >out 2> >(true)
	assert_equal "$(kinds)" a=20
	judge prof_0.gz
}

@test "a program that is rebuilt in place during a trace runs unharmed" {
	cp "$DIRECT" app
	traces 0 --binary app -- sh -c './app tasks 10 old && cat "$1" >app && ./app tasks 20 new' sh "$STAGED"
	assert_equal "$(own_count)" 60
	assert_equal "$(kinds_of_each_log)" "new=20;old=10"
}

@test "touching a file that is attached neither loses nor doubles events" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ./*.go ./*.reached prof_* app
		cp "$subject" app
		start_tracer --binary app -- sh -c './app work ready 5 a; ./app tasks 10 b' >out
		reached ready
		touch app
		wait_until has_begun_log
		chmod 700 app
		release ready
		finish "$TRACER"
		assert_exact
		assert_equal "$(kinds prof_1.gz)" b=10
	done
}

# bats test_tags=plain
@test "2,100 sites are traced under ulimit -n 256" {
	[[ $("$PROFTRACE" doctor) == *"ok      one link for many sites"* ]] || skip "this kernel takes a descriptor for each site"
	build_values bfd cc -DPLAIN_SDT -DTHOUSANDS
	start ./values values.go never >out 2>values.reached
	subject=$PID
	reached values
	TRACER_LOG=$BATS_TEST_TMPDIR/tracer.limited
	start sh -c 'ulimit -n 256; exec "$@"' sh "$PROFTRACE" -p "$subject" 2>"$TRACER_LOG"
	TRACER=$PID
	wait_for_line "$TRACER_LOG" '^proftrace: tracing'
	release values
	wait_until has_written 2102
	stop_tracer
	assert_values 2
	judge prof_0.gz
}
