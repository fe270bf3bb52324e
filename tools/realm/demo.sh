#!/bin/bash
# demo.sh PROFTRACE REALM_BUILD: traces the stencil, and shows what can be done with its log.
set -euo pipefail

proftrace=$1
stencil=$2/stencil
folder=$(dirname "$proftrace")/demo
log=$folder/prof_0.gz

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

# The tracer writes with the rights of whoever called sudo.
mkdir -p "$folder"
[[ -z ${SUDO_UID-} ]] || chown -hR "$SUDO_UID:$SUDO_GID" "$folder"

if [[ $(ldd "$stencil") == *no-gpu/libcuda* ]]; then
	echo "This machine has no NVIDIA driver, so Realm gets a stand-in for it and uses only CPUs."
fi
show "$proftrace" --quiet --force -o "$log" -- "$stencil" 2000000 100 -ll:cpu 2 -level gpu=6,threads=5
show "$proftrace" report "$log"
show "$proftrace" view --force -o "$folder/stencil.html" "$log"
printf '\nOpen %s in a browser, or %s in legion_prof 0.2603.\n' "$folder/stencil.html" "$log"
