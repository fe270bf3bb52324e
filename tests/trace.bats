#!/usr/bin/env bats
# From probes to a log: exact counts through both transports, late attaches, and loss.

load helpers
load tracing/helpers

# Each task with the sort of its precondition, and each merge with those of its inputs, counted.
dependencies() {
	dump_json | jq -rs '
		(map(select(.record == "TaskKind") | { "\(.task_id)": .name }) | add) as $kinds
		| (map(if .record == "TaskInfo" then { (.fevent): $kinds["\(.task_id)"] }
		       elif .result then { (.result): .record } else empty end) | add) as $sorts
		| .[] | if .record == "TaskInfo" then
			"\($sorts[.fevent]) by \($sorts["\(.creator)"] // "thread") after \($sorts["\(.critical)"] // "nothing")"
		elif .record == "EventMergerInfo" and $sorts[.fevent] then
			"merge of \([.pre0, .pre1, .pre2, .pre3] | map($sorts["\(.)"]) | sort | join(" "))"
		else empty end' | sort | uniq -c | sed 's/^ *//'
}

pipeline_is_exact() {
	traces 0 -- "$1" 20 3 50
	assert_equal "$(kinds)" "$(sort out | tr ' ' = | paste -sd ' ')"
	assert_equal "$(kinds)" "compute=60 reduce=20 step=20"
	assert_equal "$(report '[.effects[] | "\(.type)=\(.count)"] | join(" ")')" "make_valid=20 fetch_metadata=20"
	assert_equal "$(dependencies)" "60 compute by step after MakeValidInfo
20 merge of FetchMetadataInfo compute compute compute
20 reduce by step after EventMergerInfo
20 step by thread after nothing"
	read_totals
	assert_equal "$WRITTEN $LOST" "$FIRED 0"
	judge prof_0.gz
}

# bats test_tags=core
@test "the example runtime with our header gives its own counts, names, dependencies and effects" {
	pipeline_is_exact "$BUILD/examples/pipeline"
}

# bats test_tags=core
@test "so does the example runtime with plain sys/sdt.h" {
	pipeline_is_exact "$BUILD/examples/pipeline-sdt"
}

