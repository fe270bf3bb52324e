#!/bin/bash
# What --measure sched costs a process that is not traced, in paired runs.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

PAIRS=21

background "$EVENTS" watch 100000 >target.out
target=$PID
await_line target.out ready

untraced() {
	"$BUILD/bench/neighbour" "$@"
}

# It runs in a subshell, so it ends its own tracer.
beside_a_trace() {
	local status=0
	rm -f tracer.err
	background "$PROFTRACE" -qf --measure sched -p "$target" 2>tracer.err
	await_line tracer.err 'proftrace: tracing' && untraced "$@" || status=1
	kill -INT "$PID"
	reap "$PID"
	return "$status"
}

pairs $PAIRS 'neighbour of sched, a switch every 20 us' 'ratio<=1.01' beside_a_trace untraced 5000 20
pairs $PAIRS 'neighbour of sched, nothing but switches' - beside_a_trace untraced 50000 0
