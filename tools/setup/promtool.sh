#!/bin/bash
# Unpacks promtool from Debian's prometheus package. Installing that would start a server.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

unpack() {
	unpack_packages prometheus "$1"
	mv "$1/usr/bin/promtool" "$1"
	find "$1" -mindepth 1 ! -path "$1/promtool" -delete
}

cached promtool-1 unpack
