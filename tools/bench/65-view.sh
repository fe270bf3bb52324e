#!/bin/bash
# The timeline page and the Perfetto export of a million tasks.
set -euo pipefail

REPEATS=3
frames=$(dirname "$0")/../../tests/export/frames.mjs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset SUDO_UID SUDO_GID

seconds() {
	local TIMEFORMAT=%R
	{ time "$@" >"$work/said" 2>&1; } 2>&1 || { cat "$work/said" >&2 && false; }
}

"$BUILD/tests/export/sample_log" "$work/large.gz" many 1000000
"$BUILD/tests/export/sample_log" "$work/small.gz" many 100000
"$PROFTRACE" view "$work/small.gz" -o "$work/small.html" 2>/dev/null

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	peer=$(seconds "$LEGION_PROF" trace --force -o "$work/trace.json" "$work/large.gz")
	view=$(seconds "$PROFTRACE" view --force -o "$work/large.html" "$work/large.gz")
	perfetto=$(seconds "$PROFTRACE" export --force -o "$work/large.pftrace" "$work/large.gz")
	large=$(node "$frames" "$work/large.html")
	small=$(node "$frames" "$work/small.html")
	printf '%s\ts\t%s\tlegion_prof trace\t%s\t-\n' "view, 1 million tasks" "$view" "$peer" \
		"Perfetto export, 1 million tasks" "$perfetto" "$peer"
	printf '%s\tms\t%s\ta tenth of the tasks\t%s\t%s\n' \
		"timeline page, 1 million tasks, opening" "${large% *}" "${small% *}" 'ratio<=10' \
		"timeline page, 1 million tasks, median frame" "${large#* }" "${small#* }" 'ratio<=2'
done
