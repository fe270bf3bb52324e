#!/bin/bash
# The Realm stencil and the cuPyNumeric script, traced against untraced, in pairs of alternating
# order. Each program times its own steps, without its start-up.
set -euo pipefail

tools=$(dirname "$0")/../realm
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset SUDO_UID SUDO_GID

seconds() {
	"$@" 2>"$scratch/errors" | sed -n 's/^seconds //p' || { cat "$scratch/errors" >&2 && false; }
}

# pairs COUNT MEASURE COMMAND...
pairs() {
	local tracer=("$PROFTRACE" --adapter realm --quiet --strict --force -o "$scratch/log.gz" --)
	local pair traced untraced
	for ((pair = 0; pair < $1; pair++)); do
		((pair % 2)) || untraced=$(seconds "${@:3}")
		traced=$(seconds "${tracer[@]}" "${@:3}")
		((pair % 2 == 0)) || untraced=$(seconds "${@:3}")
		printf '%s\ts\t%s\tuntraced\t%s\tratio<=1.02\n' "$2" "$traced" "$untraced"
	done
}

pairs 10 "Realm stencil, traced" "${BUILD%/sanitize}/realm/stencil" 400000 1000 -level 6
pairs 6 "cuPyNumeric Jacobi, traced" "$tools/legate-python.sh" "$tools/examples/jacobi.py" 1000 100
