#!/bin/bash
# packages.sh GROUP...: installs the Debian packages listed in packages/GROUP/*.txt.
set -euo pipefail
shopt -s nullglob
here=$(dirname "$0")
. "$here/lib.sh"

lists=()
for group in "$@"; do
	lists+=("$here/packages/$group"/*.txt)
done
((${#lists[@]})) || exit 0
mapfile -t packages < <(awk '{ sub(/#.*/, "") } NF { print $1 }' "${lists[@]}")
install_packages "${packages[@]}"
