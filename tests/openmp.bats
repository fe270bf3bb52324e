#!/usr/bin/env bats

load helpers

setup() {
	common_setup
	ADAPTER=$BUILD/lib/libproftrace-openmp.so
	PROGRAMS=$BUILD/openmp
	need "$ADAPTER"
	# The machine may have fewer cores than a test has threads.
	export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive OMP_CANCELLATION=true
}

trace() {
	need_root
	"$PROFTRACE" -q --force "$@" >stdout
	judge prof_0.gz
	"$PROFTRACE" report --json prof_0.gz >report.json
	assert_equal "$(jq .events.lost report.json)" 0
}

# The count of each kind of explicit task, by function.
task_counts() {
	jq -r '[.tasks[] | (.name | capture("^task in (?<f>\\w+)")) + { count }] | group_by(.f) |
		map("\(.[0].f)=\(map(.count) | add)") | join(" ")' report.json
}

count_of() {
	jq --arg name "$1" '[.tasks[] | select(.name | startswith($name)).count] | add' report.json
}

# The critical path's steps in explicit tasks, each with its function.
path_steps() {
	jq '.critical_path.steps[] | select(.type == "task") |
		. + (.name | capture("^task in (?<function>\\w+)"))' report.json
}

@test "Cholesky has exact counts and its known critical path, built by clang or by gcc" {
	local expected
	for compiler in clang gcc; do
		trace --env CHAIN_SLEEP_US=60000 -- "$PROGRAMS/cholesky-$compiler" 5 8
		assert_equal "$(task_counts)" "factor=5 solve=10 update=10 update_diagonal=10"
		assert_equal "$(count_of "parallel in cholesky (openmp_cholesky.c:")" 3
		expected=$("$PROFTRACE" dump prof_0.gz | /usr/bin/python3 "$ROOT/tests/openmp/cholesky_path.py" 5)
		assert_equal "$(path_steps | jq .start_ns)" "$expected"
		jq -e 'all(.critical_path.steps[]; .type != "unknown")' report.json
	done
}

@test "tasks and regions are named by their function and the line of their pragma" {
	local line region
	region=$(grep -n -m1 'pragma omp parallel' "$ROOT/tools/examples/openmp_cholesky.c" | cut -d: -f1)
	line=$(grep -n -m1 'pragma omp task' "$ROOT/tools/examples/openmp_cholesky.c" | cut -d: -f1)
	for compiler in clang gcc; do
		trace -- "$PROGRAMS/cholesky-$compiler" 30 4
		assert_equal "$(count_of "task in factor (openmp_cholesky.c:$line)")" 30
		assert_equal "$(count_of "parallel in cholesky (openmp_cholesky.c:$region)")" 3
		assert_equal "$(count_of "task in")" 4960
	done
}

@test "a construct compiled to a jump is named after the one around it" {
	clang -O2 -g -fopenmp "$ROOT/tests/openmp/constructs.c" -o jumps
	trace -- ./jumps nested
	assert_equal "$(task_counts) $(count_of "parallel in nested")" "nested=4 10"
}

@test "without debug information names come from symbols, and without those from offsets" {
	strip --strip-debug -o symbols "$PROGRAMS/cholesky-gcc"
	trace -- ./symbols 4 4
	assert_equal "$(count_of "task in cholesky._omp_fn.0+0x")" 20
	strip -o stripped "$PROGRAMS/cholesky-clang"
	trace -- ./stripped 4 4
	assert_equal "$(count_of "task in stripped+0x")" 20
}

@test "the critical path leads through each kind of wait to the task that held it up" {
	local -A paths=([taskwait]='slow after' [taskgroup]='forgetful slow after'
		[barrier]='forgetful slow after' [regions]='slow after'
		[taskwait_depend]='taskwait_depend slow taskwait_depend after')
	for compiler in clang gcc; do
		for wait in "${!paths[@]}"; do
			echo "$compiler $wait"
			trace -- "$PROGRAMS/constructs-$compiler" "$wait"
			assert_equal "$(path_steps | jq -r .function | uniq | xargs)" "${paths[$wait]}"
		done
	done
}

@test "loops and barriers are named ranges, and a taskloop's tasks have its name" {
	for compiler in clang gcc; do
		trace -- "$PROGRAMS/constructs-$compiler" loops
		assert_equal "$(<stdout)" 5015
		assert_equal "$(count_of "taskloop in loops (constructs.c:")" 8
		"$PROFTRACE" dump prof_0.gz >records
		grep -q 'loop in loops (constructs.c:' <(grep -v taskloop records)
		grep -q 'barrier in loops (constructs.c:' records
	done
}

@test "untied tasks, nested regions, teams and cancellation keep their counts" {
	for compiler in clang gcc; do
		trace -- "$PROGRAMS/constructs-$compiler" untied
		assert_equal "$(task_counts)" "quick=1000 untied=500"
		trace -- "$PROGRAMS/constructs-$compiler" nested
		assert_equal "$(task_counts) $(count_of "parallel in nested")" "quick=4 10"
		trace -- "$PROGRAMS/constructs-$compiler" teams
		assert_equal "$(<stdout)" 1
		trace -- "$PROGRAMS/constructs-$compiler" cancel
		assert_equal "$(<stdout)" 1
	done
}

@test "constructs are named on a thread with a small stack" {
	trace --env OMP_STACKSIZE=64K -- "$PROGRAMS/constructs-clang" small_stack
	assert_equal "$(task_counts) $(count_of "parallel in nested (constructs.c:")" "quick=4 10"
}

@test "the tasks of a taskloop that the runtime splits have its name" {
	trace -- "$PROGRAMS/constructs-clang" long_taskloop
	assert_equal "$(<stdout)" 240
	# Eight parts of 30 tasks take seven more tasks to make.
	assert_equal "$(count_of "taskloop in long_taskloop (constructs.c:")" 247
	assert_equal "$(count_of "task") $(task_counts)" "488 long_taskloop=241"
}

@test "a member goes on after the barrier of a loop that can be cancelled" {
	for compiler in clang gcc; do
		trace -- "$PROGRAMS/constructs-$compiler" cancellable
		assert_equal "$(<stdout)" 10
		assert_equal "$("$PROFTRACE" dump prof_0.gz | grep -c 'Provenance.*loop in cancellable')" 2
	done
}

@test "a forked child gets a log of its own" {
	need_root
	run -0 --separate-stderr "$PROFTRACE" -- "$PROGRAMS/constructs-clang" forks
	assert_equal "$output" 5
	for log in prof_0.gz prof_1.gz; do
		judge_partial "$log"
		"$PROFTRACE" report --json "$log" >report.json
		assert_equal "$(task_counts)" quick=4
	done
}

@test "-p attaches to a preloaded program in the middle of a region, twice" {
	need_root
	start env LD_PRELOAD="$ADAPTER" "$PROGRAMS/constructs-gcc" forever >stdout
	wait_for_line stdout running
	for log in first.gz second.gz; do
		"$PROFTRACE" -p "$PID" -d 1 -o "$log"
		judge_partial "$log"
		"$PROFTRACE" report --json "$log" >report.json
		(($(count_of "task in quick (constructs.c:") > 0))
		# The other member has left its part of the region, and only runs tasks.
		assert_equal "$(count_of "parallel in forever")" 1
	done
}

# bats test_tags=core
@test "programs that a script starts are traced with --adapter" {
	trace --adapter openmp -- sh -c "'$PROGRAMS/cholesky-gcc' 3 4; true"
	assert_equal "$(count_of "task in")" 10
}

# bats test_tags=plain
@test "a program without OpenMP gets no library, thread or descriptor" {
	# shellcheck disable=SC2016
	local look='ls /proc/$$/fd; ls /proc/$$/task | wc -l; grep -o "/.*" /proc/$$/maps | sort -u'
	assert_equal "$(LD_PRELOAD=$ADAPTER sh -c "$look" 2>&1 | grep -vF "${ADAPTER##*/}")" "$(sh -c "$look" 2>&1)"
}

# bats test_tags=plain
@test "moved to libomp, a program keeps its name, its environment and its CPUs" {
	ln -s "$PROGRAMS/constructs-gcc" alias
	run -0 --separate-stderr env OMP_PLACES=threads LD_PRELOAD="$ADAPTER" ./alias surroundings
	assert_equal "${lines[0]}" "alias $ADAPTER $(env -u OMP_NUM_THREADS nproc)"
	assert_contains "$stderr" "using LLVM's libomp"
}

# bats test_tags=plain
@test "a program that libomp cannot serve stays on libgomp, and is told why" {
	run -0 --separate-stderr env LD_PRELOAD="$ADAPTER" "$PROGRAMS/offload-gcc"
	assert_equal "$output" 4
	assert_contains "$stderr" "it lacks GOMP_target_ext; build the program with clang"
	run -0 --separate-stderr env LD_PRELOAD="$ADAPTER" "$PROGRAMS/scan-gcc"
	assert_equal "$output" 45
	assert_contains "$stderr" "it lacks part of GOMP_loop_start; build the program with clang"
}

@test "libgomp loaded late is explained, and the remedy works" {
	local call='import ctypes; ctypes.CDLL("./libcholesky.so").main(1, None)'
	gcc -g -O1 -fopenmp -fPIC -shared "$ROOT/tools/examples/openmp_cholesky.c" -lm -o libcholesky.so
	run -0 env LD_PRELOAD="$ADAPTER" /usr/bin/python3 -c "$call"
	assert_contains "$output" "add --env LD_PRELOAD=libomp.so.5"
	trace --adapter openmp --env LD_PRELOAD=libomp.so.5 -- /usr/bin/python3 -c "$call"
	assert_equal "$(task_counts)" "factor=8 solve=28 update=56 update_diagonal=28"
}
