# shellcheck shell=bash
# A user's own Legate and script, and the profile that Legion wrote of it.
mkdir bin
printf '#!/bin/sh\nexec "%s" "$@"\n' "$ROOT/tools/realm/legate-python.sh" >bin/python
chmod +x bin/python
PATH=$PWD/bin:$PATH
cp tools/realm/examples/jacobi.py script.py
LEGATE_OPTIONS=--profile python script.py

# The page's own build of the adapter is real, but goes to a folder of its own.
make() {
	[[ $1 == REALM_DIR=* ]] || return 0
	env -u MAKEFLAGS make --silent -j2 -C "$ROOT" BUILD="$PWD/own" "$1" "$PWD/own/lib/libproftrace-realm.so"
}
