#!/usr/bin/env bats
# --span, on a small program and on Debian's own CPython and PostgreSQL.

load helpers

PYTHON=/usr/bin/python3

setup() {
	common_setup
	need_root
}

teardown() {
	common_teardown
	[[ -z ${CLUSTER-} ]] || rm -rf "$CLUSTER"
}

# calls NAME LOG...: how often that call was made.
calls() {
	"$PROFTRACE" report --json "${@:2}" | jq --arg name "$1" '[.calls[] | select(.name == $name) | .count] | add // 0'
}

# named_link PROGRAM: a link to it whose name no other process has, for -a to filter by.
named_link() {
	NAME=pt$$x$BATS_TEST_NUMBER
	ln -s "$1" "${2:-.}/$NAME"
}

assert_python_calls() {
	assert_equal "$(calls 'leaf (calls.py)' "$1")" 100
	assert_equal "$(calls 'fails (calls.py)' "$1")" 1
	assert_equal "$(calls 'outer (calls.py)' "$1")" 1
	assert_equal "$(calls 'GC generation 1' "$1")" 1
	assert_equal "$(calls 'import colorsys' "$1")" 1
	judge "$1"
}

@test "a span is named by the arguments that are text, or else by its numbers" {
	run -0 "$PROFTRACE" --span shop:order__start,shop:order__done --span 'shop:pack-start, shop:pack-done' -- "$BUILD/foreign/shop"
	assert_contains "$output" '48 events fired, 48 written, 0 lost'
	assert_equal "$(calls green/tea prof_0.gz)" 10
	assert_equal "$(calls 'pack-start(-255)' prof_0.gz)" 10
	assert_equal "$(calls 'order__start(0, 1)' prof_0.gz)" 1
	judge prof_0.gz
}

@test "a file of spans gives names by template, also as Windows saves it" {
	printf '\xef\xbb\xbf# ours\r\n\r\nshop:order__start, shop:order__done, {0:file}, {1:X} of {0:s}\r\nFLAT shop:pack__start,shop:pack__done,pack {0}\r\n' >shop.spans
	"$PROFTRACE" --span shop.spans -- "$BUILD/foreign/shop"
	assert_equal "$(calls 'tea, 0xff of green/tea' prof_0.gz)" 10
	assert_equal "$(calls '(null), 0x1 of (null)' prof_0.gz)" 1
	run -0 "$PROFTRACE" dump prof_0.gz
	assert_contains "$output" 'pack -7 [time adjusted]'
	run -0 "$PROFTRACE" report --all prof_0.gz
	assert_contains "$output" '</script>\x1b[2J'
	judge prof_0.gz
}

@test "a wrong span is refused with its cause, before the command starts" {
	local span
	printf 'a:b,a:c\na:d\n' >bad.spans
	printf 'a\0:\0b\0' >wide.spans
	for span in 'a:b=PROVIDER:BEGIN' 'a:b,a:b=different probes' 'a:b,a:c,{9}=N from 0 to 5' 'ruby=postgresql, python' \
		'bad.spans=line 2 of bad.spans' 'wide.spans=UTF-16' 'a:b,a:c,{0:s}{1:s}{2:s}{3:s}=three arguments'; do
		run -2 "$PROFTRACE" --span "${span%=*}" -- touch started
		assert_contains "$output" "${span#*=}"
	done
	[[ ! -e started ]]
	run -125 "$PROFTRACE" --span 'shop:pack__start,shop:pack__done,{3}' -- "$BUILD/foreign/shop"
	assert_contains "$output" 'has 1 arguments, but 4 are needed'
	run -0 "$PROFTRACE" --span shop:order__start,shop:order__dome -- "$BUILD/foreign/shop"
	assert_contains "$output" 'no traced program has the probe shop:order__dome'
}

@test "CPython is traced when a script launches it" {
	need "$PYTHON"
	run -0 "$PROFTRACE" --span Python -- sh -c "$PYTHON -S '$ROOT/tests/foreign/calls.py'; true"
	[[ $output != *missed* ]]
	assert_python_calls prof_0.gz
}

