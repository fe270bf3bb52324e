#!/bin/bash
# give-back.sh COMMAND...: runs COMMAND, then hands what root made in build/ to the checkout's owner,
# so that a plain `make` still works after `sudo make`.
set -u

give_back() {
	if ((EUID == 0)) && [[ -d build && ! -O . ]]; then
		chown --recursive --no-dereference --from=0 --reference=. build
	fi
}

trap give_back EXIT
"$@"
