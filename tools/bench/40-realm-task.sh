#!/bin/bash
# What the adapter adds to an empty Realm task, against a profiling request and its response.
set -euo pipefail

TASKS=500000
REPEATS=7
program=${BUILD%/sanitize}/realm/empty_tasks
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset SUDO_UID SUDO_GID

# task_ns plain|profiled [PREFIX...]
task_ns() {
	"${@:2}" "$program" "$TASKS" "$1" -level 6 2>"$scratch/errors" ||
		{ cat "$scratch/errors" >&2 && false; }
}

# row MEASURE NANOSECONDS TARGET
row() {
	awk -v measure="$1" -v ours="$2" -v target="$3" -v plain="$plain" -v peer="$profiled" 'BEGIN {
		printf "%s\tns\t%.1f\tRealm profiling request\t%.1f\t%s\n", measure, ours - plain,
			peer - plain, target }'
}

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	idle=$(task_ns plain env LD_PRELOAD="$BUILD/lib/libproftrace-realm.so")
	plain=$(task_ns plain)
	traced=$(task_ns plain "$PROFTRACE" --quiet --strict --force -o "$scratch/log.gz" --)
	profiled=$(task_ns profiled)
	row "added per empty Realm task, traced" "$traced" 'ratio<=0.1'
	row "added per empty Realm task, adapter idle" "$idle" -
done
