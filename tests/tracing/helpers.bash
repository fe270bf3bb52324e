# shellcheck shell=bash
# For the tracer's own tests. Load it after helpers. tests/tracing/subject.c explains the commands
# of the three subjects: $STAGED has our header, $DIRECT plain sys/sdt.h, $GUARDED that with semaphores.

export PROGRAMS=$BUILD/tracing SOURCES=$ROOT/tests/tracing
export NOBODY=65534

setup() {
	common_setup
	need_root
	# Copies, since another test's tracer may raise the semaphores of every process that runs a file.
	cp "$PROGRAMS"/{staged,direct,guarded} "$BATS_TEST_TMPDIR"
	export STAGED=$BATS_TEST_TMPDIR/staged DIRECT=$BATS_TEST_TMPDIR/direct GUARDED=$BATS_TEST_TMPDIR/guarded
}

# traces STATUS ARGUMENT...: runs proftrace to its end. Its stdout goes to the file `out`.
traces() {
	local expected=$1
	shift
	TRACER_LOG=$BATS_TEST_TMPDIR/tracer.run
	wrapped "$expected" "$PROFTRACE" "$@"
}

# wrapped STATUS COMMAND...: the same, for a command that runs proftrace in turn.
wrapped() {
	local expected=$1 actual=0
	shift
	TRACER_LOG=$BATS_TEST_TMPDIR/tracer.run
	"$@" >out 2>"$TRACER_LOG" 3>&- || actual=$?
	((actual == expected)) || fail "status $actual, not $expected, from: $*"
}

# As `sudo` leaves things. The caller gets this folder, with copies of the programs that it names.
call_through_sudo() {
	cp "$@" .
	chown "$NOBODY" .
	chmod o+x "$BATS_RUN_TMPDIR"
	export SUDO_UID=$NOBODY SUDO_GID=$NOBODY SUDO_USER=nobody
}

reached() {
	wait_until test -s "$1.reached"
}

release() {
	touch "$1.go"
}

# start_paused COMMAND...: starts a subject whose first pause is `ready`. Its stdout goes to `out`.
start_paused() {
	start "$@" >out
	reached ready
}

assert_said() {
	grep -Eq -- "$1" "$TRACER_LOG" || fail "the tracer did not say: $1"
}

refute_said() {
	! grep -Eq -- "$1" "$TRACER_LOG" || fail "the tracer said: $1"
}

# assert_refused CAUSE REMEDY: the tracer said one line, with both.
assert_refused() {
	assert_equal "$(wc -l <"$TRACER_LOG")" 1 && assert_said "$1.*; .*$2"
}

# Sets FIRED, WRITTEN and LOST from the tracer's summary.
read_totals() {
	read -r FIRED WRITTEN LOST < <(sed -En \
		's/^proftrace: ([0-9]+) events fired, ([0-9]+) written, ([0-9]+) lost$/\1 \2 \3/p' \
		"$TRACER_LOG") || fail "the tracer printed no totals"
}

# The sum of the subjects' own counts in `out`.
own_count() {
	awk '$1 == "fired" { sum += $2 } END { printf "%d\n", sum }' out
}

# assert_exact [COUNT]: so many events were fired and written; by default the subjects' own count.
assert_exact() {
	local count=${1:-$(own_count)}
	read_totals || return
	((count > 0)) || fail "the subject fired nothing" || return
	assert_equal "$FIRED $WRITTEN $LOST" "$count $count 0" && refute_said 'warning|error'
}

# Some events were lost, and each of the subject's is accounted for, in the summary and in the log.
assert_accounted() {
	read_totals || return
	((LOST > 0 && WRITTEN > 0)) || fail "$WRITTEN were written and $LOST lost" || return
	assert_equal "$FIRED $((WRITTEN + LOST))" "$(own_count) $(own_count)" &&
		assert_equal "$(report '.events | "\(.fired) \(.written) \(.lost)"')" "$FIRED $WRITTEN $LOST"
}

# report FILTER [LOG...]
report() {
	local filter=$1
	shift
	"$PROFTRACE" report --json "${@:-prof_0.gz}" | jq -r "$filter"
}

# kinds [LOG...]: such as "compute=8 step=2".
kinds() {
	report '[.tasks[] | "\(.name)=\(.count)"] | sort | join(" ")' "$@"
}

# jq would round them.
quote_ids() {
	LC_ALL=C sed -E 's/([a-z0-9]":)([0-9]{16,})/\1"\2"/g'
}

# dump_json [LOG]
dump_json() {
	"$PROFTRACE" dump "${1:-prof_0.gz}" | quote_ids
}

