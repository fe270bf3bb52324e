#!/bin/bash
# Installs what lints the timeline page, and what drives Chromium in its tests.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

# These versions run on Debian 12's Node.js 18.
PACKAGES=(eslint@9.39.1 @eslint/js@9.39.1 prettier@3.6.2 globals@16.5.0
	typescript@5.9.3 playwright-core@1.56.1)

fill() {
	local folder=$1
	say "installing ${PACKAGES[*]} from npm"
	# Not --prefix, which would also hide the system's npmrc, with its mirror and certificates.
	cd "$folder"
	echo '{ "private": true }' >package.json
	npm install --loglevel error --no-audit --no-fund --ignore-scripts "${PACKAGES[@]}" >/dev/null ||
		die "npm could not install them; check its registry, proxy and cafile settings"
}

# Other builds of Node.js come with npm, and conflict with Debian's package of it.
command -v npm >/dev/null || install_packages nodejs npm ca-certificates
cached web-tools-1 fill
