#!/bin/bash
# What the adapter adds to an empty Realm task, against a profiling request and its response.
set -euo pipefail
. "$(dirname "$0")/common.bash"

TASKS=500000
REPEATS=7
program=${BUILD%/sanitize}/realm/empty_tasks

# task_ns plain|profiled [PREFIX...]
task_ns() {
	quietly "${@:2}" "$program" "$TASKS" "$1" -level 6
}

# added MEASURE NANOSECONDS TARGET
added() {
	row "$1" ns "$(calculate "$2 - $plain")" 'Realm profiling request' "$(calculate "$profiled - $plain")" "$3"
}

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	idle=$(task_ns plain env LD_PRELOAD="$BUILD/lib/libproftrace-realm.so")
	plain=$(task_ns plain)
	traced=$(task_ns plain "$PROFTRACE" --quiet --strict --force -o "$scratch/log.gz" --)
	profiled=$(task_ns profiled)
	added "added per empty Realm task, traced" "$traced" 'ratio<=0.1'
	added "added per empty Realm task, adapter idle" "$idle" -
done
