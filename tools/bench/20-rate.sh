#!/bin/bash
# How fast events can come with none lost, and in how much memory.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

REPEATS=3
SUSTAINED_SECONDS=4
BURST_TASKS=25000000
TARGET_RATE=2000000
# 32 MiB in all on two CPUs, for either tracer.
RING_MIB=8
LTTNG_MIB=16
FOOTPRINT=$(($(nproc) * (LTTNG_MIB - RING_MIB)))M

# highest FUNCTION FIRST_RATE: lowers the rate by a tenth until nothing is lost, and prints what was reached.
highest() {
	local rate=$2 reached
	until "$1" "$rate" >reached; do
		reached=$(<reached)
		rate=$(((rate && (!reached || rate < reached) ? rate : reached) * 9 / 10))
		((rate > 10000)) || return
	done
	cat reached
}

# With no spilling, the tracer must really keep up.
sustained() {
	under_proftrace --spill 0 -- "$EVENTS" paced $(($1 * SUSTAINED_SECONDS)) "$1"
}

ours_burst() {
	under_proftrace --ring-size "${RING_MIB}M" --footprint "$FOOTPRINT" -- "$EVENTS" paced "$BURST_TASKS" "$1"
}

lttng_burst() {
	under_lttng "$LTTNG_MIB" "$EVENTS-lttng" paced "$BURST_TASKS" "$1"
}

# peak_mib SECONDS: the peak resident memory of the tracer and its writer, rings included.
peak_mib() {
	# shellcheck disable=SC2016
	under_proftrace -- bash -c '"$@" >/dev/null; sleep 0.2
		for pid in $PPID $(cat /proc/$PPID/task/*/children); do ((pid == $$)) || grep VmHWM "/proc/$pid/status"; done' \
		- "$EVENTS" paced $((TARGET_RATE * $1)) "$TARGET_RATE" | awk '{ kib += $2 } END { print kib / 1024 }'
}

start_lttng
for ((repeat = 0; repeat < REPEATS; repeat++)); do
	ours=$(highest sustained 5000000)
	row 'sustained rate, nothing lost or spilled' tasks/s "$ours" - - "value>=$TARGET_RATE"
	short=$(peak_mib 2)
	long=$(peak_mib 20)
	row 'peak memory at 2 million tasks a second' MiB "$long" - - 'value<=64'
	row 'peak memory of a run ten times longer' MiB "$long" 'the short run' "$short" 'ratio<=1.1'
	ours=$(highest ours_burst 0)
	peer=$(highest lttng_burst 0)
	row 'highest rate with nothing lost, 50 million events' events/s $((2 * ours)) LTTng-UST $((2 * peer)) 'ratio>=2'
done
