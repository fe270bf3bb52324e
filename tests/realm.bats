#!/usr/bin/env bats
# The Realm adapter, on unchanged programs that check their own results.
# shellcheck disable=SC2016 # jq has variables too

load helpers
load realm/helpers

setup() {
	common_setup
	need "$ADAPTER" "$STENCIL" "$FEATURES"
}

# trace_scenario NAME: leaves prof_0.gz and records.json.
trace_scenario() {
	need_root
	run -7 --separate-stderr "$PROFTRACE" --strict -- "$FEATURES" "$1" -level 6
	assert_equal "$output" 'done'
	records prof_0.gz >records.json
}

# critical_path_of TASK: the link that legion_prof shows for it.
critical_path_of() {
	find "$ARCHIVE/slot_meta_tile" -type f -exec /usr/bin/python3 \
		"$ROOT/tests/realm/critical_path.py" "$1" {} +
}

@test "the adapter brings no Realm and no C++ library into a program, and exports only hooks" {
	run -0 readelf -d "$ADAPTER"
	[[ $output != *NEEDED*librealm* && $output != *libstdc++* ]]
	run -1 grep -E 'Realm|Legion|GLIBCXX' <(nm -DC --undefined-only "$ADAPTER")
	run -1 grep -Ev ' T (Realm|Legion)::' <(nm -DC --defined-only "$ADAPTER")
	run -0 env LD_BIND_NOW=1 LD_PRELOAD="$ADAPTER" sh -c 'ls /proc/self/fd/ | wc -l'
	assert_equal "$output" "$(sh -c 'ls /proc/self/fd/ | wc -l')"
}

@test "every hook hides a function that Realm has" {
	symbols() { nm -D --defined-only "$1" | awk '{ print $3 }' | sort; }
	symbols "$(ldd "$STENCIL" | awk '/librealm/ { print $3 }')" >realm
	# This Realm stops at six dimensions.
	symbols "$ADAPTER" | grep -Ev '^_ZN6Legion|ILi[789]E' >hooks
	(($(wc -l <hooks) > 1700))
	assert_equal "$(comm -23 hooks realm)" ''
}

@test "with no tracer, programs behave as they do without the adapter" {
	for scenario in events faults copies instances partitions names timed_waits subgraphs; do
		run -7 env LD_PRELOAD="$ADAPTER" "$FEATURES" "$scenario" -level 6
		assert_equal "$output" 'done'
	done
}

@test "under another version of Realm the adapter warns once and stands aside" {
	echo 'const char *_ZN5Realm7Runtime19get_library_versionEv(void) { return "1.2"; }' >other.c
	cc -shared -fPIC other.c -o other.so
	run -7 env LD_PRELOAD="$ADAPTER $PWD/other.so" "$FEATURES" copies -level 6
	assert_contains "${lines[0]}" 'the program uses 1.2, so nothing is traced; rebuild it'
	assert_equal "${lines[*]:1}" 'done'
}

@test "make refuses a REALM_DIR with no shared Realm, and leaves the adapter out with no Realm at all" {
	local make=(env -u MAKEFLAGS -u REALM_DIR make --dry-run -C "$ROOT" BUILD="$PWD/build")
	mkdir -p static/{include,lib}
	touch static/include/realm.h static/lib/librealm.a
	run -2 "${make[@]}" REALM_DIR="$PWD/static"
	assert_contains "$output" -DBUILD_SHARED_LIBS=ON
	run -0 "${make[@]}" PROFTRACE_CACHE="$PWD/empty"
	[[ $output != *realm.s[oh]* ]]
}

