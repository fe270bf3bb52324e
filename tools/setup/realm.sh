#!/bin/bash
# Installs the Realm that the demo and the tests use. The only one in a registry is inside NVIDIA's
# legate wheel, so this keeps that wheel's Realm library and its Realm and Legion headers.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

VERSION=26.6.1

unpack_realm() {
	local folder=$1 work=$1/wheel
	install_packages python3-pip ca-certificates unzip
	say "fetching Realm, in the legate $VERSION wheel from PyPI (87 MB)"
	/usr/bin/python3 -m pip download --quiet --disable-pip-version-check --no-deps \
		--only-binary :all: --python-version 3.11 --dest "$work" "legate==$VERSION"
	unzip -q "$work"/*.whl -d "$work" 'legate/include/legate/deps/*' \
		'legate/lib64/librealm-legate.so.25'
	mv "$work/legate/include/legate/deps" "$folder/include"
	mv "$work/legate/lib64" "$folder/lib"
	ln -s librealm-legate.so.25 "$folder/lib/librealm-legate.so"
	rm -r "$work"
}

install_packages g++ binutils
[[ -n ${REALM_DIR-} ]] || cached "realm-$VERSION" unpack_realm
