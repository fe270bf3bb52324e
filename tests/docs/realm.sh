# shellcheck shell=bash
# A Realm program that runs with the adapter preloaded.
mkfifo input
exec 8<>input
start env LD_PRELOAD="$BUILD/lib/libproftrace-realm.so" "${BUILD%/sanitize}/realm/features" hang \
	<input >output
wait_for_line output hanging