@test "the stencil's log has its exact counts, names and machine" {
	need_root
	run -0 "$PROFTRACE" --strict -- "$STENCIL" 4000 10 -ll:cpu 2 -ll:util 1 -ll:csize 64
	assert_contains "$output" '4000 cells, 10 steps: correct'
	judge prof_0.gz
	records prof_0.gz >records.json
	assert_equal "$(task_counts)" \
		'check_layout 1, measure_ends 1, place_heat_sources 4, relax_tile 40, run_stencil 1, verify_result 1'
	assert_equal "$(query 'rows("CopyInfo") | map(.size) | tally')" '8 60, 8000 4'
	# The model makes such a stand-in for each event whose cause it was not told.
	assert_equal "$(query 'count("ExternalEventInfo")')" 1
	assert_equal "$(query 'rows("FillInfo") | map(.size) | tally')" '16032 4'
	assert_equal "$(query 'rows("PartitionInfo") | map(.part_op)')" '[1]'
	assert_equal "$(query 'rows("InstTimelineInfo") | map(.size / 1000 | floor) | tally')" '16 4, 32 1'
	assert_equal "$(query 'rows("ProcDesc") | map(.kind | select(. != 0)) | tally')" '2 2, 3 1'
	assert_equal "$(query 'rows("MemDesc") | map(select(.kind == 2).capacity)')" "[$((64 << 20)),0]"
	assert_equal "$(query 'rows("ProcMDesc") | map(.proc_id) | unique | length')" 3
	# Realm's times are on our clock: a fill stops before the task that waits for it starts.
	assert_equal "$(query '(rows("FillInfo") | map({ key: .fevent, value: .stop }) | from_entries) as $stop
		| tasks | map(select($stop["\(.critical)"]) | .start >= $stop[.critical]) | tally')" 'true 4'
}

@test "legion_prof shows make_valid and fetch_metadata as the critical path of a task" {
	need_root
	"$PROFTRACE" -- "$STENCIL" 4000 10 -ll:cpu 2
	archive prof_0.gz
	assert_contains "$(critical_path_of measure_ends)" \
		'Waiting for meta data of anonymous requested by run_stencil'
	assert_contains "$(critical_path_of check_layout)" 'Waiting for meta data of inst:0x4'
}

@test "user events, merges, barriers, reservations and completion queues" {
	trace_scenario events
	judge prof_0.gz
	assert_equal "$(task_counts)" 'events 1, work 8'
	assert_equal "$(query '[count("BarrierArrivalInfo", "ReservationAcquireInfo",
		"CompletionQueueInfo")]')" '[6,2,1]'
	assert_equal "$(query '(tasks[] | select(.name == "events").op_id) as $task
		| rows("TaskWaitInfo") | map(select(.op_id == $task)) | length')" 6
	# The queue's event is caused by the last task, which joined after the event was made.
	assert_equal "$(query '(tasks | max_by(.start).fevent) as $last
		| rows("CompletionQueueInfo") | map(.pre0, .pre1 | select(. == $last)) | length')" 1
	# The first two tasks are the inputs of one merge.
	assert_equal "$(query '(tasks | map(select(.name == "work")) | sort_by(.start)[:2]
		| map(.fevent) | sort) as $pair
		| rows("EventMergerInfo") | map(select([.pre0, .pre1] | sort == $pair)) | length')" 1
}

@test "poison, cancellation and a task's fault reach the program unchanged" {
	trace_scenario faults
	judge prof_0.gz
	assert_equal "$(task_counts)" 'fail 1, faults 1, respond 4, work 2'
	assert_equal "$(query 'count("CopyInfo")')" 0
	# The instance whose destruction was poisoned lives as long as the other.
	assert_equal "$(query 'rows("InstTimelineInfo") | map(.destroy) | unique | length')" 1
}

@test "a sparse copy, a gather and a fill have their bytes and instances" {
	trace_scenario copies
	judge prof_0.gz
	assert_equal "$(query 'rows("CopyInfo") | map(.size)')" '[100,28]'
	assert_equal "$(query 'rows("FillInfo") | map(.size)')" '[12]'
	assert_equal "$(query '(rows("InstTimelineInfo") | sort_by(.create) | map(.inst)) as $inst
		| rows("CopyInstInfo") | map([.src_inst, .dst_inst] == $inst[:2])')" '[true,true]'
}

@test "external, redistricted, failed and deferred instances" {
	trace_scenario instances
	judge prof_0.gz
	assert_equal "$(query 'rows("InstTimelineInfo") | sort_by(.create) | map(.size)')" \
		'[4000,1000,2000,3000]'
	# A deferred destruction comes between the task that it waits for and the next.
	assert_equal "$(query '(tasks | map(select(.name == "work")) | sort_by(.start)) as $work
		| rows("InstTimelineInfo") | sort_by(.size)[:2] | reverse | to_entries
		| map($work[.key].stop <= .value.destroy and .value.destroy <= $work[.key + 1].start)')" \
		'[true,true]'
}

@test "each dependent partition is recorded once, with its kind" {
	trace_scenario partitions
	judge prof_0.gz
	assert_equal "$(query 'rows("PartitionInfo") | sort_by(.create) | map(.part_op)')" \
		'[1,7,9,4,10,12]'
}

