#!/usr/bin/env bats
# What proftrace.h promises to the program that includes it.
# shellcheck disable=SC2016

load helpers
load tracing/helpers

# bats test_tags=plain
@test "the header has no warnings in pedantic C11 and C++11, with gcc and clang" {
	need gcc g++ clang clang++
	echo '#include "proftrace.h"
int main(void) { proftrace_task_begin(1, 1, 0); proftrace_task_end(1); return 0; }' >app.c
	for compiler in 'gcc -std=c11' 'clang -std=c11' 'g++ -xc++ -std=c++11' 'clang++ -xc++ -std=c++11'; do
		for variant in -O2 '-fPIC -fsyntax-only' '-DPROFTRACE_DISABLE -fsyntax-only'; do
			# shellcheck disable=SC2086
			$compiler $variant -DPROFTRACE_SHOW_WARNINGS -pedantic -Wall -Wextra -Wshadow -Werror \
				-I"$ROOT/include" -c app.c
		done
	done
}

# bats test_tags=plain
@test "PROFTRACE_DISABLE leaves no probe in the program" {
	build_subject disabled cc -DPROFTRACE_DISABLE -O1
	script_every_probe
	traces 0 -- ./disabled "${EVERY_PROBE[@]}"
	assert_said 'no probe fired'
	traces 1 list disabled
	assert_equal "$(nm disabled | grep -c proftrace)" 0
}