@test "a held program has missed nothing, wherever in its start the tracer first looks" {
	need "$PYTHON"
	cat >job.sh <<-'END'
		for round in $(seq 25); do
			"$1" -S -c pass &
			"$1" -S -c pass &
			sh -c '"$0" -S -c pass; true' "$1"
			wait
		done
		"$1" -c 'import subprocess, sys; subprocess.run([sys.executable, "-S", "-c", "pass"])'
	END
	run -0 "$PROFTRACE" -q --span python -- sh job.sh "$PYTHON"
	[[ $output != *missed* && $output != *warning* ]]
	assert_equal "$(find . -name 'prof_*.gz' | wc -l)" 77
}

@test "CPython is traced by PID" {
	need "$PYTHON"
	mkfifo gate
	start "$PYTHON" -S "$ROOT/tests/foreign/calls.py" gate >out
	exec 7>gate
	wait_for_line out ready
	start_tracer --span python -p "$PID" 7>&-
	exec 7>&-
	finish "$PID"
	finish "$TRACER"
	assert_python_calls prof_0.gz
}

@test "CPython is traced system-wide" {
	need "$PYTHON"
	named_link "$PYTHON"
	start_tracer --span python -a --comm "$NAME" --binary "$PYTHON"
	"./$NAME" -S "$ROOT/tests/foreign/calls.py"
	stop_tracer
	assert_python_calls prof_0.gz
}

AS_NOBODY=(setpriv --reuid nobody --regid nogroup --clear-groups)

start_postgres() {
	local bin
	bin=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)
	need "$bin/postgres" || return
	CLUSTER=$(mktemp -d /tmp/proftrace-pg.XXXXXX)
	chown nobody "$CLUSTER"
	named_link "$bin/postgres" "$CLUSTER"
	env -C / "${AS_NOBODY[@]}" "$bin/initdb" --no-sync --locale C -A trust -U tester -D "$CLUSTER/data" >/dev/null
	start env -C / "${AS_NOBODY[@]}" "$CLUSTER/$NAME" -D "$CLUSTER/data" -k "$CLUSTER" -c listen_addresses= \
		-c fsync=off -c autovacuum=off -c shared_buffers=8MB -c dynamic_shared_memory_type=mmap 2>server.log
	PSQL=("$bin/psql" -XqAt -h "$CLUSTER" -U tester postgres)
	wait_for_line server.log 'ready to accept'
}

is_waiting_for_lock() {
	[[ $("${PSQL[@]}" -c 'select count(*) from pg_locks where not granted') == 1 ]]
}

# bats test_tags=plain
@test "PostgreSQL's queries and lock waits are traced, by PID and system-wide" {
	local server by_pid waiter
	start_postgres
	server=$PID
	mkfifo holder
	exec 7<>holder
	start "${PSQL[@]}" <holder >holder.out 7>&-
	echo 'select pg_advisory_lock(1); select pg_backend_pid();' >&7
	wait_for_line holder.out '^[0-9]+$'
	start_tracer --span postgresql -p "$(tail -n 1 holder.out)" -o one.gz 7>&-
	by_pid=$TRACER
	start_tracer --span postgresql -a --comm "$NAME" 7>&-
	start "${PSQL[@]}" -c 'select pg_advisory_lock(1)' 7>&-
	waiter=$PID
	wait_until is_waiting_for_lock
	echo "select 1/0; select 42; select 42; select pg_advisory_unlock(1);" >&7
	finish "$waiter"
	exec 7>&-
	finish "$by_pid"
	stop_tracer
	kill -INT "$server"
	finish "$server"

	assert_equal "$(calls 'select 42;' one.gz)" 2
	assert_contains "$("$PROFTRACE" dump one.gz)" 'select 1/0; [time adjusted]'
	assert_equal "$(calls 'select 42;' prof_*.gz)" 2
	assert_equal "$(calls 'select pg_advisory_lock(1)' prof_*.gz)" 1
	assert_equal "$(calls 'lock wait (type 10, mode 7)' prof_*.gz)" 1
	judge one.gz
	judge prof_*.gz
}
