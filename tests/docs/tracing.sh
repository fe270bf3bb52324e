# shellcheck shell=bash
NAME=docs$$
cp "$BUILD/examples/pipeline" "$NAME"
start "./$NAME" 1000000 4 2000
wait_until grep -q memfd:proftrace "/proc/$PID/maps"
