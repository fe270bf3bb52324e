#!/bin/bash
# Builds Legion's own viewer, which judges the logs that tests write.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

VERSION=0.2603.0
OLDEST_RUST=1.85

build() {
	local folder=$1 rust
	# The archiver feature pulls in an HTTP client, and with it OpenSSL.
	install_packages ca-certificates gcc libc6-dev libssl-dev pkgconf
	rust=$(find_rust "$OLDEST_RUST")
	say "building legion_prof $VERSION with $("$rust/rustc" --version); it takes about 10 minutes, once"
	PATH=$rust:$PATH cargo install --quiet --locked legion_prof --version "$VERSION" \
		--no-default-features --features archiver --root "$folder"
}

# cargo puts the binary in place last.
[[ -x $CACHE/legion_prof-$VERSION/bin/legion_prof ]] || cached "legion_prof-$VERSION" build