@test "a timed wait is linked to its event only if that has fired" {
	trace_scenario timed_waits
	judge prof_0.gz
	assert_equal "$(query '(tasks[] | select(.name == "work").fevent) as $work
		| rows("TaskWaitInfo") | group_by(.op_id) | map(map(.event == $work) | select(any))')" \
		'[[false,false,true]]'
}

@test "what follows a subgraph is ready when the subgraph's operations have ended" {
	trace_scenario subgraphs
	judge prof_0.gz
	assert_equal "$(task_counts)" 'subgraphs 1, work 3'
	assert_equal "$(query 'count("ExternalEventInfo")')" 1
	assert_equal "$(query 'tasks | map(select(.name == "work").ready) | sort[1:]')" \
		"$(query 'rows("FillInfo") | map(.stop) | sort')"
}

@test "tasks are named after their functions, however they were registered" {
	trace_scenario names
	judge prof_0.gz
	assert_equal "$(task_counts)" \
		'exported_task 2, names 1, solver::sweep<2> 1, solver::sweep<3> 1, work 1'
}

@test "in a stripped program a task is named by its offset" {
	local offset
	offset=$(nm "$FEATURES" | sed -n 's/^0*\([0-9a-f]*\) t _ZL6eventsPKvm[^.]*$/\1/p')
	strip -o bare "$FEATURES"
	FEATURES=$PWD/bare trace_scenario events
	assert_contains "$(task_counts)" "bare+0x$offset 1"
}

@test "a script that starts a Realm program gives one log" {
	need_root
	run -7 "$PROFTRACE" --adapter realm -- sh -c 'ls | cat && "$0" events' "$FEATURES"
	assert_equal "$(ls)" prof_0.gz
	records prof_0.gz >records.json
	assert_equal "$(task_counts)" 'events 1, work 8'
}

# start_hanging VARIABLE=VALUE PROGRAM
start_hanging() {
	mkfifo input
	exec {INPUT}<>input
	start env "$@" hang <input >output
	wait_for_line output hanging
}

@test "a late attach has real names, live instances and what was pending" {
	need_root
	start_hanging LD_PRELOAD="$ADAPTER" "$FEATURES"
	start_tracer -p "$PID"
	echo >&"$INPUT"
	finish "$PID" 7
	finish "$TRACER"
	judge_partial prof_0.gz
	records prof_0.gz >records.json
	assert_equal "$(task_counts)" 'hang 1, wait_for_event 1, work 100'
	assert_equal "$(query 'rows("CopyInfo") | map(.size) | tally')" '4000 100'
	assert_equal "$(query 'rows("InstTimelineInfo") | map(.size)')" '[4000,4000]'
	assert_equal "$(query 'count("MakeValidInfo")')" 1
}

# link_features ARGUMENT...: makes ./linked, with these before Realm.
link_features() {
	local realm stand_in
	realm=$(ldd "$STENCIL" | awk '/librealm/ { print $3 }')
	stand_in=$(ldd "$STENCIL" | awk '/libcuda/ { print $3 }')
	c++ "$FEATURES.o" "$@" "$realm" -pthread -o linked \
		-Wl,--disable-new-dtags,-rpath,"${realm%/*}:${stand_in%/*}"
}

@test "a program with both Realm and OpenMP keeps the names of both" {
	need "$BUILD/lib/libproftrace-openmp.so"
	cc -g -O1 -fopenmp -c "$ROOT/tests/realm/openmp.c"
	link_features openmp.o -fopenmp -Wl,--wrap=puts
	FEATURES=$PWD/linked trace_scenario events
	judge prof_0.gz
	assert_equal "$(task_counts)" \
		'events 1, parallel in __wrap_puts (openmp.c:10) 2, serial code 1, work 8'
}

@test "a program that is linked with the adapter needs no preloading" {
	need_root
	link_features -L"$BUILD/lib" -lproftrace-realm
	start_hanging LD_LIBRARY_PATH="$BUILD/lib" ./linked
	"$PROFTRACE" -p "$PID" -d 0.1
	records prof_0.gz >records.json
	assert_equal "$(task_counts)" 'hang 1, wait_for_event 1'
}

@test "status explains a hang that nobody was tracing" {
	start_hanging LD_PRELOAD="$ADAPTER" "$FEATURES"
	run -0 "$PROFTRACE" status -p "$PID"
	assert_contains "$output" hang
	assert_contains "$output" wait_for_event
	assert_contains "$output" make_valid
}