# records TYPE FILTER [LOG]
records() {
	"$PROFTRACE" dump "${3:-prof_0.gz}" | grep "^{\"record\":\"$1\"" | quote_ids | jq -r "$2"
}

count_records() {
	"$PROFTRACE" dump "${2:-prof_0.gz}" | grep -c "^{\"record\":\"$1\"" || true
}

# fact NAME [LOG]: from the log's last word about itself.
fact() {
	"$PROFTRACE" dump "${2:-prof_0.gz}" | grep -F '{\"proftrace\":' | tail -n 1 |
		jq -r ".text | fromjson | .$1"
}

# marked_tasks [LOG]: such as "a [cut short]; b [clipped]".
marked_tasks() {
	dump_json "${1-}" | jq -rs '
		(map(select(.task_id and .name) | { "\(.task_id) \(.variant_id)": .name }) | add) as $names
		| map(select(.record == "TaskInfo" and .variant_id != 0)
			| "\($names["\(.task_id) null"]) [\($names["\(.task_id) \(.variant_id)"])]")
		| sort | join("; ")'
}

# has_kinds TEXT [LOG]: for waiting until a flush has shown them.
has_kinds() {
	[[ $(kinds "${2:-prof_0.gz}" 2>/dev/null) == "$1" ]]
}

# The kinds of each log, sorted, with ; between logs.
kinds_of_each_log() {
	local log
	for log in prof_*.gz; do kinds "$log"; done | sort | paste -sd ';'
}

judge_each_log() {
	local log
	for log in prof_*.gz; do judge "$log" || return; done
}

# Each round of the tracer's loop starts with its signals.
begins_a_round() {
	kill -CHLD "$TRACER" && wait_until grep -q '^ShdPnd:\s0*$' "/proc/$TRACER/status"
}

# The tracer attaches in the round in which it opens a file, or in the next.
has_attached_to() {
	[[ -n $(find "/proc/$TRACER/fd" -lname "$1" 2>/dev/null) ]] && begins_a_round && begins_a_round
}

is_stopped() {
	! grep -h '^State:' /proc/"$1"/task/*/status | grep -qv stopped
}

# freeze PID: SIGSTOP, once it has taken effect.
freeze() {
	kill -STOP "$1"
	wait_until is_stopped "$1"
}

# status_kib PID FIELD
status_kib() {
	awk -v field="$2:" '$1 == field { print $2 }' "/proc/$1/status"
}

# build_subject OUTPUT COMPILER FLAG...
build_subject() {
	local output=$1
	shift
	"$@" -D_GNU_SOURCE -I"$ROOT/include" -pthread "$SOURCES"/{subject,hazards}.c -o "$output"
}

# Sets EVERY_PROBE to commands that fire each probe.
script_every_probe() {
	# shellcheck disable=SC2034,SC2054
	EVERY_PROBE=(
		node 0 1 0 task_kind 1 parent task_kind 2 child processor 7 2 processor 8 3
		memory 3 2 1000000 memory 4 6 2000000 affinity 7 3 111 222
		task_create 1 1 0 task_ready 1 task_begin 1 1 7 range_begin outer
		instance_create 1 3 4096 instance_create 2 4 8192 instance_create 3 4 100
		event_trigger 10 0 instance_ready 2 11 10 event_poison 12
		make_valid 13 77 fetch_metadata 14 1 async_effect 15 download
		effect_done 13 effect_done 14 effect_done 15
		event_merge 16 10,13,14,15 4 event_trigger 17 16 barrier_arrive 18 5 1 17
		reservation_acquire 19 6 18 completion_queue 20 13,14 2
		copy_create 21 1 2 4000 19 operation_instances 21 1 3 operation_size 21 4001
		operation_begin 21 operation_end 21
		fill_create 22 2 300 21 sleep 2 operation_timeline 22 3000 2000 1000
		partition_create 23 9 22 operation_begin 23 operation_end 23
		task_create 24 2 12 operation_cancel 24 task_create 2 2 23 range_end
		wait_begin 1 2 task_begin 2 2 8 task_end 2 wait_end 1 2 frame
		instance_destroy 1 instance_destroy 2 instance_destroy 3 task_end 1 frame
	)
}

# build_values LINKER COMPILER FLAG...: makes ./values, as C++ if that is the compiler's language.
build_values() {
	local linker=$1 language=c objects
	shift
	[[ $1 != *++ ]] || language=c++
	# gold refuses to link a sys/sdt.h point in a function that it drops.
	[[ "$linker $*" != gold*--gc-sections* || $* != *PLAIN_SDT* ]] || set -- "$@" -DNO_DEAD_CODE
	objects=$BATS_TEST_TMPDIR/$(cksum <<<"$*" | tr -d ' ')
	if [[ ! -e $objects.2.o ]]; then
		"$@" -w -I"$ROOT/include" -x $language -c "$SOURCES/values.c" -o "$objects.1.o" &&
			"$@" -w -I"$ROOT/include" -x $language -c "$SOURCES/values.c" -o "$objects.2.o" -DSECOND_HALF || return
	fi
	"$@" -w -fuse-ld="$linker" -pthread "$objects".[12].o -o values
}

# assert_values OTHER_EVENTS: the log has the values that the program printed, and no others.
assert_values() {
	assert_exact $((2 * $(wc -l <out) + $1)) &&
		diff out <("$PROFTRACE" dump prof_0.gz | sed -En 's/.*"index_space":([0-9]+).*/\1/p')
}

