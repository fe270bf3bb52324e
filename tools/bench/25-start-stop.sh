#!/bin/bash
# How long it takes to attach to a running process, and to let go of it.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

REPEATS=9

# attach_and_stop COMMAND...: appends the target's PID. Sets $attach_ms and $stop_ms.
attach_and_stop() {
	local target begin first
	rm -f target.out
	background "$EVENTS" watch 200 >target.out
	target=$PID
	await_line target.out ready
	begin=$EPOCHREALTIME
	background "$@" "$target" >/dev/null 2>&1
	# Not polled at once, which would take CPU time from the tracer.
	sleep 1
	await_line target.out traced
	first=$(awk '/traced/ { print $2 }' target.out)
	attach_ms=$(calculate "($first - $begin) * 1000")
	begin=$EPOCHREALTIME
	kill -INT "$PID"
	reap "$PID"
	stop_ms=$(calculate "($EPOCHREALTIME - $begin) * 1000")
	kill "$target"
	reap "$target"
}

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	attach_and_stop bpftrace -e "${PRINT_EVENTS//FILE/$EVENTS}" -p
	peer=("$attach_ms" "$stop_ms")
	attach_and_stop "$PROFTRACE" --force -p
	row 'from the command to the first event' ms "$attach_ms" bpftrace "${peer[0]}" 'ratio<=0.25'
	row 'from Ctrl-C to exit' ms "$stop_ms" bpftrace "${peer[1]}" 'ratio<=0.25'
done
