#!/bin/bash
# A program with 1 us tasks on every core, watched against unwatched, in pairs of alternating order.
# One watcher lives through them all, and is stopped for the unwatched batches.
set -euo pipefail
. "$(dirname "$0")/common.bash"

PAIRS=30
coproc PROGRAM { exec "$BUILD/live/bench" work "$(nproc)"; }
program=$!
read -r _ <&"${PROGRAM[0]}"
"$PROFTRACE" top --count 0 -p "$program" >/dev/null &
watcher=$!
trap 'rm -rf "$scratch"; kill -CONT "$watcher"; kill "$watcher" "$program"' EXIT

# batch STOP|CONT VARIABLE
batch() {
	kill "-$1" "$watcher"
	echo >&"${PROGRAM[1]}"
	read -r "$2" <&"${PROGRAM[0]}"
}

cpu_ns() {
	cut -d' ' -f1 "/proc/$watcher/schedstat"
}

watched='' unwatched=''
batch CONT watched
for ((pair = 0; pair < PAIRS; pair++)); do
	before=$(cpu_ns)
	((pair % 2)) || batch STOP unwatched
	batch CONT watched
	((pair % 2 == 0)) || batch STOP unwatched
	row '1 us tasks on every core, under top' s "$watched" unwatched "$unwatched" 'ratio<=1.01'
	row 'CPU time of top' '% of a core' "$(calculate "($(cpu_ns) - $before) / 1e7 / $watched")" - - -
done
