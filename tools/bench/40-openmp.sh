#!/bin/bash
# The run time of a Cholesky factorisation with the adapter, against the plain run just before or after.
set -euo pipefail

PAIRS=${PAIRS:-11}
program=$BUILD/openmp/cholesky-clang
adapter=$(realpath "$BUILD/lib/libproftrace-openmp.so")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset SUDO_UID

plain() {
	"$program" "$@"
}

preloaded() {
	LD_PRELOAD=$adapter "$program" "$@"
}

traced() {
	"$PROFTRACE" --strict --force -o "$work/prof_%.gz" -- "$program" "$@" 2>"$work/stderr" ||
		{ cat "$work/stderr" >&2 && false; }
}

# compare MEASURE TARGET HOW ARGUMENT...
compare() {
	local measure=$1 target=$2 how=$3 pair ours peer
	shift 3
	for ((pair = 0; pair < PAIRS; pair++)); do
		((pair % 2)) || peer=$(plain "$@")
		ours=$("$how" "$@")
		((pair % 2 == 0)) || peer=$(plain "$@")
		printf '%s\ts\t%s\tuntraced\t%s\t%s\n' "$measure" "${ours% s}" "${peer% s}" "$target"
	done
}

# Tasks on 40x40 tiles last about 30 us. The tracer has a core of its own only in the second measure.
compare "OpenMP Cholesky, 40x40 tiles, traced, a thread on every core" 'ratio<=1.02' traced 30 40 8
OMP_NUM_THREADS=$(($(nproc) > 1 ? $(nproc) - 1 : 1)) \
	compare "OpenMP Cholesky, 40x40 tiles, traced, one core left free" 'ratio<=1.02' traced 30 40 5
compare "OpenMP Cholesky, 40x40 tiles, adapter with no tracer" 'ratio<=1.02' preloaded 30 40 8