without_times() {
	dump_json | jq -c 'select(.record | IN("ZeroTime", "MachineDesc") | not)
		| select(.text // "" | startswith("{") | not)
		| del(.create, .created, .ready, .start, .stop, .destroy, .performed, .triggered,
		      .wait_start, .wait_ready, .wait_end)' | sort
}

# bats test_tags=core
@test "every probe gives the same log through both transports" {
	script_every_probe
	for probe in $("$PROFTRACE" list "$DIRECT" | sed -En 's/^ +proftrace:(\w+).*/\1/p'); do
		assert_contains " ${EVERY_PROBE[*]} " " $probe "
	done
	for subject in "$STAGED" "$DIRECT" "$GUARDED"; do
		traces 0 --force -- "$subject" "${EVERY_PROBE[@]}"
		assert_exact
		without_times >"${subject##*/}.json"
	done
	diff staged.json direct.json
	diff staged.json guarded.json
	judge prof_0.gz
	assert_equal "$(kinds)" "child=1 parent=1"
	assert_equal "$(records MakeValidInfo .index_space)" 77
	assert_equal "$(records ProcMDesc '"\(.bandwidth) \(.latency)"')" "111 222"
	assert_equal "$(records InstTimelineInfo .size | sort -n | xargs)" "100 4096 8192"
	assert_equal "$(records CopyInfo .size) $(records FillInfo .size)" "4001 300"
	assert_equal "$(records FillInfo '"\(.start - .ready) \(.stop - .start)"')" "1000 1000"
	for type in FetchMetadataInfo PartitionInfo BarrierArrivalInfo ReservationAcquireInfo \
		CompletionQueueInfo TaskWaitInfo; do
		assert_equal "$type $(count_records $type)" "$type 1"
	done
}

@test "threads that fire at once are counted exactly" {
	for subject in "$STAGED" "$DIRECT"; do
		traces 0 --force --ring-size 32M -- "$subject" thread tasks 5000 a end \
			thread tasks 6000 b end thread tasks 7000 c end tasks 8000 d
		assert_exact 52000
		assert_equal "$(kinds)" "a=5000 b=6000 c=7000 d=8000"
	done
	judge prof_0.gz
}

# bats test_tags=core
@test "a late attach finds real names, and running and blocked tasks; so does a second one" {
	start_paused "$STAGED" task_kind 1 running task_kind 2 blocked task_kind 3 later processor 7 2 \
		memory 3 2 1000 instance_create 1 3 64 tasks 1000 early async_effect 9 download \
		thread task_begin 2 2 0 wait_begin 2 9 end wait task_begin 1 1 7 pause ready \
		task_begin 3 3 7 task_end 3 pause between task_begin 4 3 7 task_end 4 task_end 1 \
		effect_done 9 wait_end 2 9 task_end 2 instance_destroy 1
	start_tracer -p "$PID"
	release ready
	reached between
	stop_tracer
	assert_exact 2
	assert_equal "$(kinds)" "blocked=1 later=1 running=1"
	assert_equal "$(marked_tasks)" \
		"blocked [began before the trace, cut short]; running [began before the trace, cut short]"
	judge_partial prof_0.gz

	start_tracer -p "$PID" -o second.gz
	release between
	finish "$PID"
	finish "$TRACER"
	assert_exact 7
	assert_equal "$(kinds second.gz)" "blocked=1 later=1 running=1"
	assert_equal "$(marked_tasks second.gz)" "blocked [began before the trace]; running [began before the trace]"
	assert_equal "$(records InstTimelineInfo .size second.gz)" 64
	assert_contains "$(records Provenance .text second.gz)" download
	judge_partial second.gz
}

# bats test_tags=plain
@test "attaching five seconds into a run, and again after a detach, gives logs with real names" {
	start "$BUILD/examples/pipeline" 1000000 4 100
	wait_for_line "/proc/$PID/maps" memfd:proftrace
	sleep 5
	for log in first.gz second.gz; do
		start_tracer -p "$PID" -o $log
		wait_until has_many_steps $log
		stop_tracer
		read_totals
		assert_exact "$FIRED"
		assert_equal "$(report '[.tasks[].name] | sort | join(" ")' $log)" "compute reduce step"
		judge_partial $log
	done
}

has_many_steps() {
	[[ $(report '.tasks[] | select(.name == "step") | .count > 5' "$1" 2>/dev/null) == true ]]
}

# bats test_tags=core
@test "-p counts plain sites exactly, with and without semaphores" {
	for subject in "$DIRECT" "$GUARDED"; do
		rm -f ready.*
		start_paused "$subject" tasks 50 early pause ready tasks 300 late thread tasks 200 late end
		start_tracer --force -p "$PID"
		release ready
		finish "$TRACER"
		assert_exact 1000
		assert_equal "$(kinds)" late=500
	done
	judge prof_0.gz
}

# bats test_tags=core
@test "after SIGKILL of the target the log holds every ended task, and open ones are cut short" {
	for subject in "$STAGED" "$DIRECT"; do
		traces 137 --force -- "$subject" task_kind 1 open thread tasks 7 other end wait \
			tasks 1003 ended task_begin 1 1 0 raise 9
		assert_exact 2021
		assert_equal "$(kinds)" "ended=1003 open=1 other=7"
		assert_equal "$(marked_tasks)" "open [cut short]"
		assert_equal "$(fact exit_signal)" 9
		judge prof_0.gz
	done
}

@test "the partial stages of idle threads reach the log, also with -p and SIGKILL" {
	start_paused "$STAGED" tasks 1 early pause ready thread tasks 3 idle pause never end \
		tasks 5 main pause last tasks 2 last raise 9
	start_tracer -p "$PID"
	release ready
	wait_until has_kinds "idle=3 main=5"
	release last
	finish "$PID" 137
	finish "$TRACER"
	assert_exact 20
	assert_equal "$(kinds)" "idle=3 last=2 main=5"
	judge prof_0.gz
}

# overrun SUBJECT OPTION...: the tracer sleeps through a burst, inside the task `spanning`.
overrun() {
	local subject=$1
	shift
	start_paused "$subject" pause ready task_kind 1 spanning tasks 10 before task_begin 1 1 0 \
		pause burst tasks 20000 burst task_end 1 tasks 20000 burst pause after tasks 10 after \
		pause last
	start_tracer -p "$PID" --ring-size 16K "$@"
	release ready
	reached burst
	wait_until has_kinds "before=10 spanning=1"
	freeze "$TRACER"
	release burst
	reached after
	kill -CONT "$TRACER"
}

overrun_is_accounted() {
	local loss_start
	overrun "$1"
	wait_until has_lost
	release after
	release last
	finish "$TRACER"
	assert_accounted
	assert_said 'warning: .*lost [0-9]+ events.*--ring-size'
	assert_contains "$(kinds)" "after=10 before=10 "
	assert_contains "$(marked_tasks)" "spanning [end lost]"
	loss_start=$(report '.losses[0].start_ns')
	assert_equal "$(records TaskInfo "select(.start < $loss_start and .stop > $loss_start + 1)")" ""
	judge_partial prof_0.gz
	assert_contains "$(archive_text)" "events lost"
}

has_lost() {
	[[ $(fact lost 2>/dev/null) -gt 0 ]]
}

# bats test_tags=core
@test "an overrun of the smallest ring is accounted exactly and shown: staged" {
	overrun_is_accounted "$STAGED"
}

# bats test_tags=core
@test "an overrun of the smallest ring is accounted exactly and shown: direct" {
	overrun_is_accounted "$DIRECT"
}

@test "losses of several threads that race the drain add up exactly" {
	for subject in "$STAGED 100000" "$DIRECT 20000"; do
		traces 0 --force --ring-size 16K -- "${subject% *}" thread tasks "${subject##* }" a end \
			thread tasks "${subject##* }" b end tasks "${subject##* }" c
		read_totals
		assert_equal "$FIRED $((WRITTEN + LOST))" "$(own_count) $(own_count)"
		"$PROFTRACE" check prof_0.gz
	done
}

@test "--strict ends the trace at the first loss, and leaves the target and a valid log" {
	overrun "$STAGED" --strict
	finish "$TRACER" 1
	assert_said 'error: .*lost events.*--strict'
	judge_partial prof_0.gz
	release after
	release last
	finish "$PID"
}

@test "--measure switches on only the classes named" {
	script_every_probe
	for subject in "$STAGED" "$DIRECT"; do
		for case in tasks=6 deps=12 effects=6 data=17 ranges=4 'Tasks, deps=18'; do
			traces 0 --force --measure "${case%=*}" -- "$subject" "${EVERY_PROBE[@]}"
			assert_exact "${case#*=}"
			"$PROFTRACE" check prof_0.gz
		done
		judge_partial prof_0.gz
		assert_equal "$(own_count)" 45
		assert_equal "$(kinds) $(count_records MakeValidInfo)" "child=1 parent=1 0"
	done
}

# How many of the triggered events are inputs of a merge. It leaves the log's records in `dumped`.
merged_inputs() {
	"$PROFTRACE" dump prof_0.gz >dumped
	awk -F '[:,}]' '/"EventTriggerInfo"/ { triggered[$4] }
		/"EventMergerInfo"/ { for (i = 10; i <= 16; i += 2) if ($i in triggered) { delete triggered[$i]; count++ } }
		END { print count + 0 }' dumped
}

@test "merges of 33 and 1,000 events keep every input" {
	for subject in "$STAGED" "$DIRECT"; do
		for count in 33 1000; do
			traces 0 --force -- "$subject" triggers 1 $count event_merge 5000 1..$count $count \
				task_create 5001 1 5000 task_begin 5001 1 0 task_end 5001
			assert_exact
			assert_equal "$(merged_inputs)" $count
			assert_equal "$(grep -c incomplete dumped)" 0
			judge prof_0.gz
		done
	done
}

@test "a merge of 70,000 events is cut at 65,536 and marked" {
	for subject in "$STAGED" "$DIRECT"; do
		traces 0 --force --ring-size 32M -- "$subject" triggers 1 70000 event_merge 80000 1..70000 70000
		assert_exact
		assert_equal "$(merged_inputs)" 65536
		grep -q incomplete dumped
		"$PROFTRACE" check prof_0.gz
	done
}

has_spill_file() {
	[[ -n $(find -L "/proc/$TRACER/fd" -maxdepth 1 -type f -links 0 -size +"$1") ]]
}

@test "a burst past a small --footprint spills to disk, and nothing is lost" {
	start_paused "$STAGED" pause ready tasks 300000 burst pause last
	start_tracer -p "$PID" --ring-size 64M --footprint 512K
	freeze "$TRACER"
	release ready
	reached last
	kill -CONT "$TRACER"
	wait_until has_spill_file 100k
	release last
	finish "$TRACER"
	assert_exact 600000
	assert_equal "$(kinds)" burst=300000
	assert_equal "$(find . -name '.proftrace*')" ""
}

# The task `nap` lasted at least 50 ms, and lies within the trace.
assert_nap_is_timed() {
	assert_equal "$(report '.tasks[0].running_ns >= 50000000')" true
	assert_equal "$(records TaskInfo ".start >= $(fact start_ns) and .stop <= $(fact stop_ns)")" true
	assert_equal "$(marked_tasks)" ""
}

@test "times are right with the cycle counter, with PROFTRACE_CLOCK=monotonic, and for direct sites" {
	nap=(task_kind 1 nap task_begin 1 1 0 sleep 50 task_end 1 sleep 50)
	for subject in "$STAGED" "$DIRECT"; do
		traces 0 --force -- "$subject" "${nap[@]}"
		assert_nap_is_timed
	done
	traces 0 --force --env PROFTRACE_CLOCK=monotonic -- "$STAGED" "${nap[@]}"
	assert_exact 2
	assert_nap_is_timed
}

@test "PROFTRACE_ATTACH=perf is exact too, and takes nothing from another copy of the program" {
	start_paused "$STAGED" work ready 5 stranger
	PROFTRACE_ATTACH=perf traces 0 -- "$STAGED" tasks 1000 a thread tasks 10 b end
	assert_exact 2020
	assert_equal "$(kinds_of_each_log)" "a=1000 b=10"
	PROFTRACE_ATTACH=perf traces 0 --force --measure tasks -- "$GUARDED" tasks 1000 a
	assert_exact 2000
	judge prof_0.gz
}
