#!/bin/bash
# Builds the oldest legion_prof that we convert logs for. It reads format 1008.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

VERSION=0.2506.0
OLDEST_RUST=1.85

build() {
	local folder=$1 rust
	install_packages gcc libc6-dev ca-certificates
	rust=$(find_rust "$OLDEST_RUST")
	say "building legion_prof $VERSION; it takes about a minute, once"
	# It only ever reads small logs, so the time to build it matters more than its speed.
	PATH=$rust:$PATH CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
		cargo install --quiet --locked legion_prof --version "$VERSION" \
		--no-default-features --root "$folder"
}

cached "legion_prof-$VERSION" build
