#!/bin/bash
# `report` against `legion_prof statistics` on one large log, and against itself on a tenth of it.
set -euo pipefail
. "$(dirname "$0")/common.bash"

TASKS=${TASKS:-5000000}
REPEATS=${REPEATS:-3}

# measure COMMAND...: sets $seconds and $mebibytes.
measure() {
	local start=$EPOCHREALTIME
	/usr/bin/time -o "$scratch/peak" -f %M "$@" >"$scratch/out"
	seconds=$(awk -v from="$start" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.3f", to - from }')
	mebibytes=$(($(<"$scratch/peak") / 1024))
}

"$BUILD/bench/stencil_log" "$TASKS" "$scratch/large.gz"
"$BUILD/bench/stencil_log" $((TASKS / 10)) "$scratch/small.gz"

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	measure "$PROFTRACE" report "$scratch/large.gz"
	ours=("$seconds" "$mebibytes")
	measure "$LEGION_PROF" statistics "$scratch/large.gz"
	row "report on $TASKS tasks, time" s "${ours[0]}" 'legion_prof statistics' "$seconds" 'ratio<=0.1'
	row "report on $TASKS tasks, memory" MiB "${ours[1]}" 'legion_prof statistics' "$mebibytes" 'ratio<=0.1'
	measure "$PROFTRACE" report "$scratch/small.gz"
	row 'report on ten times the log, time' s "${ours[0]}" 'a tenth of the log' "$seconds" 'ratio<=10'
	row 'report on ten times the log, memory' MiB "${ours[1]}" 'a tenth of the log' "$mebibytes" 'ratio<=10'
done
