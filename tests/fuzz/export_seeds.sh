#!/bin/bash
# export_seeds.sh FOLDER: sample logs, unpacked, since a change inside gzip only breaks the checksum.
set -euo pipefail

for shape in "small 0" "many 40"; do
	# shellcheck disable=SC2086 # two arguments
	"$ROOT/build/fuzz/tests/export/sample_log" /dev/stdout $shape | gzip -d >"$1/${shape% *}"
done
