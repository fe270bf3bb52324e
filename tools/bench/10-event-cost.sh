#!/bin/bash
# The CPU time that one event adds to the thread that fires it. Rings are large enough to lose nothing.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

REPEATS=7
TASKS=1000000
DIRECT_TASKS=200000
TIMEFORMAT='%U %S'

staged() {
	local threads=$1 label=$2 ours peer own user system
	under_proftrace --ring-size 64M --footprint 256M -- "$EVENTS" cost "$TASKS" "$threads" >ours.out
	under_lttng 64 "$EVENTS-lttng" cost "$TASKS" "$threads" >peer.out
	read -r ours _ <ours.out
	read -r peer _ <peer.out
	row "staged event, $label" ns "$ours" LTTng-UST "$peer" 'ratio<=0.125'
	# With the usual buffers, since clearing large ones would count too.
	{ time "$PROFTRACE" -qf -- "$EVENTS" cost "$TASKS" "$threads" >ours.out 2>summary; } 2>cpu
	read -r _ own <ours.out
	read -r user system <cpu
	row "tracer's own CPU time per staged event, $label" ns \
		"$(calculate "($user + $system - $own) * 1e9 / $(grep -oP '\d+(?= written)' summary)")" - - -
}

direct() {
	local ours empty printed
	under_proftrace --ring-size 64M -- "$EVENTS-sdt" cost "$DIRECT_TASKS" 1 >ours.out
	"$BUILD/bench/empty_hit" "$EVENTS-sdt" cost "$DIRECT_TASKS" 1 >empty.out
	under_bpftrace "$EVENTS-sdt" cost "$DIRECT_TASKS" 1 >printed.out
	read -r ours _ <ours.out
	read -r empty _ <empty.out
	read -r printed _ <printed.out
	row 'direct event, against its floor' ns "$ours" 'an empty hit' "$empty" 'ratio<=1.3'
	row 'direct event' ns "$ours" "bpftrace's printf" "$printed" 'ratio<=0.6'
}

start_lttng
for ((repeat = 0; repeat < REPEATS; repeat++)); do
	staged 1 '1 thread'
	staged 2 '2 threads'
	row 'floor of a staged event: its clock reading' ns "$("$EVENTS" floor 5000000)" - - -
	direct
	read -r ours _ < <("$EVENTS" cost 100000000 1)
	row 'untraced task probe, counters on, less the bare loop' ns "$ours" - - 'value<=1.5'
	row 'untraced range probe, counters on' ns "$("$EVENTS" ranges 100000000)" - - 'value<=3'
done
