#!/bin/bash
# The run time of a Cholesky factorisation with the adapter, against the plain run just before or after.
set -euo pipefail
. "$(dirname "$0")/common.bash"

PAIRS=${PAIRS:-11}
program=$BUILD/openmp/cholesky-clang
adapter=$(realpath "$BUILD/lib/libproftrace-openmp.so")

plain() {
	"$program" "$@"
}

preloaded() {
	LD_PRELOAD=$adapter "$program" "$@"
}

traced() {
	quietly "$PROFTRACE" --strict --force -o "$scratch/prof_%.gz" -- "$program" "$@"
}

# Tasks on 40x40 tiles last about 30 us. The tracer has a core of its own only in the second measure.
pairs "$PAIRS" "OpenMP Cholesky, 40x40 tiles, traced, a thread on every core" 'ratio<=1.02' traced plain 30 40 8
OMP_NUM_THREADS=$(($(nproc) > 1 ? $(nproc) - 1 : 1)) \
	pairs "$PAIRS" "OpenMP Cholesky, 40x40 tiles, traced, one core left free" 'ratio<=1.02' traced plain 30 40 5
pairs "$PAIRS" "OpenMP Cholesky, 40x40 tiles, adapter with no tracer" 'ratio<=1.02' preloaded plain 30 40 8
