#!/bin/bash
# Unpacks NVIDIA's Nsight Systems from Debian's non-free area, for its NVTXT importer and `nsys
# export`. Installing it would bring NVIDIA's driver, so the machine's package sources stay as they are.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

fill() {
	local folder=$1 work=$1/download mirror options deb
	# shellcheck disable=SC2016 # apt expands these
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
	[[ -n $mirror ]] || die "no Debian 12 package source is known; run apt-get update"
	say "downloading Nsight Systems (170 MB)"
	mkdir -p "$work/lists/partial"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm non-free" >"$work/sources.list"
	options=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
	apt_get "${options[@]}" update
	(cd "$work" && apt_get "${options[@]}" download nsight-systems nsight-systems-target)
	for deb in "$work"/*.deb; do
		dpkg-deb --extract "$deb" "$folder"
	done
	rm -rf "$work"
	# The link is relative, and so points into this folder.
	ln -sf /usr/lib/x86_64-linux-gnu/libssh.so.4 "$folder/usr/lib/nsight-systems/host-linux-x64/libssh.so"
}

cached nsight-systems-2022.4 fill
