#!/bin/bash
# What --measure sched costs a process that is not traced, in paired runs.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

PAIRS=11

background "$EVENTS" watch 100000 >target.out
target=$PID
await_line target.out ready

for ((pair = 0; pair < PAIRS; pair++)); do
	peer=("$("$BUILD/bench/neighbour" 5000 20)" "$("$BUILD/bench/neighbour" 50000 0)")
	rm -f tracer.err
	background "$PROFTRACE" -qf --measure sched -p "$target" 2>tracer.err
	await_line tracer.err 'proftrace: tracing'
	row 'neighbour of sched, a switch every 20 us' s "$("$BUILD/bench/neighbour" 5000 20)" untraced "${peer[0]}" 'ratio<=1.01'
	row 'neighbour of sched, nothing but switches' s "$("$BUILD/bench/neighbour" 50000 0)" untraced "${peer[1]}" -
	kill -INT "$PID"
	reap "$PID"
done
