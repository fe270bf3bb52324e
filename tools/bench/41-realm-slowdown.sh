#!/bin/bash
# The Realm stencil and the cuPyNumeric script, traced against untraced, in pairs of alternating
# order. Each program times its own steps, without its start-up.
set -euo pipefail
. "$(dirname "$0")/common.bash"

tools=$(dirname "$0")/../realm

seconds() {
	quietly "$@" | sed -n 's/^seconds //p'
}

traced() {
	seconds "$PROFTRACE" --adapter realm --quiet --strict --force -o "$scratch/log.gz" -- "$@"
}

pairs 10 "Realm stencil, traced" 'ratio<=1.02' traced seconds \
	"${BUILD%/sanitize}/realm/stencil" 400000 1000 -level 6
pairs 6 "cuPyNumeric Jacobi, traced" 'ratio<=1.02' traced seconds \
	"$tools/legate-python.sh" "$tools/examples/jacobi.py" 1000 100
