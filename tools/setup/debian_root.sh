#!/bin/bash
# Makes a minimal Debian 12 root, with only what the README assumes: sudo and make.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

bootstrap() {
	say "making a minimal Debian 12 root"
	/usr/sbin/debootstrap --variant=minbase --include=sudo,make bookworm "$1/root" >"$1/log" ||
		die "debootstrap failed; see $1/log"
	rm -f "$1"/root/var/cache/apt/archives/*.deb
}

cached debian-12 bootstrap
