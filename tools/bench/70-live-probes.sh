#!/bin/bash
# Untraced probes that keep a table up to date, and a profiling request with its response.
set -euo pipefail

REPEATS=7
TASKS=500000
realm=${BUILD%/sanitize}/realm/empty_tasks

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	for probe in wait effect instance; do
		ours=$("$BUILD/live/bench" "$probe")
		printf 'untraced %s probe\tns\t%s\t-\t-\tvalue<=50\n' "$probe" "$ours"
	done
	# Both sides: what four measurements and reading the response add to a task in a chain.
	plain=$("$realm" "$TASKS" plain -level 6)
	profiled=$("$realm" "$TASKS" profiled -level 6)
	ours=$("$BUILD/live/bench" request)
	printf 'request and response\tns\t%s\tRealm profiling request\t%s\tratio<=0.1\n' "$ours" \
		"$(awk "BEGIN { print $profiled - $plain }")"
done
