#!/usr/bin/env bats
# Whole jobs and whole machines: process trees, libraries, namespaces, and -a.
# shellcheck disable=SC2016

load helpers
load tracing/helpers

teardown() {
	common_teardown
	[[ -z ${CGROUP-} ]] || wait_until rmdir "$CGROUP/inner" "$CGROUP"
}

script_is_exact() {
	start_paused "$1" work ready 5 stranger
	cat >job.sh <<-'END'
		"$1" tasks 100 one &
		"$1" tasks 200 two thread tasks 20 two end &
		"$1" tasks 300 three raise 9 &
		"$1" tasks 400 four fork tasks 5 child exec "$1" tasks 50 again end &
		wait
	END
	traces 0 --binary "$1" -- sh job.sh "$1"
	assert_exact 2150
	assert_equal "$(kinds_of_each_log)" "again=50 child=5;four=400;one=100;three=300;two=220"
	judge_each_log
}

# bats test_tags=core
@test "a script with four workers, one of which forks and execs, is exact and leaves out a stranger: staged" {
	script_is_exact "$STAGED"
}

@test "a script with four workers, one of which forks and execs, is exact and leaves out a stranger: direct" {
	script_is_exact "$GUARDED"
}

@test "a forked child inherits names, and -p leaves it out" {
	script=(task_kind 1 inherited fork task_begin 1 1 0 task_end 1 end wait tasks 3 parent)
	traces 0 -- "$STAGED" "${script[@]}"
	assert_equal "$(kinds_of_each_log)" "inherited=1;parent=3"
	rm prof_*
	start_paused "$STAGED" pause ready "${script[@]}"
	start_tracer -p "$PID"
	release ready
	finish "$TRACER"
	assert_exact 6
	assert_equal "$(kinds_of_each_log)" parent=3
}

