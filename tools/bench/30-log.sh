#!/bin/bash
# What it costs to encode, compress and write tasks, against gzip -1 on the same bytes.
set -euo pipefail
. "$(dirname "$0")/common.bash"

TASKS=4000000
REPEATS=5
TIMEFORMAT='%U %S'

for ((repeat = 0; repeat < REPEATS; repeat++)); do
	ours=$("$BUILD/tests/log/flood" "$TASKS" "$scratch/log.gz")
	[[ -e $scratch/plain ]] || gzip -dc "$scratch/log.gz" >"$scratch/plain"
	peer=$({ time gzip -1 <"$scratch/plain" >"$scratch/peer.gz"; } 2>&1)
	awk -v tasks="$TASKS" '{
		printf "log writer, CPU time per task\tns\t%.0f\tgzip -1\t%.0f\t-\n",
			($1 + $2) * 1e9 / tasks, ($4 + $5) * 1e9 / tasks
		printf "log writer, peak memory\tMiB\t%.1f\t-\t-\t-\n", $3 / 1024 }' <<<"$ours $peer"
done
