#!/bin/bash
# Unpacks Debian's 6.1 and 6.12 kernels into the cache, for QEMU. The machine's own is not touched.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

# What a guest needs to mount the host's files.
MODULES=(virtio_pci 9pnet_virtio 9p overlay)

# unpack META_PACKAGE FOLDER: leaves vmlinuz, and the modules named in the order to load them.
unpack() {
	local package release module count=10
	cd "$2"
	apt_get update || true
	package=$(apt-cache depends "$1" | awk '$1 == "Depends:" { print $2; exit }')
	release=${package#linux-image-}
	say "fetching $package"
	apt_get -o APT::Sandbox::User=root download "$package"
	dpkg-deb --extract ./*.deb root
	[[ -e root/lib ]] || ln -s usr/lib root/lib
	/sbin/depmod --basedir root "$release"
	mkdir modules
	for module in $(/sbin/modprobe --dirname "$PWD/root" --set-version "$release" --all \
		--show-depends "${MODULES[@]}" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
		xz --decompress --force --stdout "$module" >"modules/$count.ko"
		count=$((count + 1))
	done
	mv "root/boot/vmlinuz-$release" vmlinuz
	rm -r root ./*.deb
}

cached linux-6.1 unpack linux-image-amd64
cached linux-6.12 unpack linux-image-6.12-amd64