# values_are_exact LINKER COMPILER FLAG...: both when it is launched and when it is attached to.
values_are_exact() {
	echo "values.c with $*"
	build_values "$@" || return
	traces 0 --force --quiet -- ./values && assert_equal "$(wc -l <out)" 300 && assert_values 2 || return
	rm -f values.go
	start ./values values.go >out 2>values.reached
	reached values && start_tracer --force --quiet -p "$PID" && release values && finish "$TRACER" &&
		assert_values 2 && "$PROFTRACE" check prof_0.gz
}

# survives_cycles COUNT SUBJECT: attaches and detaches while two threads fire. Some tracers are killed.
survives_cycles() {
	local cycle
	start_paused "$2" thread work other 20 a end work ready 20 b wait semaphores exit 9
	for ((cycle = 0; cycle < $1; cycle++)); do
		start_tracer --force --quiet -p "$PID" || return
		if ((cycle % 5 == 4)); then
			kill -KILL "$TRACER"
			finish "$TRACER" 137 || return
			# Its writer may still be finishing.
			rm -f prof_0.gz
			continue
		fi
		stop_tracer && read_totals && assert_equal "$((WRITTEN + LOST))" "$FIRED" &&
			refute_said 'error|overwritten' && "$PROFTRACE" check prof_0.gz || return
	done
	release other
	release ready
	finish "$PID" 9 && assert_equal "$(head -n 1 out)" "semaphores 0"
}

# survives_scribbles FIRST_SEED LAST_SEED
survives_scribbles() {
	local seed
	for ((seed = $1; seed <= $2; seed++)); do
		echo "seed $seed"
		rm -f ready.*
		start_paused "$STAGED" task_kind 1 open task_begin 1 1 0 tasks 100 a scribble $((seed + 1000)) $((seed % 2)) \
			pause ready tasks 300 b scribble "$seed" $((1 << seed % 8)) sleep 30 tasks 300 c \
			scribble $((seed + 2000)) 2 task_end 1
		start_tracer --force -p "$PID" && release ready && finish "$PID" && finish "$TRACER" &&
			"$PROFTRACE" check prof_0.gz && read_totals || return
		[[ "$FIRED $WRITTEN $LOST" == "1201 1201 0" ]] || assert_said warning || return
	done
}

# The part of a process's memory that is its own, or shared with the tracer.
resident_kib() {
	echo $(($(status_kib "$1" RssAnon) + $(status_kib "$1" RssShmem)))
}

# has_written COUNT: a flush has shown so many events.
has_written() {
	[[ $(fact written 2>/dev/null) == "$1" ]]
}

# memory_stays_flat SUBJECT THOUSANDS_OF_TASKS THREADS: before and after that work, once warm.
memory_stays_flat() {
	local tracer_kib target_kib
	start_paused "$1" pause ready paced 400 1000 a brief_threads 100 b sleep 700 pause warm \
		paced "$2" 1000 a brief_threads "$3" b sleep 700 pause last
	start_tracer -p "$PID" --quiet --ring-size 16M --footprint 512K -o /dev/null || return
	release ready
	reached warm || return
	tracer_kib=$(status_kib "$TRACER" RssAnon) target_kib=$(resident_kib "$PID")
	release warm
	reached last || return
	echo "tracer: $tracer_kib, then $(status_kib "$TRACER" RssAnon) KiB; target: $target_kib, then $(resident_kib "$PID") KiB"
	# How many events wait for their turn varies by a few MiB.
	(($(status_kib "$TRACER" RssAnon) <= tracer_kib + 8192 && $(resident_kib "$PID") <= target_kib + 64)) || return
	release last
	finish "$TRACER" && assert_exact
}
