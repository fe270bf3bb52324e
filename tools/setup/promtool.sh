#!/bin/bash
# Unpacks promtool from Debian's prometheus package. Installing that would start a server.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

unpack() {
	say "unpacking promtool from Debian's prometheus package"
	cd "$1"
	apt_get -o APT::Sandbox::User=root download prometheus || {
		apt_get update && apt_get -o APT::Sandbox::User=root download prometheus
	} || die "apt-get could not download prometheus"
	dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=3 ./usr/bin/promtool
	rm prometheus_*.deb
}

cached promtool-1 unpack
