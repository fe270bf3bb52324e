# shellcheck shell=bash
# Running the `events` programs under proftrace and under its peers, in a scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/../common.bash"

BUILD=$(realpath "$BUILD")
PROFTRACE=$(realpath "$PROFTRACE")
export EVENTS=$BUILD/bench/events
SESSION=proftrace-bench-$$
PRINT_EVENTS='usdt:FILE:proftrace:task_begin { printf("%lu %lu %u %lu\n", nsecs, arg0, arg1, arg2); }
usdt:FILE:proftrace:task_end { printf("%lu %lu\n", nsecs, arg0); }'
started=()
cd "$scratch" || exit

clean_up() {
	[[ ! -e lttng.used ]] || lttng -q destroy "$SESSION" 2>/dev/null || true
	((${#started[@]} == 0)) || kill "${started[@]}" 2>/dev/null || true
	wait
	rm -rf "$scratch"
}
trap clean_up EXIT

# background COMMAND...: sets $PID. Ctrl-C reaches it, and it ends with this script.
background() {
	env --default-signal=INT "$@" &
	PID=$!
	started+=("$PID")
}

# reap PID: waits for it to exit, however it does.
reap() {
	local i
	wait "$1" || true
	for i in "${!started[@]}"; do
		[[ ${started[i]} != "$1" ]] || unset 'started[i]'
	done
}

await_line() {
	local deadline=$((SECONDS + 60))
	until grep -qs "$2" "$1"; do
		((SECONDS < deadline)) || return
		sleep 0.01
	done
}

# under_proftrace OPTION... -- COMMAND...: fails if an event is lost.
under_proftrace() {
	"$PROFTRACE" --strict --quiet --force "$@" 2>proftrace.err
}

under_bpftrace() {
	bpftrace -o bpftrace.out -e "${PRINT_EVENTS//FILE/$1}" -c "$*" 2>bpftrace.err | grep "^[0-9]"
}

start_lttng() {
	touch lttng.used
	lttng -q --no-sessiond list 2>/dev/null && return
	background lttng-sessiond --no-kernel --quiet
	until lttng -q --no-sessiond list 2>/dev/null; do
		kill -0 "$PID"
		sleep 0.05
	done
}

# under_lttng MIB_PER_CPU COMMAND...: fails if an event is lost.
under_lttng() {
	local lost
	rm -rf lttng
	lttng -q create "$SESSION" --output "$scratch/lttng"
	lttng -q enable-channel -s "$SESSION" -u --subbuf-size "$(($1 * 128))k" --num-subbuf 8 events
	lttng -q enable-event -s "$SESSION" -u -c events 'proftrace_bench:*'
	lttng -q start "$SESSION"
	"${@:2}"
	lttng -q stop "$SESSION" 2>/dev/null
	lost=$(lttng list "$SESSION" | awk '/Discarded events/ { print $NF }')
	lttng -q destroy "$SESSION" 2>/dev/null
	[[ $lost == 0 && $(du -sk lttng | cut -f 1) -gt 100 ]]
}