# bats test_tags=plain
@test "programs and libraries that were built with a released header are traced exactly" {
	for release in "$ROOT"/tests/released/*/; do
		rm -f ready.*
		build_subject old cc -I"$release"
		cc -I"$release" -shared -fPIC -DNUMBER=4 "$SOURCES/library.c" -o old.so
		script_every_probe
		traces 0 --force -- ./old "${EVERY_PROBE[@]}" tasks 1000 a
		assert_exact
		assert_equal "$(kinds)" "a=1000 child=1 parent=1"
		judge prof_0.gz

		start_paused "$STAGED" load ./old.so 0 call ./old.so 1 task_kind 1 host task_begin 1 1 0 \
			pause ready call ./old.so 10 raise 9
		start_tracer --force -p "$PID"
		release ready
		finish "$TRACER"
		assert_exact 20
		assert_equal "$(kinds)" "host=1 library4=10"
	done
}

@test "probes preserve errno: untraced, traced, and when the block cannot be made" {
	"$STAGED" errno 1000
	traces 0 -- "$STAGED" errno 1000 thread errno 1 end wait fork errno 1 end
	(ulimit -f 100 && "$STAGED" errno 10)
	PROFTRACE_SOCKET=proftrace-test-nobody-listens-$$ "$STAGED" errno 10
}

@test "a user-level thread that changes threads is seen on the right one, under -O2 -flto" {
	traces 0 -- "$STAGED" contexts 2000
	assert_exact 8000
	assert_equal "$(kinds)" "fiber=2000 host=2000"
	assert_equal "$(count_records TaskWaitInfo)" 2000
	judge prof_0.gz
}

@test "a probe that interrupts another in a signal handler is counted as lost" {
	traces 0 --ring-size 64M -- "$STAGED" interrupt 5
	assert_accounted
	assert_equal "interrupted $LOST" "$(head -n 1 out)"
	"$PROFTRACE" check prof_0.gz
}

# bats test_tags=core
@test "with no room for a block, every probe still arrives" {
	script_every_probe
	for limit in '-f 100' '-v 30000'; do
		traces 0 --force -- sh -c "ulimit $limit"'; exec "$@"' sh "$STAGED" "${EVERY_PROBE[@]}" tasks 500 a \
			triggers 101 200 event_merge 300 101..200 100
		assert_exact
		assert_equal "$(kinds)" "a=500 child=1 parent=1"
		judge prof_0.gz
	done
}

@test "a program that closes every descriptor is still traced exactly" {
	start_paused "$STAGED" task_kind 1 named close_all pause ready task_begin 1 1 0 task_end 1 raise 9
	start_tracer -p "$PID"
	release ready
	finish "$TRACER"
	assert_exact 2
	assert_equal "$(kinds)" named=1
}

# bats test_tags=plain
@test "bpftrace reads the header's direct sites, while proftrace gets the same events once" {
	need bpftrace
	start_paused "$STAGED" tasks 1 early pause ready task_kind 5 five task_begin 41 5 0 task_end 41 tasks 99 a pause last
	subject=$PID
	start bpftrace -B line -p "$subject" -e "
		usdt:$STAGED:proftrace:task_begin /pid == $subject/ { @begins = count(); }
		usdt:$STAGED:proftrace:task_kind /pid == $subject/ { printf(\"kind %d %s\\n\", arg0, str(arg1)); }
		interval:ms:50 { printf(\"ready\\n\"); }" >bpftrace.out
	wait_for_line bpftrace.out '^ready'
	start_tracer -p "$subject"
	release ready
	reached last
	wait_for_line bpftrace.out '^kind 5 five$'
	kill -INT "$PID"
	finish "$PID"
	grep -qx '@begins: 100' bpftrace.out
	stop_tracer
	assert_exact 200
}

# trace_names SUBJECT NAME...: one task of each name.
trace_names() {
	local subject=$1 kind=0 script=() name
	shift
	for name in "$@"; do
		kind=$((kind + 1))
		script+=(task_kind "$kind" "$name" task_begin "$kind" "$kind" 0 range_begin "$name" range_end
			async_effect "10$kind" "$name" effect_done "10$kind" task_end "$kind")
	done
	traces 0 --force -- "$subject" "${script[@]}" && assert_exact && judge prof_0.gz
}

task_names() {
	records TaskKind .name | grep -vx -e proftrace -e thread
}

@test "names that are long, not resident, not UTF-8 or NULL are right or flagged" {
	long=$(printf 'x%.0s' {1..4096})
	wide=$(printf 'é%.0s' {1..200})
	for subject in "$STAGED" "$DIRECT"; do
		trace_names "$subject" "$long" "$wide" @cold:paged-out "@cold:y$long" $'caf\xe9' '"\<b>' @null
		assert_equal "$(task_names)" "${long:0:255}
$(printf 'é%.0s' {1..127})
paged-out
y${long:0:254}
caf\\xe9
\"\\<b>
(null)"
		assert_equal "$(report '.calls[].name' | sort)" "$(task_names | sort)"
	done
}

@test "a name or list at a bad address is flagged, and a list that is not resident is read" {
	trace_names "$DIRECT" @unmapped
	assert_equal "$(task_names)" "(unreadable)"
	for case in "$DIRECT @unmapped 1" "$DIRECT @null 1" "$STAGED @null 1" "$DIRECT @cold:1..2000 0"; do
		traces 0 --force -- "${case% * *}" triggers 1 2000 event_merge 5000 "$(awk '{ print $(NF - 1) }' <<<"$case")" 2000
		assert_exact
		assert_equal "$("$PROFTRACE" dump prof_0.gz | grep -c incomplete)" "${case##* }"
		judge_partial prof_0.gz
	done
}

@test "a late attach says so when the catalog had no room for every name" {
	start_paused "$STAGED" kinds 10000 "$(printf 'x%.0s' {1..255})" pause ready task_begin 1 1 0 task_end 1
	start_tracer -p "$PID"
	release ready
	finish "$TRACER"
	assert_equal "$(kinds)" "kind 1=1"
	assert_said 'warning: .*names'
}

@test "a target that scribbles over its block is exact or flagged, and harms neither side" {
	survives_scribbles 1 6
	# This one spoils the block's header before the attach.
	survives_scribbles 131 131
	judge_partial prof_0.gz
}
