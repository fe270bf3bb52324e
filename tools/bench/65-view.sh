#!/bin/bash
# The timeline page and the Perfetto export of a million tasks.
set -euo pipefail
. "$(dirname "$0")/common.bash"

REPEATS=3
frames=$(dirname "$0")/../../tests/export/frames.mjs

seconds() {
	local TIMEFORMAT=%R
	{ time "$@" >"$scratch/said" 2>&1; } 2>&1 || { cat "$scratch/said" >&2 && false; }
}

"$BUILD/tests/export/sample_log" "$scratch/large.gz" many 1000000
"$BUILD/tests/export/sample_log" "$scratch/small.gz" many 100000
"$PROFTRACE" view "$scratch/small.gz" -o "$scratch/small.html" 2>/dev/null

# Once, since it takes minutes.
peer=$(seconds "$LEGION_PROF" trace --force -o "$scratch/trace.json" "$scratch/large.gz")
for ((repeat = 0; repeat < REPEATS; repeat++)); do
	view=$(seconds "$PROFTRACE" view --force -o "$scratch/large.html" "$scratch/large.gz")
	perfetto=$(seconds "$PROFTRACE" export --force -o "$scratch/large.pftrace" "$scratch/large.gz")
	large=$(node "$frames" "$scratch/large.html")
	small=$(node "$frames" "$scratch/small.html")
	printf '%s\ts\t%s\tlegion_prof trace\t%s\t-\n' "view, 1 million tasks" "$view" "$peer" \
		"Perfetto export, 1 million tasks" "$perfetto" "$peer"
	printf '%s\tms\t%s\ta tenth of the tasks\t%s\t%s\n' \
		"timeline page, 1 million tasks, opening" "${large% *}" "${small% *}" 'ratio<=10' \
		"timeline page, 1 million tasks, median frame" "${large#* }" "${small#* }" 'ratio<=2'
done
