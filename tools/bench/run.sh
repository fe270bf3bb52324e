#!/bin/bash
# run.sh [PATTERN]: runs the benchmarks whose file names match, one at a time, and prints one table.
set -euo pipefail
here=$(dirname "$0")
rows=$BUILD/bench/rows.tsv
status=0

: >"$rows"
for script in "$here"/[0-9]*.sh; do
	[[ ${script##*/} =~ ${1:-.} ]] || continue
	echo "bench: ${script##*/}" >&2
	if "$script" >"$rows.part" </dev/null; then
		cat "$rows.part" >>"$rows"
	else
		echo "bench: ${script##*/} failed, so its rows are missing" >&2
		status=1
	fi
done
rm -f "$rows.part"
echo "$(grep -m 1 -oP 'model name\s*: \K.*' /proc/cpuinfo || uname -m), $(nproc) cores, Linux $(uname -r | cut -d - -f 1)"
echo
python3 "$here/table.py" <"$rows" | tee "$BUILD/bench/table.md"
exit "$status"
