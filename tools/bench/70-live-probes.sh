#!/bin/bash
# Untraced probes that keep a table up to date, and a profiling request with its response.
set -euo pipefail
. "$(dirname "$0")/common.bash"

REPEATS=7
TASKS=500000
realm=${BUILD%/sanitize}/realm/empty_tasks

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	for probe in wait effect instance; do
		ours=$("$BUILD/live/bench" "$probe")
		row "untraced $probe probe" ns "$ours" - - 'value<=50'
	done
	# Both sides: what four measurements and reading the response add to a task in a chain.
	plain=$("$realm" "$TASKS" plain -level 6)
	profiled=$("$realm" "$TASKS" profiled -level 6)
	ours=$("$BUILD/live/bench" request)
	row 'request and response' ns "$ours" 'Realm profiling request' "$(calculate "$profiled - $plain")" 'ratio<=0.1'
done