@test "a child that was forked during a trace has its semaphores lowered at the detach" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ./*.go ./*.reached
		start_paused "$subject" pause ready tasks 1 a fork pause child semaphores end
		start_tracer --force -p "$PID"
		release ready
		reached child
		stop_tracer
		release child
		finish "$PID"
		assert_equal "$(head -n 1 out)" "semaphores 0"
	done
}

@test "a child that outlives the command is traced to its end" {
	start_tracer -- sh -c '"$1" tasks 1 a pause ready tasks 9 a & until [ -e ready.reached ]; do sleep 0.01; done' sh "$STAGED"
	wait_for_line "$TRACER_LOG" 'the command has ended, but 1 '
	release ready
	finish "$TRACER"
	assert_exact 20
}

@test "an exec keeps its log, also from another thread than the main one, and cuts open tasks short" {
	traces 0 -- "$STAGED" task_kind 1 open task_begin 1 1 0 tasks 10 first \
		thread exec "$STAGED" tasks 20 second exec "$STAGED" tasks 30 third end
	assert_exact 121
	assert_equal "$(kinds_of_each_log)" "first=10 open=1 second=20 third=30"
	assert_equal "$(marked_tasks)" "open [cut short]"
	judge prof_0.gz
}

@test "a brief program in a cleared environment is exact when --binary names it" {
	start_tracer --binary "$STAGED" -- "$DIRECT" pause ready exec env -i "$STAGED" tasks 10 a >out
	reached ready
	freeze "$TRACER"
	release ready
	wait_for_line out '^fired'
	kill -CONT "$TRACER"
	finish "$TRACER"
	assert_exact 20
}

# bats test_tags=core
@test "a program that ends before any look is reported, and is exact from then on" {
	mkdir folder
	cp "$DIRECT" folder/plain
	start_tracer -- sh -c 'pause() { echo >../$1.reached; until [ -e ../$1.go ]; do sleep 0.01; done; }
		cd folder; pause begin; ./plain tasks 5 unseen; pause again; ./plain tasks 10 seen'
	reached begin
	freeze "$TRACER"
	release begin
	reached again
	kill -CONT "$TRACER"
	wait_until has_attached_to "$PWD/folder/plain"
	release again
	finish "$TRACER"
	assert_equal "$(kinds_of_each_log) $(fact start_missed_ns)" "seen=10 0"
	assert_said 'warning: process [0-9]+ \(plain\) has no log: up to .* were missed.*--binary'
}

@test "a program that is attached only after its last event is reported" {
	own_name "$DIRECT"
	start_tracer -a --comm "$NAME"
	freeze "$TRACER"
	start_paused "$APP" tasks 5 unseen pause ready
	kill -CONT "$TRACER"
	wait_until has_attached_to "$APP"
	stop_tracer
	assert_said "warning: process $PID \(.*\) has no log"
}

@test "more threads at once than a block has slots are all traced" {
	traces 0 --quiet -- "$STAGED" crowd 2100 a
	assert_exact 4200
	assert_equal "$(kinds)" a=2100
	"$PROFTRACE" check prof_0.gz
}

@test "forty brief processes each get an exact log" {
	traces 0 --quiet -- sh -c 'for i in $(seq 40); do "$1" tasks 3 a; done' sh "$STAGED"
	assert_exact 240
	refute_said missed
	assert_equal "$(report '.tasks[0].count' prof_39.gz) $(find . -name 'prof_*.gz' | wc -l)" "3 40"
}

# bats test_tags=core
@test "under launch, libraries are traced from their constructors, local or global, also after dlclose" {
	one=$PROGRAMS/libstaged1.so two=$PROGRAMS/libstaged2.so three=$PROGRAMS/libdirect3.so
	traces 0 --binary "$three" -- "$STAGED" task_kind 1 host task_begin 1 1 0 load "$one" 0 load "$two" 1 \
		load "$three" 0 call "$one" 10 call "$two" 20 call "$three" 30 task_end 1 unload "$one" unload "$three"
	assert_exact 128
	assert_equal "$(kinds)" "constructor1=1 constructor2=1 constructor3=1 host=1 library1=10 library2=20 library3=30"
	assert_equal "$(count_records TaskWaitInfo)" 63
	judge prof_0.gz
}

@test "libraries that are loaded after the attach are traced, and the log says what was missed" {
	for library in staged1 direct3; do
		rm -f ./*.go ./*.reached
		path=$PROGRAMS/lib$library.so
		start_paused "$STAGED" pause ready load "$path" 0 pause loaded call "$path" 10
		start_tracer --force -p "$PID"
		# Otherwise it may attach before the constructor runs, and miss nothing.
		freeze "$TRACER"
		release ready
		reached loaded
		kill -CONT "$TRACER"
		wait_until has_attached_to "$path"
		release loaded
		finish "$TRACER"
		assert_contains "$(kinds)" "library${library: -1}=10"
		assert_equal "$(fact 'start_missed_ns > 0')" true
		judge_partial prof_0.gz
	done
}

@test "--wait attaches to a process that has no probes yet" {
	start sh -c 'until [ -e exec.go ]; do sleep 0.01; done; exec "$1" task_kind 1 named pause ready tasks 10 a' sh "$STAGED"
	start_tracer --wait -p "$PID"
	release exec
	reached ready
	wait_until has_attached_to "$STAGED"
	release ready
	finish "$TRACER"
	assert_exact 20
}

# attach_is_exact PID: for a subject that runs "${LATE[@]}".
LATE=(task_kind 1 nap tasks 5 early pause ready tasks 100 late task_begin 1 1 0 sleep 20 task_end 1 sleep 20)
attach_is_exact() {
	start_tracer --force -p "$1"
	release ready
	finish "$TRACER"
	assert_exact 202
	assert_contains "$(kinds)" late=100
	assert_equal "$(report '[.tasks[] | select(.name != "late") | .running_ns >= 20000000] == [true]')" true
	assert_equal "$(marked_tasks)" ""
	"$PROFTRACE" check prof_0.gz
	rm ready.*
}

# bats test_tags=core
@test "-p works for a target in other mount, PID and time namespaces" {
	mkdir inside
	for subject in "$STAGED" "$GUARDED"; do
		for clock in monotonic cycles; do
			PROFTRACE_CLOCK=$clock start_paused unshare --mount --pid --time --monotonic 100000 --fork --mount-proc \
				sh -ec 'mount -t tmpfs none inside; cp "$0" inside/app; exec inside/app "$@"' "$subject" "${LATE[@]}"
			assert_equal "$(<ready.reached) $(ls inside)" "1 "
			attach_is_exact "$(pgrep -P "$PID")"
		done
	done
}

@test "the tracer itself may be in other PID and time namespaces" {
	for subject in "$STAGED" "$DIRECT"; do
		wrapped 0 unshare --pid --time --monotonic 100000 --fork --mount-proc \
			"$PROFTRACE" --force -- "$subject" tasks 100 a fork tasks 5 b end
		assert_exact 210
		assert_equal "$(kinds_of_each_log)" "a=100;b=5"
	done
}

@test "a launched command may enter other namespaces" {
	for subject in "$STAGED" "$DIRECT"; do
		traces 0 --force --binary "$subject" -- unshare --pid --mount --time --monotonic 5000 --fork --mount-proc \
			"$subject" tasks 100 a raise 0
		assert_exact 200
	done
}

@test "-p works for a binary that was deleted or replaced" {
	for subject in "$STAGED" "$GUARDED"; do
		cp "$subject" app
		start_paused ./app "${LATE[@]}"
		rm app
		attach_is_exact "$PID"
		cp "$subject" app
		start_paused ./app "${LATE[@]}"
		cp "$DIRECT" new
		mv new app
		attach_is_exact "$PID"
	done
}

main_has_left() {
	grep -q '^State:.Z' "/proc/$1/status"
}

# bats test_tags=core
@test "-p works after the main thread has called pthread_exit" {
	for subject in "$STAGED" "$GUARDED"; do
		start_paused "$subject" leave_main "${LATE[@]}"
		wait_until main_has_left "$PID"
		attach_is_exact "$PID"
	done
}

@test "a main thread that calls pthread_exit during the trace costs no event" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ready.*
		start_paused "$subject" pause ready tasks 10 main leave_main paced 100 50 rest
		start_tracer --force -p "$PID"
		release ready
		finish "$TRACER"
		assert_exact 10020
		traces 0 --force -- "$subject" tasks 10 main leave_main paced 100 50 rest
		assert_exact 10020
	done
}

@test "-p takes several PIDs, and gives each its own log" {
	start_paused "$STAGED" pause ready tasks 10 a
	first=$PID
	start "$GUARDED" pause other tasks 20 b
	reached other
	start_tracer -p "$first,$PID" -p "$first"
	release ready
	release other
	finish "$TRACER"
	assert_exact 60
	assert_equal "$(kinds_of_each_log)" "a=10;b=20"
}

# bats test_tags=core
@test "two tracers at once each get everything that they asked for" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ./*.go ./*.reached
		start_paused "$subject" pause ready tasks 2000 both triggers 1 50 pause one_left tasks 1000 one triggers 51 60
		start_tracer --force -p "$PID" --measure tasks -o tasks.gz
		first=$TRACER first_log=$TRACER_LOG
		start_tracer --force -p "$PID"
		release ready
		reached one_left
		stop_tracer
		assert_exact 4050
		release one_left
		finish "$first"
		TRACER_LOG=$first_log assert_exact 6000
		assert_equal "$(kinds) / $(kinds tasks.gz)" "both=2000 / both=2000 one=1000"
	done
}

# Copies a subject to $APP, under a name that no other process has.
own_name() {
	NAME=pt$BASHPID APP=$PWD/pt$BASHPID
	cp "$1" "$APP"
}

@test "-a traces running and later processes of a name, from their first event, and no others" {
	for subject in "$STAGED" "$GUARDED"; do
		rm -f ./*.go ./*.reached prof_* pt*
		own_name "$subject"
		ln "$APP" ptother
		start_paused "$APP" tasks 5 early pause ready tasks 10 running
		start_tracer -a --comm "$NAME"
		"$APP" tasks 20 later fork tasks 30 child end
		./ptother tasks 40 stranger
		release ready
		finish "$PID"
		stop_tracer
		assert_exact 120
		assert_equal "$(kinds_of_each_log)" "child=30;later=20;running=10"
		assert_equal "$(for log in prof_*; do fact start_missed_ns "$log"; done | sort -n | head -n 2 | xargs)" "0 0"
	done
	judge_each_log
}

@test "-a --binary is exact for a brief program, and without it the log says how much was missed" {
	for subject in "$STAGED" "$DIRECT"; do
		rm -f ./*.go ./*.reached prof_* pt*
		own_name "$subject"
		start_tracer -a --comm "$NAME" --binary "$APP"
		"$APP" tasks 20 brief
		stop_tracer
		assert_exact 40
		assert_equal "$(fact start_missed_ns)" 0

		start_tracer -a --comm "$NAME" --force
		freeze "$TRACER"
		start_paused "$APP" tasks 5 missed sleep 100 pause ready tasks 10 seen
		kill -CONT "$TRACER"
		wait_until has_attached_to "$APP"
		release ready
		finish "$PID"
		stop_tracer
		assert_equal "$(kinds) $(fact 'start_missed_ns >= 100000000')" "seen=10 true"
		assert_said 'were missed'
	done
}

@test "-a --user takes only that user's processes" {
	own_name "$STAGED"
	start_tracer -a --comm "$NAME" --user nobody --binary "$APP"
	"$APP" tasks 1 root
	setpriv --reuid "$NOBODY" --regid "$NOBODY" --clear-groups "./$NAME" tasks 2 nobody
	stop_tracer
	assert_equal "$(kinds_of_each_log)" nobody=2
}

@test "-a --cgroup takes only that cgroup and those below it" {
	own=$(sed -n 's/^0:://p' /proc/self/cgroup)
	path=${own%/}/proftrace-test-$BASHPID
	mount=$(findmnt -nft cgroup2 -o TARGET) && mkdir -p "$mount$path/inner" ||
		unavailable "no version 2 cgroup can be made here"
	CGROUP=$mount$path
	enter='echo $$ >"$0/cgroup.procs"; exec "$@"'
	cp "$STAGED" app
	start_paused sh -c "$enter" "$CGROUP" ./app pause ready tasks 1 running
	start_tracer -a --cgroup "$path"
	./app tasks 2 outside
	sh -c "$enter" "$CGROUP/inner" ./app tasks 3 below
	release ready
	finish "$PID"
	stop_tracer
	assert_equal "$(kinds_of_each_log)" "below=3;running=1"
}
